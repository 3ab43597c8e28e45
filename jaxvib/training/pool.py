"""A domain's signals on the device, from which training draws its windows at random."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, UInt32
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from jaxvib.data.recording import Signal
from jaxvib.errors import InputError
from jaxvib.features.windows import Windowing

# Positions on the device are 32-bit.
MAX_POOL_SAMPLES = 2**31 - 1
# Order spectra are taken beforehand. A short signal gives up to so many, from windows an eighth of one apart.
OVERLAPPED_WINDOWS, HOPS = 48, 8
# Each is read at a speed of its own, evenly within this share: a recording's exact speed must not identify it.
SPEED_SPREAD, GOLDEN_RATIO = 0.01, 1.618034


def padded(vector: ArrayLike) -> Array:
    """With zeros, to a power of two from 64 on. Past 2^24, memory matters more than a compile."""
    size = np.size(vector)
    return jnp.asarray(np.pad(vector, (0, 0 if size > 2**24 else max(1 << (size - 1).bit_length(), 64) - size)))


class Pool(NamedTuple):
    """A network's inputs end to end: samples, or rows of order spectra.

    Signal i of `signals` has `positions[i]` places for an input, `stride` apart, the first at `starts[i]`.
    The arrays are padded to round sizes, so that tasks of about one size share a compiled program.
    """

    samples: Array
    starts: Array
    positions: Array
    signals: Array
    stride: Array

    @classmethod
    def of(cls, signals: Sequence[Signal], windowing: Windowing) -> "Pool":
        if sum(signal.seconds for signal in signals) * windowing.sample_rate > MAX_POOL_SAMPLES:
            raise InputError(f"a domain has over {MAX_POOL_SAMPLES:,} samples: shorten it with start and stop")
        pieces = [_inputs(signal, windowing) for signal in signals]
        lengths = np.array([len(piece) for piece in pieces], np.int32)
        stride = windowing.width if windowing.reads_orders else 1
        arrays = np.concatenate(pieces), np.cumsum(lengths) - lengths, (lengths - windowing.width) // stride + 1
        return cls._make([*map(padded, arrays), jnp.asarray(len(pieces), jnp.uint32), jnp.asarray(stride)])

    def draw(self, bits: UInt32[Array, "2 n"]) -> tuple[Int[Array, " n"], Int[Array, " n"]]:
        """From random `bits`, each window's signal and place in it. A long signal is no likelier than a short one."""
        signal = (bits[0] % self.signals).astype(int)
        return signal, (bits[1] % self.positions[signal].astype(bits.dtype)).astype(int)

    def windows(self, signal: Int[Array, " n"], place: Int[Array, " n"], width: int) -> Float[Array, "n t"]:
        place = jnp.minimum(place, self.positions[signal] - 1)  # A partner may be a little shorter.
        starts = self.starts[signal] + place * self.stride
        return jax.vmap(lambda start: jax.lax.dynamic_slice_in_dim(self.samples, start, width))(starts)


def _inputs(signal: Signal, windowing: Windowing) -> np.ndarray:
    samples = windowing.resampled(signal).astype(np.float32)
    if not windowing.reads_orders:
        return samples
    length = min(windowing.at(signal).length, len(samples))
    spare = len(samples) - length
    count = max(min(spare * HOPS // length + 1, OVERLAPPED_WINDOWS), len(samples) // length)
    starts = np.linspace(0, spare, count).astype(int)
    speeds = 1 + SPEED_SPREAD * (2 * ((0.5 + GOLDEN_RATIO * np.arange(count)) % 1) - 1)
    return windowing.inputs(sliding_window_view(samples, length)[starts], signal, speeds).ravel()
