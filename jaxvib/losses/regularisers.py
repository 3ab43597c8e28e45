"""Penalties on how far a learned transform moves a batch of signals."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

# Bins under this power (a unit-variance signal averages 1) count as empty.
POWER_FLOOR = 1e-3


@jax.jit
def time_penalty(before: Float[Array, "n t"], after: Float[Array, "n t"]) -> Float[Array, ""]:
    """The mean squared change of a sample."""
    return jnp.mean((after - before) ** 2)


@jax.jit
def log_spectrum_penalty(before: Float[Array, "n t"], after: Float[Array, "n t"]) -> Float[Array, ""]:
    """The mean squared change of a bin's log magnitude, so a weak harmonic counts as much as a strong one."""

    def log_magnitude(signals: Array) -> Array:
        spectrum = jnp.fft.rfft(signals, norm="ortho")
        return jnp.log(spectrum.real**2 + spectrum.imag**2 + POWER_FLOOR) / 2

    return jnp.mean((log_magnitude(after) - log_magnitude(before)) ** 2)


@jax.jit
def complex_spectrum_penalty(before: Float[Array, "n t"], after: Float[Array, "n t"]) -> Float[Array, ""]:
    """The mean of |FFT(after) - FFT(before)|^2, which by Parseval's theorem is t times the time penalty."""
    return before.shape[-1] * time_penalty(before, after)
