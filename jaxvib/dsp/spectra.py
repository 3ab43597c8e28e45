"""Spectra and envelopes of one signal, for people to look at."""

from typing import NamedTuple

import numpy as np
from scipy import fft, signal


class Spectrum(NamedTuple):
    """A sine of amplitude A at one of the `frequencies` (Hz) shows as A."""

    frequencies: np.ndarray
    amplitudes: np.ndarray


def amplitude_spectrum(samples: np.ndarray, *, sample_rate: float, resolution: float) -> Spectrum:
    """Welch's average over Hann windows, with lines `resolution` Hz apart if the signal is that long."""
    window = min(samples.shape[-1], round(sample_rate / resolution))
    frequencies, power = signal.welch(samples, sample_rate, nperseg=window, scaling="spectrum")
    return Spectrum(frequencies, np.sqrt(2 * power))


def envelope(samples: np.ndarray, *, sample_rate: float, band: tuple[float, float]) -> np.ndarray:
    """The magnitude of the analytic signal of one band, in Hz."""
    length = samples.shape[-1]
    padded = fft.next_fast_len(length)
    frequencies = fft.rfftfreq(padded, 1 / sample_rate)
    lines = fft.rfft(samples - samples.mean(-1, keepdims=True), padded)
    inside = (frequencies >= band[0]) & (frequencies <= band[1])
    return np.abs(fft.ifft(2 * lines * inside, padded))[..., :length]


def most_impulsive_band(samples: np.ndarray, *, sample_rate: float) -> tuple[float, float]:
    """Of seven overlapping bands, each a quarter of the spectrum, the one with the spikiest envelope."""
    bands = [(sample_rate * low / 16, sample_rate * (low + 2) / 16) for low in range(7)]

    def spikiness(band: tuple[float, float]) -> float:
        margin = len(samples) // 50  # the ends ring
        power = envelope(samples, sample_rate=sample_rate, band=band)[margin : len(samples) - margin] ** 2
        return float(power.std() / power.mean()) if power.any() else 0.0

    return max(bands, key=spikiness)


def envelope_spectrum(
    samples: np.ndarray, *, sample_rate: float, band: tuple[float, float], resolution: float
) -> Spectrum:
    """The spectrum of a band's envelope, in which a defect shows at the rate of its impacts."""
    outline = envelope(samples, sample_rate=sample_rate, band=band)
    return amplitude_spectrum(outline, sample_rate=sample_rate, resolution=resolution)
