"""Somewhere to write, where the file system is read-only."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def find_writable_folders() -> None:
    """Before Numba is imported, as it fails at once if it has nowhere to keep the kernels that it compiles."""
    places = os.environ.get("TMPDIR", "/tmp"), "/tmp", "/dev/shm", os.environ.get("COUNTERSIGN_DATA_DIR", ".")
    if os.name != "posix" or (scratch := next(filter(_can_write, map(Path, places)), None)) is None:
        return
    os.environ["TMPDIR"] = str(scratch)
    given = os.environ.get("NUMBA_CACHE_DIR")
    usual = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "numba")  # noqa: PTH111 (may have no home)
    if any(map(_can_make, [Path(given)] if given else [_PACKAGE / "matching" / "__pycache__", usual])):
        return
    # A new, private folder: a cache holds code, so one under a known name could be planted by another user.
    os.environ["NUMBA_CACHE_DIR"] = cache = tempfile.mkdtemp(prefix="countersign-", dir=scratch)
    atexit.register(shutil.rmtree, cache, ignore_errors=True)
    for kernel in Path(given).rglob("*.nb?") if given else ():  # Those that were compiled when it was installed.
        (copy := Path(cache, kernel.relative_to(given or ""))).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(kernel, copy)


def _can_write(folder: Path) -> bool:
    return folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)


def _can_make(folder: Path) -> bool:
    return _can_write(next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path)))
