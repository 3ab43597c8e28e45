"""Pieces shared by the backbones. Those with weights are called inside a compact module."""

from typing import Any

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Float

# The name of the axis along which a batch is spread over devices.
DEVICE_AXIS = "devices"


class Weights(nn.Module):
    """A linear layer's kernel and bias, for a caller that applies them in a way of its own."""

    inputs: int
    outputs: int
    use_bias: bool = True

    @nn.compact
    def __call__(self) -> tuple[Array, Array]:
        kernel = self.param("kernel", nn.initializers.lecun_normal(), (self.inputs, self.outputs))
        return kernel, self.param("bias", nn.initializers.zeros, self.outputs) if self.use_bias else jnp.zeros(())


def bounded_weights(inputs: int, outputs: int, name: str, spectral_norm: bool, train: bool) -> tuple[Array, Array]:
    """A kernel and a bias. `spectral_norm` divides the kernel by its largest singular value."""
    weights = Weights(inputs, outputs, name=name)
    return nn.SpectralNorm(weights, name=f"{name}_norm")(update_stats=train) if spectral_norm else weights()


def dense(x: Array, width: int, name: str, **options: Any) -> Array:
    """A linear layer on the last axis."""
    return nn.Dense(width, name=name, **options)(x.reshape(-1, x.shape[-1])).reshape(*x.shape[:-1], width)


def pad_to_multiple(x: Float[Array, "n t c"], size: int) -> Float[Array, "n padded c"]:
    return jnp.pad(x, ((0, 0), (0, -x.shape[1] % size), (0, 0)))


def fold(x: Float[Array, "n t c"], size: int) -> Float[Array, "n groups wide"]:
    """Every `size` consecutive steps side by side."""
    return pad_to_multiple(x, size).reshape(len(x), -1, size * x.shape[-1])


def pool(x: Float[Array, "n t c"], steps: int) -> Float[Array, "n flat"]:
    """The means of `steps` equal spans of time, flattened."""
    return pad_to_multiple(x, steps).reshape(len(x), steps, -1, x.shape[-1]).mean(axis=2).reshape(len(x), -1)


def normalize(windows: Float[Array, "n t"], standardize: bool) -> Float[Array, "n t"]:
    """Each window centred and, if `standardize`, of unit variance."""
    windows = windows - windows.mean(axis=-1, keepdims=True)
    if not standardize:
        return windows
    deviation = windows.std(axis=-1, keepdims=True)
    return windows / jnp.where(deviation > 0, deviation, 1)
