"""Authorise a facsimile or withdraw it, and set an account's rule for remotely created cheques."""

from pydantic import Field

from app.domain.accounts.account import Account
from app.domain.accounts.arrangements import MOST_FACSIMILES, Facsimile, Limit
from app.domain.errors import Conflict, Invalid, NotFound
from app.domain.profiles.evidence import weigh
from app.domain.profiles.specimen import Specimen
from app.domain.proposals import Change, Proposal, Remark
from app.domain.roles import Actor
from app.imaging.ink import Reading
from app.services.accounts.stamps import storing_stamp
from app.services.approvals.four_eyes import propose, propose_change
from app.services.approvals.references import check_few_waiting
from app.services.examiner import Examiner
from app.services.images.reading import read_sample
from app.services.retries import until_fresh
from app.storage.database import Connection
from app.storage.ids import new_id
from app.storage.ledger import Effect, Ledger
from app.storage.queries import accounts, images, proposals, signatories

_UNLIKE = "It does not match this person's references. Check that the customer has authorised this very stamp."


class RemoteRule(Remark):
    limit: Limit | None = Field(description="Pay remotely created cheques up to this. Null holds them all.")


@until_fresh
def propose_facsimile(
    ledger: Ledger,
    examiner: Examiner,
    actor: Actor,
    account_id: str,
    signatory_id: str | None,
    limit: Limit,
    data: bytes,
    reading: Reading,
    note: str | None,
) -> Change:
    """The same image and limit proposed again give the proposal that is already waiting."""
    with ledger.read() as connection:
        account = accounts.find(connection, account_id)
    people = account.signatories_on(ledger.now().date())
    if not signatory_id and len(people) > 1:
        raise Invalid("which_signatory", f"Say whose signature it stands for: {', '.join(people)}.", "signatory_id")
    _check_room(ledger, account, signatory_id := signatory_id or people[0])
    enrolled, stamp = examiner.profiles.get(signatory_id), read_sample(data, reading, "image")
    if stamp.mixed_with_print:
        raise Invalid("print_remains", "It could not be separated from print. Stamp it on plain paper.", "image")
    forgeries = enrolled.profile.forgeries
    if (index := stamp.original_among([one.specimen for one in forgeries])) is not None:
        raise Conflict("known_forgery", f"This is a copy of the known forgery {forgeries[index].id}.", "image")
    unlike = weigh(stamp, enrolled.profile, examiner.calibration).score < 0
    content = {
        "limit": limit.model_dump(mode="json"),
        "warnings": [{"code": "inconsistent_reference", "message": _UNLIKE}] * unlike,
    }
    exclusive = ledger.cipher.mac(f"{account_id} {signatory_id} {limit} ".encode() + stamp.digest).hex()
    with ledger.write() as connection:
        signatories.find(connection, signatory_id, lock=True)
        if waiting := proposals.about(connection, exclusive):
            return waiting.as_change()
        check_few_waiting(connection, signatory_id)
        about = {"account_id": account_id, "signatory_id": signatory_id, "exclusive": exclusive, "note": note}
        change = propose(ledger, connection, actor, "facsimile", content, **about)
        storing_stamp(ledger, enrolled, change.id, stamp)(connection)
    return change.as_change()


def authorising(ledger: Ledger, examiner: Examiner, actor: Actor, change: Proposal) -> Effect:
    enrolled = examiner.profiles.get(change.signatory_id or "")
    facsimile = Facsimile(
        id=new_id("fac"),
        signatory_id=enrolled.id,
        limit=change.content["limit"],
        proposed_by=change.proposed_by,
        approved_by=actor.person,
        approved_at=ledger.now(),
    )
    with ledger.read() as connection:
        stamp = Specimen.of(images.read_ink(connection, ledger.vault, change.id))

    def effect(connection: Connection) -> None:
        _check_room(ledger, account := accounts.find(connection, change.account_id or "", lock=True), enrolled.id)
        _arrange(connection, account, facsimiles=(*account.arrangements.facsimiles, facsimile))
        storing_stamp(ledger, enrolled, facsimile.id, stamp)(connection)
        proposals.make_room(connection, change.id)  # It may be withdrawn, and proposed again.

    return effect


def withdraw_facsimile(ledger: Ledger, actor: Actor, account_id: str, facsimile_id: str) -> None:
    """At once, as a stamp may have been stolen. Its image stays, so that the stamp is a `replay` from now on."""
    with ledger.write() as connection:
        facsimiles = (account := accounts.find(connection, account_id, lock=True)).arrangements.facsimiles
        if len(left := tuple(one for one in facsimiles if one.id != facsimile_id)) == len(facsimiles):
            raise NotFound("facsimile", facsimile_id)
        _arrange(connection, account, facsimiles=left)
        ledger.record(connection, actor, "facsimile.withdrawn", account_id, facsimile_id)


def propose_remote_rule(ledger: Ledger, actor: Actor, account_id: str, request: RemoteRule) -> Change:
    with ledger.read() as connection:
        accounts.find(connection, account_id).check_open()
    content = request.model_dump(mode="json", include={"limit"})
    return propose_change(ledger, actor, "remotely_created", content, account_id=account_id, note=request.note)


def setting_remote_rule(ledger: Ledger, examiner: Examiner, actor: Actor, change: Proposal) -> Effect:
    def effect(connection: Connection) -> None:
        (account := accounts.find(connection, change.account_id or "", lock=True)).check_open()
        _arrange(connection, account, remotely_created=change.as_change().limit)

    return effect


def _arrange(connection: Connection, account: Account, **news: object) -> None:
    accounts.set_arrangements(connection, account.id, account.arrangements.model_copy(update=news))


def _check_room(ledger: Ledger, account: Account, signatory_id: str) -> None:
    account.check_open()
    if signatory_id not in account.signatories_on(ledger.now().date()):
        raise Invalid("not_a_signatory", f"{signatory_id} cannot sign on this account.", "signatory_id")
    if len(account.arrangements.facsimiles) >= MOST_FACSIMILES:
        raise Conflict("too_many_facsimiles", f"An account may have {MOST_FACSIMILES}. Withdraw one first.")
