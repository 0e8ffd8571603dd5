import json
import re

import pytest
from typer.testing import CliRunner

from app.cli import cli
from app.imaging.files.png import to_png
from app.matching.calibration import load_calibration
from app.synthetic.signatures import DPI
from tests.rig.processes import environment
from tests.rig.signatures import forgery, genuine

LOOSE = "--false-accept-rate", 0.1, "--false-reject-rate", 0.1


def countersign(*arguments, status=0, env=None):
    result = CliRunner().invoke(cli, list(map(str, arguments)), env=env)
    assert result.exception is None or isinstance(result.exception, SystemExit), result.exception
    assert result.exit_code == status, result.output
    return result.output


def write(folder, **labelled):
    for label, images in labelled.items():
        (folder / label).mkdir(parents=True)
        for number, image in enumerate(images):
            (folder / label / f"{number}.png").write_bytes(image)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets")
    for signer in range(7):
        own, forged = [genuine(signer, i) for i in range(8)], [forgery(signer, i, error=0.6) for i in range(4)]
        write(folder / "main" / str(signer), genuine=own, forged=forged)
    write(folder / "<odd>" / "1", genuine=[genuine(9, 0), genuine(9, 1), b"junk", genuine(9, 2)])
    (folder / "<odd>" / "1" / "genuine" / "Thumbs.db").write_bytes(b"junk")
    return folder


def test_evaluate_counts_every_trial_and_writes_a_page_that_needs_no_other_file(folder, tmp_path):
    printed = countersign("evaluate", folder, "--output", tmp_path, "--references", 4, "--references", 2)
    found = json.loads((tmp_path / "evaluation.json").read_text())
    two, four = found["runs"]
    assert (found["writers"], list(found["unusable"])) == (8, ["<odd>/1/genuine/2.png"])
    assert [four["pooled"][f"{kind}_accepted"]["trials"] for kind in ("genuine", "skilled", "random")] == [28, 28, 42]
    assert four["pooled"]["genuine_accepted"]["value"] > 0.9
    assert (four["pooled"]["random_accepted"]["count"], four["writers_left_out"]) == (0, 1)
    assert [two["sets"]["<odd>"]["genuine_rejected"][key] for key in ("count", "trials")] == [1, 2]
    assert "mean of sets" in printed

    page = (tmp_path / "evaluation.html").read_text()
    assert [source[:10] for source in re.findall(r'(?:src|href)="([^"]*)', page)] == ["data:image"] * 4
    assert "&lt;odd&gt;" in page
    assert "<odd>" not in page


def test_evaluate_takes_one_set_the_other_method_and_clerk_forgeries(folder, tmp_path):
    options = "--method", "hausdorff", "--forgeries", 2, "--references", 3
    countersign("evaluate", folder / "main", "--output", tmp_path, *options)
    [run] = json.loads((tmp_path / "evaluation.json").read_text())["runs"]
    figures = run["sets"]["main"]
    assert figures["skilled_accepted"]["trials"] == 14
    assert figures["genuine_accepted"]["count"] + figures["genuine_rejected"]["count"] == 35


def test_the_papers_protocol_fills_both_tables_beside_the_published_values(folder, tmp_path):
    countersign("evaluate", folder, "--output", tmp_path, "--protocol", "paper")
    paper = json.loads((tmp_path / "evaluation.json").read_text())["paper"]
    assert (paper["customers"], paper["trials"]) == (2, 12)
    assert paper["one_at_a_time"][-1]["published"]["reliability"] == 0.86458
    assert len(paper["one_at_a_time"]) == 6
    for alone, together in zip(paper["one_at_a_time"], paper["all_at_once"], strict=True):
        for rules in ("literal", "ours"):  # Exclusive balls are never larger.
            assert together[rules]["type_1"] >= alone[rules]["type_1"]
            assert together[rules]["type_2"] <= alone[rules]["type_2"]
    assert "Table 2" in (tmp_path / "evaluation.html").read_text()


@pytest.mark.parametrize("database", ["sqlite"])
def test_calibrate_joins_a_folder_to_the_banks_outcomes_in_a_file_that_the_service_uses(
    writers, installation, start, tmp_path
):
    for writer in writers[:19]:
        sides = {"genuine": writer.genuine, "forged": writer.forged[:2]}
        write(
            tmp_path / "set" / writer.name,
            **{k: [to_png(s.specimen.ink.pixels, DPI) for s in v] for k, v in sides.items()},
        )
    branch, env, output = start(), environment(installation), tmp_path / "fitted.json"
    branch.teller.open("A", 1)
    assert "0 writers have a forgery" in countersign("calibrate", "--outcomes", "--output", output, status=1, env=env)
    assert not output.exists()

    branch.teach(branch.teller.validate("A", forgery(1)), "forged")
    countersign("calibrate", tmp_path / "set", "--outcomes", "--output", output, *LOOSE, env=env)
    calibration = load_calibration(output)
    assert (calibration.fitted_on, calibration.false_accept_rate) == ({"confirmed outcomes": 1, "set": 19}, 0.1)
    assert start(calibration_file=output).bank.examiner.calibration.version == calibration.version


def test_bad_input_is_refused_with_the_cause(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "forged only" / "1", forged=[forgery(1)])
    (tmp_path / "empty").mkdir()
    odd = folder / "<odd>"
    for arguments, status, cause in [
        (["evaluate", "nowhere"], 2, "does not exist"),
        (["evaluate", "empty"], 1, "holds no writers"),
        (["evaluate", "forged only"], 1, "no images in a folder named genuine"),
        (["evaluate", odd, "--references", 3], 1, "No writer has more than 3 usable genuine signatures"),
        (["evaluate", odd, "--references", 1, "--method", "hausdorff"], 1, "needs at least 2 references"),
        (["evaluate", odd, "--protocol", "paper"], 1, "at least 6 writers"),
        (["evaluate", odd, "--protocol", "paper", "--forgeries", 1], 1, "sets its own"),
        (["evaluate", odd, "--calibration", "nowhere"], 1, "nowhere cannot be read"),
        (["calibrate"], 1, "Name a folder"),
        (["calibrate", "empty"], 1, "holds no writers"),
        (["calibrate", "--outcomes"], 1, "There is no installation"),
        (["calibrate", odd], 1, "too little to calibrate on"),
        (["calibrate", odd, "--false-accept-rate", 5], 2, "0.2"),
        (["calibrate", odd, "--false-accept-rate", "nan"], 2, "--false-accept-rate"),
        (["calibrate", odd, "--output", "nowhere/file"], 1, "there is no folder nowhere"),
    ]:
        assert cause in countersign(*arguments, status=status)


def test_a_night_is_measured_on_clearing_images_and_plotted(tmp_path):
    for signer in (1, 2):
        write(tmp_path / "sets" / str(signer), genuine=[genuine(signer, i) for i in range(6)], forged=[forgery(signer)])
    printed = countersign("evaluate", tmp_path / "sets", "--protocol", "night", "--references", 3, "--output", tmp_path)
    [nights] = json.loads((tmp_path / "evaluation.json").read_text())["nights"]
    assert (nights["genuine"], nights["forged"], nights["forged_accepted"]) == (6, 2, 0)
    assert nights["budgets"][-1]["stopped"] > 0.9
    assert "forged money stopped" in printed
    assert 'alt="Forged money stopped' in (tmp_path / "evaluation.html").read_text()
