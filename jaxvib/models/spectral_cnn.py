"""The spectrally normalised encoder of PGAST (Mushtaq et al.)."""

import math

import flax.linen as nn
from jaxtyping import Array, Float

from jaxvib.models.layers import dense, pool, taps


class SpectralCnn(nn.Module):
    """Convolutions with ReLU, averaged to `pooled` steps."""

    widths: tuple[int, ...]
    taps: tuple[int, ...]
    pooled: int
    spectral_norm: bool

    @nn.compact
    def __call__(self, windows: Float[Array, "n t"], train: bool = False) -> Float[Array, "n d"]:
        x = windows[..., None]
        for layer, (width, count) in enumerate(zip(self.widths, self.taps, strict=True)):
            x = nn.relu(dense(taps(x, count), width, f"conv{layer}", spectral_norm=self.spectral_norm, train=train))
        return pool(x, self.pooled)

    @nn.nowrap
    def lipschitz_bound(self, length: int) -> float:
        """The bound on |f(x) - f(y)| / |x - y| under spectral norm, once its power iteration has settled.

        Spectral norm acts on the flattened kernel. Each sample meets that kernel once per tap, so a layer
        can stretch by sqrt(taps), not by 1. A mean over k steps shrinks by sqrt(k).
        """
        return math.sqrt(math.prod(self.taps) / math.ceil(length / self.pooled))
