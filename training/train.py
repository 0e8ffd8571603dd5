"""Train the locator and the separator, each on a core of its own, and write their weights."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Annotated

import cv2
import torch
import typer

from app.imaging.pen.networks import WEIGHTS
from training.dice import Dice
from training.export import export
from training.fitting import fit
from training.losses import locator_losses, separator_losses
from training.networks import Locator, Separator
from training.stock import make_stock

# For each: the network, its loss, its input planes and its steps.
PLANS = {"locator": (Locator, locator_losses, 4, 17_000), "separator": (Separator, separator_losses, 3, 80_000)}
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "20000",  # Pages come in many shapes, and each has its own kernels.
    "LRU_CACHE_CAPACITY": "20000",
    "MALLOC_TRIM_THRESHOLD_": str(2**31),  # Handing memory back to the system after each step costs a fifth.
    "MALLOC_MMAP_THRESHOLD_": str(2**30),
}


def main(
    signatures: Annotated[Path, typer.Argument(exists=True, help="Scans, as <set>/<writer>/genuine/*.png.")],
    pads: Annotated[Path, typer.Argument(exists=True, help="signature_pad JSON, laid out the same way.")],
    out: Annotated[Path, typer.Option(exists=True, file_okay=False)] = WEIGHTS,
    only: Annotated[str | None, typer.Option(help="locator or separator.")] = None,
    effort: Annotated[float, typer.Option(min=0.001, help="The share of the usual steps.")] = 1.0,
    seed: int = 0,
) -> None:
    if only is not None and only not in PLANS:
        raise typer.BadParameter("Give locator or separator.", param_hint="--only")
    os.environ.update(ENVIRONMENT)
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        for job in [
            pool.submit(train, name, signatures, pads, out, effort, seed) for name in ([only] if only else PLANS)
        ]:
            job.result()


def train(name: str, signatures: Path, pads: Path, out: Path, effort: float, seed: int) -> None:
    cv2.setNumThreads(1)
    torch.manual_seed(seed)
    kind, losses, planes, steps = PLANS[name]
    network, dice = kind(), Dice(seed)
    stock = make_stock(signatures, pads, dice, held_out=False)
    fit(network, losses(network, stock, dice), round(effort * steps))
    export(network, planes, out / f"{name}.onnx")


if __name__ == "__main__":
    typer.run(main)
