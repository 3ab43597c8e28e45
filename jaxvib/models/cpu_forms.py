"""The functions of `operations`, in the forms that XLA's CPU backend runs fastest.

It is several times slower at a reduction along a short last axis, and at products with a transposed side, than at
the written-out gradients here. A barrier keeps it from turning them back. Its convolution gradients slow down many
times over inside a loop, where a flat matrix product does not.
"""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax.ad_checkpoint import checkpoint_name
from jax.lax import optimization_barrier
from jaxtyping import Array

from jaxvib.models.layers import fold

EPSILON = 1e-6


def _mean(rows: Array) -> Array:
    weights = np.full(rows.shape[1], 1 / rows.shape[1], np.float32)
    return (rows @ weights)[:, None]


@jax.custom_vjp
def standardize(rows: Array) -> Array:
    return _standardize_forward(rows)[0]


def _standardize_forward(rows: Array) -> tuple[Array, tuple[Array, Array]]:
    centred = rows - _mean(rows)
    gain = jax.lax.rsqrt(_mean(centred * centred) + EPSILON)
    return (standard := centred * gain), (standard, gain)


def _standardize_backward(kept: tuple[Array, Array], slope: Array) -> tuple[Array]:
    standard, gain = kept
    return (gain * (slope - _mean(slope) - standard * _mean(slope * standard)),)


standardize.defvjp(_standardize_forward, _standardize_backward)


@jax.custom_vjp
def attend(query: Array, key: Array, value: Array, bias: Array) -> Array:
    return _attend_forward(query, key, value, bias)[0]


def _attend_forward(query: Array, key: Array, value: Array, bias: Array) -> tuple[Array, tuple[Array, ...]]:
    scores = (query @ key.mT).reshape(-1, bias.size) + bias.ravel()
    weights = jax.nn.softmax(optimization_barrier(scores.reshape(-1, key.shape[1]).T), axis=0).T
    weights = weights.reshape(-1, *bias.shape[1:])
    return weights @ value, (query, key, value, bias, weights)


def _attend_backward(kept: tuple[Array, ...], slope: Array) -> tuple[Array, ...]:
    query, key, value, bias, weights = kept
    rows, pull = (x.reshape(-1, key.shape[1]) for x in (weights, slope @ value.mT))
    scores = (rows * (pull - key.shape[1] * _mean(pull * rows))).reshape(weights.shape)
    return (
        scores @ key,
        optimization_barrier(scores.mT) @ query,
        optimization_barrier(weights.mT) @ slope,
        scores.reshape(-1, bias.size).sum(axis=0).reshape(bias.shape),
    )


attend.defvjp(_attend_forward, _attend_backward)


@jax.custom_vjp
def bfloat16_product(rows: Array, kernel: Array) -> Array:
    return _product_forward(rows, kernel)[0]


def _product_forward(rows: Array, kernel: Array) -> tuple[Array, tuple[Array, ...]]:
    rounded = tuple(optimization_barrier(x.astype(jnp.bfloat16).ravel()).reshape(x.shape) for x in (rows, kernel))
    return jnp.matmul(*rounded, precision="default", preferred_element_type=jnp.float32), rounded


def _product_backward(kept: tuple[Array, ...], slope: Array) -> tuple[Array, Array]:
    rows, kernel = kept
    return bfloat16_product(slope, kernel.T), bfloat16_product(rows.T, slope)


bfloat16_product.defvjp(_product_forward, _product_backward)


def convolve(x: Array, kernel: Array, stride: int) -> Array:
    """Each step's neighbours side by side, times the flattened kernel."""
    taps, channels, width = kernel.shape
    steps = -(-x.shape[1] // stride)
    x = fold(jnp.pad(x, ((0, 0), (taps // 2, (taps - 1) // 2), (0, 0))), stride)
    shifted = [x[:, i : i + steps, : (taps - i * stride) * channels] for i in range(-(-taps // stride))]
    neighbours = jnp.concatenate(shifted, axis=-1).reshape(-1, taps * channels)
    return (neighbours @ kernel.reshape(-1, width)).reshape(len(x), steps, width)


def encode(windows: Array, layers: Sequence[tuple[Array, Array]], steps: int) -> Array:
    """One window at a time, which fits the cache, and with time as the last axis.

    To compute a window's layers again costs less than to fetch them from memory. Only the last layer's signs are
    kept, since they are all that its gradient needs.
    """
    length = windows.shape[1]
    stacked = [(len(kernel), jnp.vstack([kernel.reshape(-1, len(bias)), bias])) for kernel, bias in layers]

    def encode_one(window: Array) -> Array:
        x = window[None]
        for taps, weights in stacked:
            padded = jnp.pad(x, ((0, 0), (taps // 2, (taps - 1) // 2)))
            z = weights.T @ jnp.concatenate([*(padded[:, i : i + length] for i in range(taps)), jnp.ones((1, length))])
            x = jax.nn.relu(z)
        x = jnp.where(checkpoint_name(z > 0, "signs"), z, 0)
        spans = jnp.pad(x, ((0, 0), (0, -length % steps))).reshape(len(x) * steps, -1)
        return (spans @ jnp.full(spans.shape[1], 1 / spans.shape[1])).reshape(len(x), -1).T.ravel()

    keep_signs = jax.checkpoint_policies.save_only_these_names("signs")
    return jax.lax.map(jax.checkpoint(encode_one, policy=keep_signs), windows)
