"""Three views of a window.

- `timbre`: the coarse log spectrum. It is local: it tells states apart sharply at one sensor, and travels badly.
- `rhythm`: envelope spectra in several carrier bands, by shaft order. Impacts keep their rate along any path.
- `lines`: the fine spectrum by shaft order, over its running median, which takes the path's shape away.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float
from scipy import ndimage

FRAME = 512
# Carrier bands, as shares of the Nyquist rate. The widest is demodulated a second time, whitened.
BANDS = ((0.08, 0.88), (0.33, 0.88), (0.17, 0.5), (0.42, 0.67), (0.67, 0.88), (0.02, 0.17))
TOP = BANDS[0][1]
RHYTHM_ORDERS = 0.04 * np.arange(3, 600)
LINE_ORDERS = 0.025 * np.arange(4, 4000)
MEDIAN_POINTS = 81
BATCH = 8


class Spectra(NamedTuple):
    """A row for each window. The mean of rows describes a longer stretch."""

    timbre: np.ndarray
    envelopes: np.ndarray
    power: np.ndarray

    def mean(self) -> "Spectra":
        return Spectra(*(view.mean(axis=0, keepdims=True) for view in self))


class Fingerprints(NamedTuple):
    """A row for each stretch of signal, centred."""

    timbre: np.ndarray
    rhythm: np.ndarray
    lines: np.ndarray


def spectra(windows: np.ndarray, samples_per_turn: float) -> Spectra:
    """Windows are padded to a power of two, so that few programs serve all speeds."""
    count, length = windows.shape
    centred = windows - windows.mean(axis=1, keepdims=True)
    scaled = centred / np.maximum(np.abs(centred).max(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    size = max(1 << (length - 1).bit_length(), FRAME)
    batches = np.pad(scaled, ((0, -count % BATCH), (0, size - length))).reshape(-1, BATCH, size)
    results = [_spectra(batch, length, float(samples_per_turn)) for batch in batches]
    return Spectra(*(np.concatenate(view)[:count] for view in zip(*results, strict=True)))


@jax.jit
def _spectra(windows: Float[Array, "n size"], length: Array, samples_per_turn: Array) -> tuple[Array, Array, Array]:
    size = windows.shape[1]
    windows *= jax.lax.rsqrt(jnp.sum(windows**2, axis=1, keepdims=True) / length + 1e-12)

    def power(x: Array, points: int) -> Array:
        spectrum = jnp.fft.rfft(x, points)
        return spectrum.real**2 + spectrum.imag**2

    def by_order(x: Array, orders: np.ndarray) -> tuple[Array, Array]:
        """The spectra of rows that span the padded window at any rate, and their means."""
        time = jnp.arange(x.shape[-1]) * size / x.shape[-1] / length
        taper = jnp.where(time < 1, jnp.sin(jnp.pi * time) ** 2, 0)
        level = jnp.sum(x * taper, axis=-1, keepdims=True) / taper.sum()
        spectrum = power((x - level) * taper, 2 * x.shape[-1]) / taper.sum() ** 2
        return interpolate(spectrum, orders * 2 * size / samples_per_turn), level

    halves = windows.reshape(len(windows), -1, FRAME // 2)
    frames = jnp.concatenate([halves[:, :-1], halves[:, 1:]], axis=2) * np.hanning(FRAME).astype(np.float32)
    inside = jnp.arange(frames.shape[1]) * (FRAME // 2) <= jnp.maximum(length - FRAME, 0)
    welch = jnp.sum(power(frames, FRAME) * inside[:, None], axis=1) / inside.sum() + 1e-6

    carrier = jnp.fft.rfft(windows)[:, :-1]
    share = np.arange(size // 2) / (size // 2)
    masks = np.array([(low <= share) & (share < high) for low, high in BANDS], np.float32)
    whitened = carrier * masks[0] * jax.lax.rsqrt(interpolate(welch, jnp.asarray(share * FRAME / 2)))
    envelopes, level = by_order(
        jnp.abs(jnp.fft.ifft(jnp.concatenate([carrier[:, None] * masks, whitened[:, None]], axis=1))), RHYTHM_ORDERS
    )
    fine, _ = by_order(windows, LINE_ORDERS)
    in_band = TOP * samples_per_turn / 2 > LINE_ORDERS
    return jnp.log(welch[:, 1 : int(TOP * FRAME / 2)]), envelopes / (level**2 + 1e-20), fine * in_band


def interpolate(rows: Array, positions: Array) -> Array:
    """Values at fractional indices of the last axis, held at the ends."""
    positions = jnp.clip(positions, 0, rows.shape[-1] - 1)
    below = jnp.minimum(positions.astype(int), rows.shape[-1] - 2)
    return rows[..., below] + (positions - below) * (rows[..., below + 1] - rows[..., below])


def fingerprints(spectra: Spectra) -> Fingerprints:
    """Roots and logarithms keep one strong line from drowning the pattern."""
    floors = np.stack([ndimage.median_filter(row, MEDIAN_POINTS, mode="mirror") for row in spectra.power])
    contrast = np.divide(spectra.power, floors, out=np.ones_like(floors), where=floors > 0)
    depths = _centred(spectra.envelopes**0.25)
    rhythm = np.mean(depths / (np.linalg.norm(depths, axis=-1, keepdims=True) + 1e-20), axis=1)
    return Fingerprints(_centred(spectra.timbre), rhythm, _centred(np.log1p(contrast)))


def _centred(rows: np.ndarray) -> np.ndarray:
    return rows - rows.mean(axis=-1, keepdims=True)
