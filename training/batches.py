"""Fresh examples, made on several cores and stacked for the networks."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain, islice

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from training import examples
from training.dice import Dice
from training.stock import Stock

PATCH_PIXELS = 200_000  # In one step.
Batch = list[Tensor]  # The fields of examples that have one shape.
Steps = Callable[[Stock, Dice], Iterator[list[Batch]]]


def patches(stock: Stock, dice: Dice) -> Iterator[list[Batch]]:
    while True:
        shape = dice.choice(examples.PATCH_SHAPES)
        yield [_stacked([examples.patch(stock, dice, shape) for _ in range(PATCH_PIXELS // (shape[0] * shape[1]))])]


def overviews(stock: Stock, dice: Dice) -> Iterator[list[Batch]]:
    cheques, crops, cards = (
        _of_one_shape(make, count, stock, dice)
        for make, count in ((examples.cheque, 2), (examples.crop, 4), (examples.card, 1))
    )
    while True:
        yield list(chain(islice(cheques, 3), islice(crops, 2), islice(cards, 1)))


def in_parallel(steps: Steps, stock: Stock, seed: str, makers: int) -> Iterator[list[Batch]]:
    """The makers take turns, so the same seed and number of makers give the same examples."""
    pinned = torch.cuda.is_available()
    yield from DataLoader(
        _Endless(steps, stock, seed), None, num_workers=makers, multiprocessing_context="fork", pin_memory=pinned
    )


class _Endless(IterableDataset):
    def __init__(self, steps: Steps, stock: Stock, seed: str) -> None:
        self.steps, self.stock, self.seed = steps, stock, seed

    def __iter__(self) -> Iterator[list[Batch]]:
        return self.steps(self.stock, Dice(f"{self.seed} {get_worker_info().id}"))


def _of_one_shape(
    make: Callable[[Stock, Dice], examples.Overview], count: int, stock: Stock, dice: Dice
) -> Iterator[Batch]:
    """Examples wait for others of their shape, as padding them would change what the locator sees."""
    waiting = defaultdict(list)
    while True:
        example = make(stock, dice)
        waiting[example.planes.shape].append(example)
        if len(waiting[example.planes.shape]) == count:
            yield _stacked(waiting.pop(example.planes.shape))


def _stacked(batch: list[examples.Patch] | list[examples.Overview]) -> Batch:
    planes, *rest = (torch.from_numpy(np.stack(column)) for column in zip(*batch, strict=True))
    return [planes.half(), *rest]
