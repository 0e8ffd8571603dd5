"""Write a validation, and what follows from it: its images, each reference's usefulness, its review and its event."""

from datetime import timedelta

from app.domain.reasons import Why
from app.domain.roles import Actor
from app.domain.validations.validation import Validation
from app.services.dispositions.releasing import await_deadline
from app.services.validation.examining import Examined
from app.storage.database import Connection
from app.storage.ledger import Ledger
from app.storage.queries import cheques, images, reviews, samples, signatories, validations
from app.storage.queries.cheques import Sides
from app.storage.queries.images import NewImage, Owner, RememberedAs
from app.storage.queries.snapshots import Snapshot

_RECENT, _OFTEN = 20, 8  # A profile is flagged when this many of its last 20 verdicts were doubtful.


def record(
    ledger: Ledger,
    connection: Connection,
    actor: Actor,
    snapshot: Snapshot,
    validation: Validation,
    examined: Examined,
) -> None:
    # Anybody may read flags and usefulness, so during a lockout they would tell which tries were good enough.
    locked = validation.has(Why.lockout)
    validations.add(connection, validation)
    history = {one: (state.presented, state.recent_reviews) for one, state in snapshot.signatories.items()}
    for one, result in zip(examined.judged, validation.results, strict=True):
        owner, (count, recent) = Owner(one.enrolled.id, one.enrolled.cipher, ledger.cipher), history[one.enrolled.id]
        latest = (recent << 1 | result.has(Why.doubtful)) % (1 << _RECENT)
        count, recent = history[owner.id] = count + 1, recent if locked else latest
        original_id = one.stamp_id or one.original_id
        kind: RememberedAs | None = None if original_id else "matched" if result.has(Why.match) else "unmatched"
        images.add(connection, owner, NewImage(result.id, one.specimen, original_id or validation.id, kind, count))
        often = recent.bit_count() >= _OFTEN
        signatories.change(connection, owner.id, presented=count, recent_reviews=recent, often_in_review=often)
        if result.decision == "accept" and not (original_id or locked):
            samples.count_use(connection, result.nearest_sample_id, validation.created_at)
    if validation.disposed.disposition == "held":
        _hold(ledger, connection, validation, examined)
    ledger.record(
        connection,
        actor,
        "validation.decided",
        validation.account_id,
        validation.id,
        decision=validation.decision,
        **validation.disposed.model_dump(include={"disposition", "return_reason"}),
        tally=f"{validation.decision} {validation.disposed.disposition}",
        reasons=[reason.code for reason in validation.reasons],
        transaction_id=validation.transaction_id,
        batch_id=validation.batch_id,
        position=examined.presented.position,
    )


def _hold(ledger: Ledger, connection: Connection, validation: Validation, examined: Examined) -> None:
    presented, policy, now = examined.presented, examined.policy, validation.created_at
    assert validation.stake
    reviews.add(
        connection,
        validation.stake,
        validation.disposed,
        **{
            name: getattr(validation, name)
            for name in ("id", "account_id", "batch_id", "transaction_id", "amount", "currency")
        },
        position=presented.position,
        reason=(validation.leading_reason if validation.decision == "reject" else validation.reasons[0]).code,
        created_at=now,
        deadline=now + timedelta(hours=policy.review_hours),
    )
    if presented.batch_id or presented.reading.document == "cheque":
        sides = Sides(presented.files[0], presented.back, presented.reading.page)
        cheques.keep(connection, ledger.vault, validation.id, validation.account_id, sides, now)
    if not presented.batch_id:  # A batch does it once, when it ends.
        await_deadline(ledger, connection, policy)
