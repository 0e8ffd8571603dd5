"""The one search for a copy's original: among references, forgeries, earlier signatures, or those on one document."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from app.imaging.ink import Ink, Trace
from app.matching.copies.landmarks import rough_fits
from app.matching.copies.pen_path import pen_path
from app.matching.copies.repetition import repetition
from app.matching.copies.retracing import departure
from app.matching.strokes.features import Strokes

# A closer look costs 2 ms. It goes to the best few rough fits, if they could be a copy's at all.
_MOST_SUSPECTS = 3
_LEAST_SHARE, _NEAR_THE_BEST = 0.27, 0.9
# Few hands reach `_LIKELY`, and a steady hand that does comes close to its other signatures too.
_LIKELY, _LEAD = 3.15, 0.65
_LIKELY_ALONE = 3.4  # With no other signature to show how steady the hand is.
_CERTAIN = 4.0
# Between traces. No hand comes under the first. One that comes under the second is near its other signatures too.
_RETRACED, _MAYBE_RETRACED, _RETRACED_LEAD = 0.014, 0.025, 2.5


class Earlier(NamedTuple):
    """A signature that may be the original. Its ink is fetched only for a closer look."""

    landmarks: bytes
    ink: Callable[[], Ink | None]  # None if it was erased meanwhile.


def find_original(
    strokes: Strokes, ink: Ink, candidates: Sequence[Earlier], same_hand: Sequence[Earlier] = ()
) -> int | None:
    """Which candidate this is a copy of. `same_hand` are further signatures that only show how steady the hand is."""
    if not candidates:
        return None
    everyone = [*candidates, *same_hand]
    fits = rough_fits(strokes, [earlier.landmarks for earlier in everyone])
    ranked = [index for index in fits if index < len(candidates)][:_MOST_SUSPECTS]
    fetched = cache(lambda index: everyone[index].ink())
    if ink.trace and ranked and _retraces(ink.trace, (fetched(index) for index in dict.fromkeys([ranked[0], *fits]))):
        return ranked[0]
    suspects = [i for i in ranked if fits[i].share >= max(_LEAST_SHARE, _NEAR_THE_BEST * fits[ranked[0]].share)]
    if not suspects:
        return None
    questioned = pen_path(ink.pixels)

    @cache
    def score(index: int) -> float:
        original = fetched(index)
        return 0.0 if original is None else repetition(pen_path(original.pixels), questioned, fits[index])

    for index in suspects:
        if score(index) >= _CERTAIN:
            return index
    if score(best := max(suspects, key=score)) < _LIKELY:
        return None
    rivals = [index for index in fits if index != best][: _MOST_SUSPECTS - 1]
    return best if score(best) >= (max(map(score, rivals)) + _LEAD if rivals else _LIKELY_ALONE) else None


def _retraces(trace: Trace, likeliest_first: Iterator[Ink | None]) -> bool:
    """Jitter roughens a drawing until it is no longer the same ink, but leaves the pen on the same path."""
    if not ((suspect := next(likeliest_first)) and suspect.trace):
        return False
    strayed = departure(trace, suspect.trace)
    if not _RETRACED < strayed <= _MAYBE_RETRACED:
        return strayed <= _RETRACED
    rival = next(likeliest_first, None)
    return bool(rival and rival.trace and departure(trace, rival.trace) >= _RETRACED_LEAD * strayed)
