"""The parts of a signal that are held for a closer look: the latest, and the one with the strongest impacts."""

import copy
from typing import NamedTuple

import numpy as np

from jaxvib.features.levels import LASTING, LevelMeter, Levels, Slices, envelope_level

STRETCH_SLICES, STRETCH_SAMPLES = 128, 2**20  # The latest is held for between one and two times this.
LEAST_RISE = 3.0  # of a fourth moment, for a passage to differ from the rest


class Stretch(NamedTuple):
    """`start` is the number of its first sample in the signal."""

    start: int
    samples: np.ndarray


class Passage(NamedTuple):
    """Samples with stronger impacts than the rest. These began at sample `since`, and ended at `until` if they did.

    `rest` has the samples held before or after it, whichever are more.
    """

    samples: np.ndarray
    rest: np.ndarray
    since: int
    until: int | None
    rise: float


class Stretches:
    """Takes a signal block by block, in flat memory, and however the blocks are cut."""

    def __init__(self, samples_per_turn: float) -> None:
        self._meter = LevelMeter(samples_per_turn)
        self.slice_length = self._meter.length
        self._length = self.slice_length * min(STRETCH_SLICES, STRETCH_SAMPLES // self.slice_length)
        self._blocks: list[np.ndarray] = [np.empty(0)]
        self._start = self.count = 0
        self._loudest: tuple[Stretch, Slices] | None = None

    @property
    def is_whole(self) -> bool:
        """Whether `latest` is the whole signal."""
        return not self._start

    @property
    def latest(self) -> Stretch:
        if len(self._blocks) > 1:
            self._blocks = [np.concatenate(self._blocks)]
        return Stretch(self._start, self._blocks[0])

    def push(self, samples: np.ndarray) -> list[np.ndarray]:
        """The samples that are no longer among the latest."""
        self._blocks.append(np.array(samples, float))
        self.count += len(samples)
        released = []
        while self.count - self._start > 2 * self._length:
            oldest, rest = np.split(self.latest.samples, [self._length])
            self._meter.add(slices := Slices.of(oldest, self.slice_length, self._start))
            quiet = self._meter.quiet
            if not self._loudest or slices.rises(quiet).max() > self._loudest[1].rises(quiet).max():
                self._loudest = Stretch(self._start, oldest.copy()), slices
            self._blocks, self._start = [rest], self._start + self._length
            released.append(oldest)
        return released

    def survey(self, sample_rate: float) -> tuple[Levels | None, Slices, Passage | None]:
        """Of all samples so far: their levels, a sample of their slices, and a passage that stands out if one does."""
        latest, meter = self.latest, copy.copy(self._meter)
        meter.add(slices := Slices.of(latest.samples, self.slice_length, latest.start))
        remainder = latest.samples[len(slices.starts) * self.slice_length :]
        levels = meter.levels(remainder, envelope_level(latest.samples, sample_rate))
        quiet = meter.quiet
        stretch, own = max([(latest, slices), *filter(None, [self._loudest])], key=lambda x: x[1].rises(quiet).max())
        return levels, meter.kept, self._passage(stretch, own, meter.kept, quiet)

    def _passage(self, stretch: Stretch, own: Slices, kept: Slices, quiet: np.ndarray) -> Passage | None:
        rises = own.rises(quiet)
        top, band = np.unravel_index(rises.argmax(), rises.shape)
        if rises[top, band] < LEAST_RISE:
            return None
        # Its ends are where the level falls halfway back, on a scale of ratios, and stays there.
        limit, inside = quiet[band] * np.sqrt(rises[top, band]), own.starts[top]
        others = kept.rows((kept.starts < own.starts[0]) | (kept.starts > own.starts[-1]))
        both = others.joined(own)
        both = both.rows(np.argsort(both.starts))
        is_low = np.r_[True, both.fourths[:, band] < limit, True]
        before, after = both.starts[is_low[1:-1] & is_low[:-2]], both.starts[is_low[1:-1] & is_low[2:]]
        since = int(before[before < inside].max(initial=-self.slice_length)) + self.slice_length
        until = int(after[after > inside].min(initial=self.count))
        earlier, samples, later = np.split(stretch.samples, [max(since - stretch.start, 0), until - stretch.start])
        if len(samples) < LASTING * self.slice_length or until - since == self.count:
            return None
        return Passage(
            samples, max(earlier, later, key=len), since, until if until < self.count else None, float(rises[top, band])
        )
