"""A signature card: a heading, filled-in fields, small print, and places for specimens."""

from training.dice import Dice
from training.scenes.cheques import RULES
from training.scenes.hand import Hand
from training.scenes.press import Press
from training.scenes.sheet import Sheet, paper_colour, print_colour
from training.stock import Stock

INCHES = ((5, 3), (6, 4), (6, 4), (7, 5), (8, 5), (8.3, 5.8), (5.8, 8.3), (4, 6), (8.3, 11.7), (8.5, 11))


class Card:
    """Filled from the top down. Lengths are in pixels, and `point` is one point of type."""

    def __init__(self, stock: Stock, dice: Dice, area: float) -> None:
        width, height = dice.choice(INCHES)
        dpi = (area / width / height) ** 0.5
        self.stock, self.dice, self.point = (
            stock,
            dice,
            dpi / 72 * (dice.uniform(0.7, 1.25) if height < 9 else dice.uniform(0.85, 1.4)),
        )
        self.sheet = Sheet(width * dpi, height * dpi, paper_colour(dice))
        self.press = Press(self.sheet, stock, dice, print_colour(dice), self.point * dice.scale(0.5, 1.5))
        self.clerk, self.rule = self._hand(), dice.choice(RULES)
        self.left = dice.uniform(0.02, 0.1) * self.sheet.width
        self.right, self.y, self.small = self.sheet.width - self.left, self.left / 2, dice.uniform(6, 11) * self.point
        bare = dice.chance(0.12)  # Specimens on plain paper.
        if not bare:
            self._heading()
        above = (
            []
            if bare
            else dice.choices((self._fields, self._fields, self._small_print), k=dice.randint(0, 1 + int(height / 3)))
        )
        for part in above:
            if self.y < 0.5 * self.sheet.height:
                part()
        self._specimens(bare)
        while not bare and self.y < 0.9 * self.sheet.height and dice.chance(0.7):
            dice.choice((self._fields, self._small_print))()
        for _ in range(0 if bare else dice.choice((0, 0, 1, 2))):
            self.press.stamp(
                dice.random() * self.sheet.width, dice.random() * self.sheet.height, self.point * dice.uniform(0.2, 0.5)
            )

    def _hand(self) -> Hand:
        return Hand.any(self.stock, self.dice, max(1, self.point * self.dice.scale(0.7, 1.7)))

    def _heading(self) -> None:
        dice, press, sheet = self.dice, self.press, self.sheet
        if dice.chance(0.2):
            press.ground(0, 0, sheet.width, sheet.height, dice.scale(0.06, 0.4), self.point * 0.4)
        if dice.chance(0.3):
            press.box(self.left / 2, self.left / 2, sheet.width - self.left / 2, sheet.height - self.left / 2)
        size, anchor = dice.uniform(10, 20) * self.point, dice.choice((0, 0.5))
        self.y += 1.6 * size
        if dice.chance(0.5):
            press.figure(self.stock.symbols, self.right - size, self.y - size / 2, 2 * size)
        if dice.chance(0.12):  # The holder's photograph.
            press.picture(self.right - 70 * self.point, self.y, self.right, self.y + 85 * self.point, 1)
        press.text(
            self.stock.lines, self.left + anchor * (self.right - self.left), self.y, size, 0.7 * sheet.width, anchor
        )
        self.y += size / 2

    def _small_print(self) -> None:
        for _ in range(self.dice.randint(1, 6)):
            self.y, x = self.y + 1.35 * self.small, self.left
            while x < self.right - 4 * self.small:
                x += self.press.text(self.stock.lines, x, self.y, self.small, self.right - x)
        self.y += self.small

    def _fields(self) -> None:
        dice, columns, boxed = self.dice, self.dice.choice((1, 1, 2, 3)), self.dice.chance(0.25)
        step, width = dice.uniform(17, 30) * self.point, (self.right - self.left) / columns
        for _ in range(dice.randint(1, 3)):
            self.y += step
            for column in range(columns):
                left, right = self.left + column * width, self.left + (column + 1) * width - self.small
                left += self.press.text(self.stock.labels, left, self.y, self.small, 0.3 * width)
                if boxed:
                    self.press.box(left, self.y - 0.8 * step, right, self.y + 0.1 * step, dice.choice((1, 1, 10)))
                else:
                    self.press.rule(left, right, self.y, self.rule)
                self._entry(left + self.small, right, self.y, min(0.8 * step, 18 * self.point))
        self.y += step / 3

    def _entry(self, left: float, right: float, y: float, size: float) -> None:
        kind = self.dice.random()
        if kind < 0.45:
            self.clerk.write(self.sheet, left, left + min(right - left, self.dice.uniform(4, 14) * size), y, size)
        elif kind < 0.6:
            self.clerk.figures(self.sheet, left, max(right, left + size), y, 0.75 * size)
        elif kind < 0.85:
            self.press.text(self.stock.labels, left, y - 2, 0.6 * size, max(right - left, size))

    def _specimens(self, bare: bool) -> None:
        """A grid of places. Each may have a name on its left and a date on its right."""
        dice, press, whole = self.dice, self.press, self.right - self.left
        columns = dice.randint(1, max(1, min(3, int(whole / self.point / 135))))
        room = self.sheet.height - self.y - self.left / 2
        height = min(room, dice.scale(34, 105) * self.point)
        rows, width = dice.randint(1, max(1, min(5, int(room / height)))), whole / columns
        style = "none" if bare else dice.choice(("table", "boxes", "boxes", "lines", "lines"))
        named = not bare and width > 260 * self.point and dice.chance(0.6)
        dated = not bare and width > (340 if named else 230) * self.point and dice.chance(0.4)
        gap, captioned, one_person = (
            0 if style == "table" else dice.uniform(0.04, 0.14) * height,
            dice.random(),
            dice.chance(0.6),
        )
        hand, writer, signed = self._hand(), dice.choice(self.stock.signatures), dice.choice((1, 1, 0.7, 0.4))
        self.y += dice.uniform(0, 0.3) * (room - rows * height)
        for place in range(rows * columns):
            left, top = self.left + place % columns * width + gap, self.y + place // columns * height + gap
            right, bottom = left + width - 2 * gap, top + height - 2 * gap
            start, end = left + named * 0.38 * width, right - dated * 0.2 * width
            for a, b in ((left, start), (start, end), (end, right)):
                if b > a and style in ("table", "boxes"):
                    press.box(a, top, b - gap, bottom)
                elif b > a and style == "lines":
                    press.rule(a, b - 2 * gap, bottom - self.small, self.rule)
                if b > a and not bare and captioned < 0.7:
                    press.text(
                        self.stock.labels,
                        a + 4,
                        top + self.small if captioned < 0.3 else bottom - 2,
                        0.8 * self.small,
                        0.7 * (b - a),
                    )
            if place == 0 or dice.chance(signed):
                if not one_person:
                    hand, writer = self._hand(), dice.choice(self.stock.signatures)
                for a, b in ((left, start), (end, right)):
                    if b > a:
                        self._entry(a + 6, b - 6, bottom - 1.3 * self.small, min(0.4 * height, 17 * self.point))
                wide = min((end - start) * dice.uniform(0.6, 0.98), dice.uniform(110, 230) * self.point)
                signature = hand.signature(wide, height * dice.uniform(0.6, 1.1), writer)
                x = (start + end) / 2 + dice.spread(max(0, end - start - signature.shape[1]) / 2.5)
                hand.sign(self.sheet, signature, x, (top + bottom) / 2 + dice.spread(0.1 * height))
        self.y += rows * height
