"""Legal holds, and the erasure of a person's biometrics. Validations and the audit chain stay."""

from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, Select, delete, exists, or_, select, update

from app.domain.errors import Conflict
from app.domain.roles import SCHEDULER, Actor
from app.services.accounts.authority import lasts_past
from app.services.accounts.signatories import SignatoryProfile, accounts_of, read_signatory, signatory_row
from app.services.approvals.four_eyes import decline_all
from app.services.approvals.policies import current_policy
from app.services.installation.bank import Bank
from app.storage.profiles.gallery import ERASED, PROFILE_CHANGED
from app.storage.tables import authorities, images, look_alikes, profiles, samples, signatories

_PURGE_AGAIN_SECONDS = 5
_UNUSED_FOR = timedelta(days=30)  # The least that somebody enrolled for an account still to be opened is kept.


def set_legal_hold(bank: Bank, actor: Actor, signatory_id: str, held: bool) -> SignatoryProfile:
    with bank.database.write() as connection:
        hold(bank, connection, actor, signatory_id, held)
    return read_signatory(bank, signatory_id)


def hold(bank: Bank, connection: Connection, actor: Actor, signatory_id: str, held: bool) -> None:
    if signatory_row(connection, signatory_id, lock=True).erased_at:
        raise Conflict("signatory_erased", f"The signatures of {signatory_id} have already been erased.")
    connection.execute(update(signatories).filter_by(id=signatory_id), {"legal_hold": held})
    bank.record(connection, actor, "legal_hold.placed" if held else "legal_hold.lifted", subject_id=signatory_id)


def erase(bank: Bank, actor: Actor, signatory_id: str) -> SignatoryProfile:
    with bank.database.write() as connection:
        _erase(bank, connection, actor, signatory_id)
    bank.gallery.follow()  # Other processes do the same within a second.
    bank.database.forget_deleted()
    return read_signatory(bank, signatory_id)


def past_retention(bank: Bank, connection: Connection) -> Select[Any]:
    theirs = exists().where(authorities.c.signatory_id == signatories.c.id)
    cutoff = bank.now() - timedelta(days=current_policy(bank, connection).policy.retention_days)
    return (
        select(signatories.c.id)
        .filter_by(erased_at=None, legal_hold=False)
        .where(
            ~theirs.where(lasts_past(cutoff)),
            or_(theirs, signatories.c.enrolled_at <= min(cutoff, bank.now() - _UNUSED_FOR)),
        )
    )


def erase_expired(bank: Bank, signatory_id: str) -> None:
    with bank.database.write(patient=True) as connection:
        if connection.scalar(past_retention(bank, connection).where(signatories.c.id == signatory_id)):
            _erase(bank, connection, SCHEDULER, signatory_id)


def purge(bank: Bank) -> None:
    """Wipe destroyed keys from the database's log. A backup can hold that off for as long as it takes."""
    if not bank.database.forget_deleted():
        with bank.database.write() as connection:
            bank.jobs.enqueue(connection, "purge", in_seconds=_PURGE_AGAIN_SECONDS)


def _erase(bank: Bank, connection: Connection, actor: Actor, signatory_id: str) -> None:
    row = signatory_row(connection, signatory_id, lock=True)
    if row.erased_at:
        return
    if row.legal_hold:
        raise Conflict("legal_hold", f"{signatory_id} is under a legal hold. Lift it first.")
    if still := accounts_of(bank, connection, [signatory_id])[signatory_id]:
        message = f"{signatory_id} may still sign on {', '.join(still[:5])}. Close those, or change their mandates."
        raise Conflict("still_a_signatory", message)
    decline_all(bank, connection, actor, signatory_id, "The signatory was erased.")
    _withdraw_as_impostor(bank, connection, actor, signatory_id)
    theirs = select(look_alikes.c.other_id).filter_by(signatory_id=signatory_id)
    connection.execute(
        delete(look_alikes).filter_by(other_id=signatory_id).where(look_alikes.c.signatory_id.in_(theirs))
    )
    for table in (profiles, samples, images, look_alikes):
        connection.execute(delete(table).filter_by(signatory_id=signatory_id))
    bank.vault.destroy(connection, signatory_id)
    connection.execute(update(signatories).filter_by(resembles=signatory_id), {"resembles": None})
    gone = {"name": None, "resembles": None, "erased_at": bank.now(), "profile_version": row.profile_version + 1}
    connection.execute(update(signatories).filter_by(id=signatory_id), gone)
    bank.jobs.enqueue(connection, "purge")
    bank.record(connection, actor, ERASED, subject_id=signatory_id)


def _withdraw_as_impostor(bank: Bank, connection: Connection, actor: Actor, signatory_id: str) -> None:
    """Other profiles that hold this person's ink lose their stored form, and are derived again when next read."""
    lent = delete(samples).filter_by(source_id=signatory_id, origin="ex_customer")
    rows = connection.execute(lent.returning(samples.c.id, samples.c.signatory_id)).all()
    connection.execute(delete(images).where(images.c.id.in_([row.id for row in rows])))
    for host in sorted({row.signatory_id for row in rows}):
        connection.execute(
            update(signatories).filter_by(id=host).values(profile_version=signatories.c.profile_version + 1)
        )
        connection.execute(update(profiles).filter_by(signatory_id=host), {"derived": b"", "recipe": ""})
        bank.record(connection, actor, PROFILE_CHANGED, subject_id=host, cause="erasure")
    if rows:
        bank.jobs.enqueue(connection, "upkeep")
