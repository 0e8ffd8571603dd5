"""A trained network as the ONNX file that the service loads."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import nn


def export(network: nn.Module, planes: int, path: Path) -> None:
    file, size = io.BytesIO(), {2: "rows", 3: "columns"}
    example = torch.zeros(1, planes, 64, 64)
    torch.onnx.export(network, example, file, dynamo=False, input_names=["planes"], dynamic_axes={"planes": size})
    model = onnx.load_from_string(file.getvalue())
    _halve(model.graph)
    onnx.checker.check_model(model)
    onnx.save(model, path)


def _halve(graph: onnx.GraphProto) -> None:
    """Store the weights in 16 bits. The runtime widens them once, when it loads the file."""
    for weights in graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT:
            name, values = weights.name, numpy_helper.to_array(weights).astype(np.float16)
            weights.CopyFrom(numpy_helper.from_array(values, f"{name}.half"))
            graph.node.insert(0, helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT))
