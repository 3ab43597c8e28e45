"""A domain's signals on the device, from which training draws its windows at random."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, UInt32
from numpy.typing import ArrayLike

from jaxvib.data.recording import Signal
from jaxvib.errors import InputError
from jaxvib.features.windows import Windowing

# Positions on the device are 32-bit.
MAX_POOL_SAMPLES = 2**31 - 1


def padded(vector: ArrayLike) -> Array:
    """With zeros, to a power of two from 64 on. Past 2^24, memory matters more than a compile."""
    size = np.size(vector)
    return jnp.asarray(np.pad(vector, (0, 0 if size > 2**24 else max(1 << (size - 1).bit_length(), 64) - size)))


class Pool(NamedTuple):
    """Signals end to end. Signal i of `signals` has `positions[i]` places for a window, the first at `starts[i]`.

    The arrays are padded to round sizes, so that tasks of about one size share a compiled program.
    """

    samples: Array
    starts: Array
    positions: Array
    signals: Array

    @classmethod
    def of(cls, signals: Sequence[Signal], windowing: Windowing) -> "Pool":
        if sum(signal.seconds for signal in signals) * windowing.sample_rate > MAX_POOL_SAMPLES:
            raise InputError(f"a domain has over {MAX_POOL_SAMPLES:,} samples: shorten it with start and stop")
        pieces = [windowing.resampled(signal).astype(np.float32) for signal in signals]
        lengths = np.array([len(piece) for piece in pieces], np.int32)
        arrays = np.concatenate(pieces), np.cumsum(lengths) - lengths, lengths - windowing.length + 1
        return cls._make([*map(padded, arrays), jnp.asarray(len(pieces), jnp.uint32)])

    def draw(self, bits: UInt32[Array, "2 n"]) -> tuple[Int[Array, " n"], Int[Array, " n"]]:
        """From random `bits`, each window's signal and start in it. A long signal is no likelier than a short one."""
        signal = (bits[0] % self.signals).astype(int)
        return signal, (bits[1] % self.positions[signal].astype(bits.dtype)).astype(int)

    def windows(self, signal: Int[Array, " n"], offset: Int[Array, " n"], length: int) -> Float[Array, "n t"]:
        starts = self.starts[signal] + jnp.minimum(
            offset, self.positions[signal] - 1
        )  # A partner may be a sample short.
        return jax.vmap(lambda start: jax.lax.dynamic_slice_in_dim(self.samples, start, length))(starts)
