"""Contest a verdict. Once a second person approves, the profile learns the truth (the paper's Fix)."""

from pydantic import Field

from app.domain.accounts.lockout import LockoutRule
from app.domain.errors import Conflict, Invalid, Stale
from app.domain.profiles.specimen import Specimen
from app.domain.proposals import Change, Contest, Error, Proposal, Remark
from app.domain.reasons import Why
from app.domain.roles import Actor
from app.domain.terms import Identifier, Label
from app.domain.validations.validation import Result, Validation
from app.services.approvals import four_eyes
from app.services.dispositions.following import lock_item
from app.services.examiner import Examiner
from app.services.profiles.revision import NewSample, revise
from app.services.retries import until_fresh
from app.services.validation.lockouts import forgive
from app.storage.database import Connection
from app.storage.ledger import Effect, Ledger
from app.storage.queries import accounts, images, proposals, samples, signatories, validations

_ERRORS: dict[tuple[str, str], Error] = {("accept", "forged"): "false_accept", ("reject", "genuine"): "false_reject"}


class Claim(Remark):
    actual: Label = Field(description="What the signature really is.")
    result_id: Identifier | None = Field(None, description="Which signature, where the document has several.")
    signatory_id: Identifier | None = Field(None, description="Whose it is or imitates, if the result has that wrong.")


@until_fresh
def contest(ledger: Ledger, actor: Actor, validation_id: str, claim: Claim) -> Contest:
    with ledger.write() as connection:
        lock_item(ledger, connection, validation_id)
        return contesting(ledger, connection, actor, validations.find(connection, validation_id), claim)


def contesting(ledger: Ledger, connection: Connection, actor: Actor, validation: Validation, claim: Claim) -> Contest:
    """The same claim made again returns the contest that is already there."""
    result = _contested(validation, claim.result_id)
    signatory_id = (claim.signatory_id or result.signatory_id) if result else None
    if result and signatory_id:
        mandate = accounts.find(connection, validation.account_id).mandate(validation.mandate.version)
        if signatory_id not in mandate.signatories:
            raise Invalid("not_a_signatory", f"{signatory_id} could not sign on this account.", "signatory_id")
        if any(one.erased_at for one in signatories.among(connection, {signatory_id, result.signatory_id}).values()):
            raise Conflict("signatory_erased", "This signature has been erased, so nothing can be learned from it.")
    # On a document with several signatures, only this one's own verdict can have been wrong about it.
    decision = result.decision if result and claim.actual == "genuine" else validation.decision
    content = {
        "result_id": result and result.id,
        "actual": claim.actual,
        "error": _ERRORS.get((decision, claim.actual)),
        "teaches": result is not None and _teaches(connection, validation, result, claim.actual),
    }
    about = {"account_id": validation.account_id, "signatory_id": signatory_id, "validation_id": validation.id}
    exclusive = result.id if result else validation.id
    live = four_eyes.propose(
        ledger, connection, actor, "contest", content, **about, exclusive=exclusive, note=claim.note
    )
    if (live.content, live.signatory_id) != (content, signatory_id):
        undo = "decline" if live.status == "pending" else "reverse"
        message = f"Contest {live.id} already says that this signature is {live.content['actual']}; {undo} it first."
        raise Conflict("already_contested", message)
    return live.as_contest()


def approve_contest(ledger: Ledger, examiner: Examiner, rule: LockoutRule, actor: Actor, contest_id: str) -> Contest:
    def prepare(proposal: Proposal) -> Effect:
        claim = proposal.as_contest()
        with ledger.read() as connection:
            validation = validations.find(connection, claim.validation_id)
            result = _contested(validation, claim.result_id)
        fix = _fixing(ledger, examiner, actor, claim, validation, result) if result else None

        def effect(connection: Connection) -> None:
            account = accounts.find(connection, validation.account_id, lock=True)  # So a reviewer sees all or none.
            if claim.actual == "genuine" and len(validation.results) == 1:
                forgive(ledger, connection, rule, actor, account, validation)
            if fix:
                fix(connection)

        return effect

    return four_eyes.approve(ledger, actor, "contest", contest_id, prepare).as_contest()


def propose_reversal(ledger: Ledger, actor: Actor, contest_id: str, remark: Remark) -> Change:
    if (made := four_eyes.read_proposal(ledger, "contest", contest_id)).status != "approved":
        raise Conflict("not_approved", f"Only an approved contest can be reversed; this one is {made.status}.")
    about = made.model_dump(include={"account_id", "signatory_id", "validation_id"}) | {"exclusive": contest_id}
    return four_eyes.propose_change(
        ledger, actor, "reverse_contest", {"contest_id": contest_id}, note=remark.note, **about
    )


def reversing(ledger: Ledger, examiner: Examiner, actor: Actor, change: Proposal) -> Effect:
    made, unlearn = four_eyes.read_proposal(ledger, "contest", change.content["contest_id"]).as_contest(), None
    if made.teaches and made.signatory_id:
        before = examiner.profiles.get(made.signatory_id)
        with ledger.read() as connection:
            learned = samples.taken_from(connection, before.id, made.id)
        _, unlearn = revise(ledger, examiner, actor, before, change.id, retire=learned)
    # It comes off the totals of the day that counted it.
    totals = {"tally": f"-{made.error}", "tally_day": f"{made.decided_at:%Y-%m-%d}"} if made.error else {}

    def effect(connection: Connection) -> None:
        if unlearn:
            unlearn(connection)
        if not proposals.move(connection, made.id, "approved", "reversed"):
            raise Stale
        ledger.record(
            connection, actor, "contest.reversed", made.account_id, made.id, validation_id=made.validation_id, **totals
        )

    return effect


def _teaches(connection: Connection, validation: Validation, result: Result, actual: Label) -> bool:
    """A pasted signature is a fraud, but as a forgery the customer's own ink would count against them."""
    if actual == "genuine":
        return result.learnable
    if (first := images.original_of(connection, result.id) or "") == validation.id:
        return not result.has(Why.replay)
    # Ink that was rejected both now and when it first came is nobody's but the forger's.
    return (
        result.has(Why.mismatch) and first.startswith("val_") and validations.find(connection, first).has(Why.mismatch)
    )


def _contested(validation: Validation, result_id: str | None) -> Result | None:
    chosen = [result for result in validation.results if result_id in (None, result.id)]
    if len(chosen) > 1 or (result_id and not chosen):
        ids = ", ".join(result.id for result in validation.results) or "it has none"
        raise Invalid("which_signature", f"Name one of the validation's results: {ids}.", "result_id")
    return chosen[0] if chosen else None


def _fixing(
    ledger: Ledger, examiner: Examiner, actor: Actor, claim: Contest, validation: Validation, result: Result
) -> Effect | None:
    """Learn the signature, and undo any learning of ink that is now disowned, whichever presentation it came from."""
    before, add = examiner.profiles.get(claim.signatory_id or result.signatory_id), []
    with ledger.read() as connection:
        first = images.original_of(connection, result.id)
        sources = samples.learned_from(connection, before.id, first) if claim.actual == "forged" else []
        undone = [sample_id for source in sources for sample_id in samples.taken_from(connection, before.id, source)]
        if _teaches(connection, validation, result, claim.actual):
            specimen, vouched = (
                Specimen.of(images.read_ink(connection, ledger.vault, result.id)),
                (claim.proposed_by, actor.person),
            )
            add = [NewSample(specimen, claim.actual, "contest", *vouched, source_id=claim.id, original_id=first)]
    return revise(ledger, examiner, actor, before, claim.id, add, undone)[1] if add or undone else None
