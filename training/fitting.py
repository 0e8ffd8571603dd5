"""The training loop, which both networks share."""

import time
from collections.abc import Iterator

import torch
from torch import Tensor, nn

LEARNING_RATE = 2e-3
WEIGHT_DECAY = 0.03
WARM_UP = 200  # Steps.
COOLING = 0.7  # The share of the steps over which the rate falls to nothing.
REPORTS = 40


def fit(network: nn.Module, batches: Iterator[Tensor], steps: int) -> None:
    """Each of `batches` is a loss. Muon for the weights, and Adam for the biases."""
    weights, biases = ([each for each in network.parameters() if each.ndim == rank] for rank in (2, 1))
    optimisers = (
        torch.optim.Muon(weights, LEARNING_RATE, WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Adam(biases, LEARNING_RATE / 2, fused=True),
    )
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: min(1, (step + 1) / WARM_UP, (1 - step / steps) / COOLING))
        for each in optimisers
    ]
    start, losses = time.monotonic(), []
    for step, loss in zip(range(1, steps + 1), batches, strict=False):
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, error_if_nonfinite=True, foreach=True)
        for stage in (*optimisers, *schedules):
            stage.step()
        losses.append(loss.item())
        if step % max(1, steps // REPORTS) == 0:
            minutes, name = (time.monotonic() - start) / 60, type(network).__name__
            print(f"{name} step {step}, {minutes:.1f} min: loss {sum(losses) / len(losses):.4f}", flush=True)
            losses.clear()
