"""The training loop, which both networks share."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from torch import Tensor, nn

from training.batches import Batch
from training.muon import Muon

LEARNING_RATE = 2e-3
WEIGHT_DECAY = 0.03
WARM_UP = 200  # Steps.
COOLING = 0.7  # The share of the steps over which the rate falls to nothing.
CHECKPOINTS = 40


def fit(
    network: nn.Module,
    loss_of: Callable[[nn.Module, Batch], Tensor],
    examples_from: Callable[[int], Iterator[list[Batch]]],
    steps: int,
    checkpoint: Path,
) -> None:
    """Muon for the weights, and Adam for the biases. It goes on from the checkpoint, if there is one."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network.to(device)
    weights, biases = ([each for each in network.parameters() if each.ndim == rank] for rank in (2, 1))
    optimisers = (
        Muon(weights, WEIGHT_DECAY),
        torch.optim.Adam(biases, fused=True),
    )
    done, states = torch.load(checkpoint, device) if checkpoint.exists() else (0, [])
    for part, state in zip((network, *optimisers), states, strict=False):
        part.load_state_dict(state)

    start, losses = time.monotonic(), []
    for step, batches in zip(range(done + 1, steps + 1), examples_from(done), strict=False):
        network.zero_grad()
        placed = ([field.to(device, non_blocking=True) for field in batch] for batch in batches)
        loss = torch.cat([loss_of(network, batch) for batch in placed]).mean()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        for optimiser, rate in zip(optimisers, (LEARNING_RATE, LEARNING_RATE / 2), strict=True):
            optimiser.param_groups[0]["lr"] = rate * min(1, step / WARM_UP, (steps + 1 - step) / steps / COOLING)
            optimiser.step()
        losses.append(loss.detach())
        if step % max(1, steps // CHECKPOINTS) == 0:
            minutes, mean = (time.monotonic() - start) / 60, torch.stack(losses).mean()
            if not mean.isfinite():
                raise SystemExit(f"{checkpoint.stem} diverged before step {step}.")
            print(f"{checkpoint.stem} step {step}, {minutes:.1f} min: loss {mean:.4f}", flush=True)
            torch.save((step, [part.state_dict() for part in (network, *optimisers)]), checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            losses.clear()
    network.cpu()
