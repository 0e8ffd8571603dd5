"""Where the signatures are on a cheque: the handwriting at the lower right that fills in no other field.

No template is used. Lengths are in hundredths of the cheque's width (1.5 to 2 mm), called units.
"""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from app.imaging.bitmaps import Choice, Pieces, bounds, crop, padded, pen_width
from app.imaging.ink import Bitmap, Box
from app.imaging.mend import keep_crossing_strokes
from app.imaging.ornaments import ornaments
from app.imaging.printing import Separation

Group = NDArray[np.intp]  # Indices of pieces.

ASPECTS = (1.6, 4.0)  # Width over height. Cheques run from 2.0 to 2.8, and further with their stub.
TALLEST_LETTER = 2.2  # Units. Captions are set in 6 to 12 point, and the MICR line is 3 mm high.
SMALL_PRINT = 1.7
# Shares of the cheque's height and width.
HEADING = 0.3  # Above this are only the bank's name and the date.
LEFT_MARGIN = 0.2  # No signature reaches so far left, so that part needs no cleaning.
ZONE_TOP, ZONE_LEFT = 0.56, 0.42  # The bulk of a signature is below and right of these.
CODE_LINE = 0.83  # Low marks wholly below this are the MICR line.
AMOUNT = 0.52  # The box for the figures ends above this.
LOWEST_FIELD = 0.66  # The amount, and in Europe the place and date, are written above this.
WIDEST_SPACE, LONGEST_WORD, LONGEST_SIGNATURE = 10, 11, 38  # Units.
MAX_STROKES = 400  # Pieces. A signature zone with more holds a pattern, of which only the largest can matter.
MAX_SIGNATURES = 4


def cheque_outline(marks: Bitmap) -> Box:
    """The page, or the part of it that is printed on where a cheque lies on a larger scan."""
    height, width = marks.shape
    printed = bounds(marks)
    if ASPECTS[0] <= width / height <= ASPECTS[1] and printed.width > 0.8 * width:
        return Box(0, 0, width, height)
    pieces = Pieces.of(marks)
    size = np.maximum(pieces.width, pieces.height)
    printed = pieces.box(size >= min(size.max(), width / 150))
    margin = printed.width // 50
    left, top = max(0, printed.x - margin), max(0, printed.y - margin)
    return Box(left, top, min(printed.width + 2 * margin, width - left), min(printed.height + 2 * margin, height - top))


def locate_signatures(found: Separation, top: int) -> list[Bitmap]:
    """The ink of each signature, in reading order, on a cheque whose first `top` rows were left out."""
    pieces = found.writing
    width, height = pieces.bitmap.shape[1], top + pieces.bitmap.shape[0]
    unit = width / 100
    spare = ~_field_entries(found, top, height, unit)
    written = spare & ~ornaments(pieces, unit)
    written &= (pieces.bottom + top > 0.5 * height) & (pieces.right > 0.25 * width)
    # A small letter counts if it is open, as a pen's are. Type of that size is dense.
    is_open = (np.minimum(pieces.width, pieces.height) >= 0.8 * unit) & (
        pieces.area < 0.4 * pieces.width * pieces.height
    )
    strokes = np.flatnonzero(written & ((pieces.height >= 1.3 * unit) | (pieces.width >= 3 * unit) | is_open))
    strokes = strokes[np.argsort(-pieces.area[strokes], kind="stable")[:MAX_STROKES]]

    def in_zone(box: Box) -> bool:
        upper, lower = (top + box.y) / height, (top + box.y + box.height) / height
        right = box.x + box.width / 2 >= ZONE_LEFT * width
        return bool(right and (upper < CODE_LINE or box.height > 3.5 * unit) and (upper + 2 * lower) / 3 >= ZONE_TOP)

    groups = [group for group in _join(_words(pieces, strokes, unit), found, unit) if in_zone(pieces.box(group))]
    groups = _signatures(pieces, groups, unit)
    spare[strokes] = False
    inks = []
    for group in sorted(groups, key=lambda group: pieces.box(group).x + 3 * pieces.box(group).y):
        chosen = _with_small_parts(pieces, group, spare, written, unit)
        spare &= ~chosen
        inks.append(_without_amount(pieces.only(chosen), pieces.box(chosen), found, AMOUNT * height - top))
    return inks


def _without_amount(ink: Bitmap, box: Box, found: Separation, lowest: float) -> Bitmap:
    """A tall signature may run into the figures above it. Of the ink there, only its own loops are kept."""
    x = box.x + box.width / 2
    rows = [
        rule.row_at(x) for rule in found.rules.level if rule.start < x < rule.end and box.y < rule.row_at(x) < lowest
    ]
    if not rows:
        return ink
    ink = ink.copy()
    above = crop(ink, Box(box.x - 1, box.y - 1, box.width + 2, int(max(rows)) - box.y))
    if np.count_nonzero(above) > 0.15 * np.count_nonzero(crop(ink, box)):
        above[:] = keep_crossing_strokes(np.ascontiguousarray(above))
    return ink


def _with_small_parts(pieces: Pieces, group: Group, spare: Choice, written: Choice, unit: float) -> Choice:
    """Add the dots, accents and small letters, and leave out small print above or below the line of writing."""
    chosen = np.zeros(len(pieces), bool)
    chosen[group] = True
    low = pieces.height < SMALL_PRINT * unit
    body = pieces.box(chosen & ~low) if (chosen & ~low).any() else pieces.box(chosen)
    middle = pieces.top + pieces.height / 2
    in_line = np.abs(middle - body.y - body.height / 2) < 0.35 * body.height
    inside = np.maximum(*pieces.overhang_of(body)) <= 0
    chosen |= spare & ((written & (np.maximum(*pieces.gaps_to(pieces.box(group))) <= unit)) | (inside & in_line))
    return chosen & ~(_in_rows(pieces, low & ~in_line, chosen, unit))


def _in_rows(pieces: Pieces, among: Choice, asked: Choice, unit: float) -> Choice:
    """Pieces that stand close beside others of their height: print in a script or a state that defies counting."""
    letters = np.flatnonzero(among & (pieces.height > 0.5 * unit) & (pieces.area > 0.2 * pieces.width * pieces.height))
    rows = np.zeros(len(pieces), bool)
    for word in _clusters(pieces, letters[:MAX_STROKES], 1.2 * unit, -0.4 * unit):
        box = pieces.box(word)
        if (
            asked[word].any()
            and len(word) >= 3
            and box.width > 3 * box.height
            and box.height < 1.3 * SMALL_PRINT * unit
        ):
            rows |= among & (np.maximum(*pieces.overhang_of(padded(box, round(unit / 2)))) <= 0)
    return rows


def _field_entries(found: Separation, top: int, height: int, unit: float) -> Choice:
    """Writing that stands on the line of the payee, the amount, the place or the date."""
    pieces = found.writing
    x, entries = pieces.left + pieces.width / 2, np.zeros(len(pieces), bool)
    for rule in found.rules.level:
        if top + rule.row < LOWEST_FIELD * height:
            row = rule.row + rule.slope * (x - (rule.start + rule.end) / 2)
            entries |= (
                (rule.start < x)
                & (x < rule.end + unit)
                & (pieces.top < row + unit / 2)
                & (pieces.bottom < row + 2.5 * unit)
            )
    return entries


def _words(pieces: Pieces, strokes: Group, unit: float) -> list[Group]:
    def is_emblem(word: Group) -> bool:
        _, _, width, height = pieces.box(word)
        compact = 2.5 * unit < min(width, height) and max(width, height) < min(8 * unit, 1.6 * min(width, height))
        return bool(compact and pieces.area[word].sum() > 0.36 * width * height)

    return [word for word in _clusters(pieces, strokes, 2 * unit, 0.8 * unit) if not is_emblem(word)]


def _clusters(pieces: Pieces, strokes: Group, space: float, leading: float) -> list[Group]:
    """Strokes that are side by side within `space`, or one above the other within `leading`."""
    left, top, right, bottom = (side[strokes] for side in (pieces.left, pieces.top, pieces.right, pieces.bottom))
    across = np.maximum(left[:, None] - right, left - right[:, None])
    down = np.maximum(top[:, None] - bottom, top - bottom[:, None])
    near = ((across <= space) & (down < min(0, leading))) | ((across < 0) & (down <= leading))
    words, unseen = [], np.ones(len(strokes), bool)
    while unseen.any():
        members = latest = np.arange(len(strokes)) == unseen.argmax()
        while latest.any():
            latest = near[latest].any(axis=0) & ~members
            members = members | latest
        unseen &= ~members
        words.append(strokes[members])
    return words


def _join(words: list[Group], found: Separation, unit: float) -> list[Group]:
    """Join a first name to a surname, and either to its underline, but not two people's signatures."""
    pieces = found.writing
    words = sorted(words, key=lambda word: -pieces.area[word].sum())[: 6 * MAX_SIGNATURES]
    boxes = [pieces.box(word) for word in words]
    places = [_place(box, found, unit) for box in boxes]
    links = []
    for (i, a), (j, b) in combinations(enumerate(boxes), 2):
        across = max(a.x - b.x - b.width, b.x - a.x - a.width)
        down = max(a.y - b.y - b.height, b.y - a.y - a.height)
        lower, higher = sorted((a.height, b.height))
        beside = down < -0.3 * lower and across <= min(WIDEST_SPACE * unit, max(2.5 * higher, 8 * unit))
        apart = places[i] and places[j] and not places[i] & places[j] and min(a.width, b.width) > 6 * unit
        apart = apart or (across > 4 * unit and bool(places[i]) != bool(places[j]) and b.width < 5 * unit)
        one_stroke = pieces.area[words[j]].sum() < 0.4 * unit * (b.width + b.height) and len(words[j]) <= 2
        if (beside and not apart) or (one_stroke and across < 0 and down <= 2.5 * unit and b.height < 0.5 * a.height):
            links.append((across, i, j))
    owner = np.arange(len(words))

    def extent(chosen: Choice) -> int:
        return pieces.box(np.concatenate([words[index] for index in np.flatnonzero(chosen)])).width

    for across, i, j in sorted(links):  # Narrow spaces first, so that what is left unjoined is the widest.
        both = (owner == owner[i]) | (owner == owner[j])
        one_word = min(extent(owner == owner[i]), extent(owner == owner[j])) < LONGEST_WORD * unit
        if across <= 3.5 * unit or extent(both) <= (1.3 if one_word else 1) * LONGEST_SIGNATURE * unit:
            owner[both] = owner[i]
    return [np.concatenate([words[index] for index in np.flatnonzero(owner == name)]) for name in np.unique(owner)]


def _place(box: Box, found: Separation, unit: float) -> set[int]:
    """The printed lines that writing stands on. Each signatory has a line of their own, if any has."""
    x, y = box.x + box.width / 2, box.y + box.height / 2
    return {
        number
        for number, rule in enumerate(found.rules.level)
        if rule.start <= x <= rule.end and y < rule.row_at(x) < box.y + box.height + 4 * unit
    }


def _signatures(pieces: Pieces, groups: list[Group], unit: float) -> list[Group]:
    """The groups that are large enough, and open enough, to be a signature."""
    measured = []
    for group in groups:
        box, area = pieces.box(group), pieces.area[group].sum()
        travel = area / pen_width(np.isin(crop(pieces.labels, box), group + 1))
        tall = pieces.height[group].max() >= 1.6 * unit or (box.height >= 1.6 * unit and box.width > 12 * unit)
        if tall and box.width >= 3 * unit and travel >= 16 * unit and area < 0.45 * box.width * box.height:
            measured.append((travel, box, group))
    measured.sort(key=lambda entry: -entry[0])

    def is_entry_above(box: Box, other: Box) -> bool:
        overlap = min(box.x + box.width, other.x + other.width) - max(box.x, other.x)
        return overlap > -5 * unit and box.y + box.height < other.y + unit and box.height < 4.5 * unit

    measured = [entry for entry in measured if not any(is_entry_above(entry[1], other) for _, other, _ in measured)]
    return [group for travel, _, group in measured[:MAX_SIGNATURES] if travel >= 0.25 * measured[0][0]]
