"""Write a validation, and all that follows from it: history, usefulness, the review queue and the lockout."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import Connection, bindparam, insert, update

from app.domain.roles import Actor
from app.services.installation.bank import Bank
from app.services.validation import lockouts
from app.services.validation.history import ValidationRecord
from app.services.validation.judging import Judged
from app.storage.queries.images import Shelf, image_row
from app.storage.queries.validating import Standing
from app.storage.tables import images, results, reviews, samples, signatories, validations

_RECENT, _OFTEN = 20, 8  # A profile is flagged when this many of its last 20 verdicts were doubtful.
_INSERT = {table: insert(table) for table in (validations, results, images, reviews)}
_UPDATE = update(signatories).where(signatories.c.id == bindparam("row"))
_USEFUL = update(samples).where(samples.c.id == bindparam("row")).values(usefulness=samples.c.usefulness + 1)


def record_validation(
    bank: Bank,
    connection: Connection,
    actor: Actor,
    standing: Standing,
    validation: ValidationRecord,
    judged: Sequence[Judged],
) -> None:
    now, names = validation.created_at, {"id": validation.id, "account_id": validation.account_id}
    detail = validation.model_dump_json(exclude={"results"})
    connection.execute(
        _INSERT[validations],
        {
            **names,
            "created_at": now,
            "decision": validation.decision,
            "transaction_id": validation.transaction_id,
            "detail": detail,
        },
    )
    _record_results(bank, connection, standing, validation, judged)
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
    lockouts.weigh(bank, connection, actor, standing, validation)


def _record_results(
    bank: Bank, connection: Connection, standing: Standing, validation: ValidationRecord, judged: Sequence[Judged]
) -> None:
    history = {name: (row.presented, row.recent_reviews) for name, row in standing.people.items()}
    for position, (one, result) in enumerate(zip(judged, validation.results, strict=True)):
        name, (presented, recent) = result.signatory_id, history[result.signatory_id]
        presented, recent = history[name] = presented + 1, (recent << 1 | result.has("doubtful")) % (1 << _RECENT)
        shelf: Shelf | None = None if one.original_id else "matched" if result.has("match") else "unmatched"
        original_id = one.original_id or validation.id
        image = image_row(
            bank.cipher, one.enrolled.cipher, result.id, name, one.signature.specimen, original_id, shelf, presented
        )
        connection.execute(_INSERT[images], image)
        row = {"id": result.id, "validation_id": validation.id, "signatory_id": name, "position": position}
        connection.execute(_INSERT[results], {**row, "detail": result.model_dump_json()})
        counts = {"presented": presented, "recent_reviews": recent, "often_in_review": recent.bit_count() >= _OFTEN}
        connection.execute(_UPDATE, {"row": name, **counts})
        if result.decision == "accept" and not one.original_id:
            connection.execute(_USEFUL, {"row": result.nearest_sample_id, "last_useful_at": validation.created_at})
