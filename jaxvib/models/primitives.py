"""The Swin Transformer's arithmetic, with its gradients written out.

XLA's CPU backend is several times slower at a reduction along a short last axis, and at products with a
transposed side, than at the equal forms here. A barrier keeps it from turning them back.
"""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax.lax import optimization_barrier
from jaxtyping import Array, Float

EPSILON = 1e-6


def _mean(rows: Array) -> Array:
    weights = np.full(rows.shape[1], 1 / rows.shape[1], np.float32)
    return jnp.matmul(rows, weights, precision=jax.lax.Precision.HIGHEST)[:, None]


@jax.custom_vjp
def standardize(rows: Float[Array, "n c"]) -> Float[Array, "n c"]:
    """Each row less its mean, over its deviation."""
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
def attend(
    query: Float[Array, "n w d"], key: Float[Array, "n w d"], value: Float[Array, "n w d"], bias: Float[Array, "k w w"]
) -> Float[Array, "n w d"]:
    """softmax(query key' + bias) value, for each of n windows. The k biases repeat."""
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
def bfloat16_product(rows: Float[Array, "n c"], kernel: Float[Array, "c d"]) -> Float[Array, "n d"]:
    """The product of the two rounded to bfloat16, summed in float32. So are the products of its gradient."""
    return _product_forward(rows, kernel)[0]


def _product_forward(rows: Array, kernel: Array) -> tuple[Array, tuple[Array, ...]]:
    rounded = tuple(optimization_barrier(x.astype(jnp.bfloat16).ravel()).reshape(x.shape) for x in (rows, kernel))
    return jnp.matmul(*rounded, preferred_element_type=jnp.float32), rounded


def _product_backward(kept: tuple[Array, ...], slope: Array) -> tuple[Array, Array]:
    rows, kernel = kept
    return bfloat16_product(slope, kernel.T), bfloat16_product(rows.T, slope)


bfloat16_product.defvjp(_product_forward, _product_backward)

PRODUCTS: dict[str, Callable[[Array, Array], Array]] = {"float32": jnp.matmul, "bfloat16": bfloat16_product}
