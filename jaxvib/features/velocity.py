"""Overall vibration velocity, the figure by which machines are commonly graded."""

import math

import numpy as np
from scipy import fft

from jaxvib.data.recording import Signal
from jaxvib.data.units import MILLIMETRES
from jaxvib.features.frames import FrameAverager

# The band of ISO 20816-3, which starts lower for a slow machine.
LOW_HZ, SLOW_LOW_HZ, HIGH_HZ = 10.0, 2.0, 1000.0
SLOW_RPM = 600
FRAME_PERIODS, MIN_PERIODS = 10, 2  # of the lowest frequency
SPEED_ERROR = 0.07  # of a stated speed
MOST_WIDENING = 0.3  # of the lowest frequency, to take in the whole of a shaft's line that lies at the edge


class VelocityMeter:
    """Takes a signal's acceleration or velocity, block by block."""

    def __init__(self, signal: Signal) -> None:
        self._signal, self._rate = signal, signal.sample_rate
        self._low = SLOW_LOW_HZ if signal.rpm and signal.rpm <= SLOW_RPM else LOW_HZ
        self._scale = MILLIMETRES.get(signal.unit or "") if self._rate >= 2 * HIGH_HZ else None
        length = fft.next_fast_len(math.ceil(FRAME_PERIODS / self._low * self._rate), real=True) if self._scale else 1
        self._window = np.hanning(length)
        self._frames = FrameAverager(length, self._mean_square)

    def push(self, samples: np.ndarray) -> None:
        if self._scale:
            self._frames.push(samples)

    def rms(self) -> float | None:
        """In mm/s. None without a unit, or where the signal is too short or narrow for the band."""
        average = self._frames.average()
        if not (self._scale and average and average.length >= MIN_PERIODS / self._low * self._rate):
            return None
        return self._scale * float(np.sqrt(average.means[0]))

    def _mean_square(self, frames: np.ndarray) -> list[np.ndarray]:
        length = frames.shape[1]
        window = self._window if length == len(self._window) else np.hanning(length)
        frequencies = fft.rfftfreq(length, 1 / self._rate)
        inside = (frequencies >= self._lowest(self._rate / length)) & (frequencies <= HIGH_HZ)
        velocity = np.abs(fft.rfft(frames * window)[:, inside])
        if not self._signal.is_velocity:
            velocity /= 2 * np.pi * frequencies[inside]
        return [2 * (velocity**2).sum(1) / (length * (window @ window) or 1)]

    def _lowest(self, resolution: float) -> float:
        """Hann's window spreads a line over two bins on each side."""
        shaft_hz = (self._signal.rpm or math.inf) / 60
        if shaft_hz < self._low:
            return self._low
        return float(np.clip((1 - SPEED_ERROR) * shaft_hz - 2 * resolution, (1 - MOST_WIDENING) * self._low, self._low))
