"""Changes that take a second person: references, reversals of contests, mandates and the policy."""

from typing import Any

from pydantic import Field
from sqlalchemy import Connection, insert, select, update

from app.domain.errors import Conflict, Invalid, NotFound, Stale
from app.domain.mandate import Mandate
from app.domain.policy import Policy
from app.domain.roles import Actor, Permission
from app.domain.specimen import Specimen
from app.imaging.ink import Reading
from app.services import proposals
from app.services.accounts import account_row, check_open
from app.services.bank import Bank
from app.services.contests import learned_since, read_contest, screened
from app.services.mandates import authorising, check_enough_references, lasts_past
from app.services.paging import Page
from app.services.policies import current_policy
from app.services.proposals import ChangeKind, Prepare, Proposal, ProposalFilter, Remark
from app.services.reading import read_sample
from app.services.retries import OnCommit, nothing_more, until_fresh
from app.services.revision import Effect, NewSample, revise
from app.services.signatories import signatory_row
from app.storage import tables
from app.storage.database import POLICY_LOCK, AnyRow
from app.storage.images import image_row, read_ink
from app.storage.tables import accounts, authorities, images, policies, samples


class MandateProposal(Remark):
    mandate: Mandate


class PolicyProposal(Remark):
    policy: Policy = Field(description="The whole policy. What is left out goes back to its default.")


class Change(Proposal):
    kind: ChangeKind
    sample_id: str | None = Field(None, description="The sample to retire.")
    contest_id: str | None = Field(None, description="The contest to reverse.")
    mandate: Mandate | None = None
    policy: Policy | None = Field(None, description="Shown only to those who may read the policy.")
    replaces: int | None = Field(None, description="The version of the mandate or policy that the proposer saw.")

    @classmethod
    def of(cls, row: AnyRow) -> "Change":
        return cls(**row._asdict(), **row.content)

    def shown_to(self, actor: Actor) -> "Change":
        return self if actor.may(Permission.oversee) else self.model_copy(update={"policy": None})


def propose_reference(
    bank: Bank,
    actor: Actor,
    signatory_id: str,
    data: bytes,
    reading: Reading,
    note: str | None,
    on_commit: OnCommit[str] = nothing_more,
) -> Change:
    enrolled, specimen = bank.profiles.get(signatory_id), read_sample(data, reading, "image")
    if specimen.mixed_with_print:
        raise Invalid("print_remains", "It could not be separated from print. Take it again on plain paper.", "image")
    known = enrolled.profile.samples
    if (index := specimen.original_among([sample.specimen for sample in known])) is not None:
        message = f"This is a copy of sample {known[index].id}, which is on record as {known[index].label}."
        raise Conflict("duplicate_sample", message, "image")
    with bank.database.write() as connection:
        if signatory_row(connection, signatory_id, lock=True).erased_at:
            raise Conflict("signatory_erased", f"The signatures of {signatory_id} have been erased.")
        row = proposals.propose(bank, connection, actor, "add_reference", {}, signatory_id=signatory_id, note=note)
        connection.execute(
            insert(images), image_row(enrolled.cipher, row.id, signatory_id, specimen, row.id, "reference")
        )
        on_commit(connection, row.id)
    return Change.of(row)


def propose_retirement(bank: Bank, actor: Actor, sample_id: str, remark: Remark) -> Change:
    with bank.database.read() as connection:
        sample = connection.execute(select(samples).filter_by(id=sample_id)).first()
    if sample is None:
        raise NotFound("sample", sample_id)
    if sample.label == "forged" and sample.origin == "contest":
        raise Conflict("reverse_the_contest", f"This forgery came from contest {sample.source_id}. Reverse that.")
    _retiring(bank, actor, sample.signatory_id, sample_id, sample_id)  # Refuse now what could not be approved.
    content, about = {"sample_id": sample_id}, {"signatory_id": sample.signatory_id, "exclusive": sample_id}
    return _propose(bank, actor, "retire_reference", content, note=remark.note, **about)


def propose_reversal(bank: Bank, actor: Actor, contest_id: str, remark: Remark) -> Change:
    contest = read_contest(bank, contest_id)
    if contest.status != "approved":
        raise Conflict("not_approved", f"Only an approved contest can be reversed; this one is {contest.status}.")
    about = contest.model_dump(include={"account_id", "signatory_id", "validation_id"})
    return _propose(
        bank, actor, "reverse_contest", {"contest_id": contest_id}, exclusive=contest_id, note=remark.note, **about
    )


def propose_mandate(bank: Bank, actor: Actor, account_id: str, request: MandateProposal) -> Change:
    with bank.database.read() as connection:
        check_open(account := account_row(connection, account_id))
    authorising(bank, account_id, account.method, request.mandate)  # Refuse now what could not be approved.
    content = {"mandate": request.mandate.model_dump(mode="json"), "replaces": len(account.mandates)}
    return _propose(bank, actor, "mandate", content, account_id=account_id, note=request.note)


def propose_policy(bank: Bank, actor: Actor, request: PolicyProposal) -> Change:
    with bank.database.read() as connection:
        version = current_policy(bank, connection).version
    content = {"policy": request.policy.model_dump(mode="json"), "replaces": version}
    return _propose(bank, actor, "policy", content, note=request.note)


def approve_change(bank: Bank, actor: Actor, change_id: str) -> Change:
    prepare = _PREPARE[read_change(bank, change_id).kind]
    return Change.of(proposals.approve(bank, actor, "change", change_id, prepare))


def decline_change(bank: Bank, actor: Actor, change_id: str, remark: Remark) -> Change:
    return Change.of(proposals.decline(bank, actor, "change", change_id, remark.note))


def read_change(bank: Bank, change_id: str) -> Change:
    return Change.of(proposals.read_proposal(bank, "change", change_id))


def list_changes(bank: Bank, actor: Actor, wanted: ProposalFilter) -> Page[Change]:
    rows, cursor = proposals.list_proposals(bank, "change", wanted)
    return Page(items=[Change.of(row).shown_to(actor) for row in rows], next_cursor=cursor)


def _propose(bank: Bank, actor: Actor, kind: ChangeKind, content: dict[str, Any], **columns: str | None) -> Change:
    def attempt() -> Change:
        with bank.database.write() as connection:
            return Change.of(proposals.propose(bank, connection, actor, kind, content, **columns))

    return until_fresh(attempt)


def _adding(bank: Bank, actor: Actor, change: AnyRow) -> Effect:
    with bank.database.read() as connection:
        ink = read_ink(connection, bank.vault, change.id)
    sample = NewSample(Specimen.of(ink), "genuine", "witnessed", change.proposed_by, actor.person, source_id=change.id)
    return screened(bank, *revise(bank, actor, bank.profiles.get(change.signatory_id), change.id, [sample]))


def _retiring(bank: Bank, actor: Actor, signatory_id: str, sample_id: str, cause: str) -> Effect:
    before = bank.profiles.get(signatory_id)
    if all(sample.id != sample_id for sample in before.profile.samples):
        raise Conflict("already_retired", f"The sample {sample_id} is already retired.")
    after, effect = revise(bank, actor, before, cause, retire=[sample_id])
    methods = (
        select(accounts.c.method).join(authorities).filter_by(signatory_id=signatory_id).where(lasts_past(bank.now()))
    )
    with bank.database.read() as connection:
        for method in connection.scalars(methods.distinct()).all():
            try:
                check_enough_references(after, method, "sample_id")
            except Invalid as error:
                raise Conflict(error.code, f"{error.message} Add a reference first.") from None
    return screened(bank, after, effect)


def _reversing(bank: Bank, actor: Actor, change: AnyRow) -> Effect:
    contest = read_contest(bank, change.content["contest_id"])
    unlearn = None
    if contest.teaches and contest.signatory_id:
        before = bank.profiles.get(contest.signatory_id)
        unlearn = screened(
            bank, *revise(bank, actor, before, change.id, retire=learned_since(bank, before.id, contest.id))
        )

    def effect(connection: Connection) -> None:
        if unlearn:
            unlearn(connection)
        standing = update(tables.proposals).filter_by(id=contest.id, status="approved")
        if not connection.execute(standing, {"status": "reversed", "exclusive": None}).rowcount:
            raise Stale
        tally = contest.error and f"-{contest.error}"
        bank.record(
            connection,
            actor,
            "contest.reversed",
            contest.account_id,
            contest.id,
            validation_id=contest.validation_id,
            tally=tally,
        )

    return effect


def _mandating(bank: Bank, actor: Actor, change: AnyRow) -> Effect:
    with bank.database.read() as connection:
        method = account_row(connection, change.account_id).method
    grant = authorising(bank, change.account_id, method, Mandate.model_validate(change.content["mandate"]))

    def effect(connection: Connection) -> None:
        check_open(account := account_row(connection, change.account_id, lock=True))
        _check_replaces(change, len(account.mandates))
        mandates = [*account.mandates, change.content["mandate"]]
        connection.execute(update(accounts).filter_by(id=account.id), {"mandates": mandates})
        grant(connection)

    return effect


def _adopting(bank: Bank, actor: Actor, change: AnyRow) -> Effect:
    policy = Policy.model_validate(change.content["policy"])

    def effect(connection: Connection) -> None:
        bank.database.take_turn(connection, POLICY_LOCK)
        old = current_policy(bank, connection)
        _check_replaces(change, old.version)
        row = {"version": old.version + 1, "content": policy.model_dump_json(), "approved_at": bank.now()}
        connection.execute(insert(policies), row)
        if policy.exclusive_balls > old.policy.exclusive_balls:
            bank.jobs.enqueue(connection, "sweep", rule="exclusive_balls", after="")
        if policy.ex_customer_impostors != old.policy.ex_customer_impostors:
            bank.jobs.enqueue(connection, "sweep", rule="ex_customer_impostors", after="")
        bank.jobs.enqueue(connection, "upkeep")

    return effect


def _check_replaces(change: AnyRow, version: int) -> None:
    if change.content["replaces"] != version:
        message = f"The {change.kind} has changed since this was proposed. Decline it, and propose again."
        raise Conflict("superseded", message)


_PREPARE: dict[ChangeKind, Prepare] = {
    "add_reference": _adding,
    "retire_reference": lambda bank, actor, c: _retiring(bank, actor, c.signatory_id, c.content["sample_id"], c.id),
    "reverse_contest": _reversing,
    "mandate": _mandating,
    "policy": _adopting,
}
