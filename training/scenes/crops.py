"""A close view of a signature, among whatever print can be near one."""

from dataclasses import replace

from training.dice import Dice
from training.scenes.cheques import RULES
from training.scenes.hand import Hand
from training.scenes.press import Press
from training.scenes.sheet import Layer, Sheet, paper_colour, pen_colour, print_colour
from training.stock import Stock
from training.stock.masks import with_height


def patch(stock: Stock, dice: Dice, height: int, width: int) -> Sheet:
    """For the separator: part of a signature, at 130 to 300 dpi."""
    sheet = Sheet(width, height, paper_colour(dice), coloured=True)
    hand = Hand.any(stock, dice, dice.scale(1.2, 4.6))
    if dice.chance(0.94):
        clutter(sheet, stock, dice, hand, dice.choice((1, 1, 2, 2, 2, 3, 3, 4)))
    if dice.chance(0.93):
        length = dice.scale(max(95, 38 * hand.pen), 600)
        signature = hand.signature(length, length * dice.uniform(0.4, 0.8), turn=dice.choice((4, 4, 4, 25)))
        signature = signature[:, ::-1] if dice.chance(0.15) else signature
        if length < width / 1.6:  # A small one would leave most of the patch with nothing to learn from.
            hand.sign(sheet, hand.signature(length, length), dice.random() * width, dice.random() * height)
        across, down = (
            max(20, abs(own - side) / 2) for own, side in zip(signature.shape[::-1], (width, height), strict=True)
        )
        hand.sign(sheet, signature, width / 2 + dice.spread(across), height / 2 + dice.spread(down))
    if dice.chance(0.15):
        _other_writing(
            sheet, hand, dice.uniform(-30, width / 2), dice.choice((15, height)) + dice.spread(25), dice.uniform(30, 60)
        )
    if dice.chance(0.06):
        hand.stroke(sheet, dice.uniform(-50, width / 2), dice.random() * height, dice.uniform(80, 300), dice.spread(50))
    return sheet


def crop(stock: Stock, dice: Dice) -> Sheet:
    """For the locator: what is sent as one signature. Most are one, and many have no print at all."""
    count = dice.choice((0,) * 2 + (1,) * 14 + (2, 2, 3, 4))
    hand, writer = Hand.any(stock, dice, dice.scale(0.9, 6 if count == 1 else 3.6)), dice.choice(stock.signatures)
    if dice.chance(0.4):  # As most are sent: cleaned already, in even black.
        hand.ink, hand.fading = (1, 1, 1), 0
    length, one_person = dice.uniform(230, 400) * (1 if count < 2 else 0.75), dice.chance(0.6)
    hands = [hand if one_person else Hand.any(stock, dice, dice.scale(1.2, 3.6)) for _ in range(max(1, count))]
    turn = dice.choice((4,) * 9 + (25,))
    drawn = [
        one.signature(length, length * dice.uniform(0.5, 1), writer if one_person else None, turn) for one in hands
    ]
    columns = dice.choice([columns for columns in (1, 1, 2, 3) if len(drawn) % columns == 0])
    across = max(mask.shape[1] for mask in drawn) * dice.uniform(1.15, 1.7)
    down = max(len(mask) for mask in drawn) * dice.uniform(0.95, 1.6)
    margin, printed = dice.uniform(15, 70), count == 0 or dice.chance(0.48)
    sheet = Sheet(columns * across + 2 * margin, len(drawn) // columns * down + 2 * margin, paper_colour(dice))
    if count == 0 and dice.chance(0.5):
        sheet = Sheet(dice.uniform(150, 350), dice.uniform(150, 350))
        Press(sheet, stock, dice, (1, 1, 1), 1).picture(0, 0, sheet.width, sheet.height, 1)
        return sheet
    if printed:
        clutter(sheet, stock, dice, hand, dice.choice((1, 1, 1, 2, 2, 3, 4)), scale=0.75)
    for place, (one, mask) in enumerate(zip(hands[:count], drawn, strict=False)):
        x, y = margin + (place % columns + 0.5) * across, margin + (place // columns + 0.5) * down
        one.sign(sheet, mask, x + dice.spread(0.05 * across), y + dice.spread(0.06 * down))
    if count == 1 and dice.chance(0.15):  # An underline or a stroke through it, which is not a printed rule.
        (height, width), rise = drawn[0].shape, dice.gauss(0.04, 0.08)
        x, y = (sheet.width - width * dice.uniform(0.6, 1.1)) / 2, sheet.height / 2 + height * dice.uniform(-0.3, 0.55)
        hand.stroke(sheet, x, y, width * dice.uniform(0.6, 1.1), -rise * width, Layer.SIGNATURE)
    if count == 1 and printed and dice.chance(0.2):
        _other_writing(
            sheet, hand, dice.uniform(0, 0.7) * sheet.width, dice.choice((22, sheet.height - 4)), dice.uniform(18, 30)
        )
    elif count == 1 and dice.chance(0.1):  # A date, a tick or a cross, clear of the signature.
        x, y = dice.choice((4, sheet.width - 70)), dice.choice((22, sheet.height - 8))
        if dice.chance(0.5):
            hand.figures(sheet, x, x + dice.uniform(60, 110), y, 20)
        else:
            hand.stroke(sheet, x, y, dice.uniform(10, 50), -dice.uniform(5, 25))
            hand.stroke(sheet, x, y - dice.uniform(0, 20), dice.uniform(5, 25), dice.uniform(0, 15))
    return sheet


def clutter(sheet: Sheet, stock: Stock, dice: Dice, hand: Hand, count: int, scale: float = 1) -> None:
    """Print of several kinds, anywhere. It is often in the pen's own colour, so that shape has to tell."""
    width, height = sheet.width, sheet.height
    tilt = dice.choice((0, 0, 0, dice.spread(1.5), dice.spread(4), dice.spread(9), dice.spread(dice.choice((9, 45)))))
    press = Press(sheet, stock, dice, hand.ink if dice.chance(0.15) else print_colour(dice), 1, tilt)
    if dice.chance(0.28):
        press.ground(0, 0, width, height, dice.scale(0.12, 0.8), scale * dice.scale(0.8, 1.5))
    elif dice.chance(0.06):
        press.picture(-width, -height, width, height, dice.uniform(0.15, 0.6))
    for _ in range(count):
        kind, x, y = dice.random(), dice.random() * width, dice.uniform(0.05, 1) * height
        press.weight = scale * dice.scale(0.9, 4)
        if dice.chance(0.4):  # Across the middle, where the signature is.
            x, y = (x + width / 2) / 2, (y + height / 2) / 2
        if dice.chance(0.15):
            press.ink = print_colour(dice)
        if kind < 0.33:
            size = scale * (dice.scale(13, 48) if dice.chance(0.75) else dice.scale(8, 90))
            press.block(x, y, size, dice.choice((1, 1, 1, 2, 3)), 1.5 * width, 0.5)
        elif kind < 0.535:
            press.rule(
                dice.choice((-20, 8, x / 2)),
                dice.choice((width + 20, width - 8, (x + width) / 2 + 30)),
                y,
                dice.choice(RULES),
            )
        elif kind < 0.565:
            press.upright(x, -10, dice.choice((y, height + 10)))
        elif kind < 0.61:
            press.box(
                dice.uniform(-10, 40),
                dice.uniform(-10, 30),
                width - dice.uniform(-10, 40),
                height - dice.uniform(-10, 40),
            )
        elif kind < 0.65:
            press.box(
                x - dice.uniform(20, 250),
                y - dice.uniform(20, 110),
                x + dice.uniform(20, 250),
                y,
                dice.choice((1, 1, 1, 8)),
            )
        elif kind < 0.70:
            press.oval(
                x + dice.spread(60),
                y + dice.spread(30),
                scale * dice.uniform(45, 190),
                dice.choice((1, dice.uniform(0.35, 0.8))),
            )
        elif kind < 0.735:
            _plain_stamp(press, x, y, scale)
        elif kind < 0.84:
            press.stamp(x, y, scale * dice.scale(0.45, 1.3), press.ink if dice.chance(0.5) else None)
        elif kind < 0.91:
            press.figure(stock.symbols, x, y, scale * dice.scale(18, 130))
        elif kind < 0.96:
            line = with_height(dice.choice(stock.code_lines)[:, :600], scale * dice.uniform(19, 36))
            press.put(line, x - line.shape[1] / 2, y - len(line))
        elif kind < 0.99:
            press.figure(stock.bar_codes, x, y, scale * dice.scale(70, 260))
        else:
            press.border(dice.uniform(0, 20), dice.uniform(10, 30), height)


def _plain_stamp(press: Press, x: float, y: float, scale: float) -> None:
    """A word in a ring or a frame, which has the curves and the weight of a pen's flourish."""
    dice = press.dice
    ink, tilt = dice.choice((press.ink, print_colour(dice), pen_colour(dice))), dice.spread(dice.choice((2, 25)))
    press, radius = replace(press, ink=ink, tilt=tilt, weight=scale * dice.scale(1.5, 6)), scale * dice.uniform(50, 170)
    if dice.chance(0.6):
        press.oval(x, y, radius, dice.choice((1, 1, dice.uniform(0.5, 0.8))))
    else:
        half = radius * dice.uniform(0.3, 0.8)
        press.box(x - radius, y - half, x + radius, y + half)
    press.text(
        press.stock.labels, x, y + dice.uniform(0, 0.25) * radius, radius * dice.uniform(0.2, 0.35), 1.8 * radius, 0.5
    )


def _other_writing(sheet: Sheet, hand: Hand, left: float, baseline: float, size: float) -> None:
    if hand.dice.chance(0.5):
        hand.figures(sheet, left, left + 5 * size, baseline, 0.8 * size)
    else:
        hand.write(sheet, left, left + hand.dice.uniform(3, 8) * size, baseline, size)
