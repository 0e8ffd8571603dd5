"""The front of a cheque, in a layout made up anew each time from the habits of many countries."""

from training.dice import Dice
from training.scenes.hand import Hand
from training.scenes.press import Press
from training.scenes.sheet import Layer, Sheet, paler, paper_colour, print_colour
from training.stock import Stock
from training.stock.masks import sized

RULES = ("solid",) * 7 + ("dashed", "dotted", "microprint")


class Cheque:
    """Places are shares of the width and the height; sizes are points."""

    def __init__(self, stock: Stock, dice: Dice, width: float, *, coloured: bool = False) -> None:
        self.stock, self.dice = stock, dice
        self.sheet = Sheet(width, width / dice.uniform(1.95, 2.75), paper_colour(dice), coloured=coloured)
        self.w, self.h = self.sheet.width, self.sheet.height
        self.point = width / dice.uniform(5.8, 8.5) / 72
        weight, self.mirrored = self.point * dice.scale(0.35, 1.3), dice.chance(0.08)
        ink = paler(print_colour(dice), dice.choice((1, 1, 1, 1, dice.uniform(0.45, 1))))
        self.press = Press(self.sheet, stock, dice, ink, weight, mirrored=self.mirrored)
        self.hand = Hand.any(stock, dice, self.point * dice.scale(0.6, 1.7))
        self.filled = dice.choice(("words",) * 8 + ("names",) * 6 + ("typed",) * 2 + ("blank",) * 4)
        self.small, self.letters, self.rule = dice.uniform(5, 10), dice.scale(11, 26), dice.choice(RULES)
        self.sheet.layers[Layer.FRONT] = 255
        self._background()
        self._heading()
        lowest = self._body()
        self._foot(lowest)
        self._afterwards()

    def _background(self) -> None:
        dice, press, w, h = self.dice, self.press, self.w, self.h
        if dice.chance(0.12):
            press.picture(0, 0, w, h, dice.uniform(0.15, 0.6))
        for _ in range(dice.choice((0, 1, 1, 1, 2))):
            press.ground(0, 0, w, h, dice.scale(0.05, 0.7), self.point * 72 / 200 * dice.uniform(1, 1.5))
        if dice.chance(0.2):
            mark = sized(dice.choice(self.stock.symbols), 0.6 * h, 0.6 * h)
            self.sheet.mark(
                mark, dice.uniform(0.1, 0.8) * w, dice.uniform(0.1, 0.4) * h, (dice.uniform(0.05, 0.3),) * 3
            )
        if dice.chance(0.3):
            self.sheet.tint(0, dice.uniform(0.82, 0.87) * h, w, h, (0, 0, 0))
            self.sheet.layers[Layer.PRINT, int(0.87 * h) :] = 0
        inset, bottom = dice.uniform(0.002, 0.025) * w, h * dice.choice((1, 1, 0.86))
        if dice.chance(0.2):
            press.border(inset, dice.uniform(0.008, 0.025) * w, bottom - inset)
        if dice.chance(0.3):
            press.box(inset, inset, w - inset, bottom - inset)

    def _heading(self) -> None:
        dice, press, stock, w, h = self.dice, self.press, self.stock, self.w, self.h
        left = dice.uniform(0.02, 0.07) * w
        if dice.chance(0.65):
            size = dice.uniform(0.08, 0.18) * h
            press.figure(stock.symbols, left + size / 2, 0.03 * h + size / 2, size)
            left += 1.15 * size
        press.text(stock.labels, left, dice.uniform(0.08, 0.13) * h, dice.uniform(9, 20) * self.point, 0.35 * w)
        press.block(left, 0.17 * h, dice.uniform(5, 8) * self.point, dice.randint(0, 2), 0.3 * w)
        if dice.chance(0.5):
            press.block(
                dice.uniform(0.38, 0.6) * w, 0.07 * h, dice.uniform(5, 8) * self.point, dice.randint(1, 3), 0.28 * w
            )
        if dice.chance(0.7):
            press.text(
                stock.numbers, 0.96 * w, dice.uniform(0.06, 0.12) * h, dice.uniform(8, 13) * self.point, 0.15 * w, 1
            )
        if dice.chance(0.8):
            left, row = dice.uniform(0.55, 0.76) if dice.chance(0.9) else 0.1, dice.uniform(0.1, 0.26)
            if dice.chance(0.35):
                press.box(left * w, (row - 0.07) * h, (left + 0.21) * w, row * h, dice.choice((6, 8)))
            self._field(left - 0.05, left + 0.21, row, figures=dice.chance(0.7))

    def _body(self) -> float:
        """The payee, the amount, and perhaps the place and date. Gives the row of the lowest line."""
        dice, press, w, h = self.dice, self.press, self.w, self.h
        count, lowest = dice.choice((2, 2, 3, 3, 4)), dice.uniform(0.44, 0.63)
        step = min(dice.uniform(0.085, 0.17), (lowest - 0.22) / (count - 1))
        rows = [lowest - step * place for place in range(count)]
        amount_row, amount_left = dice.choice([*rows, *rows, dice.uniform(0.1, 0.2)]), dice.uniform(0.66, 0.8)
        left, banded = dice.uniform(0.02, 0.1), dice.chance(0.08)
        for row in rows:
            right = amount_left - 0.04 if abs(row - amount_row) < 0.08 else dice.uniform(0.62, 0.97)
            if banded:
                press.box(left * w, (row - 0.8 * step) * h, right * w, (row + 0.01) * h)
            if right > 0.7 and dice.chance(0.6):
                right -= press.text(self.stock.labels, right * w, row * h, self.small * self.point, 0.13 * w, 1) / w
                if right < 0.75 and dice.chance(0.5):
                    self._padlock(dice.uniform(0.86, 0.92), row)
            self._field(left, right, row, labelled=dice.chance(0.7), filled=dice.chance(0.85))
        right, top = dice.uniform(0.93, 0.98), amount_row - dice.uniform(0.08, 0.13)
        if dice.chance(0.85):
            press.box(amount_left * w, top * h, right * w, amount_row * h)
        press.figure(
            self.stock.symbols,
            (amount_left + dice.spread(0.025)) * w,
            (top + amount_row) / 2 * h,
            dice.uniform(0.04, 0.1) * h,
        )
        self._entry(amount_left + 0.02, right, amount_row - 0.015, figures=True)
        if self._by_hand and dice.chance(0.28):  # The bar of a fraction, or a tail, may run down to the signature.
            x = self._x(dice.uniform(amount_left + 0.08, right))
            self.hand.stroke(self.sheet, x, top * h, -dice.uniform(0, 0.06) * w, dice.uniform(0.12, 0.42) * h)
        if self._by_hand and dice.chance(0.17):  # The words run on below their line.
            self._entry(left, dice.uniform(0.3, 0.72), lowest + dice.uniform(0.08, 0.15), whole=True)
        if lowest < 0.56 and dice.chance(0.3):
            left = dice.choice((dice.uniform(0.66, 0.76), dice.uniform(0.4, 0.55)))
            for _ in range(1 + (lowest < 0.5 and left > 0.6)):
                lowest += dice.uniform(0.075, 0.1)
                self._field(left, 0.96, lowest, figures=dice.chance(0.4))
        return lowest

    def _foot(self, lowest: float) -> None:
        dice, press, stock, w, h = self.dice, self.press, self.stock, self.w, self.h
        row = dice.uniform(max(0.7, lowest + 0.14), 0.87) if dice.chance(0.93) else 0.92
        count = dice.choice((0,) * 4 + (1,) * 12 + (2,) * 4 + (3,) * dice.chance(0.5))
        right = dice.uniform(0.86, 0.98) if count > 1 or dice.chance(0.92) else dice.uniform(0.68, 0.86)
        left = right - (dice.uniform(0.2, 0.46) if count < 2 else dice.uniform(0.38, 0.6))
        other = 0.03  # Where the rest of the foot begins.
        if dice.chance(0.06):  # Signed on the left of a cheque that reads from the left.
            left, right, other = 1 - right, 1 - left, 0.62
        else:
            self._details(other, min(0.42, left - 0.03), lowest, row)
        if other > 0.5 and dice.chance(0.6):
            press.block(other * w, (lowest + 0.12) * h, self.small * self.point, dice.randint(1, 3), 0.3 * w)
        self._signing(left, right, lowest, row, count)
        if dice.chance(0.25):
            self._padlock(dice.choice((left - 0.05, right - 0.05, 0.93)), dice.uniform(lowest + 0.04, row))
        if dice.chance(0.2):
            press.figure(
                stock.bar_codes,
                dice.choice((right, 0.97, left - 0.05)) * w,
                dice.uniform(0.55, 0.8) * h,
                dice.uniform(0.12, 0.35) * h,
            )
        if dice.chance(0.93):
            line = dice.choice(stock.code_lines)
            line = sized(line, min(0.85 * w, line.shape[1] * self.point / 3.8), dice.uniform(8.5, 12) * self.point)
            x = dice.uniform(0.03 * w, 0.95 * w - line.shape[1])
            self.sheet.mark(line, x, dice.uniform(0.87, 0.92) * h, (0.95,) * 3)

    def _details(self, left: float, right: float, lowest: float, row: float) -> None:
        """The account, the bank's address and the memo."""
        dice, press, w, h = self.dice, self.press, self.w, self.h
        top, busy = lowest + dice.uniform(0.06, 0.11), dice.chance(0.75)
        if busy and dice.chance(0.4):
            press.figure(self.stock.symbols, (left + 0.04) * w, (top + 0.03) * h, dice.uniform(0.08, 0.2) * h)
        if busy and dice.chance(0.35):
            press.box(
                left * w, (top - 0.05) * h, (right - dice.uniform(0, 0.1)) * w, (top + dice.uniform(0.02, 0.15)) * h
            )
        for x in (left + dice.uniform(0, 0.09), dice.uniform(0.28, 0.4))[: busy * dice.choice((0, 1, 1, 1, 2))]:
            press.block(
                x * w, top * h, dice.uniform(5, 12) * self.point, dice.randint(1, 4), max(0.1, right - x + 0.1) * w
            )
        if dice.chance(0.08):  # On a loose cheque the account number is filled in too.
            self._entry(left + 0.03, max(right, left + 0.15), top + 0.03, figures=True)
        if dice.chance(0.55):
            self._field(left, right + 0.02, row + dice.choice((0, 0, dice.spread(0.04))), filled=dice.chance(0.6))

    def _signing(self, left: float, right: float, lowest: float, row: float, count: int) -> None:
        dice, press, stock, w, h = self.dice, self.press, self.stock, self.w, self.h
        places = max(count, dice.choice((1, 1, 1, 1, 2)) if right - left > 0.36 else 1)
        stacked = places == 2 and row - lowest > 0.26 and dice.chance(0.4)
        share, room = (right - left) / places, row - lowest
        if stacked:
            left = right - dice.uniform(0.28, 0.42) if left > 0.2 else left
            spots = [(left, right, row), (left, right, row - room * dice.uniform(0.42, 0.52))]
        else:
            spots = [(left + share * n + 0.015 * (n > 0), left + share * (n + 1) - 0.015, row) for n in range(places)]
        style, size = dice.choice(("line", "line", "line", "none", "none", "box")), dice.uniform(4.5, 11) * self.point
        one_line, caption, anchor = not stacked and dice.chance(0.4), dice.chance(0.75), dice.choice((0, 0.5, 0.5, 1))
        for start, end, y in [(left, right, row)] if one_line else spots:
            if style == "line":
                press.rule(start * w, end * w, y * h, self.rule)
            elif style == "box":
                press.box(start * w, (y - room * (0.4 if stacked else 0.8)) * h, end * w, (y + 0.02) * h)
            if caption:
                below = size * dice.choice((1.2, 1.2, 1.2, -0.3))
                press.block(
                    (start + anchor * (end - start)) * w,
                    y * h + below,
                    size,
                    dice.choice((1, 1, 2)),
                    (end - start) * w,
                    anchor,
                )
        if dice.chance(0.4):  # The holder's name, printed or stamped, which people sign across.
            press.block(
                right * w,
                (row - room * dice.uniform(0.2, 0.8)) * h,
                dice.uniform(6, 12) * self.point,
                dice.randint(1, 2),
                (right - left) * w,
                1,
            )
        if dice.chance(0.14):
            press.stamp(
                self._x(dice.uniform(left, right)),
                (row - room * dice.uniform(0.1, 0.6)) * h,
                self.point * dice.uniform(0.2, 0.45),
            )
        dice.shuffle(spots)
        for number, (start, end, y) in enumerate(spots[:count]):
            hand = (
                self.hand
                if number == 0 and dice.chance(0.6)
                else Hand.any(stock, dice, self.point * dice.scale(0.6, 1.9))
            )
            tall = min(0.42, room * (dice.uniform(0.35, 0.6) if stacked else dice.uniform(0.5, 1.35)))
            wide = (end - start) * dice.uniform(0.55, 1.25 if count == 1 else 1.02)
            if dice.chance(0.2):
                wide, tall = dice.uniform(0.06, 0.16), dice.uniform(0.06, 0.18)
            signature = hand.signature(wide * w, tall * h)
            x = self._x((start + end) / 2) + dice.spread(max(0.01 * w, ((end - start) * w - signature.shape[1]) / 2))
            lift = len(signature) * dice.uniform(0.05, 0.55) + (
                0 if stacked else dice.choice((0, 0, dice.uniform(0, 0.3))) * room * h
            )
            x = min(max(x, signature.shape[1] / 2), w - signature.shape[1] / 2)
            hand.sign(self.sheet, signature, x, max(y * h - lift, (lowest + 0.04) * h))

    def _afterwards(self) -> None:
        """What a cheque picks up on its way: a crossing, tellers' stamps and ticks."""
        dice, w, h = self.dice, self.w, self.h
        if dice.chance(0.12):
            for gap in (0, 0.04):
                self.hand.stroke(self.sheet, gap * w, 0.3 * h, 0.12 * w, -0.28 * h)
        for _ in range(dice.choice((0,) * 9 + (1, 2))):
            self.press.stamp(
                dice.uniform(0.1, 0.9) * w, dice.uniform(0.2, 0.85) * h, self.point * dice.uniform(0.2, 0.5)
            )
        if dice.chance(0.15):
            teller, x, y = (
                Hand.any(self.stock, dice, self.point),
                dice.uniform(0.3, 0.95) * w,
                dice.uniform(0.4, 0.9) * h,
            )
            teller.stroke(self.sheet, x, y, 0.01 * w, 0.03 * h)
            teller.stroke(
                self.sheet, x + 0.01 * w, y + 0.03 * h, dice.uniform(0.02, 0.05) * w, -dice.uniform(0.04, 0.12) * h
            )

    def _field(
        self,
        left: float,
        right: float,
        row: float,
        *,
        labelled: bool = True,
        filled: bool = True,
        figures: bool = False,
    ) -> None:
        if labelled:
            size = self.small * self.point
            if self.dice.chance(0.2):
                self.press.text(self.stock.labels, left * self.w, row * self.h - 1.2 * size, size, 0.1 * self.w)
            left += (
                self.press.text(
                    self.stock.labels, left * self.w, row * self.h, size, min(0.14, (right - left) / 4) * self.w
                )
                / self.w
            )
        if self.dice.chance(0.94):
            self.press.rule(left * self.w, right * self.w, row * self.h, self.rule)
        if filled:
            self._entry(left + 0.01, right, row - self.dice.uniform(0, 0.025), figures=figures)

    def _entry(self, left: float, right: float, row: float, *, figures: bool = False, whole: bool = False) -> None:
        dice, size, y = self.dice, self.letters * self.point, row * self.h
        if self.filled == "typed":
            lines = self.stock.numbers if figures else self.stock.lines
            self.press.text(lines, left * self.w, y, dice.uniform(9, 13) * self.point, (right - left) * self.w)
        elif self._by_hand and figures:
            self.hand.figures(self.sheet, *self._span(left, right), y, 0.8 * size)
        elif self._by_hand:
            start, end = (
                left + dice.uniform(0, 0.15) * (right - left),
                right if whole else left + dice.uniform(0.4, 1.05) * (right - left),
            )
            self.hand.write(self.sheet, *self._span(start, end), y, size, named=self.filled == "names")
            if right - end > 0.1 and dice.chance(0.3):
                self.hand.stroke(
                    self.sheet,
                    self._x(end + 0.02),
                    y - size / 3,
                    self._x(right) - self._x(end + 0.02),
                    dice.spread(size / 3),
                )

    def _padlock(self, x: float, y: float) -> None:
        size = self.dice.uniform(0.04, 0.1) * self.h
        self.press.figure(self.stock.symbols, x * self.w, y * self.h - size / 2, size)
        self.press.block(
            x * self.w + 0.6 * size, y * self.h - 0.7 * size, size / 3, self.dice.randint(0, 3), 0.07 * self.w
        )

    def _x(self, share: float) -> float:
        return (1 - share if self.mirrored else share) * self.w

    def _span(self, left: float, right: float) -> tuple[float, float]:
        return min(self._x(left), self._x(right)), max(self._x(left), self._x(right))

    @property
    def _by_hand(self) -> bool:
        return self.filled in ("words", "names")
