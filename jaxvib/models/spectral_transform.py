"""The adaptive spectral transformation of PGAST (Mushtaq et al.): a gain per band that follows severity."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

QUARTERS = (0.25, 0.5, 0.75)
MAX_ALPHA = 0.3
_BELL = np.exp(-0.5 * np.linspace(-2, 2, 4) ** 2)
TAPER = _BELL / _BELL.max()
PRINTED_TAPER = np.array([0.135, 0.779, 0.779, 0.135])

Edges = tuple[float, ...] | Array


def band_masks(points: int, edges: Edges) -> Float[Array, "4 points"]:
    """Weights that sum to one at each point of a spectrum. `edges` are shares of its length.

    Neighbours cross over by a raised cosine, a quarter as wide as the narrowest band.
    """
    edges = jnp.asarray(edges)
    width = jax.lax.stop_gradient(jnp.diff(edges, prepend=0.0, append=1.0).min() / 4)
    above = (1 + jnp.sin(np.pi * jnp.clip((np.linspace(0, 1, points) - edges[:, None]) / width, -0.5, 0.5))) / 2
    return -jnp.diff(above, axis=0, prepend=1.0, append=0.0)


def regimes(inputs: Float[Array, "n t"], edges: Edges, on_spectra: bool = False) -> Float[Array, "3 n t"]:
    """The low (band 1), middle (bands 2 and 3) and high (band 4) parts of each input. They sum to it."""
    spectra = inputs if on_spectra else jnp.fft.rfft(inputs)
    low, lower, upper, high = band_masks(spectra.shape[-1], edges)
    parts = spectra * jnp.stack([low, lower + upper, high])[:, None]
    return parts if on_spectra else jnp.fft.irfft(parts, inputs.shape[-1])


def descriptors(windows: Float[Array, "n t"], middle_share: Float[Array, " n"]) -> Float[Array, "n 3"]:
    """RMS, kurtosis and the given share of energy in the middle bands."""
    centred = windows - windows.mean(axis=-1, keepdims=True)
    kurtosis = jnp.mean(centred**4, axis=-1) / (jnp.mean(centred**2, axis=-1) ** 2 + 1e-20)
    return jnp.stack([jnp.sqrt(jnp.mean(windows**2, axis=-1)), kurtosis, middle_share], axis=-1)


class SpectralTransform(nn.Module):
    """Band k's magnitudes become s_k (1 + taper_k alpha(x)) |X| + h_k, and phases stay.

    `literal` does what the paper prints: its bands are four slices of time, and its alpha is clipped, which
    holds it at the bound with no gradient. If `on_spectra`, the input is the spectrum itself. With `learn_edges`,
    `edges` are only where they start.
    """

    edges: tuple[float, ...] = QUARTERS
    literal: bool = False
    on_spectra: bool = False
    learn_edges: bool = False

    def setup(self) -> None:
        self.severity_weights = self.param("severity_weights", nn.initializers.normal(0.01), (3,))
        self.scale = self.param("scale", nn.initializers.ones, (4,))
        self.offset = self.param("offset", nn.initializers.zeros, (4,))
        if self.learn_edges:
            self.log_widths = self.param("log_widths", lambda _: jnp.log(np.diff([0, *self.edges, 1])))

    def band_edges(self) -> Float[Array, " 3"]:
        return jnp.cumsum(nn.softmax(self.log_widths))[:-1] if self.learn_edges else jnp.asarray(self.edges)

    def __call__(self, windows: Float[Array, "n t"]) -> Float[Array, "n t"]:
        values, masks = self._split(windows)
        gain, offset = self.gains(windows) @ masks, self.offset @ masks
        if self.literal or self.on_spectra:
            return values * gain + offset
        magnitude = jnp.abs(values)
        warped = nn.relu(magnitude * gain + offset) * values / (magnitude + 1e-12)
        return jnp.fft.irfft(warped, windows.shape[-1], norm="ortho")

    def severity(self, windows: Float[Array, "n t"]) -> Float[Array, "n 3"]:
        values, masks = self._split(windows)
        energy = jnp.abs(values) ** 2 @ masks.T
        return descriptors(windows, energy[:, 1:3].sum(axis=-1) / (energy.sum(axis=-1) + 1e-20))

    def alpha(self, windows: Float[Array, "n t"]) -> Float[Array, " n"]:
        if self.literal:
            return jnp.minimum(nn.sigmoid(self.severity(windows) @ self.severity_weights), MAX_ALPHA)
        rms, kurtosis, middle = self.severity(windows).T
        # Each is near zero for white noise of unit variance, and of order one for a fault.
        scaled = jnp.stack([jnp.log(rms + 1e-6), jnp.log(kurtosis / 3 + 1e-6), 4 * middle - 2], axis=-1)
        return MAX_ALPHA * nn.sigmoid(scaled @ self.severity_weights)

    def gains(self, windows: Float[Array, "n t"]) -> Float[Array, "n 4"]:
        return self.scale * (1 + self.alpha(windows)[:, None] * (PRINTED_TAPER if self.literal else TAPER))

    def _split(self, windows: Array) -> tuple[Array, Array]:
        """The values that the bands divide among them, and each band's weights on those."""
        length = windows.shape[-1]
        if self.literal:
            return windows, jnp.eye(4)[:, np.arange(length) * 4 // length]
        spectra = windows if self.on_spectra else jnp.fft.rfft(windows, norm="ortho")
        return spectra, band_masks(spectra.shape[-1], self.band_edges())
