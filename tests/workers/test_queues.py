import threading

import pytest

from app.workers.sqlite_queue import SqliteQueue


def enqueue(bank, *names):
    with bank.database.write() as connection:
        for name in names:
            bank.jobs.enqueue(connection, name)


def test_a_batchs_job_goes_before_the_searches_that_were_queued_earlier(branch):
    done, stop = [], threading.Event()

    def perform(name, _):
        done.append(name)
        if done.count("screen") == 2:
            stop.set()

    enqueue(branch.bank, "screen", "screen", "clear")
    branch.bank.jobs.work(perform, 1, stop)
    assert [name for name in done if name != "upkeep"] == ["clear", "screen", "screen"]


def test_a_job_is_queued_only_if_its_transaction_commits(branch):
    with pytest.raises(ZeroDivisionError), branch.bank.database.write() as connection:
        branch.bank.jobs.enqueue(connection, "clear")
        raise ZeroDivisionError
    with branch.bank.database.read() as connection:
        assert branch.bank.jobs.waiting(connection) == 0


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_process_that_finishes_a_job_late_does_not_delete_a_newer_one(branch):
    bank, stop = branch.bank, threading.Event()

    def overtaken(*_):
        branch.run_jobs()
        enqueue(bank, "clear")
        stop.set()

    SqliteQueue(bank.database).work(overtaken, 1, stop)
    assert branch.counts()["jobs"] == 1
