"""Time and index columns: telling them from signals, the rate they give, and the gaps they show."""

from dataclasses import dataclass

import numpy as np

from jaxvib.readers.limits import OVERLOAD
from jaxvib.readers.names import names_index, names_time, seconds_per_unit

RATE_TOLERANCE = 1e-3
_DAY = 86400.0
_MIN_TICKS = 16
_MAX_RATE_ERROR = 0.05  # a coarser time column gives no rate


@dataclass(frozen=True)
class Clock:
    """A column that advances by `period` a row. `error` bounds the rate's relative error from rounding."""

    column: int
    period: float
    sample_rate: float | None
    error: float

    def contradicts(self, rate: float | None) -> bool:
        return bool(self.sample_rate and rate and abs(self.sample_rate / rate - 1) > RATE_TOLERANCE + self.error)


def is_axis(name: str, unit: str, values: np.ndarray) -> bool:
    """Whether a column counts time or rows. A name is not enough: `DE_time` is a signal."""
    steps = np.diff(values[np.abs(values) < OVERLOAD])
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if names_time(name) or names_index(name) or seconds_per_unit(name, unit):
        return bool(falls <= 0.25 * rises and (rises > 0 or len(name.split("_")) == 1))
    return bool(falls <= 0.01 * rises and rises >= max(2, min(len(steps), _MIN_TICKS)) and "rpm" not in name.lower())


def fit_clock(column: int, name: str, unit: str, values: np.ndarray) -> Clock | None:
    """The clock of an axis column's first rows, fitted to their longest stretch without a gap.

    None for a column that is too coarse to show gaps, or that may be a rising quantity such as a temperature.
    """
    steps = _steps(values)
    if np.count_nonzero(steps > 0) < max(1, min(len(steps) // 2, _MIN_TICKS)):
        return None
    period = steps[(steps >= 0) & (steps <= 3 * np.median(steps[steps > 0]))].mean()
    edges = np.r_[0, np.flatnonzero(_are_gaps(steps, period)) + 1, len(values)]
    longest = np.argmax(np.diff(edges))
    times = np.r_[0, np.cumsum(steps[edges[longest] : edges[longest + 1] - 1])]
    if times[-1] < 1 / OVERLOAD:
        return None
    rows = np.arange(len(times)) - (len(times) - 1) / 2
    period = float((rows * times).sum() / (rows * rows).sum())
    error = float(np.ptp(times - period * rows) / times[-1]) + 1e-9

    scale = seconds_per_unit(name, unit)
    unnamed = (not name or name.endswith("]")) and (column == 0 or abs(values[0]) <= 2 * period)
    if not scale and not unit and (unnamed or names_time(name)) and (times % 1).any():
        scale = 1.0  # whole numbers without a unit could count anything
    rate = roundest(1 / (period * scale), min(error, 2e-4)) if scale and error < _MAX_RATE_ERROR else None
    is_count = names_time(name) or names_index(name) or (error < 1e-6 and not (times % 1).any())
    return Clock(column, period, rate, error) if rate or is_count else None


class GapFinder:
    """Finds, block after block, the rows that do not follow their predecessor in time."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._tail = np.empty(0)

    def __call__(self, block: np.ndarray) -> np.ndarray:
        times = np.concatenate([self._tail, block[:, self._clock.column]])
        rows = np.flatnonzero(_are_gaps(_steps(times), self._clock.period)) + 1 - len(self._tail)
        self._tail = times[-4096:]
        return rows[rows >= 0]


def _steps(times: np.ndarray) -> np.ndarray:
    steps = np.diff(np.where(np.abs(times) < OVERLOAD, times, np.nan))
    steps[(steps >= -_DAY) & (steps <= 1 - _DAY)] += _DAY  # a time of day passes midnight
    return steps


def _are_gaps(steps: np.ndarray, period: float) -> np.ndarray:
    """A rounded time repeats and then leaps, and a logger's time jitters: neither is a gap."""
    gaps = ~((steps >= 0) & (steps < 1.9 * period))
    if not gaps.any():
        return gaps
    repeats = np.diff(np.r_[-1, np.flatnonzero(steps), len(steps)]).max()
    jitter = min(1.5 * np.quantile(np.nan_to_num(steps), 0.99), 3 * period)
    return ~((steps >= 0) & (steps < max((1.5 * repeats + 0.4) * period, jitter)))


def roundest(value: float, tolerance: float) -> float:
    """The number of fewest digits within a relative tolerance of `value`."""
    candidates = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return next(rounded for rounded in candidates if abs(rounded - value) <= tolerance * value)
