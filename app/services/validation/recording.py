"""Write a validation, and what follows from it: its images, each reference's usefulness, its review and its event."""

from collections.abc import Sequence
from datetime import timedelta

from app.domain.policy import Policy
from app.domain.reasons import Why
from app.domain.roles import Actor
from app.domain.validations.validation import Validation
from app.services.validation.judging import Judged
from app.storage.database import Connection
from app.storage.ledger import Ledger
from app.storage.queries import images, reviews, samples, signatories, validations
from app.storage.queries.images import NewImage, Owner, RememberedAs
from app.storage.queries.snapshots import Snapshot

_RECENT, _OFTEN = 20, 8  # A profile is flagged when this many of its last 20 verdicts were doubtful.


def record(
    ledger: Ledger,
    connection: Connection,
    actor: Actor,
    policy: Policy,
    snapshot: Snapshot,
    validation: Validation,
    judged: Sequence[Judged],
) -> None:
    # Anybody may read flags and usefulness, so during a lockout they would tell which tries were good enough.
    locked = validation.has(Why.lockout)
    validations.add(connection, validation)
    history = {one: (state.presented, state.recent_reviews) for one, state in snapshot.signatories.items()}
    for one, result in zip(judged, validation.results, strict=True):
        owner, (count, recent) = Owner(one.enrolled.id, one.enrolled.cipher, ledger.cipher), history[one.enrolled.id]
        latest = (recent << 1 | result.has(Why.doubtful)) % (1 << _RECENT)
        count, recent = history[owner.id] = count + 1, recent if locked else latest
        kind: RememberedAs | None = None if one.original_id else "matched" if result.has(Why.match) else "unmatched"
        images.add(connection, owner, NewImage(result.id, one.specimen, one.original_id or validation.id, kind, count))
        often = recent.bit_count() >= _OFTEN
        signatories.change(connection, owner.id, presented=count, recent_reviews=recent, often_in_review=often)
        if result.decision == "accept" and not (one.original_id or locked):
            samples.count_use(connection, result.nearest_sample_id, validation.created_at)
    if validation.decision == "review":
        reviews.add(connection, validation, validation.created_at + timedelta(hours=policy.review_hours))
    ledger.record(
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
