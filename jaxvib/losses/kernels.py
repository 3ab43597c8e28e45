"""Kernels as element-wise functions of a matrix of squared distances."""

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike
from jaxtyping import Array, Float

# Softmax outputs lie on a simplex whatever the network, so their kernels have one fixed bandwidth.
SOFTMAX_BANDWIDTH = 1.68


@jax.jit
def squared_distances(points: Float[Array, "n d"]) -> Float[Array, "n n"]:
    """|x_i - x_j|^2 for all pairs of rows.

    The expansion |x|^2 + |y|^2 - 2xy cancels badly, so it runs on centred points and at full
    precision, which accelerators do not use by default.

    >>> squared_distances(jnp.array([[0.0, 0.0], [3.0, 4.0]])).tolist()
    [[0.0, 25.0], [25.0, 0.0]]
    """
    points = points.astype(jnp.promote_types(points.dtype, jnp.float32))
    points = points - points.mean(axis=0)
    products = jnp.matmul(points, points.T, precision=jax.lax.Precision.HIGHEST)
    norms = jnp.diagonal(products)
    return jnp.maximum(norms[:, None] + norms[None, :] - 2 * products, 0)


@jax.jit
def mean_bandwidth(distances: Float[Array, "n n"]) -> Float[Array, ""]:
    """The mean off-diagonal squared distance: floored, and a constant to the gradient."""
    n = len(distances)
    return jax.lax.stop_gradient(jnp.maximum(distances.sum() / (n * (n - 1)), 1e-6))


@jax.jit
def gaussian(distances: Float[Array, "n n"], bandwidth: ArrayLike) -> Float[Array, "n n"]:
    """exp(-d / m). A kernel of standard deviation sigma has m = 2 sigma^2."""
    return jnp.exp(-distances / bandwidth)


@jax.jit
def multi_gaussian(distances: Float[Array, "n n"], bandwidths: Float[Array, " k"]) -> Float[Array, "n n"]:
    """The sum of one Gaussian kernel per bandwidth."""
    return jax.vmap(gaussian, in_axes=(None, 0))(distances, bandwidths).sum(axis=0)


@jax.jit
def octave_gaussians(distances: Float[Array, "n n"]) -> Float[Array, "n n"]:
    """Five Gaussians an octave apart, centred on the mean bandwidth: the kernel of DAN, JAN and DSAN."""
    return multi_gaussian(distances, mean_bandwidth(distances) * 2.0 ** jnp.arange(-2, 3))


@jax.jit
def student(distances: Float[Array, "n n"], bandwidth: ArrayLike, dof: float = 0.6) -> Float[Array, "n n"]:
    """(1 + d / m)^(-(v + 1) / 2), for v degrees of freedom."""
    return (1 + distances / bandwidth) ** (-(dof + 1) / 2)
