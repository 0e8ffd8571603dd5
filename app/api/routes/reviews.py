from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api.access import Id, Overseer, Reader, Supervisor, TheBank, TheLedger
from app.api.forms import FILE_SCHEMA
from app.domain.paging import Page
from app.domain.validations.review import Review, ReviewFilter, Side
from app.services.audit import evidence
from app.services.reviews import queue, resolving
from app.services.reviews.resolving import Resolution, Resolved

router = APIRouter(prefix="/v1/reviews", tags=["Reviews"])


@router.get("")
def list_reviews(ledger: TheLedger, actor: Overseer, wanted: Annotated[ReviewFilter, Query()]) -> Page[Review]:
    """The highest risk first."""
    return queue.list_reviews(ledger, actor, wanted)


@router.get("/{validation_id}")
def get_review(ledger: TheLedger, _: Reader, validation_id: Id) -> Review:
    """Every validation that was held has one, under the same id. A batch item that failed has its own `review_id`."""
    return queue.read_review(ledger, validation_id)


@router.get(
    "/{validation_id}/images/{side}",
    response_class=Response,
    responses={200: {"content": {"image/jpeg": {"schema": FILE_SCHEMA}}}},
)
async def get_cheque(bank: TheBank, actor: Overseer, validation_id: Id, side: Side) -> Response:
    """The whole document as it was presented, as JPEG, for as long as it is kept."""
    picture = await bank.pool.run(evidence.show_cheque, bank.ledger, actor, validation_id, side)
    return Response(picture, media_type="image/jpeg")


@router.put("/{validation_id}/claim")
def claim_review(ledger: TheLedger, actor: Supervisor, validation_id: Id) -> Review:
    """Take it in hand for 15 minutes, or 15 more. Nobody else can resolve it meanwhile.

    409: `claimed`, `already_resolved`.
    """
    return queue.claim_review(ledger, actor, validation_id)


@router.delete("/{validation_id}/claim")
def release_review(ledger: TheLedger, actor: Supervisor, validation_id: Id) -> Review:
    """409: `claimed`, `already_resolved`."""
    return queue.release_review(ledger, actor, validation_id)


@router.post("/{validation_id}/resolution")
def resolve_review(bank: TheBank, actor: Supervisor, validation_id: Id, request: Resolution) -> Resolved:
    """Record the reviewer's decision and why. The validation itself stays as it was.

    409: `claimed`, `already_resolved`, `already_contested`, `account_closed`, `contested_as_forged`, `mandate_not_met`,
    `known_forgery`, `already_paid`.
    """
    return resolving.resolve_review(bank.ledger, bank.lockout_rule, actor, validation_id, request)
