from typing import Annotated

from fastapi import APIRouter, Query

from app.api.access import Id, Overseer, Reader, Supervisor, TheBank
from app.services.reviews import queue as reviews
from app.services.reviews.queue import Resolution, Resolved, Review, ReviewFilter
from app.storage.paging import Page

router = APIRouter(prefix="/v1/reviews", tags=["Reviews"])


@router.get("")
def list_reviews(bank: TheBank, actor: Overseer, wanted: Annotated[ReviewFilter, Query()]) -> Page[Review]:
    """Oldest deadline first."""
    return reviews.list_reviews(bank, actor, wanted)


@router.get("/{validation_id}")
def get_review(bank: TheBank, _: Reader, validation_id: Id) -> Review:
    """Every validation that was decided `review` has one, under the same id."""
    return reviews.read_review(bank, validation_id)


@router.put("/{validation_id}/claim")
def claim_review(bank: TheBank, actor: Supervisor, validation_id: Id) -> Review:
    """Take it in hand for 15 minutes, or 15 more. Nobody else can resolve it meanwhile.

    409: `claimed`, `already_resolved`.
    """
    return reviews.claim_review(bank, actor, validation_id)


@router.delete("/{validation_id}/claim")
def release_review(bank: TheBank, actor: Supervisor, validation_id: Id) -> Review:
    """409: `claimed`, `already_resolved`."""
    return reviews.release_review(bank, actor, validation_id)


@router.post("/{validation_id}/resolution")
def resolve_review(bank: TheBank, actor: Supervisor, validation_id: Id, request: Resolution) -> Resolved:
    """Record the reviewer's decision and why. The validation itself stays as it was.

    409: `claimed`, `already_resolved`, `already_contested`, `account_closed`, `contested_as_forged`, `mandate_not_met`.
    """
    return reviews.resolve_review(bank, actor, validation_id, request)
