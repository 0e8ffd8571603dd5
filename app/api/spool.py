"""A batch file on its way through the disk, under a key that only this request holds."""

import io
import secrets
import tempfile
from typing import Any

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

_BLOCK = 16


class EncryptedSpool(io.RawIOBase):
    """Written once, from start to end, and then read anywhere. Counter mode lets a read begin at any byte."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (closed with this object)
        self._key = algorithms.AES256(secrets.token_bytes(32))

    def write(self, data: Any) -> int:
        return self._file.write(self._crypted(self._file.tell(), data))

    def readinto(self, buffer: Any) -> int:
        data = self._crypted(self._file.tell(), self._file.read(len(buffer)))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def close(self) -> None:
        self._file.close()
        super().close()

    def _crypted(self, position: int, data: bytes) -> bytes:
        block, into_it = divmod(position, _BLOCK)
        stream = Cipher(self._key, modes.CTR(block.to_bytes(_BLOCK))).encryptor()
        stream.update(bytes(into_it))
        return stream.update(data)
