"""A batch as a ZIP of images with a CSV manifest."""

import re
from collections.abc import Iterator
from typing import IO

from app.domain.errors import Invalid
from app.domain.reasons import Reason
from app.formats.archive import Zip
from app.formats.items import Item
from app.formats.manifest import MOST_EXTRA_COLUMNS, Manifest, account_of, amount_of, find_manifest
from app.imaging.ink import Document

_DOCUMENTS: dict[str, Document] = {"signature": "signature", "cheque": "cheque", "check": "cheque", "card": "card"}
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0", ""), False)
_NUMBERS = "routing_number", "sequence_number", "serial_number", "transaction_id"
_COLUMNS = "amount", "currency", "document", "back_image", "remotely_created", *_NUMBERS
Cells = dict[str, str]


class ZipBatch:
    kind, is_test = "zip", False

    def __init__(self, file: IO[bytes], document: Document) -> None:
        self._archive, self._document = Zip(file), document
        if (name := find_manifest(self._archive)) is None:
            raise Invalid("no_manifest", "The ZIP has no CSV manifest with the columns `account` and `image`.", "file")
        self._manifest = Manifest(name, self._archive.read(name), _COLUMNS)
        self.extra_columns = list(self._manifest.extra)
        self.findings = [  # One may be a misspelt `amount`.
            Reason(code="column_ignored", message=f"The column {column[:80]!r} is not read. It passes through.")
            for column in self.extra_columns[:20]
        ]
        if left_out := self._manifest.left_out:
            message = f"Only {MOST_EXTRA_COLUMNS} columns of the bank's own pass through; {left_out} more do not."
            self.findings.append(Reason(code="column_ignored", message=message))

    def __iter__(self) -> Iterator[Item]:
        expanded = 0
        for place, cells, extra, fault in self._manifest:
            item = Item(place, self._document, extra=extra)
            if fault:
                item.fail(fault)
            # Whatever can be read is, for the person who must decide an item that failed.
            for read in () if fault else (_account, _numbers, _money, _kind, self._images):
                try:
                    read(item, cells)
                except Invalid as error:
                    item.fail(error)
            expanded += item.size  # Counted by row, as every row could name one large image.
            self._archive.check_expansion(expanded)
            yield item

    def _images(self, item: Item, cells: Cells) -> None:
        item.image = self._archive.read(self._archive.find(cells.get("image", ""), self._manifest.name))
        if back := cells.get("back_image"):
            item.back = self._archive.read(self._archive.find(back, self._manifest.name))


def _account(item: Item, cells: Cells) -> None:
    item.account_id = account_of(cells)


def _numbers(item: Item, cells: Cells) -> None:
    for name in filter(cells.get, _NUMBERS):
        if len(cells[name]) > 200 or not cells[name].isprintable():
            raise Invalid(f"bad_{name}", "Use up to 200 characters, on one line.", name)
        setattr(item, name, cells[name])
    item.transaction_id = item.transaction_id or (item.serial_number or "").lstrip("0") or None


def _money(item: Item, cells: Cells) -> None:
    if currency := cells.get("currency"):
        if not re.fullmatch(r"[A-Za-z]{3}", currency):
            raise Invalid("bad_currency", f"{currency[:40]!r} is not a code such as USD.", "currency")
        item.currency = currency.upper()
    if amount := cells.get("amount"):
        item.amount = amount_of(amount, item.currency)


def _kind(item: Item, cells: Cells) -> None:
    if document := cells.get("document"):
        if document.casefold() not in _DOCUMENTS:
            raise Invalid("bad_document", f"{document[:40]!r} is not signature, cheque or card.", "document")
        item.document = _DOCUMENTS[document.casefold()]
    if (remote := cells.get("remotely_created", "")).casefold() not in _ANSWERS:
        raise Invalid("bad_remotely_created", f"{remote[:40]!r} is neither yes nor no.", "remotely_created")
    item.remotely_created = _ANSWERS[remote.casefold()]
