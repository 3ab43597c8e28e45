"""Discrepancies of the joint distribution of features and softmax outputs.

Both arguments stack the two batches, with the `n` source rows first.
"""

from functools import partial

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike
from jaxtyping import Array, Float

from jaxvib.losses.discrepancies import mmd, mmsd, vdr
from jaxvib.losses.kernels import (
    SOFTMAX_BANDWIDTH,
    gaussian,
    mean_bandwidth,
    octave_gaussians,
    squared_distances,
    student,
)

# Centring leaves VDR far smaller than MMSD. This factor brings the two to one order of magnitude.
VDR_SCALE = 5.0


@partial(jax.jit, static_argnames="n")
def jmmd(features: Float[Array, "all d"], softmax: Float[Array, "all c"], n: int) -> Float[Array, ""]:
    """Joint MMD (Long et al., 2017), with the kernels of the UDTL benchmark."""
    decisions = gaussian(squared_distances(softmax), SOFTMAX_BANDWIDTH)
    return mmd(octave_gaussians(squared_distances(features)) * decisions, n)


@partial(jax.jit, static_argnames="n")
def jvm(
    features: Float[Array, "all d"],
    softmax: Float[Array, "all c"],
    n: int,
    *,
    vdr_share: ArrayLike,
    warming_up: ArrayLike = False,
) -> Float[Array, ""]:
    """Joint VDR-MMSD (Zhou et al., 2026): b * scaled joint VDR + (1 - b) * joint MMSD, for b = `vdr_share`.

    MMSD has Gaussian kernels and VDR Student ones. While `warming_up`, the loss is the marginal MMSD alone.
    """
    distances, disagreements = squared_distances(features), squared_distances(softmax)
    bandwidth = mean_bandwidth(distances)
    marginal = gaussian(distances, bandwidth)
    joint_mmsd = mmsd(marginal * gaussian(disagreements, SOFTMAX_BANDWIDTH), n)
    joint_vdr = vdr(student(distances, bandwidth) * student(disagreements, SOFTMAX_BANDWIDTH), n)
    joint = joint_mmsd + (VDR_SCALE * joint_vdr - joint_mmsd) * vdr_share
    return jnp.where(warming_up, mmsd(marginal, n), joint)
