"""A signal's plain and envelope spectra against shaft order.

Each frame is whitened, so that neither a resonance nor a tone rules a band, and then demodulated in several
bands, since where a defect rings is not known.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import fft

from jaxvib.diagnosis.frames import FrameAverager

# Enough to part a line at 3.05 orders from the shaft's third harmonic, and few enough for slip to blur little.
FRAME_REVOLUTIONS = 64
MAX_FRAME = 2**22
SETTLED_FRAMES = 64  # from here on the average has settled, and half the frames do as well as all
# Carrier bands, as shares of the Nyquist frequency.
BANDS = ((0.03, 0.9), (0.6, 0.9), (0.4, 0.7), (0.25, 0.5), (0.125, 0.3), (0.06, 0.15), (0.02, 0.08))
WHITENING_ORDERS = 4  # the width over which the spectrum is levelled
TONE_LIMIT = 4  # times the median, lest the beats between a machine's tones pass for impacts
TONAL = 1.3  # a band's power with its tones over that without, from which they are worth a look
SHARPER = 0.3  # the kurtosis that tones must add, beyond doubling it, to count as impacts
DEAF = 1e-3  # of the spectrum's highest level: below this, a filter has removed the signal
TAPER = 0.05  # of a frame, at each end
TINY = np.float32(1e-12)

Band = tuple[float, float]


class Spectra(NamedTuple):
    """Powers at every half cycle a frame. A frame lasts `revolutions`, and all are worth `frames` in number.

    `envelopes` has a row for each of `bands` (Hz), in which a modulation of depth m shows as m squared.
    `kurtosis` is each band's excess over that of noise. The signal has content up to `bandwidth` Hz.
    """

    plain: np.ndarray
    envelopes: np.ndarray
    bands: list[Band]
    kurtosis: np.ndarray
    bandwidth: float
    revolutions: float
    frames: float


def carrier_bands(sample_rate: float, least_width: float) -> list[Band]:
    """The bands that are at least `least_width` Hz wide."""
    bands = [(low * sample_rate / 2, high * sample_rate / 2) for low, high in BANDS]
    return [(low, high) for low, high in bands if high - low >= least_width]


class OrderAnalyser:
    """Takes samples block by block. The envelope spectra reach `top_order`, and the plain one `top_tone`."""

    def __init__(
        self, sample_rate: float, shaft_hz: float, bands: list[Band], top_order: float, top_tone: float
    ) -> None:
        self._rate, self._shaft_hz, self._bands = sample_rate, shaft_hz, bands
        self._top_order, self._top_tone = top_order, top_tone
        length = min(round(FRAME_REVOLUTIONS * sample_rate / shaft_hz), MAX_FRAME)
        self._frames = FrameAverager(fft.next_fast_len(length, real=True), self._measure, SETTLED_FRAMES)

    def push(self, samples: np.ndarray) -> None:
        self._frames.push(samples)

    def spectra(self) -> Spectra | None:
        """None if the samples never varied."""
        if (average := self._frames.average()) is None:
            return None
        plain, envelopes, kurtosis, bandwidth = average.means
        revolutions = average.length / self._rate * self._shaft_hz
        return Spectra(plain, envelopes, self._bands, kurtosis, float(bandwidth), revolutions, average.frames)

    def _measure(self, frames: np.ndarray) -> list[np.ndarray]:
        length = frames.shape[1]
        seconds = length / self._rate
        revolutions = seconds * self._shaft_hz
        lines = fft.rfft((frames / np.ptp(frames, axis=1, keepdims=True)).astype(np.float32) * _taper(length))
        white, heard = _whitened(lines, round(WHITENING_ORDERS * revolutions))
        plain = _power(lines[:, : round(self._top_tone * revolutions)] / length)
        reach = round(self._top_order * revolutions)
        bands = (white[:, round(low * seconds) : round(high * seconds)] for low, high in self._bands)
        envelopes, kurtosis = zip(*(_best_envelope(band, reach) for band in bands), strict=True)
        return [plain, _power(np.stack(envelopes, 1)), np.stack(kurtosis, 1), heard / seconds]


def _whitened(lines: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The lines over their median in each `width` of them, and how many hold signal."""
    sizes = np.abs(lines)
    count, groups = sizes.shape[1], sizes.shape[1] // width
    levels = np.partition(sizes[:, : groups * width].reshape(-1, groups, width), width // 2)[..., width // 2]
    positions = np.arange(count) / width - 0.5
    floor = np.array([np.interp(positions, np.arange(groups), row) for row in levels], np.float32)
    silent = np.argmax(levels[:, ::-1] >= DEAF * levels.max(1, keepdims=True), axis=1)
    return lines * (1 / (floor + TINY)), (groups - silent) * width


def _best_envelope(band: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """With the band's tones cut down, unless they add up to impacts, as those of a very regular fault do."""
    sizes = np.abs(band)
    lines, kurtosis = _demodulated(band * (TONE_LIMIT / np.maximum(sizes, TONE_LIMIT)), reach)
    tonal = np.flatnonzero((sizes**2).sum(1) > TONAL * (np.minimum(sizes, TONE_LIMIT) ** 2).sum(1))
    if len(tonal):
        whole_lines, whole_kurtosis = _demodulated(band[tonal], reach)
        sharper = whole_kurtosis > 2 * np.maximum(kurtosis[tonal], 0) + SHARPER
        lines[tonal[sharper]], kurtosis[tonal[sharper]] = whole_lines[sharper], whole_kurtosis[sharper]
    return lines, kurtosis


def _demodulated(band: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """The lowest Fourier coefficients of a band's envelope, which has a mean of 1; and its excess kurtosis."""
    # With this many samples, little in the envelope folds back to within reach.
    length = fft.next_fast_len(max(band.shape[1], reach) + reach, real=True)
    envelope, window = np.abs(fft.ifft(band, length)), _hann(length)
    envelope /= (envelope @ window)[:, None] + TINY
    energy = envelope * envelope
    kurtosis = (energy * energy) @ window / (energy @ window + TINY) ** 2 - 2
    return fft.rfft(envelope - 1)[:, :reach] / length, kurtosis


def _power(lines: np.ndarray) -> np.ndarray:
    """From a frame's lowest Fourier coefficients, squared amplitudes under Hann's window at every half line."""
    count = lines.shape[-1]
    length = 2 * fft.next_fast_len(count + 1, real=True)
    wave = fft.irfft(lines, length, norm="forward")
    return np.abs(2 * fft.rfft(wave * _hann(length), 2 * length)[..., : 2 * count]) ** 2


@lru_cache(maxsize=len(BANDS) + 2)
def _hann(length: int) -> np.ndarray:
    """Hann's window, with a sum of 1."""
    window = np.hanning(length)
    return (window / window.sum()).astype(np.float32)


@lru_cache(maxsize=1)
def _taper(length: int) -> np.ndarray:
    from_end = 0.5 - np.abs(np.linspace(-0.5, 0.5, length))
    return (np.sin(np.pi / 2 * np.minimum(from_end / TAPER, 1)) ** 2).astype(np.float32)
