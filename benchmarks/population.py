"""Make an installation large in seconds, by copying rows under new ids. Enrolling them would take hours."""

import itertools
import json
import random

from sqlalchemy import insert, select, text, update

from app.domain.profiles.specimen import Specimen
from app.domain.roles import SCHEDULER
from app.imaging.ink import Ink
from app.storage import tables
from app.storage.ids import new_id
from app.storage.queries import images
from app.storage.vault import Cipher
from app.synthetic.signatures import DPI, Signer


def _first(connection, table, **wanted):
    return connection.execute(select(table).filter_by(**wanted)).first()._asdict()


def _insert(bank, rows_for, count, per_transaction=2000):
    for start in range(0, count, per_transaction):
        rows = {}
        with bank.ledger.database.write() as connection:
            for number in range(start, min(start + per_transaction, count)):
                for table, row in rows_for(connection, number):
                    rows.setdefault(table, []).append(row)
            for table, many in rows.items():
                connection.execute(insert(table), many)
    bank.ledger.audit_log.seal()
    if not bank.ledger.database.embedded:  # As autovacuum would have by then.
        with bank.ledger.database.read() as connection:
            connection.execute(text("VACUUM ANALYZE"))


def add_accounts(bank, like, count):
    """Each has its own signatory, key and four samples. Their bitmaps are stand-ins, and are never read."""
    with bank.ledger.database.read() as connection:
        account = _first(connection, tables.accounts, id=like)
        person = _first(connection, tables.signatories, id=account["mandates"][0]["signatories"][0])
        sample = _first(connection, tables.samples, signatory_id=person["id"])

    def rows(_, number):
        name = f"{number:09}"
        yield tables.signatories, person | {"id": name}
        yield tables.data_keys, {"owner": name, "wrapped": bytes(92)}
        yield tables.accounts, account | {"id": name, "mandates": [account["mandates"][0] | {"signatories": [name]}]}
        yield tables.authorities, {"account_id": name, "signatory_id": name}
        for image in (new_id("smp") for _ in range(4)):
            yield tables.images, {"id": image, "signatory_id": name, "fingerprint": image[::-1].encode(), "bitmap": b""}
            yield tables.samples, sample | {"id": image, "signatory_id": name}

    _insert(bank, rows, count)


def add_validations(bank, like, count, signer):
    """Copies of a validation on its account, each with its own image and audit event."""
    with bank.ledger.database.read() as connection:
        validation = _first(connection, tables.validations, id=like)
        result = _first(connection, tables.results, validation_id=like)
    enrolled = bank.profiles.get(result["signatory_id"])
    owner = images.Owner(enrolled.id, enrolled.cipher, bank.ledger.cipher)
    inks = (Ink(Signer(signer).genuine(10_000 + number), DPI) for number in range(min(count, 200)))
    specimens = itertools.cycle([Specimen.of(ink) for ink in inks])

    def rows(connection, number):
        name, part = new_id("val"), new_id("res")
        bank.ledger.record(connection, SCHEDULER, "validation.decided", validation["account_id"], name, tally="accept")
        detail = json.dumps(json.loads(validation["detail"]) | {"id": name})
        yield tables.validations, validation | {"id": name, "detail": detail}
        images.add(connection, owner, images.NewImage(part, next(specimens), name, "matched", number + 2))
        yield tables.results, result | {"id": part, "validation_id": name}

    _insert(bank, rows, count)
    with bank.ledger.database.write() as connection:
        connection.execute(update(tables.signatories).filter_by(id=enrolled.id), {"presented": count + 1})


def add_held_items(bank, count):
    """Copies of the one batch item that is held, with other amounts."""
    rng = random.Random(0)
    with bank.ledger.database.read() as connection:
        review, item = _first(connection, tables.reviews), _first(connection, tables.batch_items)

    def rows(_, number):
        name, amount = new_id("itm"), round(50 * 100 ** rng.random(), 2)
        own = {"position": number + 2, "amount": f"{amount:.2f}", "risk": amount * rng.random()}
        yield tables.reviews, review | own | {"id": name, "size": amount}
        yield tables.batch_items, item | own | {"review_id": name, "exposure": amount}

    _insert(bank, rows, count - 1)


def add_to_gallery(bank, codes):
    """Signatories who have a search code and nothing else."""
    now = bank.ledger.now()

    def rows(connection, number):
        name, cipher = new_id("sig"), Cipher()
        yield tables.signatories, {"id": name, "enrolled_at": now, "newest_reference_at": now, "profile_version": 1}
        yield tables.data_keys, {"owner": name, "wrapped": bank.ledger.vault.wrap(name, cipher)}
        profile = {"signatory_id": name, "version": 1, "recipe": bank.profiles.recipe, "derived": b""}
        yield tables.profiles, profile | {"codes": cipher.seal(f"codes/{name}/1", codes[number])}

    _insert(bank, rows, len(codes))
