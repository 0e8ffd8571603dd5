"""Write a validation, and all that follows from it: history, usefulness, the review queue and the lockout."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import Connection, bindparam, insert, update

from app.domain.decision import attempts
from app.domain.lockout import Lockout
from app.domain.roles import Actor
from app.services.bank import Bank
from app.services.judging import Judged
from app.services.standing import Standing
from app.services.validations import Result, Validation
from app.storage.images import Shelf, image_row
from app.storage.tables import accounts, images, results, reviews, samples, signatories, validations

_RECENT, _OFTEN = 20, 8  # A profile is flagged when this many of its last 20 verdicts were doubtful.
_INSERT = {table: insert(table) for table in (validations, results, images, reviews)}
_UPDATE = {table: update(table).where(table.c.id == bindparam("row")) for table in (accounts, signatories)}
_USEFUL = update(samples).where(samples.c.id == bindparam("row")).values(usefulness=samples.c.usefulness + 1)


def record_validation(
    bank: Bank,
    connection: Connection,
    actor: Actor,
    standing: Standing,
    validation: Validation,
    judged: Sequence[Judged],
) -> None:
    now, names = validation.created_at, {"id": validation.id, "account_id": validation.account_id}
    detail = validation.model_dump_json(exclude={"results"})
    connection.execute(
        _INSERT[validations], {**names, "created_at": now, "decision": validation.decision, "detail": detail}
    )
    _record_results(connection, standing, validation, judged)
    if validation.decision == "review":
        review = {"batch_id": validation.batch_id, "reason": validation.reasons[0].code, "status": "open"}
        deadline = now + timedelta(hours=standing.policy.review_hours)
        connection.execute(_INSERT[reviews], {**names, **review, "deadline": deadline})
    bank.record(
        connection,
        actor,
        "validation.decided",
        validation.account_id,
        validation.id,
        decision=validation.decision,
        tally=validation.decision,
        reasons=[reason.code for reason in validation.reasons],
        transaction_id=validation.transaction_id,
        batch_id=validation.batch_id,
    )
    _count_attempts(bank, connection, actor, standing, validation)


def _record_results(
    connection: Connection, standing: Standing, validation: Validation, judged: Sequence[Judged]
) -> None:
    history = {name: (row.presented, row.recent_reviews) for name, row in standing.people.items()}
    for position, (one, result) in enumerate(zip(judged, validation.results, strict=True)):
        name, (presented, recent) = result.signatory_id, history[result.signatory_id]
        presented, recent = history[name] = presented + 1, (recent << 1 | result.has("doubtful")) % (1 << _RECENT)
        shelf: Shelf | None = None if one.original_id else "matched" if result.has("match") else "unmatched"
        original_id = one.original_id or validation.id
        image = image_row(one.enrolled.cipher, result.id, name, one.signature.specimen, original_id, shelf, presented)
        connection.execute(_INSERT[images], image)
        row = {"id": result.id, "validation_id": validation.id, "signatory_id": name, "position": position}
        connection.execute(_INSERT[results], {**row, "detail": result.model_dump_json()})
        counts = {"presented": presented, "recent_reviews": recent, "often_in_review": recent.bit_count() >= _OFTEN}
        connection.execute(_UPDATE[signatories], {"row": name, **counts})
        if result.decision == "accept" and not one.original_id:
            connection.execute(_USEFUL, {"row": result.nearest_sample_id, "last_useful_at": validation.created_at})


def _count_attempts(
    bank: Bank, connection: Connection, actor: Actor, standing: Standing, validation: Validation
) -> None:
    """Against the account, and against each person, or a forger could practise on another of their accounts."""
    now, rule = validation.created_at, bank.lockout_rule
    theirs: dict[str, list[Result]] = {}
    for result in validation.results:
        theirs.setdefault(result.signatory_id, []).append(result)
    counted = [(accounts, validation.account_id, standing.lockout, validation.results)]
    counted += [(signatories, name, standing.lockout_of(name), own) for name, own in theirs.items()]
    started: list[Lockout] = []
    for table, name, before, verdicts in counted:
        after = before
        for attempt in attempts(verdicts):
            after = after.after(attempt, now, rule)
        if after != before:
            connection.execute(_UPDATE[table], {"row": name, "lockout": after.model_dump(mode="json")})
        if after.holds(now, rule) and not before.holds(now, rule):
            started.append(after)
    if started:
        bank.record(connection, actor, "lockout.started", validation.account_id, until=str(started[0].until))
