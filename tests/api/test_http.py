import asyncio
import logging
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from app.api import gate, uploads
from app.imaging.files import decode
from app.services.validation import judging
from tests.rig.caller import Caller, refused
from tests.rig.processes import eventually
from tests.rig.signatures import genuine

PATH = "/accounts/A/validations"


@pytest.fixture
def database():
    return "sqlite"  # None of this reaches the database.


@pytest.fixture
def held(monkeypatch):
    """Validations wait in the pool until this is set."""
    event, read = threading.Event(), judging.read_file
    monkeypatch.setattr(judging, "read_file", lambda *arguments: event.wait(30) and read(*arguments))
    yield event
    event.set()


def test_a_full_queue_answers_503_with_retry_after_stays_ready_and_recovers(start, held):
    branch = start(workers=1, queue_per_worker=1)
    branch.teller.open("A", 1)
    with ThreadPoolExecutor() as pool:
        waiting = [pool.submit(branch.teller.validate, "A", genuine(1, number)) for number in (10, 11)]
        eventually(lambda: branch.bank.pool.depth == 2)
        shed = branch.teller.upload(PATH, {"image": [genuine(1, 12)]})
        assert (refused(shed), shed.headers["retry-after"]) == ((503, "overloaded"), "1")
        assert branch.http.get("/readyz").is_success
        held.set()
        assert all(future.result()["id"] for future in waiting)
    assert branch.teller.validate("A", genuine(1, 12))["decision"] == "accept"


def test_a_caller_who_fills_the_queue_does_not_shut_out_another(start, held):
    branch = start(workers=1, queue_per_worker=1)
    branch.teller.open("A", 1)
    with ThreadPoolExecutor() as pool:
        waiting = [pool.submit(branch.teller.validate, "A", genuine(1, number)) for number in (10, 11)]
        eventually(lambda: branch.bank.pool.depth == 2)
        waiting.append(pool.submit(branch.system.validate, "A", genuine(1, 12)))
        eventually(lambda: branch.bank.pool.depth == 3 or waiting[-1].done())
        held.set()
        assert [future.result()["decision"] for future in waiting] == ["accept"] * 3


def test_a_signature_does_not_wait_behind_slow_files(start, monkeypatch):
    branch, release = start(workers=1), threading.Event()
    branch.teller.open("A", 1)
    monkeypatch.setattr(decode, "render_pdf", lambda *_: release.wait(60))
    with ThreadPoolExecutor() as pool:
        slow = [pool.submit(branch.teller.upload, PATH, {"image": [b"%PDF-1.7"]}) for _ in range(3)]
        eventually(lambda: branch.bank.pool.depth == 3)
        assert branch.teller.validate("A", genuine(1, 10))["decision"] == "accept"
        assert not any(future.done() for future in slow)
        release.set()


def test_one_key_that_holds_the_whole_memory_budget_does_not_shut_out_another(branch):
    budget = branch.app.state.budget
    [greedy] = (key["id"] for key in (branch.system, *branch.admin.every("/keys"))[1:] if key["role"] == "system")
    budget.take(greedy, budget.total)
    assert refused(branch.system.upload("/extractions", {"image": [genuine(1, 10)]})) == (503, "overloaded")
    assert branch.teller.upload("/extractions", {"image": [genuine(1, 10)]}).is_success


@pytest.mark.parametrize("drips", [False, True])
def test_a_body_is_charged_as_it_arrives_and_one_that_stalls_or_drips_is_dropped(branch, monkeypatch, drips):
    monkeypatch.setattr(*((uploads, "UPLOAD_SECONDS") if drips else (gate, "STALL_SECONDS")), 0.2)
    budget, charged = branch.app.state.budget, []

    async def body():
        while True:
            yield b"0123456789"
            charged.append(budget.held.total())
            await asyncio.sleep(0.05 if drips else 60)

    async def send():
        headers = {"content-type": "application/json", "content-length": str(64 << 20)}
        async with httpx.AsyncClient(transport=httpx.ASGITransport(branch.app), base_url="http://test") as http:
            return await Caller(http, key).post("/extractions", content=body(), headers=headers)

    key = branch.teller.key
    assert refused(asyncio.run(send())) == (408, "request_timeout")
    assert 0 < max(charged) < 1000
    assert budget.held.total() == 0


def test_a_retry_while_the_first_request_is_in_flight_is_a_409(branch, held):
    branch.teller.open("A", 1)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(branch.teller.validate, "A", genuine(1, 10), key="k")
        eventually(lambda: branch.bank.idempotency.in_flight)
        assert refused(branch.teller.upload(PATH, {"image": [genuine(1, 10)]}, "k")) == (409, "request_in_flight")
        held.set()
        assert first.result() == branch.teller.validate("A", genuine(1, 10), key="k")


def test_uploads_past_the_memory_budget_are_shed_and_the_budget_is_given_back(branch):
    budget = branch.app.state.budget
    budget.held["another key"] = taken = 2 * budget.total
    assert refused(branch.teller.upload("/extractions", {"image": [genuine(1, 10)]})) == (503, "overloaded")
    assert budget.held.total() == taken
    budget.held.clear()
    assert branch.teller.upload("/extractions", {"image": [genuine(1, 10)]}).is_success
    assert budget.held.total() == 0


def test_input_past_a_limit_is_refused_while_it_still_streams(branch, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_FILE_BYTES", 10_000)
    monkeypatch.setattr(uploads, "MOST_REQUEST_BYTES", 100_000)
    assert refused(branch.teller.upload(PATH, {"image": [bytes(10_001)]})) == (413, "file_too_large")
    assert refused(branch.teller.upload(PATH, {"image": [bytes(9_000)] * 12})) == (413, "request_too_large")
    assert refused(branch.teller.upload(PATH, {"image": [b"x"] * 25})) == (422, "bad_multipart")
    too_long = branch.teller.post("/validations/x/contests", {"note": "x" * (1 << 20)})
    assert (refused(too_long), too_long.json()["title"]) == ((413, "request_too_large"), "Content Too Large")


@pytest.mark.parametrize(
    ("kind", "body", "status"),
    [
        ("text/plain", b"hello", 415),
        ("multipart/form-data", b"hello", 422),
        ("multipart/form-data; boundary=b", b"hello", 422),
        ("multipart/form-data; boundary=b", b'--b\r\nContent-Disposition: form-data; name="image"\r\n\r\nAA', 422),
        ("application/json", b"{", 422),
        ("application/json", b"\xff", 422),
        ("application/json", b"[" * 5000, 422),
        ("application/json", b'{"image": 5}', 422),
    ],
    ids=range(8),
)
def test_a_malformed_body_is_a_problem_and_never_a_500(branch, kind, body, status):
    assert refused(branch.teller.post(PATH, content=body, headers={"content-type": kind}))[0] == status
    assert (
        branch.teller.post("/validations/x/contests", content=body, headers={"content-type": kind}).status_code == 422
    )


def test_cors_is_off_unless_an_origin_is_listed(start, branch):
    def allowed(server, origin):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        return server.http.options("/v1/accounts", headers=headers).headers.get("access-control-allow-origin")

    listed = start(cors_origins="https://teller.example")
    assert allowed(listed, "https://teller.example") == "https://teller.example"
    assert allowed(listed, "https://other.example") is allowed(branch, "https://teller.example") is None


def test_logs_name_the_route_and_hold_no_key_name_or_account(branch, caplog):
    caplog.set_level(logging.DEBUG, "app")
    teller = branch.caller("teller", "A private teller")
    teller.open("private-account", 1, name="A private customer")
    teller.validate("private-account", genuine(1, 10))
    logged = str([vars(record) for record in caplog.records])
    assert "validate_signature" in logged
    assert "private" not in logged
    assert teller.key not in logged


def test_a_request_id_is_echoed_only_if_it_is_plain(branch):
    assert branch.http.get("/healthz", headers={"X-Request-ID": "abc-1"}).headers["x-request-id"] == "abc-1"
    assert "<" not in branch.http.get("/healthz", headers={"X-Request-ID": "<b>"}).headers["x-request-id"]
