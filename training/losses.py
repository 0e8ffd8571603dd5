"""How wrong each network is on a batch, for each example in it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.batches import Batch
from training.scenes.sheet import Layer

FAINTEST = 0.1  # Darkness. Paler pixels are not ink whatever the separator says, so it is hardly taught them.


def separator_loss(network: nn.Module, batch: Batch) -> Tensor:
    planes, pen = batch
    weights = (planes[:, :1].float() / (2.5 * FAINTEST)).clip(0.1, 1) ** 2
    errors = functional.binary_cross_entropy_with_logits(_run(network, planes), pen.float(), weights, reduction="none")
    # By the root of its ink, so that a patch of dense pattern does not outweigh all the others.
    return errors.sum((1, 2, 3)) / (weights.sum((1, 2, 3)) * 3000).sqrt()


def locator_loss(network: nn.Module, batch: Batch) -> Tensor:
    planes, cells, way_up, weights = batch
    answer, cells = _run(network, planes), cells.float()
    errors = functional.binary_cross_entropy_with_logits(answer[:, : len(Layer)], cells, reduction="none")
    marks = (errors.sum((2, 3)) * weights).sum(1) / cells[0, 0].numel() ** 0.5 / 30
    fronts = cells[:, Layer.FRONT]
    where = torch.where(fronts.amax((1, 2), keepdim=True) > 0, fronts, cells[:, Layer.PRINT])
    wrong_way = -(answer[:, len(Layer) :].log_softmax(1) * way_up[:, :, None, None]).sum(1)
    return marks + 0.25 * (wrong_way * where).sum((1, 2)) / (where.sum((1, 2)) + 50)


def _run(network: nn.Module, planes: Tensor) -> Tensor:
    return network(planes.to(torch.float32, memory_format=torch.channels_last))
