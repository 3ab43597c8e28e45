"""What the twins' kernel losses share. Distances stay in float32 under autocast, as ours do."""

import torch
from torch import Tensor

SOFTMAX_BANDWIDTH = 1.68


def squared_distances(points: Tensor) -> Tensor:
    with torch.autocast(points.device.type, enabled=False):
        points = points.float() - points.float().mean(0)
        norms = points.square().sum(1)
        return torch.addmm(norms[:, None] + norms, points, points.T, alpha=-2).clamp_min(0)


def relative_distances(points: Tensor) -> Tensor:
    distances = squared_distances(points)
    return distances / (distances.detach().sum() / (len(points) * (len(points) - 1)))


def contrast(gram: Tensor, n: int) -> Tensor:
    means = gram.reshape(2, n, 2, n).mean((1, 3))
    return 2 * means.trace() - means.sum()
