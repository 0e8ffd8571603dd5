"""Has this very ink been shown before: by this signatory, by one who signs alike, or exactly so by anyone?"""

from collections.abc import Iterable, Iterator
from functools import partial

from sqlalchemy import Connection, bindparam, case, func, select, union_all

from app.domain.profiles.specimen import Specimen
from app.imaging.ink import Bitmap
from app.matching import copies, strokes
from app.services.installation.bank import Bank
from app.storage.profiles.store import Enrolled
from app.storage.queries.images import RECIPE, fingerprint, open_bitmap, open_landmarks
from app.storage.tables import images
from app.storage.vault import Cipher

REMEMBERED = 200  # On each shelf, for retouched copies. Exact ones are found for ever.
_OWN = select(
    *images.c["id", "original_id", "landmarks"], case((images.c.recipe != RECIPE, images.c.bitmap)).label("bitmap")
).where(images.c.signatory_id == bindparam("of"))
_LATEST = _OWN.order_by(images.c.ordinal.desc()).limit(bindparam("most"))
_SHELVED = union_all(
    _OWN.where(images.c.shelf == "reference"),
    *(_LATEST.where(images.c.shelf == shelf).subquery().select() for shelf in ("matched", "unmatched")),
)
# Until upkeep has recoded an image of release 0.1.0, its fingerprint is under its signatory's key.
_SAME = select(images.c.original_id).where(images.c.fingerprint.in_([bindparam("shared"), bindparam("own")])).limit(1)
_OWN_SAME = _SAME.where(images.c.signatory_id + "" == bindparam("of"))  # The sum keeps the planner to the fingerprint.
_EXACT = {False: _OWN_SAME, True: select(func.coalesce(_OWN_SAME.scalar_subquery(), _SAME.scalar_subquery()))}
_BITMAP = select(images.c.bitmap).where(images.c.id == bindparam("id"))


def find_original(
    bank: Bank, connection: Connection, enrolled: Enrolled, look_alikes: Iterable[str], specimen: Specimen
) -> str | None:
    """The sample, proposal or validation that first showed this ink, however many copies have come between."""
    prints = {"shared": fingerprint(bank.cipher, specimen.digest), "own": enrolled.cipher.mac(specimen.digest)}
    exact: str | None = connection.scalar(_EXACT[bank.settings.copies_across_customers], {**prints, "of": enrolled.id})
    if exact:
        return exact
    remembered = dict(_remembered(connection, enrolled.id, enrolled.cipher))
    for name in look_alikes if bank.settings.copies_across_customers else ():
        if name != enrolled.id and (cipher := bank.vault.find(connection, name)):
            remembered |= dict(_remembered(connection, name, cipher))
    index = copies.find_original(specimen.strokes, specimen.ink.pixels, list(remembered.values()))
    return None if index is None else list(remembered)[index]


def _remembered(connection: Connection, signatory_id: str, cipher: Cipher) -> Iterator[tuple[str, copies.Earlier]]:
    def pixels(image_id: str) -> Bitmap | None:
        sealed = connection.scalar(_BITMAP, {"id": image_id})
        return sealed and open_bitmap(cipher, image_id, sealed).pixels

    for image_id, original_id, sealed, old in connection.execute(
        _SHELVED, {"of": signatory_id, "most": REMEMBERED}
    ).all():
        if old:  # Under another recipe, and not yet recoded.
            landmarks = copies.landmarks_of(strokes.describe(open_bitmap(cipher, image_id, old).pixels))
        else:
            landmarks = open_landmarks(cipher, image_id, sealed)
        yield original_id, copies.Earlier(landmarks, partial(pixels, image_id))
