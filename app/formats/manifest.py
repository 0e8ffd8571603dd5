"""A CSV manifest, as spreadsheets save it and people type it."""

import csv
import io
import itertools
import posixpath
import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from app.domain.errors import Invalid, TooLarge
from app.domain.terms import Amount
from app.formats.archive import Archive
from app.formats.items import identifier

_REQUIRED = ("account", "image")
_ALIASES = {
    **dict.fromkeys(("accountid", "accountnumber", "accountno"), "account"),
    **dict.fromkeys(("file", "filename", "imagefile", "imagepath"), "image"),
    **dict.fromkeys(("transactionid", "transaction"), "transaction_id"),
    "signatoryid": "signatory",
    **dict.fromkeys(("backimage", "imageback"), "back_image"),
    **dict.fromkeys(("routingnumber", "routingno"), "routing_number"),
    **dict.fromkeys(("sequencenumber", "sequenceno"), "sequence_number"),
    **dict.fromkeys(("serialnumber", "serialno"), "serial_number"),
    "remotelycreated": "remotely_created",
}
MOST_COLUMNS = 16_384  # As many as a spreadsheet has: it may save them all, empty.
MOST_EXTRA_COLUMNS = 100
MOST_LINES = 5_000_000
_MOST_SKIPPED = 1_200_000  # A spreadsheet may save all its 1,048,576 rows.
_PAGE_ROWS = 20  # What a repeated header counts as: it takes that much longer to pass over.
_TOO_LONG_A_LINE = re.compile(rb"(?:^|[\r\n])[^\r\n]{%d}" % (8 * MOST_COLUMNS))
_HEADER_WITHIN = 20  # Rows, for titles above it.
_SYMBOLS = {"€": "EUR", "£": "GBP", "₹": "INR", "$": "D"}  # How the currency's code must end.
_AMOUNT: TypeAdapter[Decimal] = TypeAdapter(Amount)


def find_manifest(archive: Archive) -> str | None:
    tables = [name for name in archive.names if name.casefold().endswith((".csv", ".tsv"))]
    named = [name for name in tables if posixpath.basename(name).casefold() == "manifest.csv"] or tables
    if len(named) > 1:
        raise Invalid("which_manifest", f"There are several tables ({named[0]}, {named[1]}). Keep one manifest.csv.")
    return named[0] if named else None


class Row(NamedTuple):
    place: str
    cells: dict[str, str]  # By column.
    extra: dict[str, str]  # Those of the bank's own columns that are not empty, by heading.
    fault: Invalid | None


class Manifest:
    """Iterate for its rows. Cells stay text, so leading zeros stay too."""

    def __init__(self, name: str, data: bytes, optional: Collection[str]) -> None:
        self.name = name
        if max(data.count(b"\n"), data.count(b"\r")) > MOST_LINES:
            raise TooLarge("manifest_too_large", f"{name} has more than {MOST_LINES:,} lines. Split it.")
        if _TOO_LONG_A_LINE.search(data):
            raise self._too_wide()
        try:
            self._text = data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise Invalid("bad_manifest", f"{name}, line {line}, is not UTF-8. Save it as 'CSV UTF-8'.") from None
        self._delimiter, self._skip, headings = self._header()
        self._columns = list(map(_column, headings))
        known = {*_REQUIRED, *optional}
        if twice := [column for column in known if self._columns.count(column) > 1]:
            raise Invalid("bad_manifest", f"{name} has two columns for {twice[0]}.")
        self._places = {column: self._columns.index(column) for column in known if column in self._columns}
        unknown = [at for at, column in enumerate(self._columns) if column and column not in known]
        self.extra: dict[str, int] = {}  # The bank's own headings, and their places.
        for at in unknown[:MOST_EXTRA_COLUMNS]:
            heading = _unwrapped(headings[at])[:200]
            self.extra[f"{heading} ({at + 1})" if heading in self.extra else heading] = at
        self.left_out = len(unknown) - len(self.extra)

    def __iter__(self) -> Iterator[Row]:
        skipped = 0
        try:
            for number, cells in itertools.islice(enumerate(self._rows(self._delimiter, True), 1), self._skip, None):
                if skipped > _MOST_SKIPPED:
                    raise TooLarge(
                        "manifest_too_large", f"{self.name} has too many empty rows or repeated headers. Delete them."
                    )
                if not (any(cells) and _unwrapped("".join(cells))):
                    skipped += 1
                    continue
                row = {column: _unwrapped(cells[at]) for column, at in self._places.items() if at < len(cells)}
                if all(_column(row.get(column, "")) == column for column in _REQUIRED):  # The header, on a new page.
                    skipped += _PAGE_ROWS
                    continue
                spills = _unwrapped("".join(cells[len(self._columns) :]))
                fault = Invalid("bad_row", f"It has more cells than the header. Quote any with {self._delimiter!r}.")
                extra = {
                    name: text for name, at in self.extra.items() if at < len(cells) and (text := _unwrapped(cells[at]))
                }
                yield Row(f"{self.name}, row {number}", row, extra, fault if spills else None)
        except csv.Error as error:
            raise Invalid("bad_manifest", f"{self.name} has a quote that is not closed properly: {error}.") from None

    def _rows(self, delimiter: str, strict: bool) -> Iterator[list[str]]:
        lines = io.StringIO(self._text, newline="")
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict):
            if len(cells) > MOST_COLUMNS:
                raise self._too_wide()
            yield cells

    def _too_wide(self) -> TooLarge:
        message = f"{self.name} has a row of more than {MOST_COLUMNS:,} cells or {8 * MOST_COLUMNS:,} bytes."
        return TooLarge("manifest_too_large", f"{message} Delete the columns that are not needed.")

    def _header(self) -> tuple[str, int, list[str]]:
        for delimiter in ",;\t|":
            try:
                for number, cells in enumerate(itertools.islice(self._rows(delimiter, False), _HEADER_WITHIN), 1):
                    columns = [_column(cell) for cell in cells]
                    if all(column in columns for column in _REQUIRED):
                        return delimiter, number, cells
            except csv.Error:
                continue
        raise Invalid("bad_manifest", f"{self.name} needs a header row with the columns `account` and `image`.")


def account_of(row: dict[str, str]) -> str:
    text = row.get("account", "")
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", text, re.IGNORECASE):
        raise Invalid(
            "bad_account", f"{text} is a number that a spreadsheet rounded. Format the column as text.", "account"
        )
    return identifier(text, "account")


def amount_of(text: str, currency: str | None) -> Decimal:
    """Either mark may be the decimal one. What could be read two ways is refused."""
    bare = re.sub(r"[\s'\u2019]", "", text)
    for symbol, ending in _SYMBOLS.items():
        if currency and currency.endswith(ending):
            bare = bare.strip(symbol)
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", bare):
        raise Invalid("ambiguous_amount", f"{text!r} may have decimals or thousands. Write two decimals.", "amount")
    for group, point in (",.", ".,"):
        whole = rf"\d+|[1-9]\d{{0,2}}(?:\{group}\d{{2,3}})*\{group}\d{{3}}"
        if re.fullmatch(rf"(?:{whole})(?:\{point}\d+)?", bare, re.ASCII):
            try:
                return _AMOUNT.validate_python(bare.replace(group, "").replace(point, "."))
            except ValidationError:
                break
    raise Invalid("bad_amount", f"{text[:40]!r} is not an amount. Write it like 1250.00.", "amount")


def _column(heading: str) -> str:
    name = re.sub(r"[\W_]", "", heading.casefold())
    return _ALIASES.get(name, name)


def _unwrapped(cell: str) -> str:
    """Undo the two ways of making a spreadsheet keep leading zeros."""
    cell = cell.strip().strip("\u200b\ufeff")
    match = re.fullmatch(r"""="(.*)"|'(\d.*)""", cell)
    return (match[1] or match[2] or "") if match else cell
