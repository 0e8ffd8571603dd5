"""Learn from signatures that nobody disputed, and keep each profile to its working set."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, Select, and_, exists, func, select, update

from app.domain.errors import Conflict, NotFound, Stale
from app.domain.policy import Learning
from app.domain.profiles.learning import least_useful, worth_learning
from app.domain.profiles.specimen import Specimen
from app.domain.roles import SCHEDULER
from app.services.approvals.contests import screened
from app.services.approvals.policies import current_policy, read_policy
from app.services.installation.bank import Bank
from app.services.profiles.revision import NewSample, revise
from app.services.retries import until_fresh
from app.services.validation.history import ResultRecord
from app.storage.queries.images import read_ink
from app.storage.tables import images, proposals, results, samples, signatories, validations

_AT_ONCE = 100
_NEXT = (
    select(signatories.c.id.label("signatory_id"), images.c.id, images.c.ordinal, images.c.original_id)
    .add_columns(results.c.validation_id, results.c.detail, validations.c.decision, validations.c.created_at)
    .select_from(signatories)
    .join(
        images, and_(images.c.signatory_id == signatories.c.id, images.c.ordinal == signatories.c.learned_through + 1)
    )
    .join(results, results.c.id == images.c.id)
    .join(validations, validations.c.id == results.c.validation_id)
    .where(signatories.c.presented > signatories.c.learned_through)
)


def with_undisputed(bank: Bank, connection: Connection) -> Select[Any] | None:
    """Those whose next signature to consider is past the dispute window."""
    rules = current_policy(bank, connection).policy.learning
    ripe = _NEXT.where(validations.c.created_at <= bank.now() - timedelta(days=rules.dispute_days))
    return ripe if rules.enabled else None


def learn_from_undisputed(bank: Bank, signatory_id: str) -> None:
    """Consider this person's signatures in the order presented."""
    rules = read_policy(bank).policy.learning
    for _ in range(_AT_ONCE):
        with bank.database.read() as connection:
            ripe = with_undisputed(bank, connection)
            if ripe is None or not (row := connection.execute(ripe.where(signatories.c.id == signatory_id)).first()):
                return
        result = ResultRecord.model_validate_json(row.detail)
        if row.decision == "accept" and row.original_id == row.validation_id and result.learnable:
            with suppress(Conflict, NotFound):  # Contested, or erased, meanwhile.
                _learn(bank, rules, result, row.validation_id, row.created_at)
        with bank.database.write() as connection:
            behind = update(signatories).filter_by(id=signatory_id, learned_through=row.ordinal - 1)
            connection.execute(behind, {"learned_through": row.ordinal})
    with bank.database.write() as connection:
        bank.jobs.enqueue(connection, "chore", rule="learning", signatory_id=signatory_id)


def with_too_many(bank: Bank, connection: Connection) -> Select[Any] | None:
    """Those with references beyond the working set."""
    rules = current_policy(bank, connection).policy.learning
    live = (
        select(func.count())
        .select_from(samples)
        .filter_by(signatory_id=signatories.c.id, label="genuine", retired_at=None)
    )
    most = max(rules.working_set, rules.keep_witnessed + 1)
    return select(signatories.c.id).where(live.scalar_subquery() > most) if rules.enabled else None


def forget_least_useful(bank: Bank, signatory_id: str) -> None:
    if (rules := read_policy(bank).policy.learning).enabled:
        _forget(bank, rules, signatory_id)


def _learn(bank: Bank, rules: Learning, result: ResultRecord, validation_id: str, signed_at: datetime) -> None:
    def attempt() -> None:
        before = bank.profiles.get(result.signatory_id)
        learned = select(func.max(samples.c.added_at)).filter_by(signatory_id=before.id, origin="learned")
        with bank.database.read() as connection:
            last = connection.scalar(learned)
            if _contested(connection, validation_id) or (
                last and signed_at <= last + timedelta(days=rules.days_between)
            ):
                return
            specimen = Specimen.of(read_ink(connection, bank.vault, result.id))
        if not worth_learning(specimen, before.profile, bank.calibration):
            return
        sample = NewSample(
            specimen,
            "genuine",
            "learned",
            SCHEDULER.person,
            source_id=result.id,
            original_id=validation_id,
            added_at=signed_at,
        )
        effect = screened(bank, *revise(bank, SCHEDULER, before, "learning", [sample]))
        with bank.database.write() as connection:
            effect(connection)
            if _contested(connection, validation_id):
                raise Stale
        _forget(bank, rules, before.id)

    until_fresh(attempt)


def _contested(connection: Connection, validation_id: str) -> bool:
    live = exists().where(proposals.c.validation_id == validation_id, proposals.c.status != "declined")
    return bool(connection.scalar(select(live)))


def _forget(bank: Bank, rules: Learning, signatory_id: str) -> None:
    def attempt() -> None:
        before = bank.profiles.get(signatory_id)
        uses = select(samples).filter_by(signatory_id=signatory_id)
        with bank.database.read() as connection:
            # A learned reference is dated when it was signed, but could be of no use until it was learned.
            grace = {"learned": timedelta(days=rules.dispute_days)}
            last_useful = {
                row.id: row.last_useful_at or row.added_at + grace.get(row.origin, timedelta())
                for row in connection.execute(uses)
            }
        if not (retire := least_useful(before.profile, last_useful, rules)):
            return
        effect = screened(bank, *revise(bank, SCHEDULER, before, "forgetting", retire=retire))
        with bank.database.write() as connection:
            effect(connection)

    until_fresh(attempt)
