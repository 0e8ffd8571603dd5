"""What pages are made of, drawn once before training: a page then takes milliseconds to put together."""

from dataclasses import dataclass
from pathlib import Path

from training.dice import Dice
from training.stock import fonts, handwriting, ornaments, patterns, typeset
from training.stock.handwriting import Writing
from training.stock.masks import Mask


@dataclass(frozen=True)
class Stock:
    signatures: list[list[Writing]]  # By writer.
    words: list[list[Writing]]  # By hand.
    figures: list[Writing]
    labels: list[Mask]
    lines: list[Mask]
    numbers: list[Mask]
    code_lines: list[Mask]
    symbols: list[Mask]
    stamps: list[Mask]
    bar_codes: list[Mask]
    patterns: list[Mask]
    pictures: list[Mask]


def make_stock(signatures: Path, pads: Path, dice: Dice, *, held_out: bool) -> Stock:
    """From the writers and typefaces that training uses or, with `held_out`, from the others."""
    faces, hands, count = fonts.typefaces(held_out), fonts.hands(held_out), 300 if held_out else 3000
    labels = [typeset.phrase(faces, dice, dice.choice((1, 1, 2, 2, 3))) for _ in range(2 * count)]
    lines = [typeset.phrase(faces, dice, dice.randint(3, 7)) for _ in range(2 * count)]
    numbers = [typeset.number(faces, dice) for _ in range(count // 2)]
    symbols = typeset.symbols(faces, dice, count)
    return Stock(
        signatures=handwriting.signatures(signatures, pads, hands, dice, held_out),
        words=[handwriting.words(dice.choice(hands), dice) for _ in range(count // 30)],
        figures=[handwriting.figures(dice.choice(hands), dice) for _ in range(count // 6)],
        labels=labels,
        lines=lines,
        numbers=numbers,
        code_lines=[ornaments.code_line(numbers, dice) for _ in range(count // 6)],
        symbols=symbols + [ornaments.emblem(symbols, dice) for _ in range(count // 3)],
        stamps=[ornaments.stamp(labels, numbers, symbols, dice) for _ in range(count // 2)],
        bar_codes=[ornaments.bar_code(dice) for _ in range(count // 15)],
        patterns=[patterns.pattern(labels, symbols, dice) for _ in range(count // 6)],
        pictures=patterns.pictures(dice, count // 30),
    )
