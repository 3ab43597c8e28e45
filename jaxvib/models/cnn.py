"""A plain 1-D CNN with batch normalisation, on the waveform or on its spectrum."""

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxvib.models.layers import DEVICE_AXIS, dense, pool, taps


class Cnn(nn.Module):
    """Convolutions of stride 2 (15 taps, then 3), pooled to `pooled` steps, and one hidden layer."""

    input: str
    widths: tuple[int, ...]
    pooled: int
    features: int

    @nn.compact
    def __call__(self, windows: Float[Array, "n t"], train: bool = False) -> Float[Array, "n d"]:
        if self.input == "fft":
            spectrum = jnp.fft.rfft(windows, norm="ortho")[:, 1:]
            windows = jnp.sqrt(spectrum.real**2 + spectrum.imag**2 + 1e-12)
        x = windows[..., None]
        for layer, width in enumerate(self.widths):
            x = dense(taps(x, 3 if layer else 15, stride=2), width, f"conv{layer}", use_bias=False)
            x = nn.relu(nn.BatchNorm(not train, momentum=0.9, axis_name=DEVICE_AXIS, name=f"norm{layer}")(x))
        return nn.relu(dense(pool(x, self.pooled), self.features, "hidden"))
