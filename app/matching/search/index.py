"""Every reference's compact code, in memory, for searches among all customers. Not thread-safe."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.matching.pattern import Pattern
from app.matching.search import pivots, sketch

_CODE = np.dtype([("sketch", np.uint8, sketch.SIZE), ("bounds", "<i2", pivots.SIZE), ("radius", "<i2")])
_BLOCK = 1 << 14  # Rows. The index grows a block at a time, so it never copies itself or doubles its memory.
_VACANT = -1
_FARTHEST = np.iinfo(np.int32).max


def codes_of(sketches: Sequence[bytes], patterns: Sequence[Pattern], radii: Sequence[int]) -> bytes:
    codes = np.zeros(len(sketches), _CODE)
    codes["sketch"] = sketch.stacked(list(sketches))
    codes["bounds"] = [pivots.bounds(pattern) for pattern in patterns]
    codes["radius"] = np.minimum(radii, np.iinfo(np.int16).max)
    return codes.tobytes()


class Floors(NamedTuple):
    """For every reference: a lower bound on its D to the questioned pattern, its radius, and its owner's number."""

    floors: NDArray[np.int16]
    radii: NDArray[np.int16]
    owners: NDArray[np.int32]


class _Block:
    def __init__(self) -> None:
        self.sketches = np.zeros((_BLOCK, sketch.SIZE), np.uint8)
        self.bounds = np.zeros((_BLOCK, pivots.SIZE), np.int16)
        self.radii = np.zeros(_BLOCK, np.int16)
        self.owners = np.full(_BLOCK, _VACANT, np.int32)
        self.used = 0


class Index:
    """An owner's references lie in consecutive rows, and the owner's number is the first of them."""

    def __init__(self) -> None:
        self._blocks: list[_Block] = []
        self._numbers: dict[str, int] = {}
        self._names: dict[int, str] = {}
        self._vacant: dict[int, list[int]] = {}  # Runs of rows to use again, by length.
        self.references = 0

    def __len__(self) -> int:
        return len(self._numbers)

    def owners(self) -> list[str]:
        return list(self._numbers)

    def owner(self, number: int) -> str | None:
        return self._names.get(number)

    def put(self, owner: str, codes: bytes) -> None:
        self.remove(owner)
        rows = np.frombuffer(codes, _CODE)
        number = self._room(len(rows))
        block, start = self._blocks[number // _BLOCK], number % _BLOCK
        run = slice(start, start + len(rows))
        block.sketches[run], block.bounds[run], block.radii[run] = rows["sketch"], rows["bounds"], rows["radius"]
        block.owners[run] = number
        self._numbers[owner], self._names[number] = number, owner
        self.references += len(rows)

    def remove(self, owner: str) -> None:
        if (number := self._numbers.pop(owner, None)) is None:
            return
        del self._names[number]
        block = self._blocks[number // _BLOCK]
        run = np.flatnonzero(block.owners == number)
        block.sketches[run], block.bounds[run], block.owners[run] = 0, 0, _VACANT
        self._vacant.setdefault(len(run), []).append(number)
        self.references -= len(run)

    def shortlist(self, questioned: bytes, count: int) -> list[str]:
        """The owners whose nearest reference has the nearest sketch, best first."""
        if not self._numbers:
            return []
        gaps = np.concatenate([sketch.squared_distances(questioned, b.sketches[: b.used]) for b in self._blocks])
        owners = np.concatenate([block.owners[: block.used] for block in self._blocks])
        gaps[owners == _VACANT] = _FARTHEST
        rows = min(count * 32, len(gaps))  # Enough for `count` owners, each with a full working set.
        nearest = np.argpartition(gaps, rows - 1)[:rows]
        ranked = dict.fromkeys(owners[nearest[np.argsort(gaps[nearest], kind="stable")]].tolist())
        return [self._names[number] for number in ranked if number != _VACANT][:count]

    def floors(self, questioned: Pattern) -> Floors:
        own, blocks = pivots.bounds(questioned), self._blocks or [_Block()]
        floors = np.concatenate([pivots.lower_bounds(own, block.bounds[: block.used]) for block in blocks])
        radii = np.concatenate([block.radii[: block.used] for block in blocks])
        owners = np.concatenate([block.owners[: block.used] for block in blocks])
        live = owners != _VACANT
        return Floors(floors[live], radii[live], owners[live])

    def _room(self, length: int) -> int:
        if self._vacant.get(length):
            return self._vacant[length].pop()
        if not self._blocks or self._blocks[-1].used + length > _BLOCK:
            self._blocks.append(_Block())
        self._blocks[-1].used += length
        return (len(self._blocks) - 1) * _BLOCK + self._blocks[-1].used - length
