"""The bodies that carry images. Each comes as multipart, or as JSON with base64."""

import base64
import json
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, StringConstraints, WithJsonSchema
from pydantic_core import from_json

from app.domain.accounts.mandate import Mandate
from app.domain.profiles.profile import MOST_AT_OPENING
from app.domain.terms import Amount, Currency, Identifier, Line, Method, Note, Strict
from app.imaging.ink import Box, Document, Reading
from app.matching.search.directed import Measure
from app.services.accounts.enrolment import Card
from app.services.identification.identify import Search
from app.services.validation.judging import MOST_SIGNATURES


def _file(value: Any) -> bytes:
    if isinstance(value, bytes):
        return value
    if isinstance(value, list):  # signature_pad's strokes, which imaging reads like any other file.
        return json.dumps(value).encode()
    if not isinstance(value, str):
        raise ValueError("send a file, base64, a data URL or signature_pad's strokes")
    if value.lstrip().startswith("["):
        return value.encode()
    try:
        return base64.b64decode("".join(value.rpartition("base64,")[2].split()), altchars=b"-_", validate=True)
    except ValueError:
        raise ValueError("it is neither a file, base64 nor a base64 data URL") from None


def _listed(value: Any) -> Any:
    """One may stand for a list of one. A signature's strokes are objects, or in version 2 lists of points."""
    match value:
        case [dict(), *_] | [[{"x": _}, *_], *_]:
            return [value]
    return value if isinstance(value, list) else [value]


def _parsed(value: Any) -> Any:
    return from_json(value, allow_inf_nan=False) if isinstance(value, str | bytes) else value


def _has_area(text: str) -> str:
    if not all(_box(text)[2:]):
        raise ValueError("the width and height must be at least 1")
    return text


def _box(region: str) -> Box:
    return Box(*map(int, region.split(",")))


FILE_SCHEMA = {"type": "string", "format": "binary"}
File = Annotated[bytes, PlainValidator(_file), WithJsonSchema(FILE_SCHEMA)]
Files = Annotated[list[File], BeforeValidator(_listed)]
Region = Annotated[str, StringConstraints(pattern=r"^[0-9]{1,6}(, ?[0-9]{1,6}){3}$"), AfterValidator(_has_area)]


class ReadingForm(Strict):
    document: Document = Field(
        "signature", description="`cheque` finds the signatures on a whole cheque, and `card` every specimen on a page."
    )
    page: int | None = Field(None, ge=1, le=10_000, description="Needed where a PDF or TIFF has several, from 1.")
    dpi: float | None = Field(None, ge=10, le=10_000, description="The true resolution. Only Manhattan D needs it.")


class ImageForm(ReadingForm):
    region: Region | None = Field(None, description="Where the signature is: `x,y,width,height` in upright pixels.")

    def reading(self) -> Reading:
        return Reading(self.document, self.page, self.dpi, _box(self.region) if self.region else None)


class CardForm(ReadingForm):
    references: Files = Field([], max_length=MOST_AT_OPENING, description="The signatory's own; four is a good start.")
    forgeries: Files = Field([], max_length=MOST_AT_OPENING, description="A clerk's imitations of them.")
    forged_by: Line | None = Field(None, description="Who drew the forgeries, if not the caller.")
    signatory_id: Identifier | None = Field(None, description="The bank's own id for this person. Else one is made.")
    name: Line | None = Field(None, description="The signatory's name.")
    region: Annotated[list[Region], BeforeValidator(_listed)] = Field(
        [], max_length=MOST_AT_OPENING, description="`x,y,width,height` of a signature on every file; may be repeated."
    )

    def card(self) -> Card:
        boxes: list[Box | None] = [_box(region) for region in self.region]
        readings = [Reading(self.document, self.page, self.dpi, box) for box in boxes or [None]]
        return Card(self.references, self.forgeries, readings, self.signatory_id, self.name, self.forged_by)


class AccountForm(CardForm):
    account_id: Identifier = Field(examples=["12345678"])
    method: Method = Field("strokes", description="`hausdorff` is the paper's, and only a supervisor may choose it.")
    mandate: Annotated[Mandate | None, BeforeValidator(_parsed)] = Field(
        None, description="JSON, for a joint or company account. Whoever gives `references` here joins its signatories."
    )


class ValidationForm(ImageForm):
    image: Files = Field(min_length=1, max_length=MOST_SIGNATURES, description="One, or one for each who signed.")
    transaction_id: Line | None = Field(None, description="For a cheque, its serial number without leading zeros.")
    amount: Amount | None = None
    currency: Currency | None = None
    remotely_created: bool = Field(False, description="A draft that the payee wrote, which has no signature.")


class FacsimileForm(ImageForm):
    image: File = Field(description="One impression of the stamp, or the printed signature.")
    signatory_id: Identifier | None = Field(None, description="Whose it is, where the account has several people.")
    up_to: Amount = Field(description="The most for one cheque.")
    currency: Currency
    note: Note | None = None


class ReferenceForm(ImageForm):
    image: File
    note: Note | None = None


class ExtractionForm(ImageForm):
    image: File
    preview: bool = Field(False, description="Also return the whole page.")


class ComparisonForm(ImageForm):
    images: Files = Field(min_length=2, max_length=10)


class IdentificationForm(ImageForm):
    image: File
    search: Search = "shortlist"
    measure: Measure = Field("l1", description="For `directed`: formula 1, or Kullback-Leibler (formula 2).")
