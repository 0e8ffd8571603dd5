"""Has this signatory shown this very ink before?"""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, select, union_all

from app.domain.specimen import Specimen
from app.matching import copies
from app.matching.sketch import stacked
from app.services.bank import Bank
from app.storage.database import AnyRow
from app.storage.images import open_bitmap, open_sketch
from app.storage.profile_store import Enrolled
from app.storage.tables import images

REMEMBERED = 200  # On each shelf, for rescanned copies. Exact ones are found for ever.
_OWN = select(images.c.id, images.c.original_id, images.c.sketch).where(images.c.signatory_id == bindparam("of"))
_SINCE = _OWN.where(images.c.ordinal > bindparam("after"), images.c.sketch.is_not(None))
_LATEST = _OWN.order_by(images.c.ordinal.desc()).limit(bindparam("most"))
_SHELVED = union_all(
    _OWN.where(images.c.shelf == "reference"),
    *(_LATEST.where(images.c.shelf == shelf).subquery().select() for shelf in ("matched", "unmatched")),
)
_EXACT = select(images.c.original_id).where(images.c.fingerprint == bindparam("fingerprint")).limit(1)
_BITMAP = select(images.c.bitmap).where(images.c.id == bindparam("id"))


def find_original(bank: Bank, enrolled: Enrolled, specimen: Specimen, at_least: int) -> str | None:
    """The sample or validation that first showed this ink, however many copies have come between."""
    with bank.database.read() as connection:
        exact: str | None = connection.scalar(_EXACT, {"fingerprint": enrolled.cipher.mac(specimen.digest)})
        if exact:
            return exact
        rows = connection.execute(_SHELVED, {"of": enrolled.id, "most": REMEMBERED}).all()
        for row in _suspects(enrolled, rows, specimen, at_least):
            sealed = connection.scalar(_BITMAP, {"id": row.id})
            if sealed and copies.is_copy(specimen.ink.pixels, open_bitmap(enrolled.cipher, row.id, sealed).pixels):
                return str(row.original_id)
    return None


def twin_arrived(connection: Connection, enrolled: Enrolled, presented: int, specimen: Specimen) -> bool:
    """Whether a possible copy was stored after the search, as when two are sent at once."""
    rows = connection.execute(_SINCE, {"of": enrolled.id, "after": presented}).all()
    return bool(_suspects(enrolled, rows, specimen))


def _suspects(enrolled: Enrolled, rows: Sequence[AnyRow], specimen: Specimen, at_least: int = 0) -> list[AnyRow]:
    sketches = stacked([open_sketch(enrolled.cipher, image_id, sealed) for image_id, _, sealed in rows])
    return [rows[index] for index in copies.suspects(specimen.sketch, sketches, at_least)]
