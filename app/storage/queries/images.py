"""Signature bitmaps, encrypted under their signatory's key and bound to their row, and the search for copies."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, bindparam, case, delete, func, insert, select, union_all, update

from app.domain.errors import NotFound
from app.domain.profiles.specimen import Specimen, digest_of, unpack_ink
from app.imaging.ink import Ink
from app.matching import copies, strokes
from app.storage.tables import data_keys, images
from app.storage.vault import Cipher, Vault

# The latest of each kind are remembered, so that a flood of forgeries cannot push a genuine signature out.
RememberedAs = Literal["reference", "matched", "unmatched"]
REMEMBERED = 200  # For retouched copies. Exact ones are found for ever.
RECIPE = f"{copies.VERSION}/{strokes.VERSION}"  # Of an image's fingerprint and landmarks.
_INSERT = insert(images)
_OWN = select(
    *images.c["id", "original_id", "landmarks"], case((images.c.recipe != RECIPE, images.c.bitmap)).label("bitmap")
).where(images.c.signatory_id == bindparam("of"))
_LATEST = _OWN.order_by(images.c.ordinal.desc()).limit(bindparam("most"))
_REMEMBERED = union_all(
    _OWN.where(images.c.remembered_as == "reference"),
    *(_LATEST.where(images.c.remembered_as == kind).subquery().select() for kind in ("matched", "unmatched")),
)
# Until upkeep has recoded an image of release 0.1.0, its fingerprint is under its signatory's key.
_SAME = select(images.c.original_id).where(images.c.fingerprint.in_([bindparam("shared"), bindparam("own")])).limit(1)
# Appending "" makes the planner use the fingerprint's index, and not the signatory's.
_OWN_SAME = _SAME.where(images.c.signatory_id + "" == bindparam("of"))
_EXACT = {False: _OWN_SAME, True: select(func.coalesce(_OWN_SAME.scalar_subquery(), _SAME.scalar_subquery()))}
_BITMAP = select(images.c.bitmap).where(images.c.id == bindparam("id"))


class Owner(NamedTuple):
    """A signatory, with the key to their images and the installation's, which fingerprints are under."""

    id: str
    cipher: Cipher
    installation: Cipher

    def fingerprint(self, digest: bytes) -> bytes:
        return self.installation.mac(b"ink " + digest)


class NewImage(NamedTuple):
    id: str  # Of the sample, result or proposal that it shows.
    specimen: Specimen
    original_id: str | None  # Exact copies of it are traced to this.
    remembered_as: RememberedAs | None  # Retouched ones too.
    ordinal: int | None = None


def add(connection: Connection, owner: Owner, *new: NewImage) -> None:
    rows = [
        {
            "id": image_id,
            "signatory_id": owner.id,
            "ordinal": ordinal,
            "original_id": original_id,
            "fingerprint": original_id and owner.fingerprint(specimen.digest),
            "remembered_as": remembered_as,
            "landmarks": remembered_as and owner.cipher.seal(f"landmarks/{image_id}", specimen.landmarks),
            "recipe": RECIPE,
            "bitmap": owner.cipher.seal(f"bitmap/{image_id}", specimen.bitmap),
        }
        for image_id, specimen, original_id, remembered_as, ordinal in new
    ]
    connection.execute(_INSERT, rows)


def remove(connection: Connection, image_id: str) -> None:
    connection.execute(delete(images).filter_by(id=image_id))


def open_bitmap(cipher: Cipher, image_id: str, sealed: bytes) -> Ink:
    return unpack_ink(cipher.open(f"bitmap/{image_id}", sealed))


def inks_of(connection: Connection, vault: Vault, image_ids: Collection[str]) -> dict[str, Ink]:
    """Those that have not been erased."""
    query = select(*images.c["id", "bitmap"], data_keys).join(data_keys, data_keys.c.owner == images.c.signatory_id)
    rows = connection.execute(query.where(images.c.id.in_(image_ids)))
    return {row.id: open_bitmap(vault.unwrap(row.owner, row.wrapped), row.id, row.bitmap) for row in rows}


def read_ink(connection: Connection, vault: Vault, image_id: str) -> Ink:
    if (ink := inks_of(connection, vault, [image_id]).get(image_id)) is None:
        raise NotFound("image", image_id)
    return ink


def original_of(connection: Connection, image_id: str) -> str | None:
    return connection.execute(select(images.c.original_id).filter_by(id=image_id)).scalar()


def exact_original(connection: Connection, owner: Owner, digest: bytes, anyones: bool) -> str | None:
    prints = {"shared": owner.fingerprint(digest), "own": owner.cipher.mac(digest)}
    return connection.execute(_EXACT[anyones], {**prints, "of": owner.id}).scalar()


def remembered(connection: Connection, signatory_id: str, cipher: Cipher) -> Iterator[tuple[str, copies.Earlier]]:
    """Each signature that a retouched copy could be of, with the id that first showed its ink."""

    def ink(image_id: str) -> Ink | None:
        sealed = connection.scalar(_BITMAP, {"id": image_id})
        return sealed and open_bitmap(cipher, image_id, sealed)

    rows = connection.execute(_REMEMBERED, {"of": signatory_id, "most": REMEMBERED}).all()
    for image_id, original_id, sealed, old in rows:  # An old one is under another recipe, and not yet recoded.
        landmarks = (
            _landmarks(open_bitmap(cipher, image_id, old)) if old else cipher.open(f"landmarks/{image_id}", sealed)
        )
        yield original_id, copies.Earlier(landmarks, partial(ink, image_id))


def recoded(connection: Connection, owner: Owner, most: int) -> list[dict[str, Any]]:
    """For `store_recoded`: what today's recipe gives some of the images that were stored under another."""
    old = select(*images.c["id", "original_id", "bitmap"], images.c.remembered_as.label("kind"))
    rows = connection.execute(old.filter_by(signatory_id=owner.id).where(images.c.recipe != RECIPE).limit(most)).all()
    return [
        {
            "row": row.id,
            "fingerprint": row.original_id and owner.fingerprint(digest_of(ink.pixels)),
            "landmarks": row.kind and owner.cipher.seal(f"landmarks/{row.id}", _landmarks(ink)),
            "recipe": RECIPE,
        }
        for row, ink in ((row, open_bitmap(owner.cipher, row.id, row.bitmap)) for row in rows)
    ]


def store_recoded(connection: Connection, news: Sequence[dict[str, Any]]) -> None:
    if news:
        connection.execute(update(images).where(images.c.id == bindparam("row")), news)


def _landmarks(ink: Ink) -> bytes:
    return copies.landmarks_of(strokes.describe(ink.pixels))
