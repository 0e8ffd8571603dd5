"""Encryption at rest. Each owner has a data key, which the installation's key wraps; erasure destroys it."""

import base64
import binascii
import hmac
import secrets

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from sqlalchemy import Connection, bindparam, delete, insert, select, update

from app.domain.errors import Misconfigured
from app.storage.tables import data_keys

INSTALLATION = "/installation"  # No signatory or batch can have this id.
_NONCE = 12


class Cipher:
    """AES-256-GCM and HMAC-SHA-256 under separate halves of one secret."""

    def __init__(self, secret: bytes | None = None) -> None:
        self.secret = secret or secrets.token_bytes(64)
        self._aes = AESGCM(self.secret[:32])

    def seal(self, place: str, data: bytes) -> bytes:
        """`place` names the column and row, so that a value moved elsewhere does not open."""
        nonce = secrets.token_bytes(_NONCE)
        return nonce + self._aes.encrypt(nonce, data, place.encode())

    def open(self, place: str, sealed: bytes) -> bytes:
        return self._aes.decrypt(sealed[:_NONCE], sealed[_NONCE:], place.encode())

    def mac(self, data: bytes) -> bytes:
        return hmac.digest(self.secret[32:], data, "sha256")


class Vault:
    def __init__(self, key: str) -> None:
        try:
            secret = base64.b64decode(key.strip().rstrip("=") + "=", altchars=b"-_", validate=True)
        except binascii.Error, ValueError:
            secret = b""
        if len(secret) != 32:
            raise Misconfigured("The encryption key must be 32 bytes in URL-safe base64: `countersign encryption new`.")
        self._master = Cipher(secret)

    def unlock(self, connection: Connection) -> Cipher | None:
        """The installation's own cipher, which proves the key right; None in a new database.

        The lock holds off a rotation, so that no data key is wrapped under a key that is on its way out.
        """
        query = select(data_keys.c.wrapped).where(data_keys.c.owner == INSTALLATION).with_for_update(read=True)
        wrapped = connection.scalar(query)
        return wrapped and self.unwrap(INSTALLATION, wrapped)

    def keep(self, connection: Connection, owner: str, cipher: Cipher) -> None:
        self.unlock(connection)
        connection.execute(insert(data_keys), {"owner": owner, "wrapped": self.wrap(owner, cipher)})

    def find(self, connection: Connection, owner: str) -> Cipher | None:
        wrapped = connection.scalar(select(data_keys.c.wrapped).where(data_keys.c.owner == owner))
        return wrapped and self.unwrap(owner, wrapped)

    def wrap(self, owner: str, cipher: Cipher) -> bytes:
        return self._master.seal(owner, cipher.secret)

    def unwrap(self, owner: str, wrapped: bytes) -> Cipher:
        try:
            return Cipher(self._master.open(owner, wrapped))
        except InvalidTag:
            raise Misconfigured(
                "The encryption key is not the one that this database is encrypted with. "
                "Set COUNTERSIGN_ENCRYPTION_KEY to the right key; after a rotation, that is the new one."
            ) from None

    def destroy(self, connection: Connection, owner: str) -> None:
        connection.execute(delete(data_keys).where(data_keys.c.owner == owner))

    def rotate(self, connection: Connection, new: Vault) -> int:
        """Wrap every data key under the new key. The data itself is not rewritten."""
        connection.execute(select(data_keys).where(data_keys.c.owner == INSTALLATION).with_for_update())
        rewrap = update(data_keys).where(data_keys.c.owner == bindparam("of"))
        count, last = 0, ""
        page = select(data_keys).order_by(data_keys.c.owner).limit(1000)
        while rows := connection.execute(page.where(data_keys.c.owner > last)).all():
            keys = [{"of": o, "wrapped": new.wrap(o, self.unwrap(o, wrapped))} for o, wrapped in rows]
            connection.execute(rewrap, keys)
            count, last = count + len(rows), rows[-1].owner
        return count


def new_key() -> str:
    return base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()


def has_keys(connection: Connection) -> bool:
    return connection.scalar(select(data_keys.c.owner).limit(1)) is not None
