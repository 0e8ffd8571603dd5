"""The questioned signature drawn over a reference, with the strokes that differ marked."""

import cv2
import numpy as np

from app.imaging.ink import Bitmap
from app.matching.strokes.features import Strokes
from app.matching.strokes.pairing import pair
from app.matching.strokes.skeleton import SPREAD, Floats, Grey, standard_size
from app.matching.strokes.surroundings import Surroundings, survey
from app.matching.strokes.vocabulary import shipped_vocabulary

_ZOOM = 2.0
_MARGIN = 24
_LEGEND_HEIGHT = 36
_LEAST_WIDTH = 720  # Room for the legend.
_DIFFERS = 0.3, 0.45  # The costs between which a stroke's colour turns from agreeing to differing.
_LARGEST_TURN, _LARGEST_STRETCH = 0.35, 1.3  # A fit beyond these has found no real likeness to align.

# Blue, green, red. The pairs differ in lightness too, for colour-blind readers.
_AGREES, _DIFFERENT, _REFERENCE, _MISSING = (70, 40, 25), (30, 40, 225), (205, 200, 195), (245, 175, 70)
_LEGEND = (
    ("Questioned: agrees", _AGREES),
    ("Questioned: differs", _DIFFERENT),
    ("Reference", _REFERENCE),
    ("Reference only", _MISSING),
)


def overlay(questioned: Bitmap, reference: Bitmap) -> bytes:
    """A PNG. The signature is moved, turned and scaled to fit, but never bent: that would flatter a forgery."""
    seen, known = survey(questioned), survey(reference)
    first, second = (Strokes.of(one, shipped_vocabulary()) for one in (seen, known))
    forward, backward = pair(first, second)[-1]  # Whole letters: a teller can see why they differ.
    ours, theirs = _in_pixels(seen, -1), _in_pixels(known, -1)
    mutual = backward.number[forward.number] == np.arange(len(ours))
    inks = standard_size(reference), standard_size(questioned)
    moves = [np.eye(2, 3) * _ZOOM, _alignment(ours[mutual], theirs[forward.number[mutual]], seen, known) * _ZOOM]

    corners = np.vstack([_corners(ink) @ move.T for ink, move in zip(inks, moves, strict=True)])
    extent = np.ptp(corners, axis=0)
    width, height = max(int(extent[0]) + 2 * _MARGIN, _LEAST_WIDTH), int(extent[1]) + 2 * _MARGIN + _LEGEND_HEIGHT
    page = np.full((height, width, 3), 255, np.float32)
    layers = (theirs, backward.cost, _REFERENCE, _MISSING), (ours, forward.cost, _AGREES, _DIFFERENT)
    for ink, move, (points, costs, agrees, differs) in zip(inks, moves, layers, strict=True):
        move[:, 2] += ((width - extent[0]) / 2, _MARGIN) - corners.min(axis=0)
        cover = cv2.warpAffine(ink, move, (width, height), flags=cv2.INTER_CUBIC)
        ys, xs = np.nonzero(cover)
        local = _spread_over(costs, points @ move[:, :2].T + move[:, 2], width, height)[ys, xs]
        share, opacity = np.interp(local, _DIFFERS, (0, 1))[:, None], cover[ys, xs, None] / 255
        page[ys, xs] += opacity * ((1 - share) * agrees + share * differs - page[ys, xs])
    return cv2.imencode(".png", _with_legend(page.astype(np.uint8)))[1].tobytes()


def _in_pixels(surroundings: Surroundings, view: int) -> Floats:
    return surroundings.places[view] * np.float32(SPREAD) + surroundings.centre


def _alignment(ours: Floats, theirs: Floats, seen: Surroundings, known: Surroundings) -> Floats:
    """(2, 3): the similarity that takes most points to their partners, or else one centre to the other."""
    if len(ours) >= 6:
        move = cv2.estimateAffinePartial2D(ours, theirs, ransacReprojThreshold=SPREAD / 6)[0]
        turn = 0j if move is None else complex(move[0, 0], move[1, 0])
        if 1 / _LARGEST_STRETCH < abs(turn) < _LARGEST_STRETCH and abs(np.angle(turn)) < _LARGEST_TURN:
            return move.astype(np.float32)
    return np.column_stack([np.eye(2), known.centre - seen.centre]).astype(np.float32)


def _corners(ink: Grey) -> Floats:
    return np.array([(x, y, 1) for x in (0, ink.shape[1]) for y in (0, ink.shape[0])], np.float32)


def _spread_over(costs: Floats, points: Floats, width: int, height: int) -> Floats:
    """(height, width): the mean cost of the points near each pixel."""
    step = 4
    sums = np.zeros((height // step + 1, width // step + 1, 2), np.float32)
    columns, rows = (points // step).astype(int).T
    np.add.at(sums, (rows, columns), np.column_stack([costs, np.ones(len(costs))]))
    near = cv2.GaussianBlur(sums, (0, 0), 2)
    return cv2.resize(near[..., 0] / (near[..., 1] + 1e-9), (width, height)).astype(np.float32)


def _with_legend(page: Grey) -> Grey:
    x, y = (page.shape[1] - _LEAST_WIDTH) // 2 + _MARGIN, page.shape[0] - _LEGEND_HEIGHT // 2
    font = cv2.FONT_HERSHEY_SIMPLEX, 0.5
    for text, colour in _LEGEND:
        cv2.line(page, (x, y), (x + 20, y), colour, 5, cv2.LINE_AA)
        cv2.putText(page, text, (x + 30, y + 5), *font, (60, 60, 60), 1, cv2.LINE_AA)
        x += cv2.getTextSize(text, *font, 1)[0][0] + 54
    return page
