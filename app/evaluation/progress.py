"""How long work reports its progress, without knowing what shows it."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

T = TypeVar("T")


class Track(Protocol):
    def __call__(self, sequence: Sequence[T], /, *, description: str) -> Iterable[T]: ...


def silently(sequence: Sequence[T], /, *, description: str) -> Iterable[T]:
    return sequence
