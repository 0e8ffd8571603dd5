import threading
from contextlib import suppress

import pytest
from cryptography.exceptions import InvalidTag
from sqlalchemy import select, update

from app.domain.roles import SCHEDULER
from app.services.batches import clearing
from app.services.installation import background
from app.services.installation.encryption import rotate_key
from app.services.installation.jobs import Jobs
from app.services.profiles import screening
from app.storage.jobs.on_sqlite import SqliteQueue
from app.storage.jobs.queue import MOST_TRIES, Job
from app.storage.tables import batch_uploads, images, profiles
from app.storage.vault import new_key
from tests.rig.caller import ok
from tests.rig.processes import eventually
from tests.rig.signatures import genuine, zip_batch


def enqueue(bank, *names):
    with bank.ledger.database.write() as connection:
        for name in names:
            bank.ledger.jobs.enqueue(connection, name)


def test_a_batchs_job_goes_before_the_searches_that_were_queued_earlier(branch):
    done, stop = [], threading.Event()

    def perform(job):
        done.append(job.name)
        if done.count("screen") == 2:
            stop.set()

    enqueue(branch.bank, "screen", "screen", "clear")
    branch.bank.ledger.jobs.work(perform, 1, stop)
    assert [name for name in done if name != "upkeep"] == ["clear", "screen", "screen"]


def test_a_job_is_queued_only_if_its_transaction_commits(branch):
    with pytest.raises(ZeroDivisionError), branch.bank.ledger.database.write() as connection:
        branch.bank.ledger.jobs.enqueue(connection, "clear")
        raise ZeroDivisionError
    with branch.bank.ledger.database.read() as connection:
        assert branch.bank.ledger.jobs.waiting(connection) == 0


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_process_that_finishes_a_job_late_does_not_delete_a_newer_one(branch):
    bank, stop = branch.bank, threading.Event()

    def overtaken(*_):
        branch.run_jobs()
        enqueue(bank, "clear")
        stop.set()

    SqliteQueue(bank.ledger.database).work(overtaken, 1, stop)
    assert branch.counts()["jobs"] == 1


class Killed(BaseException):
    """Stands for the end of the process: no handler of the service sees it."""


@pytest.fixture
def batch(branch):
    branch.teller.open("A", 1)
    branch.run_jobs()
    return branch.system.submit(zip_batch([("A", genuine(1, number)) for number in (10, 11, 12)]))


def outcomes(branch, batch):
    assert branch.system.read(f"/batches/{batch['id']}")["status"] == "done"
    return [item["code"] for item in branch.system.every(f"/batches/{batch['id']}/items")]


def test_a_job_that_always_fails_is_logged_given_up_and_counted(branch, batch, monkeypatch, caplog):
    for queue in ("on_sqlite", "on_postgres"):
        monkeypatch.setattr(f"app.storage.jobs.{queue}.retry_seconds", lambda _: 0)
    monkeypatch.setattr(clearing, "clear", lambda *_, **__: 1 / 0)
    with background.running(branch.bank, 1):
        eventually(lambda: "a job was given up" in caplog.messages)
    assert [record.tries for record in caplog.records if record.message == "a job failed"] == [1, 2, 3, 4, 5, 6]
    assert outcomes(branch, batch) == ["internal_error"] * 3
    metrics = branch.http.get("/metrics", headers={"Authorization": f"Bearer {branch.system.key}"}).text
    assert "countersign_jobs_abandoned_total 1.0" in metrics


def test_a_job_that_killed_the_process_on_every_try_is_not_begun_again(branch, monkeypatch):
    monkeypatch.setattr(screening, "screen", lambda *_, **__: pytest.fail("It ran."))
    Jobs(branch.bank).perform(Job("screen", {"signatory_id": "P1"}, MOST_TRIES + 1))
    [event] = branch.auditor.every("/audit", action="job.abandoned")
    assert event["detail"]["arguments"] == {"signatory_id": "P1"}


def test_only_the_item_that_kills_the_process_fails(branch, batch, monkeypatch):
    validate, kills = branch.bank.validate, []

    def fatal(actor, presentation, on_commit):
        if presentation.transaction_id == "T1":
            kills.append(1)
            raise Killed
        return validate(actor, presentation, on_commit)

    monkeypatch.setattr(branch.bank, "validate", fatal)
    for tries in range(1, 5):
        with suppress(Killed):
            Jobs(branch.bank).perform(Job("clear", {"batch_id": batch["id"], "first": 1}, tries))
    branch.run_jobs()
    assert (outcomes(branch, batch), len(kills)) == (["match", "item_crashed", "match"], 3)


def test_an_upload_that_was_damaged_in_storage_fails_alone(branch, batch):
    branch.execute(update(batch_uploads).filter_by(position=1).values(content=bytes(99)))
    branch.run_jobs()
    assert outcomes(branch, batch) == ["internal_error", "match", "match"]


def test_one_signatory_whose_chore_fails_holds_up_nobody_else_and_no_later_chore(branch):
    for signer in (1, 2, 3):
        branch.teller.open(f"A{signer}", signer)
    branch.adopt(learning={"enabled": True, "dispute_days": 0}, retention_days=0)
    branch.teller.validate("A2", genuine(2, 10))
    ok(branch.supervisor.post("/accounts/A3/closure"))
    branch.execute(update(profiles).values(recipe="1/older"))
    branch.execute(update(images).filter_by(signatory_id="P1").values(bitmap=bytes(99)))
    branch.bank.profiles.forget("P1")
    for _ in range(5):
        with suppress(InvalidTag):
            branch.run_jobs()
    assert branch.rows(select(profiles.c.signatory_id).filter_by(recipe="1/older")) == [("P1",)]
    assert branch.teller.read("/signatories/P2")["references"][-1]["origin"] == "learned"
    assert branch.teller.read("/signatories/P3")["erased_at"]


def test_a_worker_with_an_old_key_leaves_its_items_for_one_with_the_new(branch, start, batch):
    rotate_key((other := start().bank).ledger, other.settings, SCHEDULER, key := new_key())
    Jobs(branch.bank).perform(Job("clear", {"batch_id": batch["id"], "first": 1}, MOST_TRIES))
    restarted = start(encryption_key=key)
    restarted.run_jobs()
    assert outcomes(restarted, batch) == ["match"] * 3


def test_an_account_that_stays_locked_fails_alone_and_the_file_sent_again_clears_it(branch, monkeypatch):
    for signer in (1, 2):
        branch.teller.open(f"A{signer}", signer)
    data, validate = zip_batch([("A1", genuine(1, 10)), ("A2", genuine(2, 10)), ("404", b"x")]), branch.bank.validate
    batch = branch.system.submit(data)

    def blocked(actor, presentation, on_commit):
        if presentation.account_id == "A1":
            raise TimeoutError
        return validate(actor, presentation, on_commit)

    with monkeypatch.context() as patch:
        patch.setattr(branch.bank, "validate", blocked)
        Jobs(branch.bank).perform(Job("clear", {"batch_id": batch["id"], "first": 1}, MOST_TRIES))
    assert outcomes(branch, batch) == ["internal_error", "match", "account_not_found"]
    assert branch.system.submit(data)["id"] == batch["id"]
    branch.run_jobs()
    assert outcomes(branch, batch) == ["match", "match", "account_not_found"]
    assert (branch.system.submit(data)["status"], branch.counts()["validations"]) == ("done", 2)
