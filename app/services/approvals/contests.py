"""Contest a verdict. Once a second person approves, the profile learns the truth (the paper's Fix)."""

from typing import Literal

from pydantic import Field
from sqlalchemy import Connection, select

from app.domain.errors import Conflict, Invalid
from app.domain.profiles.specimen import Specimen
from app.domain.roles import Actor
from app.domain.terms import Identifier, Label
from app.services.accounts.signatories import signatory_row
from app.services.accounts.viewing import account_row, mandates_of
from app.services.approvals import four_eyes as proposals
from app.services.approvals.four_eyes import Proposal, ProposalFilter, Remark
from app.services.installation.bank import Bank
from app.services.profiles.revision import Effect, NewSample, revise
from app.services.retries import until_fresh
from app.services.validation import lockouts
from app.services.validation.history import ResultRecord, ValidationRecord, find_validation, read_validation
from app.storage.database import AnyRow
from app.storage.paging import Page
from app.storage.profiles.store import Enrolled
from app.storage.queries.images import read_ink
from app.storage.tables import images, samples

Error = Literal["false_accept", "false_reject"]
_ERRORS: dict[tuple[str, str], Error] = {("accept", "forged"): "false_accept", ("reject", "genuine"): "false_reject"}


class Claim(Remark):
    actual: Label = Field(description="What the signature really is.")
    result_id: Identifier | None = Field(None, description="Which signature, where the document has several.")
    signatory_id: Identifier | None = Field(None, description="Whose it is or imitates, if the result has that wrong.")


class Contest(Proposal):
    validation_id: str
    result_id: str | None
    actual: Label
    error: Error | None = Field(description="The mistake that this reports; a `review` is never one.")
    teaches: bool = Field(description="False for a copy that is forged, and where there is no clean ink to learn from.")

    @classmethod
    def of(cls, row: AnyRow) -> "Contest":
        return cls(**row._asdict(), **row.content)


def contest(bank: Bank, actor: Actor, validation_id: str, claim: Claim) -> Contest:
    def attempt() -> Contest:
        with bank.database.write() as connection:
            return contesting(bank, connection, actor, find_validation(connection, validation_id), claim)

    return until_fresh(attempt)


def contesting(bank: Bank, connection: Connection, actor: Actor, validation: ValidationRecord, claim: Claim) -> Contest:
    """The same claim made again returns the contest that is already there."""
    result = _contested(validation, claim.result_id)
    signatory_id = (claim.signatory_id or result.signatory_id) if result else None
    if result and signatory_id:
        mandate = mandates_of(account_row(connection, validation.account_id))[validation.mandate.version - 1]
        if signatory_id not in mandate.signatories:
            raise Invalid("not_a_signatory", f"{signatory_id} could not sign on this account.", "signatory_id")
        if any(signatory_row(connection, name).erased_at for name in {signatory_id, result.signatory_id}):
            raise Conflict("signatory_erased", "This signature has been erased, so nothing can be learned from it.")
    # On a document with several signatures, only this one's own verdict can have been wrong about it.
    decision = result.decision if result and claim.actual == "genuine" else validation.decision
    content = {
        "result_id": result and result.id,
        "actual": claim.actual,
        "error": _ERRORS.get((decision, claim.actual)),
        "teaches": result is not None and _teaches(connection, result, claim.actual),
    }
    row = proposals.propose(
        bank,
        connection,
        actor,
        "contest",
        content,
        account_id=validation.account_id,
        signatory_id=signatory_id,
        validation_id=validation.id,
        exclusive=result.id if result else validation.id,
        note=claim.note,
    )
    if (row.content, row.signatory_id) != (content, signatory_id):
        undo = "decline" if row.status == "pending" else "reverse"
        message = f"Contest {row.id} already says that this signature is {row.content['actual']}; {undo} it first."
        raise Conflict("already_contested", message)
    return Contest.of(row)


def approve_contest(bank: Bank, actor: Actor, contest_id: str) -> Contest:
    return Contest.of(proposals.approve(bank, actor, "contest", contest_id, _approving))


def decline_contest(bank: Bank, actor: Actor, contest_id: str, remark: Remark) -> Contest:
    return Contest.of(proposals.decline(bank, actor, "contest", contest_id, remark.note))


def read_contest(bank: Bank, contest_id: str) -> Contest:
    return Contest.of(proposals.read_proposal(bank, "contest", contest_id))


def list_contests(bank: Bank, wanted: ProposalFilter) -> Page[Contest]:
    rows, cursor = proposals.list_proposals(bank, "contest", wanted)
    return Page(items=[Contest.of(row) for row in rows], next_cursor=cursor)


def learned_since(bank: Bank, signatory_id: str, source_id: str) -> list[str]:
    """The samples that came from this source, and all that was learned after: they may have let it in."""
    own = select(samples.c.id).filter_by(signatory_id=signatory_id)
    with bank.database.read() as connection:
        taken = connection.execute(own.add_columns(samples.c.label).filter_by(source_id=source_id)).all()
        genuine = [row.id for row in taken if row.label == "genuine"]
        later = own.filter_by(origin="learned").where(samples.c.id > min(genuine)) if genuine else None
        return [*(row.id for row in taken), *(connection.scalars(later) if later is not None else [])]


def _teaches(connection: Connection, result: ResultRecord, actual: Label) -> bool:
    """A pasted signature is a fraud, but as a forgery the customer's own ink would count against them."""
    if actual == "genuine":
        return result.learnable
    originals = [r.subject_id for r in result.reasons if r.code in ("replay", "re_presented", "duplicate")]
    # Ink that was rejected both now and when it first came is nobody's but the forger's.
    return all(
        result.has("mismatch")
        and name
        and name.startswith("val_")
        and find_validation(connection, name).has("mismatch")
        for name in originals
    )


def _contested(validation: ValidationRecord, result_id: str | None) -> ResultRecord | None:
    chosen = [result for result in validation.results if result_id in (None, result.id)]
    if len(chosen) > 1 or (result_id and not chosen):
        names = ", ".join(result.id for result in validation.results) or "it has none"
        raise Invalid("which_signature", f"Name one of the validation's results: {names}.", "result_id")
    return chosen[0] if chosen else None


def _approving(bank: Bank, actor: Actor, row: AnyRow) -> Effect:
    claim, validation = Contest.of(row), read_validation(bank, row.validation_id)
    result = _contested(validation, claim.result_id)
    with bank.database.read() as connection:
        teaches = result and _teaches(connection, result, claim.actual)
    fix = _fixing(bank, actor, claim, result) if result and teaches else None

    def effect(connection: Connection) -> None:
        account_row(connection, validation.account_id, lock=True)  # A validation or a reviewer sees all of it or none.
        if claim.actual == "genuine" and len(validation.results) == 1:
            lockouts.forgive(bank, connection, actor, validation)
        if fix:
            fix(connection)

    return effect


def _fixing(bank: Bank, actor: Actor, claim: Contest, result: ResultRecord) -> Effect:
    with bank.database.read() as connection:
        ink = read_ink(connection, bank.vault, result.id)
        original_id = connection.scalar(select(images.c.original_id).filter_by(id=result.id))
    sample = NewSample(
        Specimen.of(ink),
        claim.actual,
        "contest",
        vouched_by=claim.proposed_by,
        approved_by=actor.person,
        source_id=claim.id,
        original_id=original_id,
    )
    before = bank.profiles.get(claim.signatory_id or result.signatory_id)
    undone = learned_since(bank, before.id, result.id) if claim.actual == "forged" else []
    return screened(bank, *revise(bank, actor, before, claim.id, [sample], undone))


def screened(bank: Bank, after: Enrolled, change: Effect) -> Effect:
    """The change, and then a look at how the new profile stands to other customers'."""

    def effect(connection: Connection) -> None:
        change(connection)
        bank.jobs.enqueue(connection, "screen", signatory_id=after.id)

    return effect
