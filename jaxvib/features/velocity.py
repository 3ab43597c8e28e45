"""Overall vibration velocity, the figure by which machines are commonly graded."""

import math
from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

from jaxvib.data.recording import Signal
from jaxvib.data.units import MILLIMETRES
from jaxvib.features.frames import FrameAverager

# The band of ISO 20816-3, which starts lower for a machine with a slow shaft.
LOW_HZ, SLOW_LOW_HZ, HIGH_HZ = 10.0, 2.0, 1000.0
SLOW_RPM = 600
FRAME_PERIODS, MIN_PERIODS = 10, 2  # of the lowest frequency
SPEED_ERROR = 0.07  # of a stated speed
MOST_WIDENING = 0.3  # of the lowest frequency, to take in the whole of a shaft's line that lies at the edge


class VelocitySpectrum(NamedTuple):
    """Each of the `orders` has its share of the velocity's power in the band. Lines are `resolution` orders apart."""

    orders: np.ndarray
    shares: np.ndarray
    resolution: float

    @classmethod
    def of(
        cls, power: np.ndarray, resolution: float, rpm: float, low_hz: float, is_velocity: bool
    ) -> "VelocitySpectrum":
        """From a plain spectrum at every half `resolution`. Any signal but a velocity counts as an acceleration."""
        orders = np.arange(len(power)) * resolution / 2
        lowest = max((1 - MOST_WIDENING / 2) * low_hz * 60 / rpm, min(3 * resolution, 0.7))
        inside = (orders >= lowest) & (orders <= max(HIGH_HZ * 60 / rpm, 4))
        velocity = power[inside] / (1 if is_velocity else orders[inside] ** 2)
        shares = velocity / (velocity.sum() + 1e-300)
        return cls(orders[inside].astype(np.float32), shares.astype(np.float32), resolution)

    @property
    def drift_share(self) -> float:
        """That of the noise floor, up to four times the lowest rate."""
        floor = ndimage.median_filter(self.shares[self.orders <= 4 * self.orders[:1].sum()], 25, mode="reflect")
        return float(floor.sum() / np.log(2))  # The median of a noise's power is so much of its mean.

    def share(self, order: float) -> float:
        """That of the line at this order."""
        reach = max(2 * self.resolution, 0.003 * order)
        first, stop = np.searchsorted(self.orders, np.array([order - reach, order + reach], np.float32))
        return float(self.shares[first:stop].sum())


class VelocityMeter:
    """Takes a signal's acceleration or velocity, block by block."""

    def __init__(self, signal: Signal) -> None:
        self._signal, self._rate = signal, signal.sample_rate
        rpm = signal.rpm or (signal.rpm_range[0] if signal.rpm_range else math.inf)
        self._shaft_hz = rpm / 60 * min(shaft.order for shaft in signal.machine.shafts)
        self.low_hz = SLOW_LOW_HZ if self._shaft_hz <= SLOW_RPM / 60 else LOW_HZ
        self._scale = MILLIMETRES.get(signal.unit or "") if self._rate >= 2 * HIGH_HZ else None
        length = fft.next_fast_len(math.ceil(FRAME_PERIODS / self.low_hz * self._rate), real=True) if self._scale else 1
        self._window = np.hanning(length)
        self._frames = FrameAverager(length, self._mean_square)

    def push(self, samples: np.ndarray) -> None:
        if self._scale:
            self._frames.push(samples)

    def rms(self) -> float | None:
        """In mm/s. None without a unit, or where the signal is too short or narrow for the band."""
        average = self._frames.average()
        if not (self._scale and average and average.length >= MIN_PERIODS / self.low_hz * self._rate):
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
        shaft_hz = self._shaft_hz
        if shaft_hz < self.low_hz:
            return self.low_hz
        return float(
            np.clip((1 - SPEED_ERROR) * shaft_hz - 2 * resolution, (1 - MOST_WIDENING) * self.low_hz, self.low_hz)
        )
