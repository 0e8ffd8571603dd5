"""Uploaded files to ink, with refusals that name the field; and the use cases that store nothing."""

import base64
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pydantic import BaseModel, Field

from app.domain.errors import Invalid, TooLarge
from app.domain.profiles.comparison import Pair, compare, odd_one_out
from app.domain.profiles.specimen import Specimen
from app.domain.terms import Placed, Rectangle
from app.imaging.files.png import to_png
from app.imaging.ink import Extraction, FoundSignature, ImageTooLarge, Reading, UnusableImage
from app.imaging.pipeline import extract, preview
from app.matching.pattern import Pattern
from app.matching.specimens import repeats_itself


class QualityFinding(BaseModel):
    code: str
    message: str
    needs_review: bool = Field(description="Such ink is never accepted automatically.")
    excuses: bool = Field(description="The image may be why such ink does not match, so it is not rejected for that.")


class ExtractedSignature(Placed):
    image: str = Field(description="The cleaned ink, as a PNG data URL.")
    findings: list[QualityFinding]


class Extracted(BaseModel):
    width: int
    height: int
    signatures: list[ExtractedSignature]
    unclear: bool = Field(description="A signature may have been missed or misread, so nothing would be rejected.")
    preview: str | None = Field(description="The whole page, as a JPEG data URL, if asked for.")


class Comparison(BaseModel):
    images: list[Placed]
    pairs: list[Pair]
    odd_one_out: int | None = Field(description="Of three or more, the image farthest from the rest; null on a tie.")


def place_of(found: FoundSignature) -> Placed:
    return Placed(box=Rectangle(**found.box._asdict()), dpi=found.ink.dpi, dpi_assumed=found.ink.dpi_assumed)


def read_file(data: bytes, reading: Reading, field: str) -> Extraction:
    with _naming(field):
        return extract(data, reading)


def read_signature(data: bytes, reading: Reading, field: str) -> FoundSignature:
    found = read_file(data, reading, field).signatures
    count = len(found[0].parts) if len(found) == 1 and repeats_itself(found[0].parts) else len(found)
    if count != 1:
        remedy = "Mark one with `region`. To enrol all the specimens on a card, send `document=card`."
        raise Invalid("one_signature_needed", f"{count} signatures were found. {remedy}", field)
    return found[0]


def read_samples(data: bytes, reading: Reading, field: str) -> list[Specimen]:
    """Every specimen on a card. Any other file must hold one signature."""
    if reading.document != "card":
        return [read_sample(data, reading, field)]
    if not (found := read_file(data, reading, field).signatures):
        raise Invalid("no_specimens", "No signature was found on the card. Mark each with `region`.", field)
    return [Specimen.of(signature.ink) for signature in found]


def read_sample(data: bytes, reading: Reading, field: str) -> Specimen:
    return Specimen.of(read_signature(data, reading, field).ink)


def show_extraction(data: bytes, reading: Reading, with_preview: bool) -> Extracted:
    extraction = read_file(data, reading, "image")
    signatures = [
        ExtractedSignature(
            **dict(place_of(found)),
            image=data_url(to_png(found.ink.pixels, found.ink.dpi)),
            findings=[QualityFinding(**vars(finding)) for finding in found.findings],
        )
        for found in extraction.signatures
    ]
    page = data_url(show_page(data, reading.page, "image"), "image/jpeg") if with_preview else None
    return Extracted(
        width=extraction.width,
        height=extraction.height,
        signatures=signatures,
        unclear=extraction.unclear,
        preview=page,
    )


def show_page(data: bytes, page: int | None, field: str) -> bytes:
    with _naming(field):
        return preview(data, page)


def compare_images(files: Sequence[bytes], reading: Reading) -> Comparison:
    found = [read_signature(data, reading, f"images[{index}]") for index, data in enumerate(files)]
    pairs = compare([Pattern.centred(signature.ink.pixels, signature.ink.dpi) for signature in found])
    return Comparison(images=[place_of(signature) for signature in found], pairs=pairs, odd_one_out=odd_one_out(pairs))


def data_url(data: bytes, kind: str = "image/png") -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


@contextmanager
def _naming(field: str) -> Iterator[None]:
    try:
        yield
    except UnusableImage as error:
        raise (TooLarge if isinstance(error, ImageTooLarge) else Invalid)(error.code, str(error), field) from None
