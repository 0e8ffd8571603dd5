import csv
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from sqlalchemy import delete, update

from app.storage.tables import audit_events
from app.storage.vault import new_key
from tests.rig.caller import Caller, refused
from tests.rig.postgres import binaries
from tests.rig.signatures import forgery, genuine, zip_batch

ANY_DATABASE = pytest.mark.parametrize("database", ["sqlite"])


def test_a_key_is_created_listed_and_revoked_while_the_service_runs(countersign, branch):
    [key] = countersign("keys", "create", "--role", "teller", "--expires", "2999-01-01", "Clerk One").splitlines()
    assert Caller(branch.http, key).read("/me")["person"] == "Clerk One"
    key_id, *facts = countersign("keys", "list").strip().split("\t")
    assert facts == ["teller", "until 2999-01-01 00:00", "Clerk One"]
    countersign("keys", "revoke", key_id)
    assert refused(Caller(branch.http, key).get("/me")) == (401, "key_revoked")


def test_audit_verify_finds_an_edit_and_with_a_checkpoint_a_cut_tail(countersign, branch):
    branch.teller.open("A", 1)
    checkpoint = countersign("audit", "checkpoint").strip()
    assert "intact" in countersign("audit", "verify", "--checkpoint", checkpoint)
    branch.execute(delete(audit_events).filter_by(sequence=3))
    assert "it was cut" in countersign("audit", "verify", "--checkpoint", checkpoint, status=1)
    branch.execute(update(audit_events).filter_by(sequence=2).values(actor="nobody"))
    assert "Entry 2 was edited" in countersign("audit", "verify", status=1)


def test_the_key_is_rotated_by_a_command(countersign, start, branch):
    branch.teller.open("A", 1)
    key = countersign("encryption", "new").strip()
    assert "2 data keys" in countersign("encryption", "rotate", new_encryption_key=key)
    assert start(encryption_key=key).teller.validate("A", genuine(1, 10))["decision"] == "accept"


def test_a_batch_is_run_from_a_file_and_running_it_again_adds_nothing(countersign, branch, tmp_path):
    branch.teller.open("A", 1)
    (tmp_path / "in.zip").write_bytes(zip_batch([("A", genuine(1, 10)), ("A", forgery(1)), ("B", genuine(1, 11))]))
    for _ in range(2):
        said = countersign("batch", tmp_path / "in.zip", "--output", tmp_path / "out.csv")
        assert "3 items, 1 accepted, 0 for review, 1 rejected, 1 failed" in said
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [row["outcome"] for row in rows] == ["accept", "reject", "failed"]
    assert branch.counts()["validations"] == 2


def test_a_backup_taken_as_the_docs_say_restores_everything(request, countersign, start, branch, database, tmp_path):
    branch.teller.open("A", 1)
    validation = branch.teller.validate("A", genuine(1, 10))
    checkpoint = countersign("audit", "checkpoint").strip()
    if database == "sqlite":
        live, restored = branch.bank.settings.data_dir, {"data_dir": tmp_path}
        with closing(sqlite3.connect(live / "countersign.db")) as connection:
            connection.execute("VACUUM INTO ?", [str(tmp_path / "countersign.db")])
        shutil.copy(live / "encryption.key", tmp_path)
    else:
        postgres, dump = request.getfixturevalue("postgres"), tmp_path / "countersign.dump"
        live, restored = branch.bank.settings.database_url, {"database_url": postgres.url(postgres.create())}
        subprocess.run([binaries() / "pg_dump", "--format=custom", "--file", dump, live.get_secret_value()], check=True)
        subprocess.run(
            [binaries() / "pg_restore", "--no-owner", "--dbname", restored["database_url"], dump], check=True
        )
    assert "intact" in countersign("audit", "verify", "--checkpoint", checkpoint, **restored)
    again = start(**restored)
    replay = Caller(again.http, branch.teller.key).validate("A", genuine(1, 10))
    assert (replay["score"], replay["reasons"][0]["subject_id"]) == (validation["score"], validation["id"])
    again.run_jobs()


@ANY_DATABASE
def test_the_demo_tells_the_whole_story_and_leaves_the_installation_alone(countersign, branch):
    told = countersign("demo")
    decisions = [line.split()[0] for line in told.splitlines() if line.startswith("    ")]
    assert decisions[:3] == ["ACCEPT", "REVIEW", "REJECT"]
    assert decisions[3] != decisions[4] == "REJECT"
    assert decisions[5] != decisions[6] == "ACCEPT"
    assert branch.counts()["accounts"] == 0


@ANY_DATABASE
def test_a_mistake_is_told_in_a_sentence(countersign, branch, tmp_path):
    branch.teller.open("A", 1)
    (tmp_path / "damaged").mkdir()
    for name in ("junk", "damaged/countersign.db"):
        (tmp_path / name).write_text("junk")
    for arguments, settings, words in [
        (["demo", "--fill"], {}, "only fills an empty one"),
        (["worker"], {}, "On SQLite the server runs the jobs"),
        (["batch", tmp_path / "junk"], {}, "neither a ZIP nor"),
        (["import", tmp_path / "junk"], {}, "The ZIP cannot be read"),
        (["export", tmp_path], {}, "already exists"),
        (["keys", "revoke", "x"], {}, "There is no key"),
        (["keys", "create", "--role=teller", "--expires=2001-01-01", "x"], {}, "must lie in the future"),
        (["audit", "verify", "--checkpoint=x"], {}, "The checkpoint must be"),
        (["audit", "verify"], {"data_dir": tmp_path}, "There is no installation"),
        (["audit", "verify"], {"data_dir": tmp_path / "damaged"}, "not a database"),
        (["import", tmp_path, "--report", tmp_path / "report.csv"], {}, "outside the source"),
        (["keys", "list"], {"encryption_key": new_key()}, "not the one"),
        (["keys", "list"], {"database_url": "mysql://x"}, "or a libpq URL"),
        (["keys", "list"], {"workers": "many"}, "COUNTERSIGN_WORKERS"),
        (["keys", "list"], {"calibration_file": tmp_path / "junk"}, "COUNTERSIGN_CALIBRATION_FILE"),
    ]:
        assert words in countersign(*arguments, status=1, **settings)
