"""The review queue: held items, the riskiest first, each in one person's hands at a time."""

from datetime import timedelta
from typing import Any

from app.domain.errors import Conflict
from app.domain.paging import Page
from app.domain.roles import Actor
from app.domain.validations.review import Review, ReviewFilter
from app.storage.database import Connection
from app.storage.ledger import Ledger
from app.storage.queries import reviews
from app.storage.queries.reviews import StoredReview

CLAIM_LASTS = timedelta(minutes=15)  # So that an item does not wait out a reviewer's lunch.
UNCLAIMED: dict[str, Any] = {"claimed_by": None, "claimed_until": None}


def list_reviews(ledger: Ledger, actor: Actor, wanted: ReviewFilter) -> Page[Review]:
    with ledger.read() as connection:
        return reviews.page(connection, wanted, actor.person, ledger.now())


def read_review(ledger: Ledger, review_id: str) -> Review:
    with ledger.read() as connection:
        return reviews.find(connection, review_id, ledger.now())


def claim_review(ledger: Ledger, actor: Actor, review_id: str) -> Review:
    with ledger.write() as connection:
        claim = {"claimed_by": actor.person, "claimed_until": ledger.now() + CLAIM_LASTS}
        review = reviews.change(connection, in_hand(ledger, connection, actor, review_id), **claim)
        ledger.record(connection, actor, "review.claimed", review.account_id, review_id)
    return review


def release_review(ledger: Ledger, actor: Actor, review_id: str) -> Review:
    with ledger.write() as connection:
        review = reviews.change(connection, in_hand(ledger, connection, actor, review_id), **UNCLAIMED)
        ledger.record(connection, actor, "review.released", review.account_id, review_id)
    return review


def in_hand(ledger: Ledger, connection: Connection, actor: Actor, review_id: str) -> StoredReview:
    """Lock a review that nobody has resolved, and that nobody else has claimed."""
    review = reviews.find(connection, review_id, ledger.now(), lock=True)
    if review.status == "resolved":
        raise Conflict("already_resolved", f"{review.resolved_by} has already resolved this as {review.resolution}.")
    if review.claimed_by and not actor.is_same_person(review.claimed_by):
        raise Conflict("claimed", f"{review.claimed_by} has this in hand until {review.claimed_until:%H:%M} UTC.")
    return review
