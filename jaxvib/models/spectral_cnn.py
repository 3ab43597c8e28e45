"""The spectrally normalised encoder of PGAST (Mushtaq et al.)."""

import math
from functools import partial

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.ad_checkpoint import checkpoint_name
from jaxtyping import Array, Float

from jaxvib.models.layers import bounded_weights


def _encode(layers: list[tuple[int, Array]], steps: int, window: Float[Array, " t"]) -> Float[Array, " d"]:
    """Each layer has its number of taps, and its kernel above its bias. Time is the last axis."""
    x, length = window[None], len(window)
    for count, weights in layers:
        padded = jnp.pad(x, ((0, 0), (count // 2, (count - 1) // 2)))
        z = weights.T @ jnp.concatenate([*(padded[:, i : i + length] for i in range(count)), jnp.ones((1, length))])
        x = nn.relu(z)
    x = jnp.where(checkpoint_name(z > 0, "on"), z, 0)
    spans = jnp.pad(x, ((0, 0), (0, -length % steps))).reshape(len(x) * steps, -1)
    return (spans @ jnp.full(spans.shape[1], 1 / spans.shape[1])).reshape(len(x), -1).T.ravel()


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
        layers = [
            (count, jnp.vstack(bounded_weights(count * before, width, f"conv{layer}", self.spectral_norm, train)))
            for layer, (count, before, width) in enumerate(zip(self.taps, (1, *self.widths), self.widths, strict=False))
        ]

        encode = partial(_encode, layers, 1 if whole else self.pooled)
        if jax.default_backend() != "cpu":
            return jax.vmap(encode)(windows)
        # One window fits a CPU's cache. To compute its layers again costs less than to fetch them from memory,
        # but for the last, whose signs are all that its gradient needs.
        return jax.lax.map(jax.checkpoint(encode, policy=jax.checkpoint_policies.save_only_these_names("on")), windows)

    @nn.nowrap
    def lipschitz_bound(self, length: int) -> float:
        """The bound on |f(x) - f(y)| / |x - y| under spectral norm, once its power iteration has settled.

        Spectral norm acts on the flattened kernel. Each sample meets that kernel once per tap, so a layer
        can stretch by sqrt(taps), not by 1. A mean over k steps shrinks by sqrt(k).
        """
        return math.sqrt(math.prod(self.taps) / math.ceil(length / self.pooled))
