"""The adaptive spectral transformation of PGAST (Mushtaq et al.): a gain per band that follows severity."""

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

QUARTERS = (0.25, 0.5, 0.75)
MAX_ALPHA = 0.3
_BELL = np.exp(-0.5 * np.linspace(-2, 2, 4) ** 2)
TAPER = _BELL / _BELL.max()
PRINTED_TAPER = np.array([0.135, 0.779, 0.779, 0.135])


def band_masks(length: int, edges: tuple[float, ...]) -> np.ndarray:
    """(bands, rfft bins) weights that sum to one in each bin. `edges` are fractions of the Nyquist rate.

    Neighbours cross over by a raised cosine, a quarter as wide as the narrowest band.
    """
    frequency = 2 * np.fft.rfftfreq(length)
    width = np.diff([0, *edges, 1]).min() / 4
    above = [(1 + np.sin(np.pi * np.clip((frequency - edge) / width, -0.5, 0.5))) / 2 for edge in edges]
    return -np.diff([np.ones_like(frequency), *above, np.zeros_like(frequency)], axis=0).astype(np.float32)


def regimes(windows: Float[Array, "n t"], edges: tuple[float, ...]) -> Float[Array, "3 n t"]:
    """The low (band 1), middle (bands 2 and 3) and high (band 4) parts of each window. They sum to it."""
    low, lower, upper, high = band_masks(windows.shape[-1], edges)
    masks = np.stack([low, lower + upper, high])
    return jnp.fft.irfft(jnp.fft.rfft(windows) * masks[:, None], windows.shape[-1])


def descriptors(windows: Float[Array, "n t"], middle_share: Float[Array, " n"]) -> Float[Array, "n 3"]:
    """RMS, kurtosis and the given share of energy in the middle bands."""
    centred = windows - windows.mean(axis=-1, keepdims=True)
    kurtosis = jnp.mean(centred**4, axis=-1) / (jnp.mean(centred**2, axis=-1) ** 2 + 1e-20)
    return jnp.stack([jnp.sqrt(jnp.mean(windows**2, axis=-1)), kurtosis, middle_share], axis=-1)


class SpectralTransform(nn.Module):
    """Band k's magnitudes become s_k (1 + taper_k alpha(x)) |X| + h_k, and phases stay.

    `literal` does what the paper prints: its bands are four slices of time, and its alpha is clipped, which
    holds it at the bound with no gradient.
    """

    edges: tuple[float, ...] = QUARTERS
    literal: bool = False

    def setup(self) -> None:
        self.severity_weights = self.param("severity_weights", nn.initializers.normal(0.01), (3,))
        self.scale = self.param("scale", nn.initializers.ones, (4,))
        self.offset = self.param("offset", nn.initializers.zeros, (4,))

    def __call__(self, windows: Float[Array, "n t"]) -> Float[Array, "n t"]:
        values, masks = self._split(windows)
        gain, offset = self.gains(windows) @ masks, self.offset @ masks
        if self.literal:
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

    def _split(self, windows: Array) -> tuple[Array, np.ndarray]:
        """The values that the bands divide among them, and each band's weights on those."""
        length = windows.shape[-1]
        if self.literal:
            return windows, np.eye(4, dtype=np.float32)[:, np.arange(length) * 4 // length]
        return jnp.fft.rfft(windows, norm="ortho"), band_masks(length, self.edges)
