"""Train the locator and the separator side by side, and write their weights."""

import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Annotated, NamedTuple

import cv2
import torch
import typer
from torch import Tensor, nn

from app.imaging.pen.networks import WEIGHTS
from training import batches
from training.dice import Dice
from training.export import export
from training.fitting import fit
from training.losses import locator_loss, separator_loss
from training.networks import Locator, Separator
from training.stock import Stock, make_stock


class Plan(NamedTuple):
    network: Callable[[], nn.Module]
    planes: int
    examples: batches.Steps
    loss: Callable[[nn.Module, batches.Batch], Tensor]
    steps: int
    makers: int  # Processes that make its examples. It is fixed, so that the cores do not change the result.


PLANS = {
    "locator": Plan(Locator, 4, batches.overviews, locator_loss, 8_500, 1),
    "separator": Plan(Separator, 3, batches.patches, separator_loss, 43_000, 1),
}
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
    effort: Annotated[float, typer.Option(min=0.0001, help="The share of the usual steps.")] = 1.0,
    seed: int = 0,
) -> None:
    if only is not None and only not in PLANS:
        raise typer.BadParameter("Give locator or separator.", param_hint="--only")
    train_all(
        [only] if only else list(PLANS), make_stock(signatures, pads, Dice(seed), held_out=False), out, effort, seed
    )


def train_all(names: list[str], stock: Stock, out: Path, effort: float, seed: int) -> None:
    os.environ.update(ENVIRONMENT)
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        for job in [pool.submit(train, name, stock, out, effort, seed) for name in names]:
            job.result()


def train(name: str, stock: Stock, out: Path, effort: float, seed: int) -> None:
    cv2.setNumThreads(1)
    torch.manual_seed(seed)
    plan, checkpoint = PLANS[name], out / f"{name}.checkpoint"
    network = plan.network()
    fit(
        network,
        plan.loss,
        lambda step: batches.in_parallel(plan.examples, stock, f"{seed} {step}", plan.makers),
        round(effort * plan.steps),
        checkpoint,
    )
    export(network, plan.planes, out / f"{name}.onnx")
    checkpoint.unlink(missing_ok=True)


if __name__ == "__main__":
    typer.run(main)
