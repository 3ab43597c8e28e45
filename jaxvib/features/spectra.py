"""Plain and envelope spectra against shaft order: the ones that every detector, method and plot uses.

Each frame is whitened, so that neither a resonance nor a tone rules a band, and then demodulated in several
bands, since where a defect rings is not known.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage

WHITENING_ORDERS = 4  # the width over which the spectrum is levelled
TONE_LIMIT = 4  # times the median, lest the beats between a machine's tones pass for impacts
TONAL = 1.3  # a band's power with its tones over that without, from which they are worth a look
IMPACT_KURTOSIS = 0.3  # the kurtosis that tones must add, beyond doubling it, to count as impacts
STOP_BAND = 1e-3  # of the spectrum's highest level: below this, a filter has removed the signal
TAPER = 0.05  # of a frame, at each end
TOP = 0.88  # of the Nyquist frequency: the band that resampling keeps
WELCH_FRAME = 512
TINY = np.float32(1e-12)

Band = tuple[float, float]  # in Hz


class Carrier(NamedTuple):
    """A band to demodulate, in shares of the Nyquist frequency. Unless `whitened`, its tones and resonances stay."""

    low: float
    high: float
    whitened: bool = True


CARRIERS = (
    Carrier(0.03, 0.9),
    Carrier(0.6, 0.9),
    Carrier(0.4, 0.7),
    Carrier(0.25, 0.5),
    Carrier(0.125, 0.3),
    Carrier(0.06, 0.15),
    Carrier(0.02, 0.08),
)
# For methods that learn: a gear's faults show as beats between its tones.
UNWHITENED_CARRIERS = (
    Carrier(0.08, TOP, whitened=False),
    Carrier(0.33, TOP, whitened=False),
    Carrier(0.17, 0.5, whitened=False),
    Carrier(0.42, 0.67, whitened=False),
    Carrier(0.67, TOP, whitened=False),
    Carrier(0.02, 0.17, whitened=False),
)


class Spectra(NamedTuple):
    """Of a frame, or with a row for each: powers at every half cycle a frame.

    `envelopes` has a row for each carrier band, in which a modulation of depth m shows as m squared. `kurtosis` is
    each band's excess over that of noise. The signal has content up to the share `bandwidth` of the Nyquist frequency.
    """

    plain: np.ndarray
    envelopes: np.ndarray
    kurtosis: np.ndarray
    bandwidth: np.ndarray


def order_spectra(
    frames: np.ndarray,
    samples_per_turn: float,
    *,
    envelope_orders: float,
    plain_orders: float,
    carriers: Sequence[Carrier] = CARRIERS,
) -> Spectra:
    """The spectra of each row of `frames`, up to so many orders. The rows have a mean of 0, and a size near 1."""
    length = frames.shape[1]
    revolutions = length / samples_per_turn
    lines = fft.rfft(frames.astype(np.float32) * _taper(length))
    white, filled = _whitened(lines, min(max(round(WHITENING_ORDERS * revolutions), 1), lines.shape[1]))
    plain = _power(lines[:, : max(round(plain_orders * revolutions), 1)] / length)
    reach = max(round(envelope_orders * revolutions), 1)

    def envelope(carrier: Carrier) -> tuple[np.ndarray, np.ndarray]:
        band = slice(round(carrier.low * length / 2), round(carrier.high * length / 2))
        return _best_envelope(white[:, band], reach) if carrier.whitened else _demodulated(lines[:, band], reach)

    envelopes, kurtosis = zip(*map(envelope, carriers), strict=True)
    return Spectra(plain, _power(np.stack(envelopes, 1)), np.stack(kurtosis, 1), 2 * filled / length)


def envelope_lines(lines: np.ndarray, revolutions: float, orders: float, carriers: Sequence[Carrier]) -> np.ndarray:
    """From one signal's Fourier coefficients, the lowest ones of each whitened band's envelope."""
    white, _ = _whitened(lines[None], min(round(WHITENING_ORDERS * revolutions), len(lines)))
    bands = (white[:, round(low * len(lines)) : round(high * len(lines))] for low, high, _ in carriers)
    return np.concatenate([_best_envelope(band, round(orders * revolutions))[0] for band in bands])


def at_orders(power: np.ndarray, revolutions: float, orders: np.ndarray) -> np.ndarray:
    """The powers of frames of so many `revolutions`, interpolated at `orders`, and held beyond their end."""
    positions = np.clip(2 * revolutions * orders, 0, power.shape[-1] - 1)
    below = np.minimum(positions.astype(int), power.shape[-1] - 2)
    return power[..., below] + (positions - below).astype(np.float32) * (power[..., below + 1] - power[..., below])


def log_spectrum(frames: np.ndarray, length: int = WELCH_FRAME) -> np.ndarray:
    """For each row, the logarithm of Welch's average over Hann windows of `length` samples, overlapped by half."""
    padded = np.pad(frames.astype(np.float32), ((0, 0), (0, max(length - frames.shape[1], 0))))
    pieces = sliding_window_view(padded, length, axis=1)[:, :: length // 2]
    power = np.abs(fft.rfft(pieces * np.hanning(length).astype(np.float32))) ** 2
    return np.log(power.mean(axis=1) + 1e-6)


def resonance_db(samples: np.ndarray) -> float:
    """How far the highest broad peak of the last samples' spectrum stands over the lowest levels on both its sides."""
    logs = log_spectrum(standardized(samples[None, -64 * WELCH_FRAME :]))[0, 1 : int(TOP * WELCH_FRAME / 2)]
    db = 10 / np.log(10) * ndimage.median_filter(logs, 7, mode="nearest")  # Tones are no resonances.
    return float(np.max(db - np.maximum(np.minimum.accumulate(db), np.minimum.accumulate(db[::-1])[::-1])))


def centred(rows: np.ndarray) -> np.ndarray:
    return rows - rows.mean(axis=-1, keepdims=True)


def standardized(rows: np.ndarray) -> np.ndarray:
    """With a mean of 0 and a deviation of 1 along the last axis, whatever their size."""
    rows = centred(rows)
    rows /= np.maximum(np.abs(rows).max(axis=-1, keepdims=True), np.finfo(np.float32).tiny)  # lest squares vanish
    return rows / (rows.std(axis=-1, keepdims=True) + 1e-6)


def _whitened(lines: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The lines over their median in each `width` of them, and how many hold signal."""
    sizes = np.abs(lines)
    count, groups = sizes.shape[1], sizes.shape[1] // width
    levels = np.partition(sizes[:, : groups * width].reshape(-1, groups, width), width // 2)[..., width // 2]
    positions = np.arange(count) / width - 0.5
    floor = np.array([np.interp(positions, np.arange(groups), row) for row in levels], np.float32)
    silent = np.argmax(levels[:, ::-1] >= STOP_BAND * levels.max(1, keepdims=True), axis=1)
    return lines * (1 / (floor + TINY)), (groups - silent) * width


def _best_envelope(band: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """With the band's tones cut down, unless they add up to impacts, as those of a very regular fault do."""
    sizes = np.abs(band)
    lines, kurtosis = _demodulated(band * (TONE_LIMIT / np.maximum(sizes, TONE_LIMIT)), reach)
    tonal = np.flatnonzero((sizes**2).sum(1) > TONAL * (np.minimum(sizes, TONE_LIMIT) ** 2).sum(1))
    if len(tonal):
        whole_lines, whole_kurtosis = _demodulated(band[tonal], reach)
        sharper = whole_kurtosis > 2 * np.maximum(kurtosis[tonal], 0) + IMPACT_KURTOSIS
        lines[tonal[sharper]], kurtosis[tonal[sharper]] = whole_lines[sharper], whole_kurtosis[sharper]
    return lines, kurtosis


def _demodulated(band: np.ndarray, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """The lowest Fourier coefficients of a band's envelope, which has a mean of 1; and its excess kurtosis."""
    # With this many samples, little in the envelope folds back to within reach.
    length = fft.next_fast_len(max(band.shape[1], reach, 2) + reach, real=True)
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


@lru_cache(maxsize=4 * len(CARRIERS))
def _hann(length: int) -> np.ndarray:
    """Hann's window, with a sum of 1."""
    window = np.hanning(length)
    return (window / window.sum()).astype(np.float32)


@lru_cache(maxsize=2)
def _taper(length: int) -> np.ndarray:
    from_end = 0.5 - np.abs(np.linspace(-0.5, 0.5, length))
    return (np.sin(np.pi / 2 * np.minimum(from_end / TAPER, 1)) ** 2).astype(np.float32)
