"""Averaging a measurement over a signal's frames, in flat memory and however its blocks are cut."""

import math
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

# The first frames overlap by half, to get the most from a short signal. Later ones abut, for speed.
OVERLAPPED_FRAMES = 16
# Several transforms at once run in vector registers, about twice as fast.
BATCH_FRAMES, BATCH_SAMPLES = 8, 2**21


class Average(NamedTuple):
    """The `means` over frames of `length` samples, which are worth `frames` whole ones."""

    means: list[np.ndarray]
    length: int
    frames: float


class FrameAverager:
    """`measure` takes frames as rows, each less its mean, and returns arrays with a row for each.

    Flat frames, as in a dropout, are passed over. After `thin_after` frames, every second one stands for two.
    """

    def __init__(
        self, length: int, measure: Callable[[np.ndarray], Sequence[np.ndarray]], thin_after: float = math.inf
    ) -> None:
        self._length, self._measure, self._thin_after = length, measure, thin_after
        self._batch = min(BATCH_FRAMES, max(BATCH_SAMPLES // length, 1))
        self._totals: list[np.ndarray] = []
        self._waiting: list[tuple[np.ndarray, float]] = []  # frames, and their weights
        self._frames = 0.0
        self._held = np.empty(0)  # the latest frame, and the samples since
        self._step = 0  # from the start of `_held` to the start of the next frame

    def push(self, samples: np.ndarray) -> None:
        self._held = np.concatenate([self._held, samples])
        while len(self._held) >= self._step + self._length:
            self._held = self._held[self._step :]
            if np.ptp(frame := self._held[: self._length]):
                self._waiting.append((frame - frame.mean(), self._weight))
                self._frames += self._weight
            if len(self._waiting) == self._batch:
                self._totals, self._waiting = self._added(self._waiting), []
            self._step = self._length // 2 if self._frames < OVERLAPPED_FRAMES else self._length * self._weight

    def average(self) -> Average | None:
        """Of all samples so far, or None if they never varied. A signal shorter than a frame is one frame."""
        waiting, frames = self._waiting, self._frames
        # A last frame ends with the signal, and counts by the share of a step that it adds.
        last = self._held[-self._length :]
        weight = self._weight * (len(self._held) - self._length) / self._step if self._step else 1.0
        if weight and len(last) and np.ptp(last):
            waiting, frames = [*waiting, (last - last.mean(), weight)], frames + weight
        if not frames:
            return None
        totals = self._added(waiting) if waiting else self._totals
        return Average([total / frames for total in totals], len(last), max(frames, 1.0))

    @property
    def _weight(self) -> int:
        return 1 if self._frames < self._thin_after else 2

    def _added(self, waiting: list[tuple[np.ndarray, float]]) -> list[np.ndarray]:
        frames, weights = map(np.array, zip(*waiting, strict=True))
        pairs = zip_longest(self._totals, self._measure(frames), fillvalue=0.0)
        return [total + np.tensordot(weights.astype(float), rows, 1) for total, rows in pairs]
