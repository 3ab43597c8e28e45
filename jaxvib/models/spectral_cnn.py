"""The spectrally normalised encoder of PGAST (Mushtaq et al.)."""

import math

import flax.linen as nn
from jaxtyping import Array, Float

from jaxvib.models.layers import bounded_weights
from jaxvib.models.operations import encode


class SpectralCnn(nn.Module):
    """Convolutions with ReLU, averaged to `pooled` steps, or over the `whole` window."""

    widths: tuple[int, ...]
    taps: tuple[int, ...]
    pooled: int
    spectral_norm: bool

    @nn.compact
    def __call__(
        self, windows: Float[Array, "n t"], train: bool = False, *, whole: bool = False
    ) -> Float[Array, "n d"]:
        layers = []
        for layer, (taps, before, width) in enumerate(zip(self.taps, (1, *self.widths), self.widths, strict=False)):
            kernel, bias = bounded_weights(taps * before, width, f"conv{layer}", self.spectral_norm, train)
            layers.append((kernel.reshape(taps, before, width), bias))
        return encode(windows, layers, 1 if whole else self.pooled)

    @nn.nowrap
    def lipschitz_bound(self, length: int) -> float:
        """The bound on |f(x) - f(y)| / |x - y| under spectral norm, once its power iteration has settled.

        Spectral norm acts on the flattened kernel. Each sample meets that kernel once per tap, so a layer
        can stretch by sqrt(taps), not by 1. A mean over k steps shrinks by sqrt(k).
        """
        return math.sqrt(math.prod(self.taps) / math.ceil(length / self.pooled))
