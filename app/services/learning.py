"""Learn from signatures that nobody disputed, and keep each profile to its working set."""

from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy import Connection, and_, exists, func, select, update

from app.domain.errors import Conflict, NotFound, Stale
from app.domain.learning import least_useful, worth_learning
from app.domain.policy import Learning
from app.domain.roles import SCHEDULER
from app.domain.specimen import Specimen
from app.services.bank import Bank
from app.services.contests import screened
from app.services.policies import read_policy
from app.services.retries import until_fresh
from app.services.revision import NewSample, revise
from app.services.validations import Result
from app.storage.images import read_ink
from app.storage.tables import images, proposals, results, samples, signatories, validations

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


def learn_from_undisputed(bank: Bank, most: int) -> int:
    """Consider signatures past the dispute window, each person's in the order presented. Returns how many."""
    rules = read_policy(bank).policy.learning
    ripe = _NEXT.where(validations.c.created_at <= bank.now() - timedelta(days=rules.dispute_days))
    considered = 0
    while rules.enabled and considered < most:
        with bank.database.read() as connection:
            rows = connection.execute(ripe.limit(most - considered)).all()
        if not rows:
            break
        for row in rows:
            result = Result.model_validate_json(row.detail)
            if row.decision == "accept" and row.original_id == row.validation_id and result.learnable:
                with suppress(Conflict, NotFound):  # Contested, or erased, meanwhile.
                    _learn(bank, rules, result, row.validation_id, row.created_at)
            with bank.database.write() as connection:
                behind = update(signatories).filter_by(id=row.signatory_id, learned_through=row.ordinal - 1)
                connection.execute(behind, {"learned_through": row.ordinal})
        considered += len(rows)
    return considered


def forget_least_useful(bank: Bank, most: int) -> int:
    """Retire references beyond the working set. Returns the number of profiles changed."""
    rules = read_policy(bank).policy.learning
    if not rules.enabled:
        return 0
    live = select(samples.c.signatory_id).filter_by(label="genuine", retired_at=None).group_by(samples.c.signatory_id)
    with bank.database.read() as connection:
        crowded = connection.scalars(
            live.having(func.count() > max(rules.working_set, rules.keep_witnessed + 1)).limit(most)
        ).all()
    return sum(_forget(bank, rules, name) for name in crowded)


def _learn(bank: Bank, rules: Learning, result: Result, validation_id: str, signed_at: datetime) -> None:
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


def _forget(bank: Bank, rules: Learning, signatory_id: str) -> bool:
    def attempt() -> bool:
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
            return False
        effect = screened(bank, *revise(bank, SCHEDULER, before, "forgetting", retire=retire))
        with bank.database.write() as connection:
            effect(connection)
        return True

    return until_fresh(attempt)
