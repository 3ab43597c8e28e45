"""Averaging a measurement over a signal's frames, in flat memory and however its blocks are cut."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

# The first frames overlap by half, to get the most from a short signal. Later ones abut, for speed.
OVERLAPPED_FRAMES = 16


class Average(NamedTuple):
    """The `means` over frames of `length` samples, which are worth `frames` whole ones."""

    means: list[np.ndarray]
    length: int
    frames: float


class FrameAverager:
    """`measure` turns a frame, less its mean, into arrays. Flat frames, as in a dropout, are passed over."""

    def __init__(self, length: int, measure: Callable[[np.ndarray], Sequence[Any]]) -> None:
        self._length, self._measure = length, measure
        self._totals: list[np.ndarray] = []
        self._frames = 0.0
        self._held = np.empty(0)  # the latest frame, and the samples since
        self._step = 0  # from the start of `_held` to the start of the next frame

    def push(self, samples: np.ndarray) -> None:
        self._held = np.concatenate([self._held, samples])
        while len(self._held) >= self._step + self._length:
            self._held = self._held[self._step :]
            self._totals, self._frames = self._with(self._held[: self._length], 1.0)
            self._step = self._length // 2 if self._frames < OVERLAPPED_FRAMES else self._length

    def average(self) -> Average | None:
        """Of all samples so far, or None if they never varied. A signal shorter than a frame is one frame."""
        last = self._held[-self._length :]
        # The last frame ends with the signal, and counts by the share of a step that it adds.
        share = (len(self._held) - self._length) / self._step if self._step else 1.0
        totals, frames = self._with(last, share)
        return Average([total / frames for total in totals], len(last), max(frames, 1.0)) if frames else None

    def _with(self, frame: np.ndarray, weight: float) -> tuple[list[np.ndarray], float]:
        if not (weight and len(frame) and np.ptp(frame)):
            return self._totals, self._frames
        pairs = zip_longest(self._totals, self._measure(frame - frame.mean()), fillvalue=0.0)
        return [total + weight * np.asarray(part, float) for total, part in pairs], self._frames + weight
