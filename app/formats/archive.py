"""The files of a ZIP or a folder, by name. Nothing is unpacked to disk, and no name leads outside."""

import posixpath
import unicodedata
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from app.domain.errors import Invalid, TooLarge
from app.imaging.files.limits import MAX_FILE_BYTES

MOST_ENTRIES = 250_000
_EXPANSION, _FREE_EXPANSION = 50, 1 << 30  # What is read from a ZIP may be this many times its size, or 1 GiB.
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}


class Archive(ABC):
    def __init__(self, names: Iterable[str]) -> None:
        self.names = sorted(name for name in names if not _is_clutter(name))
        self._exact = set(self.names)
        self._folded: dict[str, str | None] = {}
        for name in self.names:  # A manifest typed on Windows or a Mac need not match in case.
            self._folded[_fold(name)] = None if _fold(name) in self._folded else name

    def find(self, reference: str, beside: str) -> str:
        """The file that a manifest names, relative to that manifest."""
        path = posixpath.normpath(posixpath.join(posixpath.dirname(beside), reference.replace("\\", "/")))
        if path.startswith(("/", "../")):
            raise Invalid("bad_path", f"{reference!r} leads outside the archive.", "image")
        if (name := path if path in self._exact else self._folded.get(_fold(path))) is None:
            raise Invalid("image_missing", f"There is no file {reference!r} in the archive.", "image")
        return name

    def read(self, name: str) -> bytes:
        if (size := self.size(name)) > MAX_FILE_BYTES:
            raise Invalid("file_too_large", f"{name!r} has {size:,} bytes; the limit is {MAX_FILE_BYTES:,}.")
        with self.reading(name) as file:
            return file.read(size + 1)  # A bare read() would inflate all of an entry that lies about its size.

    @contextmanager
    def reading(self, name: str) -> Iterator[IO[bytes]]:
        try:
            with self.open(name) as file:
                yield file
        except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise Invalid("unreadable_file", f"{name!r} cannot be read: {error}") from None

    @abstractmethod
    def size(self, name: str) -> int: ...

    @abstractmethod
    def open(self, name: str) -> IO[bytes]: ...


class Folder(Archive):
    def __init__(self, root: Path) -> None:
        self._root = root = root.resolve()
        inside = (path for path in root.rglob("*") if path.is_file() and path.resolve().is_relative_to(root))
        super().__init__(path.relative_to(root).as_posix() for path in inside)

    def size(self, name: str) -> int:
        return (self._root / name).stat().st_size

    def open(self, name: str) -> IO[bytes]:
        return (self._root / name).open("rb")


class Zip(Archive):
    def __init__(self, file: IO[bytes]) -> None:
        self.allowance = max(_EXPANSION * file.seek(0, 2), _FREE_EXPANSION)
        try:
            self._zip = _opened(_SmallReads(file))
        except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
            raise Invalid("damaged_file", f"The ZIP cannot be read: {error}", "file") from None
        entries = self._zip.infolist()
        if len(entries) > MOST_ENTRIES:
            raise _too_many()
        named = ((entry.filename.replace("\\", "/"), entry) for entry in entries)
        self._entries = {posixpath.normpath(name): entry for name, entry in named if not name.endswith("/")}
        self.check_expansion(sum(entry.file_size for entry in entries))
        super().__init__(self._entries)

    def check_expansion(self, total: int) -> None:
        if total > self.allowance:
            message = f"The ZIP's images come to {total:,} bytes; the limit for its size is {self.allowance:,}."
            raise TooLarge("expands_too_far", message, "file")

    def size(self, name: str) -> int:
        return self._entries[name].file_size

    def open(self, name: str) -> IO[bytes]:
        entry = self._entries[name]
        if entry.flag_bits & 1:
            raise ValueError("it has a password")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # The others inflate unbounded.
            raise ValueError("only stored and deflated entries are read")
        return self._zip.open(entry)


class _SmallReads:
    """zipfile reads the whole directory at once, and then makes an object of each entry: refuse before that."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def read(self, size: int = -1) -> bytes:
        if size > MAX_FILE_BYTES + (1 << 20):
            raise _too_many()
        return self._file.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


def _opened(file: _SmallReads) -> zipfile.ZipFile:
    """Macs and Linux write names in UTF-8 without saying so. Windows writes the format's default."""
    try:
        return zipfile.ZipFile(file, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(file)


def _too_many() -> TooLarge:
    return TooLarge("too_many_entries", f"The ZIP has more than {MOST_ENTRIES:,} entries. Split it.", "file")


def _is_clutter(name: str) -> bool:
    return any(part.startswith((".", "~$")) or part.casefold() in _CLUTTER for part in name.split("/"))


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
