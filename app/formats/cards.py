"""A bank's signature cards, to import: a folder for each account, a manifest, or another installation's export."""

import io
import posixpath
from collections.abc import Iterator
from datetime import UTC
from pathlib import PurePosixPath
from typing import Literal

import numpy as np
from PIL import Image
from pydantic import AwareDatetime, Field, ValidationError, field_validator

from app.domain.accounts.arrangements import MOST_FACSIMILES, Limit
from app.domain.accounts.mandate import EVERYONE, Band, Mandate
from app.domain.errors import Invalid
from app.domain.terms import Identifier, Label, Line, Method, Origin, Strict
from app.formats.archive import Archive
from app.formats.items import identifier
from app.formats.manifest import Manifest, account_of, find_manifest
from app.imaging.files.pad import TRACE, draw_strokes
from app.imaging.ink import Ink, Scan, UnusableImage

EXPORT_INDEX = "profiles.jsonl"
_LABELS: dict[str, Label] = {
    **dict.fromkeys(("", "genuine", "reference", "references"), "genuine"),
    **dict.fromkeys(("forged", "forgery", "forgeries"), "forged"),
}
_LONGEST_SIDE = 4000  # Of exported ink, which imaging keeps well under this.


class Provenance(Strict):
    """What an export knows of a sample. Its image is clean ink already, and is taken pixel for pixel."""

    origin: Origin
    dpi: float = Field(gt=0, allow_inf_nan=False)
    dpi_assumed: bool
    mixed_with_print: bool
    scan: Scan | None = Field(None, exclude_if=lambda scan: scan is None)
    vouched_by: Line
    approved_by: Line | None
    confirmed_by: Line | None = Field(None, exclude_if=lambda name: name is None)
    made_by: Line | None
    added_at: AwareDatetime
    rival_distance: int | None = Field(ge=0, lt=2**31)

    _in_utc = field_validator("added_at")(lambda moment: moment.astimezone(UTC))


class CardImage(Strict):
    image: str
    label: Label
    provenance: Provenance | None = None
    trace: str | None = Field(
        None, exclude_if=lambda name: name is None
    )  # A file of the strokes that it was drawn from.


class CardHolder(Strict):
    id: Identifier | None = None
    name: Line | None = None
    legal_hold: bool = Field(False, exclude_if=lambda held: not held)
    samples: list[CardImage]


class CardFacsimile(Strict):
    signatory_id: Identifier
    limit: Limit
    image: str
    provenance: Provenance


class AccountCard(Strict):
    format: Literal[1] = 1
    account_id: Identifier
    method: Method | None = None
    mandates: list[Mandate] = Field([])  # Empty for the one signatory of a plain card.
    signatories: list[CardHolder] = Field(min_length=1)
    facsimiles: list[CardFacsimile] = Field([], max_length=MOST_FACSIMILES, exclude_if=lambda stamps: not stamps)
    remotely_created: Limit | None = Field(None, exclude_if=lambda limit: limit is None)


Entry = tuple[str, AccountCard | Invalid]  # An account or a place in the archive, and its card or its fault.


def read_cards(archive: Archive) -> Iterator[Entry]:
    if indexes := [name for name in archive.names if posixpath.basename(name) == EXPORT_INDEX]:
        return _exported(archive, indexes[0])
    if manifest := find_manifest(archive):
        return _listed(archive, Manifest(manifest, archive.read(manifest), ("label", "signatory", "name", "rule")))
    return _foldered(archive)


def exported_ink(data: bytes, provenance: Provenance, strokes: bytes | None) -> Ink:
    try:
        with Image.open(io.BytesIO(data), formats=["PNG"]) as image:
            longest = max(image.size)
            if image.mode != "1" or longest > _LONGEST_SIDE or not 20 < longest * 300 / provenance.dpi < 4000:
                raise ValueError("it is not bitonal ink of a signature's size")
            pixels = ~np.asarray(image)
        if not pixels.any():
            raise ValueError("it is blank")
        trace = draw_strokes(strokes).info[TRACE] if strokes is not None else None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError, UnusableImage) as error:
        raise Invalid("bad_export", f"An exported image cannot be used: {str(error).rstrip('.')}.") from None
    return Ink(
        pixels,
        provenance.dpi,
        provenance.dpi_assumed,
        provenance.mixed_with_print,
        None if trace else provenance.scan,
        trace,
    )


def _exported(archive: Archive, index: str) -> Iterator[Entry]:
    with archive.reading(index) as lines:
        for number, line in enumerate(lines, 1):
            try:
                card = AccountCard.model_validate_json(line)
                for holder in card.signatories:
                    holder.samples[:] = [
                        s.model_copy(
                            update={
                                "image": archive.find(s.image, index),
                                "trace": s.trace and archive.find(s.trace, index),
                            }
                        )
                        for s in holder.samples
                    ]
                card.facsimiles[:] = [
                    one.model_copy(update={"image": archive.find(one.image, index)}) for one in card.facsimiles
                ]
                yield card.account_id, card
            except ValidationError as error:
                yield f"{index}, line {number}", _first_fault(error)
            except Invalid as error:
                yield f"{index}, line {number}", error


def _foldered(archive: Archive) -> Iterator[Entry]:
    folders: dict[str, list[CardImage]] = {}
    for name in archive.names:
        folder = posixpath.dirname(name)
        label = _LABELS.get(posixpath.basename(folder).casefold())
        folders.setdefault(posixpath.dirname(folder) if label else folder, []).append(
            CardImage(image=name, label=label or "genuine")
        )
    owners: dict[str, str] = {}
    for folder, samples in folders.items():
        account = posixpath.basename(folder)
        try:
            if not folder:
                raise Invalid(
                    "no_account", f"{len(samples)} files, such as {samples[0].image!r}, are in no account's folder."
                )
            if outer := next((str(up) for up in PurePosixPath(folder).parents if str(up) in folders), None):
                message = f"It lies inside the account {outer!r}, where only `genuine` and `forged` folders belong."
                raise Invalid("nested_folder", message)
            if owners.setdefault(account, folder) != folder:
                raise Invalid("account_twice", f"Both {owners[account]!r} and {folder!r} are named for this account.")
            yield (
                account,
                AccountCard(account_id=identifier(account, "account"), signatories=[CardHolder(samples=samples)]),
            )
        except Invalid as error:
            yield folder or ".", error


def _listed(archive: Archive, manifest: Manifest) -> Iterator[Entry]:
    if manifest.extra:  # A misspelt `label` would enrol forgeries as references.
        column = next(iter(manifest.extra))
        message = f"{manifest.name} has a column {column!r}. Keep account, image, label, signatory, name, rule."
        raise Invalid("bad_manifest", message)
    accounts: dict[str, list[dict[str, str]]] = {}
    images: dict[tuple[str, str], dict[str, CardImage]] = {}
    faults: dict[tuple[str, str], Invalid] = {}
    for place, row, _, fault in manifest:
        accounts.setdefault(row.get("account") or place, []).append(row := {**row, "place": place})
        try:
            if fault:
                raise fault
            if (label := _LABELS.get(row.get("label", "").casefold())) is None:
                raise Invalid("bad_label", f"{row['label'][:40]!r} is neither genuine nor forged.", "label")
            own = images.setdefault(_person(row), {})
            if row.get("image"):  # Somebody on many accounts needs their images listed only once.
                name = archive.find(row["image"], manifest.name)
                if own.setdefault(name, CardImage(image=name, label=label)).label != label:
                    raise Invalid("bad_label", f"{name!r} is listed as both genuine and forged.", "label")
        except Invalid as error:
            faults.setdefault(_person(row), Invalid(error.code, f"{place}: {error}"))
    for account, rows in accounts.items():
        try:
            if fault := next((faults[_person(row)] for row in rows if _person(row) in faults), None):
                raise fault
            yield account, _card(rows, images)
        except ValidationError as error:
            yield account, _first_fault(error)
        except Invalid as error:
            yield account, error


def _person(row: dict[str, str]) -> tuple[str, str]:
    return ("signatory", row["signatory"]) if row.get("signatory") else ("account", row.get("account", ""))


def _card(rows: list[dict[str, str]], images: dict[tuple[str, str], dict[str, CardImage]]) -> AccountCard:
    holders = []
    for person in dict.fromkeys(map(_person, rows)):
        names = {row["name"] for row in rows if _person(row) == person and row.get("name")}
        if len(names) > 1:
            raise Invalid("two_names", "These rows name different people. Give each an id in the `signatory` column.")
        name, samples = next(iter(names), None), list(images[person].values())
        holders.append(CardHolder(id=person[1] if person[0] == "signatory" else None, name=name, samples=samples))
    mandates = []
    if len(holders) > 1:
        rules, people = {row["rule"].casefold() for row in rows if row.get("rule")}, [h.id for h in holders if h.id]
        if rules not in ({"any"}, {"all"}) or len(people) < len(holders):
            raise Invalid("rule_needed", "A joint account needs a `signatory` on each row, and a `rule`: any or all.")
        mandates = [Mandate(signatories=people, bands=[Band(rules=[{EVERYONE: 1 if rules == {"any"} else "all"}])])]
    return AccountCard(account_id=account_of(rows[0]), mandates=mandates, signatories=holders)


def _first_fault(error: ValidationError) -> Invalid:
    fault = error.errors()[0]
    return Invalid("bad_card", fault["msg"], ".".join(map(str, fault["loc"])))
