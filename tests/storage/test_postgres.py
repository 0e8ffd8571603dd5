"""PostgreSQL as banks run it."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from app.domain.errors import Misconfigured
from app.services.installation import background
from app.storage import postgres as our_postgres
from app.storage.postgres import connection_options
from tests.rig.caller import refused
from tests.rig.postgres import free_port, pgbouncer
from tests.rig.processes import eventually
from tests.rig.signatures import genuine, zip_batch

PATH = "/accounts/A/validations"


@pytest.fixture
def database():
    return "postgresql"


@pytest.fixture
def name(installation):
    return installation["database_url"].rpartition("/")[2]


def does_a_days_work(branch):
    """Through both pools: requests on one account at once, beside a batch that the real queue runs."""
    teller = branch.teller
    teller.open("A", 1)
    with background.running(branch.bank, 2), ThreadPoolExecutor(3) as pool:
        batch = branch.system.submit(zip_batch([("A", genuine(1, number)) for number in range(10, 13)]))
        answers = pool.map(lambda number: teller.validate("A", genuine(1, number)), range(20, 32))
        assert {answer["decision"] for answer in answers} == {"accept"}
        eventually(lambda: branch.system.read(f"/batches/{batch['id']}")["accept"] == 3, 30)


def test_it_works_behind_pgbouncer_in_transaction_mode(start, installation, postgres, caplog):
    if not pgbouncer():
        pytest.skip("PgBouncer is not installed")
    with postgres.behind_pgbouncer(installation["database_url"]) as url:
        does_a_days_work(start(database_url=url))
    assert not [record for record in caplog.records if record.levelname in ("WARNING", "ERROR")]


@pytest.mark.parametrize("written", ["a b+c/d#e", "a%20b%2Bc%2Fd%23e"])
def test_a_url_with_an_odd_password_options_and_two_hosts_works_for_both_pools(start, postgres, name, written, caplog):
    postgres.execute(f"CREATE ROLE {name} LOGIN SUPERUSER PASSWORD 'a b+c/d#e'")
    hosts = f"127.0.0.1:{free_port()},127.0.0.1:{postgres.port}"
    branch = start(database_url=f"postgres://{name}:{written}@{hosts}/{name}?options=-c%20work_mem%3D7MB")
    does_a_days_work(branch)
    assert branch.rows(text("SHOW work_mem")) == [("7MB",)]
    assert "b+c" not in caplog.text


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("postgresql+psycopg://u:p@h:5/d", {"user": "u", "password": "p", "host": "h", "port": "5", "dbname": "d"}),
        ("postgresql://h:5/d?user=a@b", {"user": "a@b", "host": "h", "port": "5"}),
        ("postgresql:///d?host=/run/postgresql", {"host": "/run/postgresql", "dbname": "d"}),
        ("postgresql://u@a,b/d", {"host": "a,b", "target_session_attrs": "read-write"}),
        ("host=h dbname=d password='a b' connect_timeout=9", {"password": "a b", "connect_timeout": "9"}),
    ],
)
def test_every_form_that_libpq_reads_is_read(url, expected):
    assert connection_options(url).items() >= expected.items()


@pytest.mark.parametrize("url", ["mysql://u:secret@h/d", "postgresql://u:secret@h/d?colour=red", "secret"])
def test_a_bad_url_is_refused_without_being_quoted(url):
    with pytest.raises(Misconfigured) as refusal:
        connection_options(url)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("level", ["repeatable read", "serializable"])
def test_it_works_with_another_default_isolation_and_an_idle_session_timeout(start, postgres, name, level):
    postgres.execute(f"ALTER DATABASE {name} SET default_transaction_isolation = '{level}'")
    postgres.execute(f"ALTER DATABASE {name} SET idle_session_timeout = '1s'")
    does_a_days_work(branch := start())
    eventually(lambda: postgres.execute(f"SELECT count(*) FROM pg_stat_activity WHERE datname = '{name}'") == [(0,)])
    assert branch.teller.validate("A", genuine(1, 40))["decision"] == "accept"


def test_many_cores_take_no_more_connections_than_the_setting_says(start, postgres, name):
    does_a_days_work(branch := start(workers=64, database_connections=2))
    assert branch.bank.ledger.database.engine.pool.checkedin() == 2


def test_a_database_that_turns_read_only_gives_503_and_is_left_for_one_that_writes(branch, postgres, name):
    branch.teller.open("A", 1)
    postgres.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    branch.bank.ledger.database.close()
    reply = branch.teller.upload(PATH, {"image": [genuine(1, 10)]})
    assert refused(reply) == refused(branch.http.get("/readyz")) == (503, "storage_unavailable")
    postgres.execute(f"ALTER DATABASE {name} RESET default_transaction_read_only")
    assert branch.http.get("/readyz").is_success
    assert branch.teller.validate("A", genuine(1, 10))["decision"] == "accept"


def test_a_frozen_database_gives_503_and_not_ready_and_then_recovery(start, postgres, installation, monkeypatch):
    monkeypatch.setattr(our_postgres, "_PING_SECONDS", 0.5)
    branch = start(database_timeout_seconds=1, database_url=installation["database_url"] + "?connect_timeout=2")
    branch.teller.open("A", 1)
    with postgres.frozen(), ThreadPoolExecutor() as pool:
        ready = pool.submit(branch.http.get, "/readyz")
        reply = branch.teller.upload(PATH, {"image": [genuine(1, 10)]})
        assert refused(reply) == refused(ready.result()) == (503, "storage_unavailable")
    assert branch.teller.validate("A", genuine(1, 10))["decision"] == "accept"


def test_a_process_frozen_in_a_write_holds_only_its_own_account_and_not_for_long(start, branch):
    for signer, account in enumerate("AB", 1):
        branch.teller.open(account, signer)
    frozen = start().bank.ledger.database
    with pytest.raises(Exception, match="idle-in-transaction"), frozen.write() as connection:
        connection.execute(text("SELECT * FROM accounts WHERE id = 'A' FOR UPDATE"))
        assert refused(branch.teller.upload(PATH, {"image": [genuine(1, 10)]})) == (503, "storage_unavailable")
        assert branch.teller.validate("B", genuine(2, 10))["decision"] == "accept"
        eventually(lambda: branch.teller.upload(PATH, {"image": [genuine(1, 10)]}).is_success or time.sleep(0.1), 20)
