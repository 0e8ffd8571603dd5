"""Signatures and handwritten words, kept in a form that any pen can write at any size."""

import string
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw
from skimage.morphology import skeletonize

from app.imaging.bitmaps import as_bytes, pen_width, tight
from app.imaging.files.pad import draw_strokes
from app.imaging.ink import Bitmap
from app.synthetic.signatures import Signer
from training.dice import Dice
from training.stock.fonts import EM, Face
from training.stock.masks import Mask, paste, rotated
from training.stock.typeset import word

RIM = 12  # Pixels kept round the ink, for a broader pen to reach into.
STEPS = 8  # Of a depth, to the pixel.
LONGEST = 640  # Pixels.
HELD_OUT_WRITERS = 6  # Every sixth, from the first.
LETTER_SIZE = 2 * EM  # The em of handwritten words.


@dataclass(frozen=True, eq=False)
class Writing:
    depth: Mask  # 128 on the outline, and more inside the stroke.
    pen: float

    @classmethod
    def of(cls, ink: Bitmap) -> Writing:
        ink = np.pad(tight(ink), RIM)
        inside, outside = (cv2.distanceTransform(as_bytes(side), cv2.DIST_L2, 3) for side in (ink, ~ink))
        depth = cv2.GaussianBlur(np.where(ink, inside - 0.5, 0.5 - outside), (3, 3), 0.6)
        return cls((128 + STEPS * depth).clip(0, 255).astype(np.uint8), pen_width(ink))

    def joined(self, other: Writing, dice: Dice) -> Writing:
        """The start of this, and the end of the other or of its mirror image, cut where they have least ink."""
        last = other.depth[:, ::-1] if dice.chance(0.5) else other.depth
        parts = self.depth[:, : _thinnest(self.depth, dice)], last[:, _thinnest(last, dice) :]
        gap = dice.choice((0, dice.randint(0, min(self.height, other.height, 140) * 2 // 3)))
        depth = np.zeros((max(len(part) for part in parts), sum(part.shape[1] for part in parts) + gap), np.uint8)
        paste(depth, parts[0], parts[0].shape[1] / 2, len(depth) / 2)
        paste(depth, parts[1], depth.shape[1] - parts[1].shape[1] / 2, len(depth) / 2)
        return Writing(depth, (self.pen + other.pen) / 2)

    @property
    def width(self) -> int:
        return int(self.depth.shape[1] - 2 * RIM)

    @property
    def height(self) -> int:
        return int(self.depth.shape[0] - 2 * RIM)


def signatures(scans: Path, pads: Path, hands: list[Face], dice: Dice, held_out: bool) -> list[list[Writing]]:
    """Real ones on paper and on pads; and made-up ones, for the scripts and the neat hands that those lack."""
    writers = []
    for root in (scans, pads):
        for number, folder in enumerate(sorted(path.parent for path in root.glob("*/*/genuine"))):
            if (number % HELD_OUT_WRITERS == 0) == held_out:
                files = sorted(folder.glob("genuine/*"))[:10] + sorted(folder.glob("forged/*"))[:4]
                writers.append([Writing.of(_read(path)) for path in files[:: 1 if root is scans else 2]])
    if not writers:
        raise SystemExit(f"No signatures under {scans}: it must hold <set>/<writer>/genuine.")
    for _ in range(len(writers) // 20):
        writers.append([Writing.of(Signer(dice.getrandbits(30)).genuine(0)) for _ in range(8)])
    for _ in range(len(writers) // 8):
        face = dice.choice(hands)
        script = "han" if face.writes("han") and dice.chance(0.8) else "latin"
        names = (" ".join(word(script, face, dice).title() for _ in range(dice.randint(1, 2))) for _ in range(6))
        writers.append([_by_hand(f"{name:x<3}"[: 5 if script == "han" else 14], face, dice, 1.6) for name in names])
    return writers


def words(face: Face, dice: Dice) -> list[Writing]:
    case = dice.choice((str.upper, str.title, str.title, str.lower))
    return [_by_hand(case(f"{word('latin', face, dice):e<3}"), face, dice, 1) for _ in range(14)]


def figures(face: Face, dice: Dice) -> Writing:
    groups = ("".join(dice.choices(string.digits, k=dice.randint(2, 4))) for _ in range(dice.randint(1, 3)))
    return _by_hand(dice.choice(",./-").join(groups) + dice.choice(("", "", "/-", "-", "#")), face, dice, 1)


def _thinnest(depth: Mask, dice: Dice) -> int:
    start = int(dice.uniform(0.3, 0.45) * depth.shape[1])
    return start + int(depth[:, start : start + depth.shape[1] // 4].sum(axis=0, dtype=np.int32).argmin())


def _read(path: Path) -> Bitmap:
    image = draw_strokes(path.read_bytes()) if path.suffix == ".json" else Image.open(path)
    grey = np.asarray(image.convert("L"))
    fit = min(1, LONGEST / max(grey.shape))
    return np.asarray(cv2.resize(grey, None, fx=fit, fy=fit, interpolation=cv2.INTER_AREA) < 170)


def _by_hand(text: str, face: Face, dice: Dice, freedom: float) -> Writing:
    """A font's letters, each set a little wrong, bent, and traced with one pen, so that no two come out alike."""
    font, side = face.font.font_variant(size=LETTER_SIZE), 2 * LETTER_SIZE
    line, x = np.zeros((side, int(font.getlength(text) * 1.3) + side), np.uint8), LETTER_SIZE / 2
    for letter in text:
        glyph = Image.new("L", (side, side))
        ImageDraw.Draw(glyph).text((LETTER_SIZE, 1.25 * LETTER_SIZE), letter, 255, font, "ms")
        step = font.getlength(letter) * dice.uniform(0.85, 1.15)
        turned = rotated(np.asarray(glyph), dice.gauss(0, 4 * freedom))
        paste(line, turned, x + step / 2, LETTER_SIZE + dice.gauss(0, 3 * freedom))
        x += step
    bends = dice.arrays().normal(0, 4 * freedom, (side // 40, line.shape[1] // 40, 2)).astype(np.float32)
    rows, columns = np.indices(line.shape, np.float32)
    bent = cv2.resize(bends, line.shape[::-1], interpolation=cv2.INTER_CUBIC) + np.dstack([columns, rows])
    line = np.asarray(cv2.remap(line, bent, None, cv2.INTER_LINEAR), np.uint8)
    centre = skeletonize(cv2.GaussianBlur(line, (0, 0), 1.5) > 70)
    traced = cv2.GaussianBlur(centre.astype(np.float32), (0, 0), 1.6) > 0.08
    return Writing.of(traced) if traced.any() else _by_hand("none", face, dice, freedom)
