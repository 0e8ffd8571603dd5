"""A batch as a ZIP of images with a CSV manifest."""

import re
from collections.abc import Iterator
from typing import IO

from app.domain.errors import Invalid
from app.domain.reasons import Reason
from app.formats.archive import Zip
from app.formats.items import Item
from app.formats.manifest import Manifest, account_of, amount_of, find_manifest
from app.imaging.ink import Document

_DOCUMENTS: dict[str, Document] = {"signature": "signature", "cheque": "cheque", "check": "cheque", "card": "card"}


class ZipBatch:
    kind = "zip"

    def __init__(self, file: IO[bytes], document: Document) -> None:
        self._archive, self._document = Zip(file), document
        if (name := find_manifest(self._archive)) is None:
            raise Invalid("no_manifest", "The ZIP has no CSV manifest with the columns `account` and `image`.", "file")
        self._manifest = Manifest(name, self._archive.read(name), ("amount", "currency", "transaction_id", "document"))
        self.findings = [
            Reason(code="column_ignored", message=f"The column {column[:80]!r} is not one that a manifest has.")
            for column in self._manifest.ignored[:20]
        ]

    def __iter__(self) -> Iterator[Item]:
        expanded = 0
        for place, row, fault in self._manifest:
            item = Item(place, self._document)
            try:
                if fault:
                    raise fault
                self._fill(item, row)
            except Invalid as error:
                item.fail(error)
            expanded += len(item.image or b"")  # Counted by row, as every row could name one large image.
            self._archive.check_expansion(expanded)
            yield item

    def _fill(self, item: Item, row: dict[str, str]) -> None:
        item.account_id = account_of(row)
        if transaction := row.get("transaction_id"):
            if len(transaction) > 200 or not transaction.isprintable():
                raise Invalid("bad_transaction_id", "Use up to 200 characters, on one line.", "transaction_id")
            item.transaction_id = transaction
        if currency := row.get("currency"):
            if not re.fullmatch(r"[A-Za-z]{3}", currency):
                raise Invalid("bad_currency", f"{currency[:40]!r} is not a code such as USD.", "currency")
            item.currency = currency.upper()
        if amount := row.get("amount"):
            item.amount = amount_of(amount, item.currency)
        if document := row.get("document"):
            if document.casefold() not in _DOCUMENTS:
                raise Invalid("bad_document", f"{document[:40]!r} is not signature, cheque or card.", "document")
            item.document = _DOCUMENTS[document.casefold()]
        item.image = self._archive.read(self._archive.find(row.get("image", ""), self._manifest.name))
