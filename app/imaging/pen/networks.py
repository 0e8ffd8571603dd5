"""The two trained networks, run on the caller's thread. `training/` makes them."""

import functools
from pathlib import Path
from typing import Literal

import numpy as np
import onnxruntime

from app.imaging.pen.planes import Planes

WEIGHTS = Path(__file__).with_name("weights")
Network = Literal["locator", "separator"]


def logits(network: Network, planes: Planes) -> Planes:
    """Log odds: above 0 is more likely than not."""
    return np.asarray(_session(network).run(None, {"planes": planes[None]})[0][0], np.float32)


@functools.cache
def _session(network: Network) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Callers run one extraction a thread.
    # Both keep memory for each size of input that they have seen, and nearly every page has its own.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(WEIGHTS / f"{network}.onnx", options, ["CPUExecutionProvider"])
