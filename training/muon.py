"""Muon (Jordan et al., 2024). PyTorch's own works in bfloat16, which takes most processors as long as all the rest."""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95
NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    def step(self) -> None:
        [group] = self.param_groups
        for weights in group["params"]:
            mean = self.state[weights].setdefault("mean", torch.zeros_like(weights)).lerp_(weights.grad, 1 - MOMENTUM)
            size = 0.2 * max(weights.shape) ** 0.5  # Steps are then as large as Adam's.
            weights.data.mul_(1 - group["lr"] * group["weight_decay"])
            weights.data.sub_(_orthogonal(weights.grad.lerp(mean, MOMENTUM)), alpha=group["lr"] * size)


def _orthogonal(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix, (first, third, fifth) = matrix / matrix.norm().clamp(min=1e-7), NEWTON_SCHULZ
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=third, alpha=fifth), matrix, beta=first)
    return matrix
