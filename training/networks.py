"""The locator and the separator: small U-Nets of plain convolutions, which ONNX Runtime runs fastest."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

LOCATOR_OUTPUTS = 9  # Signature, other handwriting, print, a signature's core, a cheque's front, and four ways up.


class Convolution(nn.Module):
    """Its weights are one matrix, which is what Muon optimises."""

    def __init__(self, inputs: int, outputs: int, side: int = 3, stride: int = 1, dilation: int = 1, gain: float = 1):
        super().__init__()
        fan_in = inputs * side**2
        self.weight = nn.Parameter(torch.randn(outputs, fan_in) * gain / math.sqrt(fan_in))
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.shape = outputs, side, side, inputs
        self.options = stride, dilation * ((side - 1) // 2), dilation

    def forward(self, planes: Tensor) -> Tensor:
        return functional.conv2d(planes, self.weight.view(self.shape).permute(0, 3, 1, 2), self.bias, *self.options)


class Residuals(nn.Module):
    def __init__(self, width: int, dilations: Sequence[int]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Convolution(width, width, dilation=each, gain=0.5) for each in dilations)

    def forward(self, planes: Tensor) -> Tensor:
        for layer in self.layers:
            planes = (layer(planes) + planes).relu()
        return planes


class Down(nn.Module):
    def __init__(self, inputs: int, width: int, dilations: Sequence[int], side: int = 3) -> None:
        super().__init__()
        self.halve, self.rest = Convolution(inputs, width, side, stride=2, gain=1.4), Residuals(width, dilations)

    def forward(self, planes: Tensor) -> Tensor:
        return self.rest(self.halve(planes).relu())


class Up(nn.Module):
    def __init__(self, inputs: int, width: int, dilations: Sequence[int] = (1,)) -> None:
        super().__init__()
        self.narrow, self.rest = Convolution(inputs, width, 1, gain=0.7), Residuals(width, dilations)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        return self.rest(functional.interpolate(self.narrow(coarse), scale_factor=2.0) + fine)


class Locator(nn.Module):
    """Sees a whole page at once, as what makes handwriting a signature is mostly where it stands."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                Down(4, 16, (), side=4),
                Down(16, 32, (1,)),
                Down(32, 48, (1,)),
                Down(48, 64, (1, 2, 1)),
                Down(64, 80, (1, 2, 4, 1)),
            ]
        )
        self.page = nn.Sequential(Convolution(160, 80, 1), nn.ReLU(), Convolution(80, 80, 1, gain=0.3))
        self.up = nn.ModuleList([Up(80, 64, (1, 2)), Up(64, 48), Up(48, 32, ())])
        self.head = nn.Sequential(nn.ReLU(), Convolution(32, 16), nn.ReLU(), Convolution(16, LOCATOR_OUTPUTS, 1))

    def forward(self, planes: Tensor) -> Tensor:
        levels = [planes := down(planes) for down in self.down]
        summary = torch.cat([planes.mean((2, 3), keepdim=True), planes.amax((2, 3), keepdim=True)], 1)
        planes = planes + self.page(summary)
        for up, fine in zip(self.up, levels[-2:0:-1], strict=True):
            planes = up(planes, fine)
        return self.head(planes)


class Separator(nn.Module):
    """Sees the place of one signature at about 200 dpi, and says of each pixel whether a pen made it."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [Down(3, 16, (1,), side=4), Down(16, 32, (1,)), Down(32, 48, (1, 1)), Down(48, 64, (1, 2, 4, 1))]
        )
        self.up = nn.ModuleList([Up(64, 48), Up(48, 32), Up(32, 16)])
        self.head = Convolution(16, 4, 1)

    def forward(self, planes: Tensor) -> Tensor:
        levels = [planes := down(planes) for down in self.down]
        for up, fine in zip(self.up, levels[-2::-1], strict=True):
            planes = up(planes, fine)
        return functional.pixel_shuffle(self.head(planes), 2)
