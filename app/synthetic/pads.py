"""A made-up signer on a pad, for tests and benchmarks. Never quote accuracy from them."""

import numpy as np
from numpy.typing import NDArray

from app.imaging.ink import Trace
from app.synthetic.signatures import Path, Signer

SAMPLING = 10  # Milliseconds.
LETTER_HEIGHT = 24  # Pad pixels.
_UNSTEADY = 0.11  # Letter heights. Glass is slippery.
_TURN, _LIFT = 7.0, 140.0  # Milliseconds from one point of a curve to the next, and between strokes.


def signed(signer: Signer, number: int) -> Trace:
    """Quick on the straights and slow in the turns, with a rhythm and a pressure of their own."""
    return _traced(
        signer.genuine_curves(number),
        np.random.default_rng([signer.seed, 6]),
        np.random.default_rng([signer.seed, 7, number]),
        1,
    )


def traced_over(signer: Signer, number: int) -> Trace:
    """A perfect likeness, made slowly and evenly by someone who had the picture and never saw the pen move."""
    rng = np.random.default_rng([signer.seed, 8, number])
    return _traced([_evenly(curve) for curve in signer.genuine_curves(1000 + number)], rng, rng, 2.5)


def _traced(curves: list[Path], habit: np.random.Generator, today: np.random.Generator, slowness: float) -> Trace:
    strokes, now = [], 0.0
    for curve in curves:
        pace, pressure = (_wandering(len(curve), habit) + 0.2 * _wandering(len(curve), today) for _ in range(2))
        times = now + np.cumsum(slowness * _TURN * np.exp(0.3 * pace))
        instants = np.arange(times[0], times[-1], SAMPLING)
        curve = curve + _UNSTEADY * np.column_stack([_wandering(len(curve), today) for _ in range(2)])
        recorded = *(curve * (LETTER_HEIGHT, -LETTER_HEIGHT)).T, times, (0.5 + 0.15 * pressure).clip(0.05, 1)
        strokes.append(np.column_stack([np.interp(instants, times, values) for values in recorded]))
        now = times[-1] + slowness * _LIFT * today.uniform(0.8, 1.2)
    return Trace.of(strokes)


def _wandering(count: int, rng: np.random.Generator) -> NDArray[np.float64]:
    knots = rng.normal(size=count // 12 + 2)
    return np.interp(np.linspace(0, len(knots) - 1, count), np.arange(len(knots)), knots)


def _evenly(curve: Path) -> Path:
    travelled = np.cumsum(np.hypot(*np.diff(curve, axis=0, prepend=curve[:1]).T))
    return np.column_stack([np.interp(np.linspace(0, travelled[-1], len(curve)), travelled, axis) for axis in curve.T])
