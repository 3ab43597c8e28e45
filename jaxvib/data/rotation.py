"""A shaft's angle over time, from a tachometer's pulses or speeds."""

import math
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from jaxvib.errors import InputError

STEADY_SPREAD = 0.01  # of the speed; less smears no fault line beyond its own slip
_LEVEL_SAMPLES = 2**19  # the first samples, which set the trigger levels
_MIN_PULSES = 4
_MARK_SAMPLES = 500  # marks this far apart keep the pulses' timing error below 0.2% of the speed


class Rotation(NamedTuple):
    """The shaft has turned `revolutions` at the sample `positions`, which run from 0 to the length."""

    positions: np.ndarray
    revolutions: np.ndarray

    def rpm(self, sample_rate: float) -> float:
        """The mean speed."""
        return float(60 * sample_rate * self.revolutions[-1] / self.positions[-1])

    @property
    def relative_speeds(self) -> np.ndarray:
        """The speed between each mark and the next, over the mean speed."""
        return np.diff(self.revolutions) / np.diff(self.positions) * self.positions[-1] / self.revolutions[-1]

    def stretched(self, factor: float, length: int) -> "Rotation":
        """For a signal of `length` samples at `factor` times the rate. The last speed holds to its end."""
        positions = self.positions * factor
        if length > 1.05 * positions[-1] + 2 * factor:
            raise InputError("ends before the signal does; choose a span that it covers by start and stop")
        kept = min(int(np.searchsorted(positions, length - 0.5)), len(positions) - 1)
        speed = (self.revolutions[kept] - self.revolutions[kept - 1]) / (positions[kept] - positions[kept - 1])
        last = self.revolutions[kept - 1] + speed * (length - positions[kept - 1])
        return Rotation(np.r_[positions[:kept], length], np.r_[self.revolutions[:kept], last])

    @property
    def is_steady(self) -> bool:
        return bool(np.ptp(self.relative_speeds) <= STEADY_SPREAD)


def track_rotation(blocks: Iterable[np.ndarray], *, pulses_per_rev: float) -> Rotation:
    """The rotation that a pulse signal, given in blocks, shows from its first sample to its last."""
    return rotation_of_pulses(*find_pulses(blocks), pulses_per_rev=pulses_per_rev)


def rotation_of_speeds(blocks: Iterable[np.ndarray]) -> Rotation:
    """The rotation that speeds in revolutions a sample, given in blocks, add up to."""
    positions, revolutions = [0], [0.0]
    for block in blocks:
        if block.min() <= 0:
            raise InputError("shows a shaft at rest; choose a span in which it turns by start and stop")
        for part in np.array_split(block, max(min(round(block.sum()), len(block)), 1)):  # of about a revolution
            positions.append(positions[-1] + len(part))
            revolutions.append(revolutions[-1] + part.sum())
    return Rotation(np.array(positions, float), np.array(revolutions))


def rotation_of_pulses(pulses: np.ndarray, length: int, *, pulses_per_rev: float) -> Rotation:
    """The rotation over `length` samples, from the positions of the pulses among them."""
    pulses = pulses[pulses > 0]
    if len(pulses) < _MIN_PULSES:
        raise InputError(
            f"shows {len(pulses)} pulse(s), too few; choose the pulse channel, or name a speed's unit, as in rpm"
        )
    intervals = np.diff(pulses)
    uneven = np.abs(np.log(intervals[1:] / intervals[:-1])) > math.log(1.6)
    faults = [
        *([0] if pulses[0] > 3 * intervals[0] else []),
        *pulses[1:-1][uneven][:1],
        *([pulses[-1]] if length - pulses[-1] > 3 * intervals[-1] else []),
    ]
    if faults:
        raise InputError(
            f"pulses are missing or irregular {faults[0] / length:.0%} into the span; "
            "choose the pulse channel, or a span with clean pulses by start and stop"
        )
    # Marks whole revolutions apart are blind to uneven spacing of the pulses round the shaft.
    per_turn = max(1, round(pulses_per_rev))
    stride = min(per_turn * math.ceil(_MARK_SAMPLES / (per_turn * intervals.mean())), len(pulses) - 1)
    marks = pulses[::stride]
    turns = np.arange(len(marks)) * stride / pulses_per_rev
    before = marks[0] * turns[1] / (marks[1] - marks[0])
    after = (length - marks[-1]) * turns[1] / (marks[-1] - marks[-2])
    return Rotation(np.r_[0, marks, length], np.r_[-before, turns, turns[-1] + after] + before)


def find_pulses(blocks: Iterable[np.ndarray]) -> tuple[np.ndarray, int]:
    """The rising edges, in samples and between them, by a trigger with hysteresis; and the length."""
    blocks, head = iter(blocks), np.empty(0)
    while len(head) < _LEVEL_SAMPLES and (block := next(blocks, None)) is not None:
        head = np.concatenate([head, block])
    low, high = _trigger_levels(head[:_LEVEL_SAMPLES])
    edges, length, last, is_high = [], 0, head[:1], True
    for block in chain([head], blocks):
        samples = np.concatenate([last, block])
        decided = np.flatnonzero((samples > high) | (samples < low))
        states = np.r_[is_high, samples[decided] > high]
        after = decided[states[1:] & ~states[:-1]]
        edges.append(length - 1 + after - (samples[after] - high) / (samples[after] - samples[after - 1]))
        length, last, is_high = length + len(block), samples[-1:], states[-1]
    return np.concatenate(edges), length


def _trigger_levels(samples: np.ndarray) -> tuple[float, float]:
    """Either side of the middle between the pulses' two levels, which overshoot does not move."""
    middle = np.quantile(samples, [1e-4, 1 - 1e-4]).mean()
    rest, peak = np.median(samples[samples <= middle]), np.median(samples[samples >= middle])
    return float(0.7 * rest + 0.3 * peak), float(0.4 * rest + 0.6 * peak)
