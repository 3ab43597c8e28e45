"""Time and index columns: telling them from signals, the rate they give, and the gaps they show."""

from dataclasses import dataclass
from itertools import chain, repeat, takewhile
from typing import Literal

import numpy as np

from jaxvib.readers.limits import OVERLOAD
from jaxvib.readers.names import names_index, names_speed, names_time, seconds_per_unit
from jaxvib.readers.rates import Rate, roundest

MAX_DROPPED, MAX_DROPPED_SHARE = 16, 0.2  # samples in a row, and of all; more make a gap
_MAX_PACKET, _MAX_PACKET_SECONDS = 256, 0.3  # longer or rarer bursts are snapshots with pauses between them
_DAY = 86400.0
_MIN_TICKS = 16
_RECURRENCES = 8  # a step that occurs this often is ordinary
_MAX_RATE_ERROR = 0.05  # a coarser time column gives no rate


@dataclass(frozen=True)
class Clock:
    """The sum of some columns by their `weights` advances by `period` a row, and ordinarily by less than `longest`.

    With `uneven` timing, the samples were taken when it says. Otherwise they are even, even where one time stands for
    several of them because it is `rounded`, or where they were stamped as they arrived, in `packets`.
    """

    weights: dict[int, float]
    period: float
    longest: float
    rate: Rate | None
    timing: Literal["even", "rounded", "packets", "uneven"]

    @property
    def uneven(self) -> bool:
        return self.timing == "uneven"

    def periods(self, times: np.ndarray) -> np.ndarray:
        """The periods that pass from each time to the next: more than 1 where samples were dropped, NaN at a gap."""
        steps = _steps(times)
        is_long = _are_long(steps, self.period, self.longest)
        periods = steps / self.period if self.uneven else np.where(is_long, np.round(steps / self.period), 1)
        is_gap = ~((steps >= 0) & (periods <= MAX_DROPPED + 1))
        too_many = (1 - MAX_DROPPED_SHARE) * periods[~is_gap].sum() > len(periods) + MAX_DROPPED
        if self.timing in ("rounded", "packets") or (too_many and not self.uneven):
            is_gap |= is_long
        return np.where(is_gap, np.nan, periods)


def times_in(block: np.ndarray, weights: dict[int, float]) -> np.ndarray:
    return np.sum([weight * block[:, column].clip(-OVERLOAD, OVERLOAD) for column, weight in weights.items()], axis=0)


def is_axis(name: str, unit: str, values: np.ndarray) -> bool:
    """Whether a column counts time or rows. A name is not enough: `DE_time` is a signal."""
    steps = np.diff(values[np.abs(values) < OVERLOAD])
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if names_time(name) or names_index(name) or seconds_per_unit(name, unit):
        return bool(falls <= 0.25 * rises and (rises > 0 or len(name.split("_")) == 1))
    return bool(falls <= 0.01 * rises and rises >= max(2, min(len(steps), _MIN_TICKS)) and not names_speed(name, unit))


def clock_weights(column: int, head: np.ndarray) -> dict[int, float]:
    """An axis column alone; or, after columns of hours, minutes and perhaps seconds, all with their seconds."""

    def is_part(before: int) -> bool:
        values = head[:, before]
        is_whole = ((values >= 0) & (values < 1e4) & (values == values.round())).all()
        return bool(is_whole and np.count_nonzero(np.diff(values)) <= len(values) / 100)

    parts, values = list(takewhile(is_part, reversed(range(column)))), head[:, column]
    if len(parts) >= 2 and values.max() < 61 and (values != values.round()).any():
        seconds = [1.0, 60, 3600]
    elif len(parts) >= 3 and 0 <= values.min() < values.max() <= 1e6 and np.median(np.diff(values)) != 1:
        seconds = [1e-3 if values.max() <= 1000 else 1e-6, 1, 60, 3600]
    else:
        return {column: 1.0}
    return dict(zip([column, *parts], chain(seconds, repeat(0)), strict=False))  # a date may come first


def fit_clock(weights: dict[int, float], name: str, unit: str, head: np.ndarray) -> Clock | None:
    """The clock of a table's first rows, fitted to their longest stretch without a gap.

    None for a column that is too coarse to show gaps, or that may be a rising quantity such as a temperature.
    """
    steps = _steps(values := times_in(head, weights))
    if np.count_nonzero(steps > 0) < max(1, min(len(steps) // 2, _MIN_TICKS)) or np.isnan(steps).mean() > 0.1:
        return None
    scale = None if len(weights) > 1 else seconds_per_unit(name, unit)
    steps, bunched, longest = _longest_stretch(steps, scale or 1)
    times = np.r_[0, np.cumsum(steps)]
    if times[-1] < 1 / OVERLOAD:
        return None
    counts = np.ones(len(steps)) if bunched else _periods_if_dropped(steps, times)
    period, residuals = _line(times, counts)
    error = float(np.ptp(residuals) / times[-1]) + 1e-9
    # The times of even samples stay near a line. Those of uneven ones wander off.
    wander = np.ptp(np.quantile(residuals, [0.01, 0.99]))
    recurring = np.sort(steps)[-min(_RECURRENCES, 1 + len(steps) // 4)]
    if uneven := bool(not bunched and counts.max() == 1 and wander > 2.5 * recurring):
        period, error = float(steps.mean()), 1e-4
    if not bunched:
        longest = 1.5 * (period if counts.max() > 1 else steps.max())

    is_counter = names_time(name) or names_index(name) or len(weights) > 1
    is_unread = not name.strip("# ") or name.endswith("]") or not name.isascii()
    leads = (0 in weights or abs(values[0]) <= 2 * period) and (is_unread or not uneven)
    is_guess = not scale and (len(weights) > 1 or (not unit and (is_counter or leads)))
    rate = None
    if (scale or is_guess) and error < _MAX_RATE_ERROR:
        rate = Rate(roundest(1 / (period * (scale or 1)), min(error, 2e-4)), error, is_guess, uneven)
    if is_counter or (rate and rate.is_credible) or (error < 1e-6 and not (times % 1).any()) or (rate and is_unread):
        return Clock(weights, period, float(longest), rate, "uneven" if uneven else bunched or "even")
    return None


def _longest_stretch(
    steps: np.ndarray, seconds: float
) -> tuple[np.ndarray, Literal["rounded", "packets"] | None, float]:
    """The steps between two gaps, why they come in bunches if they do, and the longest that is no gap."""
    usual = np.median(steps[steps > 0])
    leaps, rest = steps[steps > 3 * usual], steps[(steps >= 0) & (steps <= 3 * usual)]
    bunched: Literal["rounded", "packets"] | None = "rounded" if np.median(rest) == 0 else None
    if len(leaps) >= max(_RECURRENCES, len(rest) / _MAX_PACKET):
        leap = np.median(leaps)
        if leap * len(leaps) > 3 * rest.sum() and leap * seconds < _MAX_PACKET_SECONDS:
            usual, bunched = leap, "packets"
    # Among regular leaps, a double one is a lost packet.
    multiples = steps[steps > usual / 3] / usual
    ordinary = usual * (1.5 if bunched and np.mean(np.abs(multiples - multiples.round()) < 0.25) > 0.95 else 3)
    period = steps[(steps >= 0) & (steps <= ordinary)].mean()
    longest = ordinary if bunched else max(ordinary, (MAX_DROPPED + 1.5) * period)
    edges = np.r_[-1, np.flatnonzero(_are_long(steps, period, longest)), len(steps)]
    best = np.argmax(np.diff(edges))
    return steps[edges[best] + 1 : edges[best + 1]], bunched, longest


def _periods_if_dropped(steps: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Each step as a whole number of the usual one, if all are such. Otherwise, and if rounding explains it, ones."""
    ones, usual = np.ones(len(steps)), np.median(steps)
    if usual < 1 / OVERLOAD or (counts := np.round(steps / usual)).min() < 1:
        return ones
    is_tick = min(abs(power - round(power)) for power in (np.log10(usual), np.log2(usual))) < 1e-3
    is_rounded = is_tick and (counts > 1).sum() >= _RECURRENCES and np.ptp(_line(times, ones)[1]) < 1.1 * usual
    return counts if np.mean(np.abs(steps / usual - counts) < 0.25) > 0.99 and not is_rounded else ones


def _line(times: np.ndarray, counts: np.ndarray) -> tuple[float, np.ndarray]:
    """The period that fits best, and the times less that line."""
    rows = np.r_[0, np.cumsum(counts)]
    rows -= rows.mean()
    period = float((rows * times).sum() / (rows * rows).sum())
    return period, times - period * rows


def _steps(times: np.ndarray) -> np.ndarray:
    steps = np.diff(np.where(np.abs(times) < OVERLOAD, times, np.nan))
    steps[(steps >= -_DAY) & (steps <= 1 - _DAY)] += _DAY  # a time of day passes midnight
    return steps


def _are_long(steps: np.ndarray, period: float, longest: float) -> np.ndarray:
    """A rounded time repeats and then leaps, which is no loss of samples."""
    repeats = np.diff(np.r_[-1, np.flatnonzero(steps), len(steps)]).max()
    return ~((steps >= 0) & (steps < max(longest, 1.5 * repeats * period)))
