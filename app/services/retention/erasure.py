"""Legal holds, and the erasure of a person's biometrics. Validations and the audit chain stay."""

from datetime import timedelta

from app.domain.errors import Conflict
from app.domain.proposals import ProposalFilter
from app.domain.roles import SCHEDULER, Actor
from app.services.approvals.four_eyes import settle
from app.services.dispositions.following import lock_item
from app.storage.database import Connection
from app.storage.ledger import Ledger
from app.storage.profiles.gallery import ERASED, PROFILE_CHANGED, Gallery
from app.storage.queries import accounts, cheques, due, proposals, samples, signatories

_PURGE_AGAIN_SECONDS = 5
_AT_ONCE = 100
_UNUSED_FOR = timedelta(days=30)  # The least that somebody enrolled for an account still to be opened is kept.


def set_legal_hold(ledger: Ledger, connection: Connection, actor: Actor, signatory_id: str, held: bool) -> None:
    if signatories.find(connection, signatory_id, lock=True).erased_at:
        raise Conflict("signatory_erased", f"The signatures of {signatory_id} have already been erased.")
    signatories.change(connection, signatory_id, legal_hold=held)
    ledger.record(connection, actor, "legal_hold.placed" if held else "legal_hold.lifted", subject_id=signatory_id)


def hold(ledger: Ledger, actor: Actor, signatory_id: str, held: bool) -> None:
    with ledger.write() as connection:
        set_legal_hold(ledger, connection, actor, signatory_id, held)


def erase(ledger: Ledger, gallery: Gallery, actor: Actor, signatory_id: str) -> None:
    with ledger.write() as connection:
        _erase(ledger, connection, actor, signatory_id)
    gallery.follow()  # Other processes do the same within a second.
    ledger.database.forget_deleted()


def past_retention(ledger: Ledger) -> due.Due:
    cutoff = ledger.now() - timedelta(days=ledger.policy().retention_days)
    return due.past_retention(cutoff, min(cutoff, ledger.now() - _UNUSED_FOR))


def erase_expired(ledger: Ledger, signatory_id: str) -> None:
    expired = past_retention(ledger)
    with ledger.write(patient=True) as connection:
        if expired.includes(connection, signatory_id):
            _erase(ledger, connection, SCHEDULER, signatory_id)


def delete_settled_cheques(ledger: Ledger) -> None:
    settled_before = ledger.now() - timedelta(days=ledger.policy().cheque_image_days)
    with ledger.write() as connection:
        cheques.destroy(
            connection, ledger.vault, expired := cheques.settled_before(connection, settled_before, _AT_ONCE)
        )
        if expired:
            ledger.jobs.enqueue(connection, "delete_cheques" if len(expired) == _AT_ONCE else "purge")


def purge(ledger: Ledger) -> None:
    """Wipe destroyed keys from the database's log. A backup can hold that off for as long as it takes."""
    if not ledger.database.forget_deleted():
        with ledger.write() as connection:
            ledger.jobs.enqueue(connection, "purge", in_seconds=_PURGE_AGAIN_SECONDS)


def _erase(ledger: Ledger, connection: Connection, actor: Actor, signatory_id: str) -> None:
    pending = ProposalFilter(status="pending", signatory_id=signatory_id, limit=500)
    for validation_id in sorted(
        {one.validation_id or "" for one in proposals.page(connection, "contest", pending).items}
    ):
        lock_item(ledger, connection, validation_id)
    # Their look-alikes' rows change too, and are locked in the order that a validation locks them.
    signatories.among(connection, [signatory_id, *signatories.look_alikes_of(connection, signatory_id)], lock=True)
    signatory = signatories.find(connection, signatory_id)
    if signatory.erased_at:
        return
    if signatory.legal_hold:
        raise Conflict("legal_hold", f"{signatory_id} is under a legal hold. Lift it first.")
    if still := accounts.of_signatories(connection, [signatory_id], ledger.now())[signatory_id]:
        message = f"{signatory_id} may still sign on {', '.join(still[:5])}. Close those, or change their mandates."
        raise Conflict("still_a_signatory", message)
    for proposal in proposals.pending_for(connection, signatory_id):
        settle(ledger, connection, actor, proposal, "declined", "The signatory was erased.")
    for holder_id in (holder_ids := samples.withdraw(connection, signatory_id)):
        ledger.record(connection, actor, PROFILE_CHANGED, subject_id=holder_id, cause="erasure")
    if holder_ids:
        ledger.jobs.enqueue(connection, "upkeep")
    cheques.discard(connection, ledger.vault, cheques.possibly_signed_by(connection, signatory_id))
    signatories.erase(connection, signatory, ledger.now())
    ledger.vault.destroy(connection, signatory_id)
    ledger.jobs.enqueue(connection, "purge")
    ledger.record(connection, actor, ERASED, subject_id=signatory_id)
