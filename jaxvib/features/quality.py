"""A channel's statistics and signs of a bad measurement, gathered block by block."""

import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from jaxvib.readers.channels import Block
from jaxvib.readers.limits import OVERLOAD

_MIN_CLIPPED = 5
_MIN_DROPOUT = 100  # equal samples in a row
_OFFSET_RATIO = 0.5  # of the mean to the standard deviation


@dataclass
class Quality:
    """Statistics are of the finite samples; `samples` counts all."""

    samples: int = 0
    _finite: int = 0
    _mean: float = 0.0
    _squares: float = 0.0  # of the deviations from the mean
    _extremes: Counter[float] = field(default_factory=Counter)  # each block's two lowest and highest values
    _periods: float = 0.0
    _gaps: int = 0
    _first_gap: int = 0
    _first_missing: int = 0
    _last: float = math.nan
    _run: int = 0
    _longest_run: int = 0

    def add(self, block: Block) -> None:
        samples, gaps, periods = block
        self._periods += len(samples) if periods is None else periods.sum()
        finite = np.abs(samples) < OVERLOAD
        if len(gaps) and not self._gaps:
            self._first_gap = self.samples + int(gaps[0])
        if self._finite == self.samples and not finite.all():
            self._first_missing = self.samples + int(np.argmin(finite)) + 1
        self._gaps += len(gaps)
        self.samples += len(samples)
        if finite.any():
            self._add_moments(samples[finite])
            self._add_extremes(samples[finite])
            self._add_runs(samples)

    @property
    def mean(self) -> float | None:
        return self._mean if self._finite else None

    @property
    def rms(self) -> float | None:
        return math.hypot(self._mean, self._deviation) if self._finite else None

    def flags(self, *, pulses: bool = False, uneven: bool = False) -> list[str]:
        """What looks wrong, each as `kind: detail`. `pulses` may rightly sit at two levels."""
        flags = []
        if missing := self.samples - self._finite:
            flags.append(f"gap: {missing:,} blank, NaN or over-range sample(s), first sample {self._first_missing:,}")
        if self._gaps:
            flags.append(f"gap: the time or index jumps {self._gaps:,} time(s), first after sample {self._first_gap:,}")
        if uneven:
            flags.append("uneven times: for use, the samples are resampled to their mean rate")
        elif dropped := round(self._periods) - self.samples:
            flags.append(f"gap: {dropped:,} dropped sample(s), which are filled in for use")
        if len(self._extremes) <= 1:
            return [*flags, "dead channel: it never varies"]
        if pulses:
            return flags
        if self._longest_run >= _MIN_DROPOUT:
            flags.append(f"gap: {self._longest_run:,} equal samples in a row, as in a dropout")
        flags += [f"clipping: {count:,} samples sit at {extreme:g}" for extreme, count in self.clipped.items()]
        if abs(self._mean) > _OFFSET_RATIO * self._deviation > 0:
            flags.append(f"DC offset: the mean is {abs(self._mean) / self._deviation:.3g} times the RMS about it")
        return flags

    @property
    def clipped(self) -> dict[float, int]:
        """How many samples sit at either extreme. A free signal visits one no more often than the value next to it."""
        values, counts = sorted(self._extremes), self._extremes
        ends = [(values[0], values[1]), (values[-1], values[-2])] if len(values) > 1 else []
        return {end: counts[end] for end, near in ends if counts[end] >= max(_MIN_CLIPPED, 3 * counts[near])}

    @property
    def _deviation(self) -> float:
        return math.sqrt(self._squares / self._finite)

    def _add_moments(self, samples: np.ndarray) -> None:
        count, shift = len(samples), float(samples.mean()) - self._mean
        share = count / (self._finite + count)
        self._squares += float(samples.var()) * count + shift * shift * self._finite * share
        self._mean += shift * share
        self._finite += count

    def _add_extremes(self, samples: np.ndarray) -> None:
        low, high = samples.min(), samples.max()
        inner = (samples[samples > low].min(initial=high), samples[samples < high].max(initial=low))
        self._extremes.update({float(value): int((samples == value).sum()) for value in {low, high, *inner}})

    def _add_runs(self, samples: np.ndarray) -> None:
        changes = np.flatnonzero(samples != np.r_[self._last, samples[:-1]])
        runs = np.diff(np.r_[-self._run, changes, len(samples)])
        self._last, self._run = samples[-1], int(runs[-1])
        self._longest_run = max(self._longest_run, int(runs.max()))
