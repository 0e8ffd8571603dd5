"""Where each signature is, from the locator's cells."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from app.imaging.bitmaps import Pieces, as_bytes, bounds
from app.imaging.ink import Bitmap, Box
from app.imaging.pen.overview import Chances, Overview

LIKELY, SURE = 0.5, 0.8  # Chances.
CORE_EDGE = 0.25  # A core is fainter in the space between two names.
FAINT_HINT = 0.15  # Below this chance, nothing is there.
SMALLEST_CORE = 5  # Cells. Initials a centimetre long on a cheque have 10.
MOST_CORES = 32  # It bounds the work on a page of scribbles.
SMALL_BESIDE = 0.12  # Of the largest signature's cells: a tick or a date beside it.
REACH = 0.6  # Of a core's width: how far from it a loose part of its signature may lie.
WIDEST_SPACE, MUCH_MORE = 12, 1.2  # Cells between two names, however short; and times the cells of the largest.
LOOSE_CELLS = 25  # More likely signature than this, and no core to claim it, may be a signature that was missed.


@dataclass(frozen=True, eq=False)
class Place:
    cells: Box
    own: Chances  # That a cell holds this signature.
    others: Chances  # That it holds any other handwriting.
    chance: float  # That it is a signature at all.


@dataclass(frozen=True)
class Places:
    found: list[Place]  # In reading order.
    unclear: bool  # Whether there may be another.


def find_places(view: Overview, core_level: float = CORE_EDGE) -> Places:
    """A faint hint is a place only where there is no better one."""
    peak = float(view.core.max())
    if peak < FAINT_HINT:
        # Handwriting at the lower right may be a signature, whatever it was taken for.
        corner = view.writing[len(view.writing) // 2 :, 3 * view.writing.shape[1] // 5 :]
        loose = sum(float(cells[cells > FAINT_HINT].sum()) for cells in (view.signature, corner))
        return Places([], unclear=loose > LOOSE_CELLS / 2)
    cores = Pieces.of(view.core > min(core_level, 0.6 * peak))
    cores = cores.without(cores.area < min(SMALLEST_CORE, int(cores.area.max())))
    cores = cores.without(np.argsort(np.argsort(-cores.area, kind="stable")) >= MOST_CORES)
    owner = _owners(cores, view.signature > FAINT_HINT)
    sizes = np.bincount(owner.ravel(), view.signature.ravel(), len(cores) + 1)
    places = [
        _place(view, owner == number, cores.labels == number)
        for number in range(1, len(cores) + 1)
        if sizes[number] >= SMALL_BESIDE * sizes[1:].max()
    ]
    sure = [place for place in places if place.chance >= SURE]
    kept = sure or [max(places, key=lambda place: place.chance)]
    claimed = sum(float(place.own.sum()) for place in kept)
    return Places(_in_reading_order(kept), unclear=float(sizes.sum()) - claimed > LOOSE_CELLS)


def whole_line(view: Overview, found: list[Place]) -> Place | None:
    """All the handwriting on these places' line, if that is much more than any one. It may be one name."""
    if not found:
        return None
    anchor, hand = max(found, key=lambda place: float(place.own.sum())), np.minimum(view.signature + view.writing, 1)
    _, top, width, height = anchor.cells
    written = np.zeros(hand.shape, bool)
    written[max(0, top - 1) : top + height + 1] = hand[max(0, top - 1) : top + height + 1] > FAINT_HINT
    words = Pieces.of(cv2.dilate(as_bytes(written), np.ones((1, max(WIDEST_SPACE, width)), np.uint8)) > 0)
    line = written & words.only(words.area_in(anchor.own > 0) > 0)
    own = hand * line
    if own.sum() < MUCH_MORE * anchor.own.sum() or not all((line & (place.own > 0)).any() for place in found):
        return None
    return Place(bounds(line), own, hand - own, anchor.chance)


def _owners(cores: Pieces, signed: Bitmap) -> NDArray[np.intp]:
    """For each signed cell, the number of its core; 0 for none."""
    away = np.stack(
        [cv2.distanceTransform(as_bytes(cores.labels != number), cv2.DIST_L2, 3) for number in range(1, len(cores) + 1)]
    )
    owner, strokes = away.argmin(axis=0) + 1, Pieces.of(signed)
    # A stroke belongs with the core that it runs into, however near another its tail may come.
    touched = np.stack([strokes.area_in(cores.labels == number) > 0 for number in range(1, len(cores) + 1)])
    sole = np.append(0, np.where(touched.sum(axis=0) == 1, touched.argmax(axis=0) + 1, 0))[strokes.labels]
    near = strokes.area_in(away.min(axis=0) <= REACH * np.maximum(cores.width, cores.height)[owner - 1]) > 0
    return np.asarray(np.where(sole > 0, sole, owner) * strokes.only(near))


def _place(view: Overview, cells: Bitmap, core: Bitmap) -> Place:
    own = view.signature * cells
    others = np.maximum(view.writing, view.signature - own)
    return Place(bounds(cells | core), own, others, float(view.core[core].max()))


def _in_reading_order(places: list[Place]) -> list[Place]:
    """Rows from the top, each from the left. A row is those whose middles are level with its highest."""
    left, ordered = sorted(places, key=lambda place: 2 * place.cells.y + place.cells.height), []
    while left:
        foot = left[0].cells.y + left[0].cells.height
        row = [place for place in left if place.cells.y + place.cells.height / 2 <= foot]
        ordered += sorted(row, key=lambda place: place.cells.x)
        left = [place for place in left if place not in row]
    return ordered
