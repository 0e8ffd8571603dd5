"""How wrong each network is on batch after batch of fresh examples."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain, islice

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training import examples
from training.dice import Dice
from training.scenes.sheet import Layer
from training.stock import Stock

PATCH_PIXELS = 250_000  # In one batch.
# Signatures are few of a page's cells, and what matters most.
LAYER_WEIGHTS = torch.tensor([2.0, 1.0, 0.7, 2.0, 0.15])[:, None, None]


def separator_losses(network: nn.Module, stock: Stock, dice: Dice) -> Iterator[Tensor]:
    while True:
        yield _patches_loss(network, stock, dice)


def locator_losses(network: nn.Module, stock: Stock, dice: Dice) -> Iterator[Tensor]:
    cheques, crops = _of_one_shape(examples.cheque, 2, stock, dice), _of_one_shape(examples.crop, 4, stock, dice)
    while True:
        batches = [
            *islice(cheques, 3),
            *islice(crops, 3),
            *([[examples.card(stock, dice)]] if dice.chance(0.75) else []),
        ]
        answers = (_run(network, torch.from_numpy(np.stack([one.planes for one in batch]))) for batch in batches)
        pairs = zip(chain.from_iterable(answers), chain.from_iterable(batches), strict=True)
        yield torch.stack([_overview_loss(answer, example) for answer, example in pairs]).mean()


def _patches_loss(network: nn.Module, stock: Stock, dice: Dice) -> Tensor:
    shape = dice.choice(examples.PATCH_SHAPES)
    batch = [examples.patch(stock, dice, shape) for _ in range(PATCH_PIXELS // (shape[0] * shape[1]))]
    planes, pen, weights = (torch.from_numpy(np.stack(column)) for column in zip(*batch, strict=True))
    errors = functional.binary_cross_entropy_with_logits(_run(network, planes), pen, weights, reduction="none")
    # By the root of its ink, so that a patch of dense pattern does not outweigh all the others.
    return (errors.sum((1, 2, 3)) / (weights.sum((1, 2, 3)) * 3000).sqrt()).mean()


def _of_one_shape(
    make: Callable[[Stock, Dice], examples.Overview], count: int, stock: Stock, dice: Dice
) -> Iterator[list[examples.Overview]]:
    """Examples wait for others of their shape, as several at once train in half the time."""
    waiting = defaultdict(list)
    while True:
        example = make(stock, dice)
        waiting[example.planes.shape].append(example)
        if len(waiting[example.planes.shape]) == count:
            yield waiting.pop(example.planes.shape)


def _overview_loss(answer: Tensor, example: examples.Overview) -> Tensor:
    cells = torch.from_numpy(example.cells)
    errors = functional.binary_cross_entropy_with_logits(answer[: len(Layer)], cells, reduction="none") * LAYER_WEIGHTS
    loss = (errors if example.readable else errors[[Layer.PRINT, Layer.FRONT]]).sum() / cells[0].numel() ** 0.5 / 30
    if example.quarters is not None:
        where = cells[Layer.FRONT if cells[Layer.FRONT].any() else Layer.PRINT]
        wrong_way = -answer[len(Layer) :].log_softmax(0)[example.quarters]
        loss = loss + 0.25 * (wrong_way * where).sum() / (where.sum() + 50)
    return loss


def _run(network: nn.Module, planes: Tensor) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        return network(planes.to(torch.bfloat16, memory_format=torch.channels_last)).float()
