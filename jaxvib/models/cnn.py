"""A plain 1-D CNN with batch normalisation, on the waveform or on its spectrum."""

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxvib.models.layers import DEVICE_AXIS, Weights, dense, pool
from jaxvib.models.operations import convolve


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
            taps = 3 if layer else 15
            kernel, _ = Weights(taps * x.shape[-1], width, use_bias=False, name=f"conv{layer}")()
            x = convolve(x, kernel.reshape(taps, -1, width), 2)
            x = nn.relu(nn.BatchNorm(not train, momentum=0.9, axis_name=DEVICE_AXIS, name=f"norm{layer}")(x))
        return nn.relu(dense(pool(x, self.pooled), self.features, "hidden"))
