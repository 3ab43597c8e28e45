"""UCTL."""

from collections import OrderedDict
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from experiments.speed.twins.kernels import SOFTMAX_BANDWIDTH, contrast, relative_distances, squared_distances

VDR_SCALE = 5.0
EPSILON = 1e-6


class Attention(nn.Module):
    def __init__(self, width: int, length: int, heads: int, window: int, shift: int) -> None:
        super().__init__()
        self.heads, self.window, self.shift = heads, window, shift
        self.qkv_norm = nn.LayerNorm(width, EPSILON)
        self.qkv, self.projection = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.position_bias = nn.Parameter(torch.zeros(heads, 2 * window - 1))
        steps = torch.arange(window)
        self.register_buffer("offsets", steps[:, None] - steps + window - 1, persistent=False)
        wrapped = (torch.arange(length) >= length - shift).view(-1, 1, window)
        self.register_buffer("mask", -1e9 * (wrapped[..., None] != wrapped[..., None, :]), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        batch, length, width = x.shape
        x = self.qkv_norm(x.roll(-self.shift, 1) if self.shift else x)
        q, k, v = self.qkv(x).view(-1, self.window, 3, self.heads, width // self.heads).permute(2, 0, 3, 1, 4)
        bias = self.position_bias[None, :, self.offsets]
        if self.shift:
            bias = (bias + self.mask).repeat(batch, 1, 1, 1)
        x = functional.scaled_dot_product_attention(q, k, v, bias)  # Its fused kernels take four axes.
        x = self.projection(x.transpose(1, 2).reshape(batch, length, width))
        return x.roll(self.shift, 1) if self.shift else x


class Block(nn.Module):
    def __init__(self, width: int, length: int, heads: int, window: int, shift: int, ratio: int) -> None:
        super().__init__()
        self.expand_norm = nn.LayerNorm(width, EPSILON)
        self.attention = Attention(width, length, heads, window, shift)
        self.expand, self.contract = nn.Linear(width, ratio * width), nn.Linear(ratio * width, width)

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.attention(x)
        return x + self.contract(functional.gelu(self.expand(self.expand_norm(x)), approximate="tanh"))


class Fold(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size

    def forward(self, x: Tensor) -> Tensor:
        return x.reshape(len(x), -1, self.size)


class Uctl(nn.Module):
    """For lengths that the patches and windows divide."""

    def __init__(self, config: dict[str, Any], classes: int) -> None:
        super().__init__()
        self.weights, sizes = config["loss"], config["network"]["swin"]
        width, heads, window = sizes["width"], sizes["heads"], sizes["window"]
        length = config["windows"]["length"] // sizes["patch"]
        layers = OrderedDict(
            patches=Fold(sizes["patch"]), embedding=nn.Sequential(OrderedDict(linear=nn.Linear(sizes["patch"], width)))
        )
        for stage, depth in enumerate(sizes["depths"]):
            if stage:
                width, heads, length = 2 * width, 2 * heads, length // 2
                layers[f"pairs{stage}"], layers[f"merge{stage}_norm"] = Fold(width), nn.LayerNorm(width, EPSILON)
                layers[f"merge{stage}"] = nn.Linear(width, width, bias=False)
            for number in range(depth):
                shift = number % 2 * (window // 2)
                layers[f"block{stage}_{number}"] = Block(width, length, heads, window, shift, sizes["mlp_ratio"])
        self.backbone = nn.Sequential(layers | {"norm": nn.LayerNorm(width, EPSILON)})
        self.head = nn.Linear(width, classes)

    def logits(self, windows: Tensor) -> Tensor:
        return self.head(self.backbone(windows).mean(1))

    def forward(self, windows: Tensor, labels: Tensor) -> Tensor:
        """The objective after the warm-up. Source windows come first."""
        n, features = len(labels), self.backbone(windows).mean(1)
        logits = self.head(features).float()
        distances, decisions = relative_distances(features), squared_distances(logits.softmax(1)) / SOFTMAX_BANDWIDTH
        student = ((1 + distances) * (1 + decisions)).pow(-0.8).view(2, n, 2, n)
        student = student - student.mean(1, keepdim=True)
        student = student - student.mean(3, keepdim=True)
        mmsd, vdr = contrast((-2 * (distances + decisions)).exp(), n), contrast(student.square(), n)
        a, b = self.weights["classification_share"], self.weights["vdr_share"]
        return a * functional.cross_entropy(logits[:n], labels) + (1 - a) * (b * VDR_SCALE * vdr + (1 - b) * mmsd)
