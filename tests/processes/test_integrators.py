"""What an integrator is given: the docs' snippets and the OpenAPI document, against a real server."""

import importlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.rig.processes import Server
from tests.rig.signatures import card, genuine

GUIDE = (Path(__file__).parents[2] / "docs" / "integration.md").read_text()
TOOLS = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "NO_PROXY": "127.0.0.1"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("integrators")
    with Server({"data_dir": folder / "data"}, folder / "log") as server:
        server.admin = server.first_admin()
        yield server


def tool(*command, folder, **variables):
    done = subprocess.run(command, cwd=folder, env=TOOLS | variables, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-8000:]
    return done.stdout


@pytest.mark.parametrize(
    ("language", "command", "account"), [("sh", "sh -ec", "5001"), ("python", "python -c", "5002")]
)
def test_the_guides_snippets_run_as_they_stand(server, tmp_path, language, command, account):
    if language == "sh" and not shutil.which("curl"):
        pytest.skip("curl is not installed")
    for number in range(5):
        (tmp_path / f"new-customer-{number + 1}.png").write_bytes(genuine(int(account), number))
    script = "".join(re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL))
    keys = {f"{role.upper()}_KEY": server.admin.issue(role).key for role in ("system", "supervisor")}
    printed = tool(*command.split(), script, folder=tmp_path, URL=server.url, **keys)
    assert "contest.approved" in printed
    [contest] = server.admin.read("/contests", account_id=account)["items"]
    assert (contest["status"], contest["error"]) == ("approved", "false_accept")


def test_a_generated_client_completes_the_main_job(server, tmp_path, monkeypatch):
    (tmp_path / "openapi.json").write_text(server.http.get("/openapi.json").text)
    config = {
        "post_hooks": [],
        "content_type_overrides": dict.fromkeys(("image/png", "image/jpeg"), "application/octet-stream"),
    }
    (tmp_path / "config.json").write_text(json.dumps(config))
    options = "--path=openapi.json --config=config.json --meta=none --fail-on-warning"
    tool("openapi-python-client", "generate", *options.split(), folder=tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    package, models, types = (
        importlib.import_module(f"countersign_client{part}") for part in ("", ".models", ".types")
    )

    def call(role, operation, *arguments, **options):
        with package.AuthenticatedClient(server.url, server.admin.issue(role).key) as client:
            return importlib.import_module(f"countersign_client.api.{operation}").sync(
                *arguments, client=client, **options
            )

    def files(images):
        return [types.File(io.BytesIO(image), "signature.png") for image in images]

    call("system", "accounts.open_account", body=models.AccountForm(account_id="G", references=files(card(2))))
    form = models.ValidationForm(image=files([genuine(2, 10)]), amount="5.00", currency="USD")
    validation = call("system", "validations.validate_signature", "G", body=form)
    assert validation.decision == "accept"
    claim = models.Claim(actual=models.ClaimActual.FORGED)
    contest = call("system", "four_eyes.contest_validation", validation.id, body=claim)
    assert call("supervisor", "four_eyes.approve_contest", contest.id).status == "approved"
    assert call("system", "accounts.get_account", "nobody").code == "account_not_found"


def test_schemathesis_finds_no_500_and_no_undocumented_answer(server, tmp_path):
    # So that it gets past the 404s, half its ids are real.
    maker, checker = server.admin.issue("admin", "maker"), server.admin.issue("admin", "fuzzer")
    maker.open("S", 3)
    validation = maker.validate("S", genuine(3, 0))
    real = {
        "account_id": "S",
        "signatory_id": "P3",
        "validation_id": validation["id"],
        "contest_id": maker.contest(validation, "genuine")["id"],
        "change_id": maker.post("/policy", {"policy": {}}).json()["id"],
        "image_id": validation["results"][0]["id"],
        "sample_id": validation["results"][0]["nearest_sample_id"],
    }
    dictionaries = [f'[dictionaries.{name}]\nvalues = ["{value}"]' for name, value in real.items()]
    parameters = [f'"path.{name}" = {{ dictionary = "{name}", probability = 0.5 }}' for name in real]
    (tmp_path / "schemathesis.toml").write_text("\n".join([*dictionaries, "[parameters]", *parameters]))
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    printed = tool(
        *("schemathesis", "run", f"{server.url}/openapi.json", f"--checks={checks}", "--phases=fuzzing", "--seed=1"),
        *("--max-examples=12", "--generation-database=none", "--suppress-health-check=all", "--no-color"),
        f"--header=Authorization: Bearer {checker.key}",
        folder=tmp_path,
    )
    assert re.search(r"Tested: (\d+)", printed)[1] == re.search(r"Selected: \d+/(\d+)", printed)[1]
