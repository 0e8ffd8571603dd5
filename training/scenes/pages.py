"""A cheque as it is scanned: with a margin, or on a page or a desk with its stub or its back."""

import numpy as np

from training.dice import Dice
from training.scenes.cheques import Cheque
from training.scenes.hand import Hand
from training.scenes.press import Press
from training.scenes.sheet import Sheet, paper_colour, print_colour
from training.stock import Stock


def with_margin(stock: Stock, dice: Dice, width: float) -> Sheet:
    front = Cheque(stock, dice, width).sheet
    if dice.chance(0.45):
        return front
    left, top, right, bottom = (dice.uniform(0, 0.05) * width for _ in range(4))
    page = Sheet(left + front.width + right, top + front.height + bottom, _ground(dice))
    if dice.chance(0.2):
        page.place(_stub(stock, dice, page.width, bottom + 30), 0, page.height - bottom)
    page.place(front, left, top)
    return page


def on_a_page(stock: Stock, dice: Dice, width: float) -> Sheet:
    front = Cheque(stock, dice, width).sheet
    if dice.chance(0.2):  # The counterfoil is still on.
        stub = _stub(stock, dice, dice.uniform(0.2, 0.5) * width, front.height)
        page = Sheet(stub.width + front.width, front.height)
        page.place(stub, 0, 0)
        page.place(front, stub.width, 0)
        return page
    page_width = width * dice.choice((1, dice.uniform(1, 1.5), dice.uniform(1, 2.1)))
    page = Sheet(page_width, max(page_width * dice.uniform(0.65, 1.45), 2 * front.height), _ground(dice))
    if dice.chance(0.3):
        Press(page, stock, dice, print_colour(dice), 1).picture(0, 0, page.width, page.height, dice.uniform(0.2, 0.8))
    rows = page.height // front.height
    own, gap = dice.randrange(rows), dice.random() * (page.height - rows * front.height) / rows
    left = dice.random() * (page.width - front.width)
    for row in range(rows):
        if row == own or dice.chance(0.65 if abs(row - own) == 1 else 0.3):
            part = front if row == own else dice.choice((_stub, _back))(stock, dice, front.width, front.height)
            if row != own and gap > 12 and dice.chance(0.15):
                part = Cheque(stock, dice, width).sheet
            page.place(part, left, gap / 2 + row * (front.height + gap))
    return page


def _ground(dice: Dice) -> tuple[float, float, float]:
    return (0 if dice.chance(0.6) else dice.uniform(0.05, 0.95),) * 3


def _stub(stock: Stock, dice: Dice, width: float, height: float) -> Sheet:
    """A remittance advice or a counterfoil: rows of type, perhaps ruled, perhaps filled in."""
    sheet, size = Sheet(width, height, paper_colour(dice)), max(width, height) / dice.uniform(35, 70)
    press, hand = Press(sheet, stock, dice, print_colour(dice), 1), Hand.any(stock, dice, 1.3)
    ruled, written, columns = dice.chance(0.5), dice.chance(0.3), dice.randint(1, 4)
    for y in np.arange(2 * size, height * dice.uniform(0.5, 1), size * dice.uniform(1.5, 4)):
        for column in range(1 if written else columns):
            press.text(
                dice.choice((stock.labels, stock.numbers, stock.lines)),
                (0.04 + column / columns) * width,
                y,
                size,
                0.8 * width / max(columns, 3 * written),
            )
        if ruled:
            press.rule(0.03 * width, 0.97 * width, y + size / 3)
        if written and dice.chance(0.6):
            hand.write(sheet, 0.35 * width, dice.uniform(0.6, 0.95) * width, y, 2 * size)
    return sheet


def _back(stock: Stock, dice: Dice, width: float, height: float) -> Sheet:
    """An endorsement is a signature, but not the drawer's, so it counts as other handwriting."""
    across = dice.chance(0.6)
    sheet = Sheet(*((height, width) if across else (width, height)), paper_colour(dice))
    press, hand, unit = Press(sheet, stock, dice, print_colour(dice), 1), Hand.any(stock, dice, 1.4), width / 100
    if dice.chance(0.4):
        press.ground(0, 0, sheet.width, sheet.height, dice.scale(0.1, 0.5), 0.5)
    left, top = (
        dice.uniform(2 * unit, max(2 * unit, sheet.width - 36 * unit)),
        dice.uniform(6, 8 if across else 25) * unit,
    )
    for row in range(dice.randint(0, 4)):
        press.rule(left, left + 34 * unit, top + 5 * unit * row)
    hand.write(sheet, left, left + 30 * unit, top, dice.uniform(3, 6) * unit, named=True)
    for _ in range(dice.randint(0, 3)):
        press.block(
            dice.uniform(0, 0.6) * sheet.width,
            dice.random() * sheet.height,
            dice.uniform(1, 2) * unit,
            dice.randint(1, 6),
            35 * unit,
        )
    for _ in range(dice.randint(0, 2)):
        press.stamp(dice.random() * sheet.width, dice.random() * sheet.height, unit * dice.uniform(0.04, 0.09))
    if across:
        turned, quarters = Sheet(width, height), dice.choice((1, 3))
        turned.pixels[:], turned.layers[:] = np.rot90(sheet.pixels, quarters), np.rot90(sheet.layers, quarters, (1, 2))
        return turned
    return sheet
