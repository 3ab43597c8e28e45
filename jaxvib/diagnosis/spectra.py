"""A signal's plain and envelope spectra against shaft order, averaged frame by frame in flat memory."""

from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

FRAME_REVOLUTIONS = 64
MAX_FRAME = 2**22
# Carrier bands, as shares of the Nyquist frequency.
BANDS = ((0.03, 0.9), (0.6, 0.9), (0.4, 0.7), (0.25, 0.5), (0.125, 0.3), (0.06, 0.15), (0.02, 0.08))
LINES_PER_ORDER = 128


class Spectra(NamedTuple):
    """Mean powers at `orders` of the stated speed. `envelopes` has a row for each of `bands` (Hz)."""

    orders: np.ndarray
    plain: np.ndarray
    envelopes: np.ndarray
    bands: tuple[tuple[float, float], ...]
    revolutions: float
    frames: float


class Averager:
    def __init__(self, sample_rate: float, shaft_hz: float, top_order: float, least_width: float) -> None:
        self._rate, self._shaft = sample_rate, shaft_hz
        self._frame = fft.next_fast_len(min(round(FRAME_REVOLUTIONS * sample_rate / shaft_hz), MAX_FRAME), True)
        edges = np.array(BANDS) * sample_rate / 2
        self.bands = tuple((low, high) for low, high in edges.tolist() if high - low >= least_width * shaft_hz)
        self._orders = np.arange(round(top_order * LINES_PER_ORDER)) / LINES_PER_ORDER
        self._total, self._frames, self._held = 0.0, 0, np.empty(0)

    def push(self, samples: np.ndarray) -> None:
        held = np.concatenate([self._held, samples])
        while len(held) >= self._frame:
            self._total, self._frames = self._total + self._powers(held[: self._frame]), self._frames + 1
            held = held[self._frame // 2 :]
        self._held = held

    def spectra(self) -> Spectra:
        mean = self._total / self._frames if self._frames else self._powers(self._held)
        length = self._frame if self._frames else len(self._held)
        mean = np.asarray(mean)
        return Spectra(
            self._orders, mean[0], mean[1:], self.bands, length * self._shaft / self._rate, max(self._frames, 1)
        )

    def _powers(self, frame: np.ndarray) -> np.ndarray:
        frame = frame - frame.mean()
        frame = (frame / (frame.std() or 1)).astype(np.float32)
        seconds = len(frame) / self._rate
        lines = fft.rfft(frame)
        size = np.abs(lines)
        white = lines / (np.maximum(size / 2, ndimage.uniform_filter1d(size, 257)) + 1e-9)
        outlines = [
            np.abs(fft.ifft(part, fft.next_fast_len(len(part))))
            for part in (white[round(low * seconds) : round(high * seconds)] for low, high in self.bands)
        ]
        rows = []
        for wave in [frame, *outlines]:
            padded = fft.next_fast_len(2 * len(wave), True)
            power = np.abs(fft.rfft((wave - wave.mean()) * np.hanning(len(wave)), padded)) ** 2
            axis = np.arange(len(power)) * len(wave) / padded / seconds / self._shaft
            rows.append(np.interp(self._orders, axis, power, right=np.median(power)))
        return np.array(rows)
