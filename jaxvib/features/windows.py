"""Signals to windows, at a rate that all share."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from jaxvib.data.recording import USUAL_RPM, Signal
from jaxvib.errors import InputError
from jaxvib.features.orders import POINTS, order_rows
from jaxvib.features.resampling import resample
from jaxvib.machines.bearings import FaultOrders

# A recording a little slower than the model still fills the band that resampling keeps.
LOWEST_RATE_SHARE = 0.95
FEWEST_REVOLUTIONS = 4
SAME_SPEED = 1.03  # The ratio within which a target's speeds count as one.
FEWEST_SAMPLES = 64  # In a window that is measured in revolutions.


@dataclass(frozen=True)
class Windowing:
    """What a model takes: `length` samples at `sample_rate`, centred and, if `standardize`, of unit variance.

    With `rpm`, the length holds at that speed, and a window spans the same revolutions at any other.
    A network reads the samples; or with `orders`, their envelope spectrum, on an "even" axis or that of the "faults".
    The target's `bearing`, if it had just one, stands in where a signal has none. So does `rpm`, unless `needs_rpm`.
    """

    sample_rate: float
    length: int
    standardize: bool = True
    rpm: float | None = None
    orders: str = "none"
    bearing: tuple[float, ...] | None = None
    needs_rpm: bool = False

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

    @property
    def reads_orders(self) -> bool:
        return self.orders != "none"

    @property
    def width(self) -> int:
        """Of a network's input."""
        return POINTS if self.reads_orders else self.length

    def inputs(self, windows: np.ndarray, signal: Signal, speeds: ArrayLike = 1.0) -> np.ndarray:
        """What a network reads of these windows of `signal`, as if its speed were `speeds` times the stated one."""
        if not self.reads_orders:
            return windows
        machine = signal.machine
        if self.bearing and not machine.bearings:
            machine = machine.fitted_with(FaultOrders(*self.bearing))
        return order_rows(
            windows, self.at(signal).samples_per_turn, machine if self.orders == "faults" else None, speeds
        )

    def assumptions(self, signal: Signal) -> list[str]:
        """Words for what the order axis takes from the target, since `signal` lacks it. Raises where nothing can be."""
        lacks_bearing = self.orders == "faults" and not signal.machine.bearings
        if lacks_bearing and not self.bearing:
            raise InputError("the model reads fault rates, and was adapted to several bearings: give the bearing")
        if self.needs_rpm and not signal.rpm:
            raise InputError("the model reads shaft orders, and was adapted to several speeds: give the rpm")
        words = ["the target's bearing is assumed"] * lacks_bearing
        return words + ([f"{self.rpm:.0f} rpm is assumed"] if self.reads_orders and self.rpm and not signal.rpm else [])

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
    orders = windows.get("orders", "none")
    if "length" in windows and orders == "none":
        return Windowing(rate, windows["length"], windows["standardize"])
    in_revolutions = _in_revolutions(windows["revolutions"], rate, domains, folds)
    return in_revolutions if orders == "none" else _for_orders(in_revolutions, orders, signals, domains[-1])


def _in_revolutions(most: float, rate: float, domains: Sequence[Sequence[Signal]], folds: int) -> Windowing:
    rpm = float(np.median([signal.rpm for domain in domains for signal in domain if signal.rpm] or USUAL_RPM))
    turns = [[0.995 * signal.seconds * (signal.rpm or rpm) / 60 for signal in domain] for domain in domains]
    typical = min(map(statistics.median_low, turns))
    # One short file must not shrink the windows of all: only a whole set of snapshots may go below the floor.
    floor = FEWEST_REVOLUTIONS if typical >= FEWEST_REVOLUTIONS else FEWEST_REVOLUTIONS / 2
    parts = [part for each in turns if (part := statistics.median_low(each) / folds) >= FEWEST_REVOLUTIONS]
    revolutions = min(most, max(min(map(min, turns)), floor), *parts)
    return Windowing(rate, int(revolutions * rate * 60 / rpm), rpm=rpm)


def _for_orders(windowing: Windowing, orders: str, signals: Sequence[Signal], target: Sequence[Signal]) -> Windowing:
    """Where no signal has a speed, the axis is one of frequency, and a speed that is given later is ignored."""
    has_speed = [bool(signal.rpm) for signal in signals]
    if any(has_speed) and not all(has_speed):
        raise InputError("orders need the rpm of every recording, or of none")
    has_geometry = all(has_speed) and all(signal.machine.bearings for signal in signals)
    if orders == "faults" and not has_geometry:
        raise InputError("windows.orders='faults' needs the rpm and the bearing of every recording")
    if not any(has_speed):
        return replace(windowing, rpm=None, orders="even")
    speeds = [signal.rpm or 0 for signal in target]
    windowing = replace(
        windowing.at(replace(target[0], rpm=statistics.median(speeds))),
        needs_rpm=max(speeds) > SAME_SPEED * min(speeds),
    )
    if orders == "even" or not has_geometry:
        return replace(windowing, orders="even")
    first, *others = {bearing for signal in target for bearing in signal.machine.bearings}
    return replace(
        windowing, orders="faults", bearing=None if others or first.shaft.order != 1 else tuple(first.orders)
    )
