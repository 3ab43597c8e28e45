"""PyTorch twins of the networks and objectives, for the speed benchmark. Parameter names mirror ours."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from flax import traverse_util
from torch import Tensor, nn
from torch.nn import functional

from jaxvib.losses.joint import VDR_SCALE
from jaxvib.losses.kernels import SOFTMAX_BANDWIDTH

EPSILON = 1e-6


class Attention(nn.Module):
    def __init__(self, width: int, length: int, heads: int, window: int, shift: int) -> None:
        super().__init__()
        self.heads, self.window, self.shift = heads, window, shift
        self.qkv, self.projection = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.position_bias = nn.Parameter(torch.zeros(heads, 2 * window - 1))
        steps = torch.arange(window)
        self.register_buffer("offsets", steps[:, None] - steps + window - 1, persistent=False)
        wrapped = (torch.arange(length) >= length - shift).view(-1, 1, window)
        self.register_buffer("mask", -1e9 * (wrapped[..., None] != wrapped[..., None, :]), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        batch, length, width = x.shape
        x = x.roll(-self.shift, 1) if self.shift else x
        q, k, v = self.qkv(x).view(batch, -1, self.window, 3, self.heads, width // self.heads).permute(3, 0, 1, 4, 2, 5)
        bias = self.position_bias[:, self.offsets]
        x = functional.scaled_dot_product_attention(q, k, v, bias + self.mask if self.shift else bias)
        x = self.projection(x.transpose(2, 3).reshape(batch, length, width))
        return x.roll(self.shift, 1) if self.shift else x


class Block(nn.Module):
    def __init__(self, width: int, length: int, heads: int, window: int, shift: int, ratio: int) -> None:
        super().__init__()
        self.attention_norm, self.mlp_norm = nn.LayerNorm(width, EPSILON), nn.LayerNorm(width, EPSILON)
        self.attention = Attention(width, length, heads, window, shift)
        self.expand, self.contract = nn.Linear(width, ratio * width), nn.Linear(ratio * width, width)

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.attention(self.attention_norm(x))
        return x + self.contract(functional.gelu(self.expand(self.mlp_norm(x)), approximate="tanh"))


class Fold(nn.Module):
    """Patch embedding, or with `merge`, patch merging."""

    def __init__(self, size: int, width: int, *, merge: bool) -> None:
        super().__init__()
        self.size = size
        self.norm = nn.LayerNorm(size, EPSILON) if merge else nn.Identity()
        self.linear = nn.Linear(size, width, bias=not merge)

    def forward(self, x: Tensor) -> Tensor:
        return self.linear(self.norm(x.reshape(len(x), -1, self.size)))


class Swin(nn.Module):
    """For lengths that the patches and windows divide."""

    def __init__(
        self,
        length: int,
        classes: int,
        *,
        patch: int,
        width: int,
        depths: tuple[int, ...],
        heads: int,
        window: int,
        mlp_ratio: int,
    ) -> None:
        super().__init__()
        self.backbone = nn.Sequential()
        self.backbone.add_module("embedding", Fold(patch, width, merge=False))
        length //= patch
        for stage, depth in enumerate(depths):
            if stage:
                width, heads, length = 2 * width, 2 * heads, length // 2
                self.backbone.add_module(f"merge{stage}", Fold(width, width, merge=True))
            for number in range(depth):
                block = Block(width, length, heads, window, number % 2 * (window // 2), mlp_ratio)
                self.backbone.add_module(f"block{stage}_{number}", block)
        self.backbone.add_module("norm", nn.LayerNorm(width, EPSILON))
        self.head = nn.Linear(width, classes)

    def forward(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        features = self.backbone(windows).mean(1)
        return features, self.head(features)


def uctl_loss(network: Swin, windows: Tensor, labels: Tensor, classification_share: float, vdr_share: float) -> Tensor:
    """UCTL's objective after the warm-up. Source windows come first."""
    n = len(labels)
    features, logits = network(windows)
    distances, decisions = (torch.cdist(x, x).square() for x in (features, logits.softmax(1)))
    distances = distances / (distances.detach().sum() / (2 * n * (2 * n - 1)))
    decisions = decisions / SOFTMAX_BANDWIDTH
    signs = torch.tensor([[1.0, -1.0], [-1.0, 1.0]])
    gaussian = (-distances - decisions).exp().view(2, n, 2, n)
    student = ((1 + distances) * (1 + decisions)).pow(-0.8).view(2, n, 2, n)
    student = student - student.mean(1, keepdim=True)
    student = student - student.mean(3, keepdim=True)
    mmsd, vdr = ((signs * kernel.square().mean((1, 3))).sum() for kernel in (gaussian, student))
    alignment = vdr_share * VDR_SCALE * vdr + (1 - vdr_share) * mmsd
    return classification_share * functional.cross_entropy(logits[:n], labels) + (1 - classification_share) * alignment


def state_dict(params: Mapping[str, Any]) -> dict[str, Tensor]:
    """Flax parameters, or their gradients, under PyTorch's names and layout."""
    return {
        name.replace(".kernel", ".weight").replace(".scale", ".weight"): torch.tensor(
            np.array(value.T if name.endswith("kernel") else value)
        )
        for name, value in traverse_util.flatten_dict(dict(params), sep=".").items()
    }
