"""Signature bitmaps, encrypted under their signatory's key and bound to their row."""

from typing import Any, Literal

from sqlalchemy import Connection, select

from app.domain.errors import NotFound
from app.domain.profiles.specimen import Specimen, digest_of, unpack_ink
from app.imaging.ink import Ink
from app.matching import copies, strokes
from app.storage.database import AnyRow
from app.storage.tables import data_keys, images
from app.storage.vault import Cipher, Vault

# Where retouched copies are looked for. Apart, so that a flood of forgeries cannot push a genuine signature out.
Shelf = Literal["reference", "matched", "unmatched"]
RECIPE = f"{copies.VERSION}/{strokes.VERSION}"  # Of an image's fingerprint and landmarks.


def image_row(
    installation: Cipher,
    cipher: Cipher,
    image_id: str,
    signatory_id: str,
    specimen: Specimen,
    original_id: str | None,
    shelf: Shelf | None,
    ordinal: int | None = None,
) -> dict[str, Any]:
    """With an `original_id`, exact copies of this image are traced to that; on a `shelf`, retouched ones too."""
    return {
        "id": image_id,
        "signatory_id": signatory_id,
        "ordinal": ordinal,
        "original_id": original_id,
        "fingerprint": original_id and fingerprint(installation, specimen.digest),
        "shelf": shelf,
        "landmarks": shelf and cipher.seal(f"landmarks/{image_id}", specimen.landmarks),
        "recipe": RECIPE,
        "bitmap": cipher.seal(f"bitmap/{image_id}", specimen.bitmap),
    }


def recoded(installation: Cipher, cipher: Cipher, row: AnyRow) -> dict[str, Any]:
    """The columns that today's recipe gives an image that was stored under another."""
    pixels = open_bitmap(cipher, row.id, row.bitmap).pixels
    return {
        "fingerprint": row.original_id and fingerprint(installation, digest_of(pixels)),
        "landmarks": row.shelf and cipher.seal(f"landmarks/{row.id}", copies.landmarks_of(strokes.describe(pixels))),
        "recipe": RECIPE,
    }


def fingerprint(installation: Cipher, digest: bytes) -> bytes:
    return installation.mac(b"ink " + digest)


def open_landmarks(cipher: Cipher, image_id: str, sealed: bytes) -> bytes:
    return cipher.open(f"landmarks/{image_id}", sealed)


def open_bitmap(cipher: Cipher, image_id: str, sealed: bytes) -> Ink:
    return unpack_ink(cipher.open(f"bitmap/{image_id}", sealed))


def read_ink(connection: Connection, vault: Vault, image_id: str) -> Ink:
    query = select(images.c.bitmap, data_keys).join(data_keys, data_keys.c.owner == images.c.signatory_id)
    row = connection.execute(query.where(images.c.id == image_id)).first()
    if row is None:
        raise NotFound("image", image_id)
    return open_bitmap(vault.unwrap(row.owner, row.wrapped), image_id, row.bitmap)
