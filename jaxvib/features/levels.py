"""A signal's overall levels, and how its impacts change along it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

SLICE_REVOLUTIONS = 4
OCTAVES = 5
SHORTEST_SLICE, LONGEST_SLICE = 2**9, 2**18
MOST_SLICES = 4096  # that are kept. A longer signal keeps every second one, then every fourth, and so on.
LASTING = 3  # The slices for which a change must last, to be more than a spike.
ENVELOPE_LOW_HZ, ENVELOPE_SAMPLES = 500.0, 2**16


class Levels(NamedTuple):
    """In the signal's own unit, about its local mean. The `kurtosis` of noise is 3.

    `envelope` is the RMS of the variation in the envelope above 500 Hz, or None where the signal has no such band.
    """

    rms: float
    peak: float
    kurtosis: float
    envelope: float | None

    @property
    def crest_factor(self) -> float:
        return self.peak / self.rms


class Slices(NamedTuple):
    """A row for each slice. `fourths` has the fourth moment of the whole band, of each octave, and of the rest."""

    starts: np.ndarray
    means: np.ndarray
    peaks: np.ndarray
    squares: np.ndarray
    fourths: np.ndarray

    @classmethod
    def of(cls, samples: np.ndarray, length: int, start: int = 0) -> "Slices":
        """The remainder is left out."""
        rows = samples[: len(samples) // length * length].reshape(-1, length)
        means = rows.mean(axis=1)
        peaks = np.maximum(rows.max(axis=1) - means, means - rows.min(axis=1))
        scaled = ((rows - means[:, None]) * (1 / np.where(peaks > 0, peaks, 1))[:, None]).astype(np.float32)
        bands = [rest := scaled]
        for _ in range(OCTAVES if length % 2**OCTAVES == 0 else 0):  # Haar's wavelets
            bands.append(rest[:, 1::2] - rest[:, ::2])
            rest = rest[:, 1::2] + rest[:, ::2]
        fourths = np.stack([_mean_squares(band * band) for band in (*bands, rest)], axis=1) * peaks[:, None] ** 4
        return cls(start + length * np.arange(len(rows)), means, peaks, _mean_squares(scaled) * peaks**2, fourths)

    def rows(self, chosen: np.ndarray | slice) -> "Slices":
        return Slices(*(column[chosen] for column in self))

    def joined(self, later: "Slices") -> "Slices":
        return Slices(*map(np.concatenate, zip(self, later, strict=True)))

    def rises(self, quiet: np.ndarray) -> np.ndarray:
        """(slice, band): the least ratio to the `quiet` fourth moments, over `LASTING` slices from each."""
        if len(self.starts) < LASTING:
            return np.zeros((1, len(quiet)))
        return sliding_window_view(self.fourths / quiet, LASTING, axis=0).min(axis=-1)


class LevelMeter:
    """Takes a signal's `Slices` in order, in flat memory. `kept` are evenly spaced ones."""

    def __init__(self, samples_per_turn: float) -> None:
        wanted = min(max(SLICE_REVOLUTIONS * samples_per_turn, SHORTEST_SLICE), LONGEST_SLICE)
        self.length = 2**OCTAVES * round(wanted / 2**OCTAVES)
        self.kept, self._stride = Slices.of(np.empty(0), self.length), 1
        self._sums, self._peak = np.zeros(3), 0.0

    def add(self, slices: Slices) -> None:
        self._sums = self._sums + self._sums_of(slices, self.length)
        self._peak = max(self._peak, slices.peaks.max(initial=0))
        self.kept = self.kept.joined(slices)
        self._stride *= 2 if len(self.kept.starts) > MOST_SLICES + len(slices.starts) else 1
        self.kept = self.kept.rows(self.kept.starts // self.length % self._stride == 0)

    def levels(self, remainder: np.ndarray, envelope: float | None) -> Levels | None:
        """With the `remainder` that filled no slice. None for a flat signal."""
        sums, peak = self._sums, self._peak
        if len(remainder) > 1:
            last = Slices.of(remainder, len(remainder))
            sums, peak = sums + self._sums_of(last, len(remainder)), max(peak, last.peaks[0])
        count, squares, fourths = sums.tolist()
        if not squares:
            return None
        return Levels(math.sqrt(squares / count), float(peak), fourths / squares * count / squares, envelope)

    @property
    def quiet(self) -> np.ndarray:
        """The fourth moments of the quieter slices that vary at all."""
        fourths = self.kept.fourths[self.kept.peaks > 0]
        return np.quantile(fourths, 0.2, axis=0) + 1e-300 if len(fourths) else np.ones(fourths.shape[1])

    @staticmethod
    def _sums_of(slices: Slices, length: int) -> np.ndarray:
        return length * np.array([len(slices.starts), slices.squares.sum(), slices.fourths[:, 0].sum()])


def envelope_level(samples: np.ndarray, sample_rate: float) -> float | None:
    """Of the last samples."""
    last = samples[-ENVELOPE_SAMPLES:]
    if sample_rate < 4 * ENVELOPE_LOW_HZ or len(last) < 64:
        return None
    band = np.fft.rfft(last - last.mean())[math.ceil(ENVELOPE_LOW_HZ / sample_rate * len(last)) :]
    return float(2 * np.abs(np.fft.ifft(band, len(last))).std())


def _mean_squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows).astype(float) / rows.shape[1]
