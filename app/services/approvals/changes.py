"""Changes that take a second person: references, reversals of contests, mandates and the policy."""

from typing import Any

from pydantic import Field
from sqlalchemy import Connection, insert, select, update

from app.domain.accounts.mandate import Mandate, in_force, to_come
from app.domain.errors import Conflict, Invalid, NotFound, Stale
from app.domain.policy import Policy
from app.domain.profiles.specimen import Specimen
from app.domain.roles import Actor, Permission
from app.domain.terms import Reason
from app.services.accounts.authority import (
    authorising,
    check_enough_references,
    check_not_ended,
    end_authorities,
    lasts_past,
)
from app.services.accounts.viewing import account_row, check_open, mandates_of
from app.services.approvals import four_eyes as proposals
from app.services.approvals.contests import learned_since, read_contest, screened
from app.services.approvals.four_eyes import ChangeKind, Prepare, Proposal, ProposalFilter, Remark
from app.services.approvals.policies import current_policy
from app.services.installation.bank import Bank
from app.services.profiles.revision import Effect, NewSample, revise
from app.services.retries import until_fresh
from app.storage import tables
from app.storage.database import POLICY_LOCK, AnyRow
from app.storage.paging import Page
from app.storage.queries.images import read_ink
from app.storage.tables import accounts, authorities, policies, samples

_CANCELS = "It cancels mandate {}, which was to begin on {}. Propose that again afterwards if it is still wanted."


class MandateProposal(Remark):
    mandate: Mandate


class PolicyProposal(Remark):
    policy: Policy = Field(description="The whole policy. What is left out goes back to its default.")


class Change(Proposal):
    kind: ChangeKind
    sample_id: str | None = Field(None, description="The sample to confirm or retire.")
    contest_id: str | None = Field(None, description="The contest to reverse.")
    mandate: Mandate | None = None
    policy: Policy | None = Field(None, description="Shown only to those who may read the policy.")
    replaces: int | None = Field(None, description="The version of the mandate or policy that the proposer saw.")
    warnings: list[Reason] = Field([], description="What its approver should know.")

    @classmethod
    def of(cls, row: AnyRow) -> "Change":
        return cls(**row._asdict(), **row.content)

    def shown_to(self, actor: Actor) -> "Change":
        return self if actor.may(Permission.oversee) else self.model_copy(update={"policy": None})


def propose_confirmation(bank: Bank, actor: Actor, sample_id: str, remark: Remark) -> Change:
    signatory_id = _sample_row(bank, sample_id).signatory_id
    _confirming(bank, actor, signatory_id, sample_id, sample_id)  # Refuse now what could not be approved.
    about = {"signatory_id": signatory_id, "exclusive": f"confirm {sample_id}"}
    return _propose(bank, actor, "confirm_reference", {"sample_id": sample_id}, note=remark.note, **about)


def propose_retirement(bank: Bank, actor: Actor, sample_id: str, remark: Remark) -> Change:
    sample = _sample_row(bank, sample_id)
    if sample.label == "forged" and sample.origin == "contest" and sample.source_id:  # An import has no contests.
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
    check_not_ended(bank, request.mandate)
    authorising(bank, account_id, account.method, request.mandate)  # Refuse now what could not be approved.
    mandates, today = mandates_of(account), bank.now().date()
    warnings = [
        {"code": "cancels_mandate", "message": _CANCELS.format(version, mandates[version - 1].valid_from)}
        for version in to_come(mandates, today)
        if version not in to_come([*mandates, request.mandate], today)
    ]
    content = {"mandate": request.mandate.model_dump(mode="json"), "replaces": len(mandates), "warnings": warnings}
    return _propose(bank, actor, "mandate", content, account_id=account_id, note=request.note)


def propose_policy(bank: Bank, actor: Actor, request: PolicyProposal) -> Change:
    _check_policy(bank, request.policy)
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


def _sample_row(bank: Bank, sample_id: str) -> AnyRow:
    with bank.database.read() as connection:
        if (sample := connection.execute(select(samples).filter_by(id=sample_id)).first()) is None:
            raise NotFound("sample", sample_id)
        return sample


def _check_policy(bank: Bank, policy: Policy) -> None:
    if fault := policy.idle_band(bank.calibration.false_accept_rate):
        raise Invalid("not_stricter", fault, "policy")


def _confirming(bank: Bank, actor: Actor, signatory_id: str, sample_id: str, cause: str) -> Effect:
    before = bank.profiles.get(signatory_id)
    if all(before.profile.references[index].id != sample_id for index in before.profile.odd):
        raise Conflict("nothing_to_confirm", f"The sample {sample_id} is not a reference that is set aside as odd.")
    return screened(bank, *revise(bank, actor, before, cause, confirm=sample_id))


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
        tally = contest.error and f"-{contest.error}"  # Off the day when it was counted.
        bank.record(
            connection,
            actor,
            "contest.reversed",
            contest.account_id,
            contest.id,
            validation_id=contest.validation_id,
            tally=tally,
            tally_day=tally and contest.decided_at and str(contest.decided_at.date()),
        )

    return effect


def _mandating(bank: Bank, actor: Actor, change: AnyRow) -> Effect:
    with bank.database.read() as connection:
        method = account_row(connection, change.account_id).method
    check_not_ended(bank, mandate := Mandate.model_validate(change.content["mandate"]))
    grant = authorising(bank, change.account_id, method, mandate)

    def effect(connection: Connection) -> None:
        check_open(account := account_row(connection, change.account_id, lock=True))
        _check_replaces(change, len(account.mandates))
        mandates = [*account.mandates, change.content["mandate"]]
        connection.execute(update(accounts).filter_by(id=account.id), {"mandates": mandates})
        grant(connection)
        # Whoever was only in a mandate that this one cancels will never sign.
        every, today = [*mandates_of(account), mandate], bank.now().date()
        live = (every[version - 1] for version in (in_force(every, today), *to_come(every, today)))
        end_authorities(connection, account.id, bank.now(), {name for one in live for name in one.signatories})

    return effect


def _adopting(bank: Bank, actor: Actor, change: AnyRow) -> Effect:
    _check_policy(bank, policy := Policy.model_validate(change.content["policy"]))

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
    "confirm_reference": lambda bank, actor, c: _confirming(bank, actor, c.signatory_id, c.content["sample_id"], c.id),
    "retire_reference": lambda bank, actor, c: _retiring(bank, actor, c.signatory_id, c.content["sample_id"], c.id),
    "reverse_contest": _reversing,
    "mandate": _mandating,
    "policy": _adopting,
}
