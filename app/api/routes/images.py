from typing import Annotated, Any

from fastapi import APIRouter, Depends, Response

from app.api.access import Id, ImageViewer, Supervisor, TheBank, Validator
from app.api.forms import FILE_SCHEMA, ComparisonForm, ExtractionForm, IdentificationForm
from app.api.uploads import Upload
from app.services.audit import evidence
from app.services.identification.identify import Identification, identify
from app.services.images import reading
from app.services.images.reading import Comparison, Extracted

router = APIRouter(prefix="/v1", tags=["Images"])
_PNG: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {"image/png": {"schema": FILE_SCHEMA}}}},
}


@router.get("/images/{image_id}", **_PNG)
async def get_image(bank: TheBank, actor: ImageViewer, image_id: Id) -> Response:
    """Cleaned ink as PNG, by the id of a sample, of a validation's result, or of a change that proposes a reference."""
    return Response(await bank.pool.run(evidence.show_image, bank.ledger, actor, image_id), media_type="image/png")


@router.get("/images/{image_id}/overlay", **_PNG)
async def get_overlay(bank: TheBank, actor: ImageViewer, image_id: Id) -> Response:
    """A result's signature over its nearest reference, with the strokes that differ marked."""
    return Response(await bank.pool.run(evidence.show_overlay, bank.ledger, actor, image_id), media_type="image/png")


@router.get("/images/{image_id}/speed", **_PNG)
async def get_speed(bank: TheBank, actor: ImageViewer, image_id: Id) -> Response:
    """The pen's speed along a result's signature, beside the references'. For the channels `timing` and `pressure`.

    409: `no_timing`.
    """
    return Response(await bank.pool.run(evidence.show_speed, bank.ledger, actor, image_id), media_type="image/png")


@router.post("/extractions")
async def extract_signatures(
    bank: TheBank, _: Validator, form: Annotated[ExtractionForm, Depends(Upload(ExtractionForm))]
) -> Extracted:
    """What would be compared: the cleaned ink, its box and the quality findings. Stores nothing."""
    return await bank.pool.run(reading.show_extraction, form.image, form.reading(), form.preview)


@router.post("/comparisons")
async def compare_signatures(
    bank: TheBank, _: Validator, form: Annotated[ComparisonForm, Depends(Upload(ComparisonForm))]
) -> Comparison:
    """Exact Manhattan distances between 2 to 10 images, with no account. Stores nothing."""
    return await bank.pool.run(reading.compare_images, form.images, form.reading())


@router.post("/identifications")
async def identify_signer(
    bank: TheBank, actor: Supervisor, form: Annotated[IdentificationForm, Depends(Upload(IdentificationForm))]
) -> Identification:
    """Name the signer among all customers. It is audited, and never authorises a payment.

    409: `gallery_too_large`.
    """
    return await bank.pool.run(
        identify, bank.ledger, bank.examiner, actor, form.image, form.reading(), form.search, form.measure
    )
