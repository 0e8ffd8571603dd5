"""Real processes, killed; and a real database, restarted."""

import signal

import pytest
from sqlalchemy import func, select

from app.storage.tables import batch_items, validations
from tests.rig.caller import Caller, refused
from tests.rig.faults import kill_during_writes
from tests.rig.processes import Server, eventually, run, worker
from tests.rig.signatures import genuine, zip_batch

ITEMS = 150


@pytest.fixture
def batch(branch):
    for signer in (1, 2):
        branch.teller.open(f"A{signer}", signer)
    branch.adopt(review_budget={"items": 0})
    branch.run_jobs()
    items = [(f"A{1 + n % 2}", genuine(1 + n % 2, 10 + n, 0.4 * (n % 3 == 0))) for n in range(ITEMS)]
    return branch.system.submit(zip_batch(items))


def wait_for(branch, batch, count):
    return eventually(lambda: (now := branch.system.read(f"/batches/{batch['id']}"))["processed"] >= count and now)


def check_each_item_was_validated_once(branch, batch):
    eventually(lambda: wait_for(branch, batch, ITEMS)["status"] == "done")
    paid = [
        item["validation_id"] for item in branch.items(batch["id"], limit=500) if item["disposition_cause"] == "budget"
    ]
    announced = [event["subject_id"] for event in branch.auditor.every("/audit", action="disposition.changed")]
    assert (sorted(announced), bool(paid), branch.counts()["validations"]) == (sorted(paid), True, ITEMS)
    linked = select(func.count(validations.c.id.distinct())).join(
        batch_items, batch_items.c.validation_id == validations.c.id
    )
    assert branch.rows(linked) == [(ITEMS,)]
    assert list(branch.bank.ledger.audit_log.faults()) == []


@pytest.mark.parametrize("database", ["postgresql"])
def test_a_batch_outlives_a_killed_worker_and_a_restarted_database(branch, batch, installation, postgres, tmp_path):
    with worker(installation, tmp_path / "first"):
        assert wait_for(branch, batch, 10)["status"] == "running"
    with worker(installation, tmp_path / "second") as second:
        assert wait_for(branch, batch, 45)["status"] == "running"
        postgres.stop()
        postgres.start()
        eventually(lambda: branch.http.get("/readyz").is_success)
        check_each_item_was_validated_once(branch, batch)
        assert second.stop() == 0


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_batch_outlives_a_killed_server(branch, batch, installation, tmp_path):
    with Server(installation, tmp_path / "log") as server:
        assert wait_for(branch, batch, 10)["status"] == "running"
        server.kill()
        server.start()
        check_each_item_was_validated_once(branch, batch)


def test_a_kill_during_writes_loses_nothing_acknowledged_and_a_retry_does_not_double(installation, tmp_path):
    with Server(installation, tmp_path / "log") as server:
        assert kill_during_writes(server, kills=2).acknowledged > 0


@pytest.mark.parametrize("database", ["postgresql"])
def test_without_its_database_the_service_answers_503_and_then_recovers_by_itself(branch, postgres):
    branch.teller.open("A", 1)
    postgres.stop()
    try:
        reply = branch.teller.upload("/accounts/A/validations", {"image": [genuine(1, 10)]})
        assert refused(reply) == refused(branch.http.get("/readyz")) == (503, "storage_unavailable")
        assert branch.http.get("/healthz").is_success
    finally:
        postgres.start()
    assert branch.teller.validate("A", genuine(1, 10))["decision"] == "accept"


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_full_disk_gives_503_and_no_accept_and_then_recovery(branch):
    branch.teller.open("A", 1)
    with branch.bank.ledger.database.read() as connection:  # The pool hands this same connection out next.
        connection.exec_driver_sql("PRAGMA max_page_count=1")
    replies = [branch.teller.upload("/accounts/A/validations", {"image": [genuine(1, n)]}) for n in range(10, 16)]
    assert refused(replies[-1]) == (503, "storage_unavailable")
    assert branch.counts()["validations"] == sum(reply.is_success for reply in replies)
    with branch.bank.ledger.database.read() as connection:
        connection.exec_driver_sql("PRAGMA max_page_count=100000")
    assert branch.teller.validate("A", genuine(1, 15))["decision"] == "accept"


def test_the_first_start_shows_one_admin_key_and_sigterm_lets_requests_finish(tmp_path):
    with Server({"data_dir": tmp_path / "data"}, tmp_path / "log") as server:
        admin = server.first_admin()
        assert server.url in server.log.read_text()
        assert (tmp_path / "data" / "encryption.key").stat().st_mode & 0o777 == 0o600
        teller = Caller(server.http, run(server.settings, "keys", "create", "--role", "teller", "t"))
        teller.open("A", 1)

        def slowly():
            yield b'{"actual":'
            teller.read("/me")  # By now the server has this request in hand too.
            server.popen.send_signal(signal.SIGTERM)
            eventually(lambda: not server.is_ready())
            yield b'"forged"}'

        path = f"/validations/{teller.validate('A', genuine(1, 10))['id']}/contests"
        reply = teller.post(path, content=slowly(), headers={"content-type": "application/json"})
        assert (reply.status_code, server.popen.wait(60)) == (201, 0)
        server.start()
        assert "cs_" not in server.log.read_text()
        assert len(admin.read("/contests")["items"]) == 1


@pytest.mark.parametrize("database", ["postgresql"])
def test_another_worker_takes_over_from_one_that_is_frozen_in_a_write(branch, batch, installation, postgres, tmp_path):
    in_a_write = "SELECT pid FROM pg_stat_activity WHERE state = 'idle in transaction' AND backend_xid IS NOT NULL"

    def frozen_in_a_write():
        first.popen.send_signal(signal.SIGSTOP)
        return postgres.execute(in_a_write) or first.popen.send_signal(signal.SIGCONT)

    with worker(installation, tmp_path / "first") as first:
        wait_for(branch, batch, 1)
        eventually(frozen_in_a_write)
        with worker(installation, tmp_path / "second"):
            assert branch.teller.open("B", 3)["status"] == "open"
            wait_for(branch, batch, ITEMS)
            first.popen.send_signal(signal.SIGCONT)
            assert first.stop() == 0
            check_each_item_was_validated_once(branch, batch)


@pytest.mark.parametrize("database", ["sqlite"])
def test_while_another_process_holds_sqlite_writes_get_503_and_the_server_is_not_ready(start, monkeypatch):
    monkeypatch.setattr("app.storage.database._SQLITE_LOCK_SECONDS", 0.2)
    branch, other = start(), start()
    branch.teller.open("A", 1)
    with other.bank.ledger.database.write():
        reply = branch.teller.upload("/accounts/A/validations", {"image": [genuine(1, 10)]})
        assert refused(reply) == refused(branch.http.get("/readyz")) == (503, "storage_unavailable")
        assert branch.teller.read("/accounts/A")["status"] == "open"
    assert branch.http.get("/readyz").is_success
