"""The words that every layer shares."""

import re
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, StringConstraints, WithJsonSchema

Decision = Literal["accept", "review", "reject"]
Disposition = Literal["pay", "held", "return"]
Method = Literal["strokes", "hausdorff"]
Label = Literal["genuine", "forged"]
Origin = Literal["witnessed", "imported", "contest", "learned", "clerk_forgery", "ex_customer"]

# Safe in a URL's path, and never "." or "..".
Identifier = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._:@-]{0,63}$")]
Line = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")
]
Note = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000, pattern=r"^[^\x00]*$")]
Currency = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{3}$", to_upper=True), Field(examples=["USD"])]
_PLAIN = r"[0-9]{1,15}(\.[0-9]{1,4})?"


def _plain(amount: Any) -> Any:
    """Decimal alone would take 0e-999999999, and later write out every zero."""
    if not re.fullmatch(_PLAIN, str(amount).strip()):
        raise ValueError("write it like 1250.00, with up to 15 digits and 4 decimals")
    return amount


Amount = Annotated[
    Decimal,
    BeforeValidator(_plain),
    PlainSerializer(lambda amount: f"{amount:f}", when_used="json"),
    WithJsonSchema({"type": "string", "pattern": f"^{_PLAIN}$", "examples": ["1250.00"]}),
]


class Strict(BaseModel):
    """Input. A misspelt field is refused, because ignoring it could select a laxer rule."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Rectangle(BaseModel):
    """In the pixels of the upright page."""

    x: int
    y: int
    width: int
    height: int


class Placed(BaseModel):
    """Where a signature was found, and at what resolution."""

    box: Rectangle
    dpi: float
    dpi_assumed: bool = Field(description="The file gave no believable resolution. Only Manhattan D depends on it.")


def strictest(*decisions: Decision) -> Decision:
    return max(decisions, key=("accept", "review", "reject").index)
