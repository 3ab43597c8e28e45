"""The two halves of a domain-adversarial game."""

from functools import partial

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float


def reverse_gradient(x: Array) -> Array:
    """x itself, with its gradient negated.

    >>> float(jax.grad(reverse_gradient)(3.0))
    -1.0
    """
    return 2 * jax.lax.stop_gradient(x) - x


@partial(jax.jit, static_argnames="n")
def domain_confusion(scores: Float[Array, " all"], weights: Float[Array, " all"], n: int) -> Float[Array, ""]:
    """A critic's cross-entropy at telling the first `n` rows from the rest. Each domain counts half."""
    source = jnp.average(jax.nn.softplus(-scores[:n]), weights=weights[:n])
    return (source + jnp.average(jax.nn.softplus(scores[n:]), weights=weights[n:])) / 2
