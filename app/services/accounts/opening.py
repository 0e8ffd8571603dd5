"""Open an account."""

from collections.abc import Sequence

from app.domain.accounts.account import Account
from app.domain.accounts.mandate import Mandate
from app.domain.errors import Conflict, Invalid
from app.domain.profiles.profile import FEWEST_REFERENCES, MOST_AT_OPENING
from app.domain.roles import Actor, Permission
from app.domain.terms import Method
from app.services.accounts.authority import authorising, check_enough_references
from app.services.accounts.enrolment import Card, Enrolment, after_enrolment, enrolling, read_card
from app.services.examiner import Examiner
from app.services.retries import OnCommit, nothing_more, until_fresh
from app.storage.database import Connection
from app.storage.ledger import Effect, Ledger
from app.storage.profiles.store import ProfileStore
from app.storage.queries import accounts


@until_fresh
def open_account(
    ledger: Ledger,
    examiner: Examiner,
    actor: Actor,
    account_id: str,
    card: Card,
    method: Method = "strokes",
    mandate: Mandate | None = None,
    on_commit: OnCommit[str] = nothing_more,
) -> None:
    """With references, a new signatory is enrolled and joins the mandate. Without, it names enrolled people."""
    if method != "strokes":
        actor.require(Permission.supervise)
    new = []
    if card.references or card.forgeries or card.name or mandate is None:
        if len(card.references) * len(card.readings) < FEWEST_REFERENCES[method]:
            message = f"{method} needs {FEWEST_REFERENCES[method]} to {MOST_AT_OPENING} reference signatures."
            raise Invalid("too_few_references", message, "references")
        new = [enrolling(ledger, examiner, actor, card.signatory_id, card.name, read_card(actor, card))]
        check_enough_references(new[0].enrolled, method, "references")
    (mandate := mandate or Mandate.any_one()).check_not_ended(ledger.now().date())
    joining = [enrolled.id for enrolled, _ in new if enrolled.id not in mandate.signatories]
    terms = mandate.model_copy(update={"signatories": [*joining, *mandate.signatories]})
    effect = opening(
        ledger, examiner.profiles, actor, Account(account_id, method, [terms], ledger.now(), actor.person), new
    )
    with ledger.write() as connection:
        effect(connection)
        on_commit(connection, account_id)
    for enrolled, _ in new:
        after_enrolment(ledger, examiner, enrolled)


def opening(ledger: Ledger, profiles: ProfileStore, actor: Actor, account: Account, new: Sequence[Enrolment]) -> Effect:
    """The effect writes the account, then its new people, then everybody's authority."""
    people = [enrolled for enrolled, _ in new]
    grants = [authorising(ledger, profiles, account.id, account.method, one, people) for one in account.mandates]
    mandates = [mandate.model_dump(mode="json") for mandate in account.mandates]

    def effect(connection: Connection) -> None:
        if not accounts.add(connection, account):
            raise Conflict("account_exists", f"The account {account.id} already exists.", "account_id")
        for step in (*(enrolment.effect for enrolment in new), *grants):
            step(connection)
        ledger.record(connection, actor, "account.opened", account.id, method=account.method, mandates=mandates)

    return effect
