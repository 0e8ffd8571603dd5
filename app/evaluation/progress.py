"""How long work reports its progress, without knowing what shows it."""

from collections.abc import Iterable, Sequence
from typing import Protocol


class Track(Protocol):
    def __call__[T](self, sequence: Sequence[T], /, *, description: str) -> Iterable[T]: ...


def silently[T](sequence: Sequence[T], /, *, description: str) -> Iterable[T]:
    return sequence
