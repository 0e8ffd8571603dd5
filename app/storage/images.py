"""Signature bitmaps, encrypted under their signatory's key and bound to their row."""

from typing import Any, Literal

from sqlalchemy import Connection, select

from app.domain.errors import NotFound
from app.domain.specimen import Specimen, unpack_ink
from app.imaging.ink import Ink
from app.storage.tables import data_keys, images
from app.storage.vault import Cipher, Vault

# Where rescanned copies are looked for. Apart, so that a flood of forgeries cannot push a genuine signature out.
Shelf = Literal["reference", "matched", "unmatched"]


def image_row(
    cipher: Cipher,
    image_id: str,
    signatory_id: str,
    specimen: Specimen,
    original_id: str | None,
    shelf: Shelf | None,
    ordinal: int | None = None,
) -> dict[str, Any]:
    """With an `original_id`, exact copies of this image are traced to that; on a `shelf`, rescans too."""
    return {
        "id": image_id,
        "signatory_id": signatory_id,
        "ordinal": ordinal,
        "original_id": original_id,
        "fingerprint": original_id and cipher.mac(specimen.digest),
        "shelf": shelf,
        "sketch": shelf and cipher.seal(f"sketch/{image_id}", specimen.sketch),
        "bitmap": cipher.seal(f"bitmap/{image_id}", specimen.bitmap),
    }


def open_sketch(cipher: Cipher, image_id: str, sealed: bytes) -> bytes:
    return cipher.open(f"sketch/{image_id}", sealed)


def open_bitmap(cipher: Cipher, image_id: str, sealed: bytes) -> Ink:
    return unpack_ink(cipher.open(f"bitmap/{image_id}", sealed))


def read_ink(connection: Connection, vault: Vault, image_id: str) -> Ink:
    query = select(images.c.bitmap, data_keys).join(data_keys, data_keys.c.owner == images.c.signatory_id)
    row = connection.execute(query.where(images.c.id == image_id)).first()
    if row is None:
        raise NotFound("image", image_id)
    return open_bitmap(vault.unwrap(row.owner, row.wrapped), image_id, row.bitmap)
