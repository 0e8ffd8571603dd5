"""Printed words, numbers and symbols."""

import string

import numpy as np
from PIL import Image, ImageDraw

from training.dice import Dice
from training.stock.fonts import EM, SCRIPTS, Face, Faces, icons
from training.stock.masks import Mask, sized, trimmed

LINE_HEIGHT, BASELINE = 72, 52  # Of every line of type, in pixels.
_WORDS = (
    "pay to the order of or bearer only date memo for dollars pounds rupees euros account number branch bank savings "
    "national trust limited company authorised signatory signatures please sign above below here name street road "
    "valid three months from issue security features details on back void after days director manager secretary "
    "partner proprietor holder cancelled received cleared copy sample teller payez contre ce chèque non endossable "
    "fait à le somme pague por este cheque quantia ou sua ordem banco agência assinatura páguese firma importe "
    "zahlen Sie gegen diesen Scheck Unterschrift des Ausstellers Betrag assegno pagate MP X & Co. No. A/C (S) / - :"
)
VOCABULARY = _WORDS.split()
_OTHER_LETTERS = {"han": (0x4E00, 0x9FA0), "hangul": (0xAC00, 0xD7A0), "arabic": (0x627, 0x64A)}
_INDIC = ("devanagari", "bengali", "gujarati", "tamil", "telugu")


def phrase(faces: Faces, dice: Dice, words: int) -> Mask:
    script = (
        "latin"
        if dice.chance(0.72)
        else dice.choice([s for s in (*SCRIPTS, *["devanagari", "arabic"] * 3) if s in faces])
    )
    face = dice.choice(dice.choice(faces[script]))
    text = " ".join(word(script, face, dice) for _ in range(words))
    return set_line(dice.choice((str.upper, str.upper, str.title, str.capitalize))(text), face, dice)


def word(script: str, face: Face, dice: Dice) -> str:
    if script == "latin":
        made_up = "".join(dice.choices(string.ascii_lowercase + "aeiou" * 2, k=dice.randint(2, 9)))
        return made_up if dice.chance(0.4) else dice.choice(VOCABULARY)
    first, last = _OTHER_LETTERS.get(script, SCRIPTS[script])
    letters = [point for point in dice.choices(range(first, last + 1), k=60) if point in face.characters]
    vowels = [chr((first & ~0x7F) + sign) for sign in (0x3E, 0x3F, 0x40, 0x41, 0x47)] if script in _INDIC else []
    return "".join(chr(point) + dice.choice(["", "", *vowels]) for point in letters[: dice.randint(2, 5)])


def number(faces: Faces, dice: Dice) -> Mask:
    groups = ("".join(dice.choices(string.digits, k=dice.randint(2, 7))) for _ in range(dice.randint(1, 3)))
    return set_line(dice.choice(" -/.,").join(groups), dice.choice(dice.choice(faces["latin"])), dice)


def set_line(text: str, face: Face, dice: Dice) -> Mask:
    """Sometimes bolder, in outline, spaced out or condensed, which makes many faces of one."""
    if text.isascii() and dice.chance(0.06):
        text = " ".join(text)
    line = Image.new("L", (int(face.font.getlength(text)) + 16, LINE_HEIGHT))
    bold = dice.choice((1, 1, 2)) if dice.chance(0.12) else 0
    fill = 0 if bold and dice.chance(0.15) else 255
    ImageDraw.Draw(line).text((8, BASELINE), text, fill, face.font, "ls", stroke_width=bold, stroke_fill=255)
    return sized(np.asarray(line), line.width * (dice.scale(0.65, 1.3) if dice.chance(0.3) else 1), LINE_HEIGHT)


def symbols(faces: Faces, dice: Dice, count: int) -> list[Mask]:
    """Icons, of which padlocks are the commonest on cheques, and currency signs."""
    drawn: list[Mask] = []
    fonts = [(face, sorted(point for point in face.characters if point > 0x2190)) for face in icons()]
    while len(drawn) < count:
        face, points = dice.choice(fonts)
        point = dice.choice(points)
        if dice.chance(0.08):
            face, point = fonts[0][0], dice.choice((0xF023, 0xF13E, 0xF19C, 0xF132))
        elif dice.chance(0.15):
            face, point = dice.choice(dice.choice(faces["latin"])), ord(dice.choice("$$$£€₹¥#*X&"))
        glyph = Image.new("L", (4 * EM, 4 * EM))
        ImageDraw.Draw(glyph).text((2 * EM, 2 * EM), chr(point), 255, face.font.font_variant(size=2 * EM), "mm")
        if point in face.characters and glyph.getbbox():
            drawn.append(trimmed(np.asarray(glyph)))
    return drawn
