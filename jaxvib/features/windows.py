"""Signals to windows, at a rate that all share."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from jaxvib.data.recording import USUAL_RPM, Signal
from jaxvib.features.resampling import resample

# A recording a little slower than the model still fills the band that resampling keeps.
LOWEST_RATE_SHARE = 0.95
FEWEST_REVOLUTIONS = 4
FEWEST_SAMPLES = 64  # In a window that is measured in revolutions.


@dataclass(frozen=True)
class Windowing:
    """What a model takes: `length` samples at `sample_rate`, centred and, if `standardize`, of unit variance.

    With `rpm`, the length holds at that speed, and a window spans the same revolutions at any other.
    """

    sample_rate: float
    length: int
    standardize: bool = True
    rpm: float | None = None

    def at(self, signal: Signal) -> "Windowing":
        if not (self.rpm and signal.rpm):
            return self
        return replace(self, length=round(self.length * self.rpm / signal.rpm), rpm=signal.rpm)

    @property
    def samples_per_turn(self) -> float:
        return self.sample_rate * 60 / (self.rpm or USUAL_RPM)

    @property
    def seconds(self) -> float:
        return self.length / self.sample_rate

    def problem(self, sample_rate: float, seconds: float = math.inf) -> str | None:
        """Why a recording cannot be cut into these windows, if it cannot."""
        if sample_rate < LOWEST_RATE_SHARE * self.sample_rate:
            return (
                f"at {sample_rate:g} Hz it lacks part of the band that the model reads at {self.sample_rate:g} Hz: "
                "record faster, or train at this rate"
            )
        if self.rpm and self.length < FEWEST_SAMPLES:
            return f"at {self.sample_rate:g} Hz and {self.rpm:g} rpm a window has too few samples: check rate and speed"
        if round(seconds * self.sample_rate, 0) < self.length:
            return f"{seconds:.3g} s is shorter than one window: give at least {self.seconds:.3g} s"
        return None

    def resampled(self, signal: Signal) -> np.ndarray:
        return resample(signal.samples, from_rate=signal.sample_rate, to_rate=self.sample_rate)

    def cut(self, samples: np.ndarray) -> np.ndarray:
        """The whole windows in resampled `samples`, back to back."""
        return samples[: len(samples) // self.length * self.length].reshape(-1, self.length).astype(np.float32)


def choose_windowing(windows: Mapping[str, Any], domains: Sequence[Sequence[Signal]], folds: int) -> Windowing:
    """The windows that a config's section asks for: a `length` in samples, or at most some `revolutions`.

    With no rate set, the lowest signal's is used, up to `highest_rate`. Revolutions shrink until the shortest
    signal holds a window, and each domain's typical one holds a window in each of the `folds`.
    """
    signals = [signal for domain in domains for signal in domain]
    rate = float(windows["sample_rate"] or min(windows["highest_rate"], *(signal.sample_rate for signal in signals)))
    if "length" in windows:
        return Windowing(rate, windows["length"], windows["standardize"])
    rpm = float(np.median([signal.rpm for signal in signals if signal.rpm] or USUAL_RPM))
    turns = [[0.995 * signal.seconds * (signal.rpm or rpm) / 60 for signal in domain] for domain in domains]
    typical = min(map(statistics.median_low, turns))
    # One short file must not shrink the windows of all: only a whole set of snapshots may go below the floor.
    floor = FEWEST_REVOLUTIONS if typical >= FEWEST_REVOLUTIONS else FEWEST_REVOLUTIONS / 2
    parts = [part for each in turns if (part := statistics.median_low(each) / folds) >= FEWEST_REVOLUTIONS]
    revolutions = min(windows["revolutions"], max(min(map(min, turns)), floor), *parts)
    return Windowing(rate, int(revolutions * rate * 60 / rpm), rpm=rpm)
