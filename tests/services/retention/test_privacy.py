import sqlite3
from contextlib import closing

import pytest
from cryptography.exceptions import InvalidTag
from sqlalchemy import select, update

from app.domain.errors import Misconfigured
from app.domain.roles import SCHEDULER
from app.services.installation.encryption import rotate_key
from app.storage.queries.images import read_ink
from app.storage.tables import batch_uploads, data_keys, images, metadata
from app.storage.vault import new_key
from tests.rig.caller import ok, refused
from tests.rig.signatures import card, genuine, zip_batch

NAME = "A very private name"


def everything_stored(branch):
    cells = (cell for table in metadata.tables.values() for row in branch.rows(select(table)) for cell in row)
    return b" ".join(cell if isinstance(cell, bytes) else str(cell).encode() for cell in cells)


@pytest.fixture
def validation(branch):
    branch.teller.open("A", 1, name=NAME)
    return branch.teller.validate("A", genuine(1, 10))


def test_no_bitmap_feature_or_upload_is_stored_in_the_clear(branch, validation):
    branch.system.submit(zip_batch([("A", genuine(1, 11))]))
    assert branch.rows(select(batch_uploads))
    stored, specimen = everything_stored(branch), branch.bank.profiles.get("P1").profile.references[0].specimen
    for secret in (
        specimen.bitmap,
        specimen.sketch,
        specimen.landmarks,
        specimen.digest,
        specimen.strokes.to_bytes(),
        genuine(1, 11),
    ):
        assert secret[len(secret) // 2 :][:16] not in stored


def test_a_bitmap_moved_to_another_row_does_not_open(branch, validation):
    first, second, *_ = branch.rows(select(images))
    branch.execute(update(images).filter_by(id=first.id).values(bitmap=second.bitmap))
    with branch.bank.ledger.database.read() as connection, pytest.raises(InvalidTag):
        read_ink(connection, branch.bank.ledger.vault, first.id)


def test_a_wrong_malformed_or_missing_key_stops_the_start(start, installation, validation):
    (installation["data_dir"] / "encryption.key").unlink(missing_ok=True)
    for key, words in ((new_key(), "not the one"), ("secret", "32 bytes"), (None, "COUNTERSIGN_ENCRYPTION_KEY")):
        with pytest.raises(Misconfigured, match=words):
            start(encryption_key=key)


def test_after_a_rotation_only_the_new_key_opens_the_data_and_the_old_server_writes_nothing(start, branch, validation):
    old, key = branch.bank.settings.encryption_key, branch.bank.settings.encryption_key and new_key()
    rotate_key(branch.bank.ledger, branch.bank.settings, SCHEDULER, key)
    assert refused(branch.teller.upload("/accounts", {"references": card(2)}, account_id="B")) == (503, "misconfigured")
    if old:
        with pytest.raises(Misconfigured):
            start()
    restarted = start(encryption_key=key)
    assert restarted.teller.validate("A", genuine(1, 10))["score"] == validation["score"]
    assert list(restarted.bank.ledger.audit_log.faults()) == []


def test_erasure_removes_the_biometrics_everywhere_and_leaves_the_record_and_the_chain(start, branch, validation):
    other = start()
    assert other.supervisor.identify(genuine(1, 11))["matched"]
    pending = ok(branch.teller.upload("/signatories/P1/references", {"image": [genuine(1, 12)]}))
    [(wrapped,)] = branch.rows(select(data_keys.c.wrapped).filter_by(owner="P1"))
    assert refused(branch.admin.post("/signatories/P1/erasure")) == (409, "still_a_signatory")
    ok(branch.supervisor.post("/accounts/A/closure"))
    assert ok(branch.admin.post("/signatories/P1/erasure"))["erased_at"]

    counts = branch.counts()
    assert counts["images"] == counts["samples"] == counts["profiles"] == 0
    files = b"".join(path.read_bytes() for path in branch.bank.settings.data_dir.glob("*.db*"))
    for trace in (wrapped, NAME.encode()):
        assert trace not in everything_stored(branch) + files
    for server in (branch, other):
        assert server.supervisor.identify(genuine(1, 11))["candidates"] == []
        assert not server.bank.profiles._cache
    assert refused(branch.teller.get(f"/images/{validation['results'][0]['id']}")) == (404, "image_not_found")
    assert branch.teller.read(f"/changes/{pending['id']}")["status"] == "declined"
    assert branch.teller.read(f"/validations/{validation['id']}") == validation
    assert "data:image" not in branch.auditor.get(f"/validations/{validation['id']}/dispute").text.replace(
        "img-src", ""
    )
    assert list(branch.bank.ledger.audit_log.faults()) == []
    branch.run_jobs()


def test_closing_starts_the_retention_period_and_a_legal_hold_outlasts_it(branch):
    for signer in (1, 2, 3):
        branch.teller.open(f"A{signer}", signer)
    branch.adopt(retention_days=100)
    branch.wait(days=500)
    for signer in (1, 2):
        ok(branch.supervisor.post(f"/accounts/A{signer}/closure"))
    ok(branch.admin.request("PUT", "/signatories/P2/legal-hold"))
    assert refused(branch.admin.post("/signatories/P2/erasure")) == (409, "legal_hold")

    def erased_after(days):
        branch.wait(days=days)
        branch.upkeep()
        return [person["id"] for person in branch.teller.every("/signatories") if person["erased_at"]]

    assert erased_after(99) == []
    assert erased_after(2) == ["P1"]
    ok(branch.admin.request("DELETE", "/signatories/P2/legal-hold"))
    assert erased_after(0) == ["P1", "P2"]


@pytest.mark.parametrize("database", ["sqlite"])
def test_an_erasure_during_a_backup_does_not_wait_and_its_key_is_wiped_once_the_backup_ends(branch, validation):
    [(wrapped,)] = branch.rows(select(data_keys.c.wrapped).filter_by(owner="P1"))
    ok(branch.supervisor.post("/accounts/A/closure"))

    def on_disk():
        return wrapped in b"".join(path.read_bytes() for path in branch.bank.settings.data_dir.glob("*.db*"))

    with closing(sqlite3.connect(branch.bank.ledger.database.path)) as backup:
        backup.execute("BEGIN")
        backup.execute("SELECT * FROM data_keys").fetchall()
        ok(branch.admin.post("/signatories/P1/erasure"))
        branch.teller.open("B", 2)
        branch.run_jobs(most=10)
        assert on_disk()
    branch.run_jobs()
    assert not on_disk()


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("committed", [True, False])
def test_it_starts_after_a_crash_in_the_middle_of_a_rotation(start, branch, validation, committed):
    key_file = branch.bank.settings.data_dir / "encryption.key"
    old = key_file.read_text()
    if committed:
        rotate_key(branch.bank.ledger, branch.bank.settings, SCHEDULER, None)
    key_file.with_suffix(".new").write_text(right := key_file.read_text() if committed else new_key())
    key_file.write_text(old)
    assert start().teller.validate("A", genuine(1, 11))["decision"] == "accept"
    assert key_file.read_text() == (right if committed else old)


def test_a_batch_file_is_encrypted_on_its_way_through_the_disk(branch, validation, monkeypatch):
    image, spooled, submit = genuine(1, 11), [], branch.bank.submit_batch

    def spying(actor, file, *options):
        file.raw._file.seek(0)
        spooled.append(file.raw._file.read())
        return submit(actor, file, *options)

    monkeypatch.setattr(branch.bank, "submit_batch", spying)
    data = zip_batch([("A", image)])
    batch = branch.system.submit(data)
    branch.run_jobs()
    assert branch.system.read(f"/batches/{batch['id']}")["accept"] == 1
    assert (len(spooled[0]), image[100:116] in spooled[0]) == (len(data), False)
