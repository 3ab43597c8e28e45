"""JAN on the plain CNN."""

from collections import OrderedDict
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from experiments.speed.twins.kernels import SOFTMAX_BANDWIDTH, contrast, relative_distances, squared_distances


class Jan(nn.Module):
    def __init__(self, config: dict[str, Any], classes: int) -> None:
        super().__init__()
        self.weight, sizes = config["loss"]["weight"], config["network"]["cnn"]
        layers: OrderedDict[str, nn.Module] = OrderedDict()
        for number, (before, width) in enumerate(pairwise((1, *sizes["widths"]))):
            taps = 3 if number else 15
            layers[f"conv{number}"] = nn.Conv1d(before, width, taps, stride=2, padding=taps // 2, bias=False)
            layers[f"norm{number}"], layers[f"relu{number}"] = nn.BatchNorm1d(width), nn.ReLU(inplace=True)
        layers |= {"pool": nn.AdaptiveAvgPool1d(1), "flat": nn.Flatten()}
        self.backbone = nn.Sequential(layers | {"hidden": nn.Linear(width, sizes["features"]), "relu": nn.ReLU()})
        self.head = nn.Linear(sizes["features"], classes)
        self.register_buffer("octaves", 2.0 ** torch.arange(-2, 3).view(-1, 1, 1), persistent=False)

    def logits(self, windows: Tensor) -> Tensor:
        return self.head(self.backbone(windows[:, None]))

    def forward(self, windows: Tensor, labels: Tensor, fade: float = 1.0) -> Tensor:
        n, features = len(labels), self.backbone(windows[:, None])
        logits = self.head(features).float()
        decisions = (-squared_distances(logits.softmax(1)) / SOFTMAX_BANDWIDTH).exp()
        gram = (-relative_distances(features) / self.octaves).exp().sum(0) * decisions
        return functional.cross_entropy(logits[:n], labels) + self.weight * fade * contrast(gram, n)
