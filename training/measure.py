"""How the service reads generated pages whose writers, typefaces and layouts training never saw."""

import io
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from PIL import Image

from app.imaging.bitmaps import Pieces, bounds
from app.imaging.ink import Document, Reading, UnusableImage
from app.imaging.pipeline import extract
from training.dice import Dice
from training.scenes import pages
from training.scenes.cards import Card
from training.scenes.cheques import Cheque
from training.scenes.scanner import scanned
from training.scenes.sheet import Layer, Sheet
from training.stock import Stock, make_stock

SEED = 1  # Training's is 0.
KINDS: dict[str, tuple[Document, Callable[[Stock, Dice], Sheet], float]] = {
    "cheques": ("cheque", lambda stock, dice: Cheque(stock, dice, dice.uniform(1200, 1700), coloured=True).sheet, 0),
    "cheques at any angle": ("cheque", lambda stock, dice: Cheque(stock, dice, 1300).sheet, 180),
    "cheques on a page": ("cheque", lambda stock, dice: pages.on_a_page(stock, dice, 1200), 0),
    "cards": ("card", lambda stock, dice: Card(stock, dice, 1_500_000).sheet, 0),
}


def main(
    signatures: Annotated[Path, typer.Argument(exists=True)],
    pads: Annotated[Path, typer.Argument(exists=True)],
    count: int = 300,
) -> None:
    stock = make_stock(signatures, pads, Dice(SEED), held_out=True)
    for name, (document, make, most_turn) in KINDS.items():
        dice = Dice(SEED)
        outcomes = Counter(outcome(make(stock, dice), document, dice.spread(most_turn), dice) for _ in range(count))
        print(f"{name}: " + ", ".join(f"{what} {100 * times / count:.1f}%" for what, times in outcomes.most_common()))


def outcome(sheet: Sheet, document: Document, degrees: float, dice: Dice) -> str:
    """Right is as many signatures as there are, each over its own place."""
    page, file = Image.fromarray(scanned(sheet, dice, dice.uniform(0.3, 0.8))), io.BytesIO()
    page.rotate(degrees, Image.Resampling.BILINEAR, expand=True, fillcolor="white").save(file, "BMP")
    cores = np.asarray(Image.fromarray(sheet.layers[Layer.CORE]).rotate(degrees, expand=True)) > 0
    try:
        read = extract(file.getvalue(), Reading(document))
    except UnusableImage as refusal:
        several = len(Pieces.of(sheet.layers[Layer.FRONT] > 0)) > 1 and refusal.code == "several_cheques"
        return "right" if several else "refused"
    truth = Pieces.of(cores)
    middles = [bounds(truth.labels == number) for number in range(1, len(truth) + 1)]
    covered = [
        [
            abs(2 * (core.x - box.x) + core.width - box.width) < box.width
            and abs(2 * (core.y - box.y) + core.height - box.height) < box.height
            for core in middles
        ]
        for box in (found.box for found in read.signatures)
    ]
    if len(covered) == len(middles) and all(sum(row) == 1 for row in covered):
        return "right"
    doubted = read.unclear or any(finding.needs_review for found in read.signatures for finding in found.findings)
    return "wrong, and said to be in doubt" if doubted else "wrong"


if __name__ == "__main__":
    typer.run(main)
