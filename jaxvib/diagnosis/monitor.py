"""The present state of a running signal, by physics, at little cost while nothing changes."""

from dataclasses import replace

import numpy as np

from jaxvib.data.recording import USUAL_RPM, Signal
from jaxvib.diagnosis.assessment import Assessment
from jaxvib.diagnosis.finding import examine
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.features.levels import OCTAVES, Slices

SECONDS, REVOLUTIONS = 1.5, 32  # The present is the longer of these.
CHANGE = 1.5  # The ratio in any octave's fourth moment that calls for a new look,
LONGEST_WAIT = 20  # and the most presents between two looks.


class Monitor:
    """Takes a signal block by block. `signal` says what it is; its samples are ignored."""

    def __init__(self, signal: Signal, thresholds: Thresholds) -> None:
        self._signal, self._thresholds = signal, thresholds
        self._length = round(signal.sample_rate * max(SECONDS, REVOLUTIONS * 60 / (signal.rpm or USUAL_RPM)))
        self._blocks, self._count = [np.empty(0)], 0
        self._looked_at, self._moments = 0, np.zeros(1)
        self._assessment = Assessment.unknown("there is no signal yet")

    def push(self, samples: np.ndarray) -> None:
        self._blocks.append(samples)
        self._count += len(samples)
        if len(self._blocks) > 64:
            self._present()

    def assessment(self) -> Assessment:
        present = self._present()
        if not (length := len(present) // 2**OCTAVES * 2**OCTAVES):
            return self._assessment
        moments = Slices.of(present[-length:], length).fourths[0]
        has_changed = np.any((moments > CHANGE * self._moments) | (self._moments > CHANGE * moments))
        wait = LONGEST_WAIT * self._length if self._looked_at >= self._length else 0
        if has_changed or self._count > self._looked_at + wait:
            self._assessment = examine(replace(self._signal, samples=present), self._thresholds)
            self._looked_at, self._moments = self._count, moments
        return self._assessment

    def _present(self) -> np.ndarray:
        self._blocks = [np.concatenate(self._blocks)[-self._length :]]
        return self._blocks[0]
