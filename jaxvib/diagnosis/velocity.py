"""Overall vibration velocity, the figure by which machines are commonly graded."""

import math

import numpy as np
from scipy import constants, fft

from jaxvib.diagnosis.frames import FrameAverager

BAND_HZ = (10.0, 1000.0)
FRAME_SECONDS = 1.0
MIN_SECONDS = 0.2  # two periods of the lowest frequency
MM_S2 = {"g": 1000 * constants.g, "m/s2": 1000.0}


class VelocityMeter:
    """Takes an acceleration in `unit`, block by block."""

    def __init__(self, sample_rate: float, unit: str | None) -> None:
        self._rate = sample_rate
        self._scale = MM_S2.get(unit or "") if sample_rate >= 2 * BAND_HZ[1] else None
        self._window = np.hanning(math.ceil(FRAME_SECONDS * sample_rate) if self._scale else 1)
        self._frames = FrameAverager(len(self._window), self._mean_square)

    def push(self, samples: np.ndarray) -> None:
        if self._scale:
            self._frames.push(samples)

    def rms(self) -> float | None:
        """In mm/s over 10-1000 Hz. None without a unit, or where the signal is too short or narrow for that."""
        average = self._frames.average()
        if not (self._scale and average and average.length >= MIN_SECONDS * self._rate):
            return None
        return self._scale * float(np.sqrt(average.means[0]))

    def _mean_square(self, frames: np.ndarray) -> list[np.ndarray]:
        length = frames.shape[1]
        window = self._window if length == len(self._window) else np.hanning(length)
        frequencies = fft.rfftfreq(length, 1 / self._rate)
        inside = (frequencies >= BAND_HZ[0]) & (frequencies <= BAND_HZ[1])
        velocity = np.abs(fft.rfft(frames * window)[:, inside]) / (2 * np.pi * frequencies[inside])
        return [2 * (velocity**2).sum(1) / (length * (window @ window) or 1)]
