"""Pieces shared by the backbones. Those with weights are called inside a compact module.

Every layer is one flat matrix product. XLA's CPU backend runs those well, also under `vmap` and `scan`,
where its convolution gradients slow down many times over.
"""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

# The name of the axis along which a batch is spread over devices.
DEVICE_AXIS = "devices"


def dense(
    x: Array, width: int, name: str, *, spectral_norm: bool = False, train: bool = False, **options: Any
) -> Array:
    """A linear layer on the last axis. `spectral_norm` divides its kernel by its largest singular value."""
    rows = x.reshape(-1, x.shape[-1])
    layer = nn.Dense(width, name=name, **options)
    rows = nn.SpectralNorm(layer, name=f"{name}_norm")(rows, update_stats=train) if spectral_norm else layer(rows)
    return rows.reshape(*x.shape[:-1], width)


def taps(x: Float[Array, "n t c"], count: int, stride: int = 1) -> Float[Array, "n steps taps"]:
    """Each step's `count` neighbours side by side, zero beyond the ends. `dense` of this is a convolution."""
    length = x.shape[1]
    x = jnp.pad(x, ((0, 0), (count // 2, (count - 1) // 2), (0, 0)))
    return jnp.concatenate([jax.lax.slice_in_dim(x, i, i + length, stride, axis=1) for i in range(count)], axis=-1)


def pad_to_multiple(x: Float[Array, "n t c"], size: int) -> Float[Array, "n padded c"]:
    return jnp.pad(x, ((0, 0), (0, -x.shape[1] % size), (0, 0)))


def fold(x: Float[Array, "n t c"], size: int) -> Float[Array, "n groups wide"]:
    """Every `size` consecutive steps side by side."""
    return pad_to_multiple(x, size).reshape(len(x), -1, size * x.shape[-1])


def pool(x: Float[Array, "n t c"], steps: int) -> Float[Array, "n flat"]:
    """The means of `steps` equal spans of time, flattened."""
    return pad_to_multiple(x, steps).reshape(len(x), steps, -1, x.shape[-1]).mean(axis=2).reshape(len(x), -1)
