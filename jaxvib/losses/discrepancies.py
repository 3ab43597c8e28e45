"""Distances between a source and a target batch. All estimators are the biased ones.

`gram` is a kernel matrix over both batches stacked, with the `n` source rows first. The joint form of
a discrepancy is the same function of the element-wise product of two such matrices.
"""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

_matmul = partial(jnp.matmul, precision=jax.lax.Precision.HIGHEST)


def _contrast(statistic: Callable[[Array], Array], gram: Array, n: int) -> Array:
    return statistic(gram[:n, :n]) + statistic(gram[n:, n:]) - 2 * statistic(gram[:n, n:])


@partial(jax.jit, static_argnames="n")
def mmd(gram: Float[Array, "all all"], n: int) -> Float[Array, ""]:
    """Squared maximum mean discrepancy: mean(Kss) + mean(Ktt) - 2 mean(Kst).

    >>> float(mmd(jnp.eye(4), 2))
    1.0
    """
    return _contrast(jnp.mean, gram, n)


@partial(jax.jit, static_argnames="n")
def mmsd(gram: Float[Array, "all all"], n: int) -> Float[Array, ""]:
    """Maximum mean square discrepancy (Qian et al., 2023): the MMD of the squared kernel."""
    return mmd(gram**2, n)


@partial(jax.jit, static_argnames="n")
def vdr(gram: Float[Array, "all all"], n: int) -> Float[Array, ""]:
    """Variance discrepancy representation (Qian et al., 2024): MMSD with each block doubly centred."""

    def centred_power(block: Array) -> Array:
        block = block - block.mean(axis=0)
        return jnp.mean((block - block.mean(axis=1, keepdims=True)) ** 2)

    return _contrast(centred_power, gram, n)


def _class_contrast(source_shares: Array, target_shares: Array) -> tuple[Array, Array]:
    """Per class, row weights that give source mean minus target mean; and whether both batches hold it."""
    source_total, target_total = source_shares.sum(axis=0), target_shares.sum(axis=0)
    weights = jnp.concatenate(
        [source_shares / jnp.maximum(source_total, 1e-12), -target_shares / jnp.maximum(target_total, 1e-12)]
    )
    return weights.T, (source_total > 0) & (target_total > 0)


@jax.jit
def local_mmd(
    gram: Float[Array, "all all"], source_shares: Float[Array, "n c"], target_shares: Float[Array, "m c"]
) -> Float[Array, ""]:
    """LMMD (Zhu et al., 2021): the mean over classes of the MMD between rows weighted by class share.

    A class that either batch lacks is left out.
    """
    weights, present = _class_contrast(source_shares, target_shares)
    per_class = jnp.sum(_matmul(weights, gram) * weights, axis=1)
    return jnp.sum(per_class * present) / jnp.maximum(present.sum(), 1)


@jax.jit
def class_mean_distance(
    features: Float[Array, "all d"], source_shares: Float[Array, "n c"], target_shares: Float[Array, "m c"]
) -> Float[Array, ""]:
    """The sum over classes of |source mean - target mean|^2. A class that either batch lacks adds nothing."""
    weights, present = _class_contrast(source_shares, target_shares)
    return jnp.sum(_matmul(weights, features) ** 2 * present[:, None])


@jax.jit
def coral(source: Float[Array, "n d"], target: Float[Array, "m d"]) -> Float[Array, ""]:
    """Deep CORAL (Sun and Saenko, 2016): |Cs - Ct|^2 / 4d^2, from products of rows: no d x d matrix."""
    rows = jnp.concatenate([(x - x.mean(axis=0)) / jnp.sqrt(len(x) - 1) for x in (source, target)])
    return _contrast(jnp.sum, _matmul(rows, rows.T) ** 2, len(source)) / (4 * source.shape[1] ** 2)
