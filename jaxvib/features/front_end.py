"""From a signal, block by block, to the features on which it is judged."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from jaxvib.data.recording import USUAL_RPM, Signal
from jaxvib.data.units import ACCELERATIONS
from jaxvib.errors import InputError
from jaxvib.features.levels import Levels, Slices
from jaxvib.features.measurement import MeasurementFaults, measurement_faults, without_dropouts, without_spikes
from jaxvib.features.spectra import resonance_db
from jaxvib.features.spectra_meter import MeanSpectra, SpectraMeter, mean_spectra
from jaxvib.features.speed import resampled_by_angle
from jaxvib.features.speed_search import ANY_RPM, likeliest_rpm
from jaxvib.features.stretches import Stretches
from jaxvib.features.tracking import tracked_rotation
from jaxvib.features.velocity import VelocityMeter

PIECE = 2**20  # A long push is taken in pieces of this many samples, to bound the memory in use.
WAVEFORM_REVOLUTIONS, WAVEFORM_SPANS = 8, 330
FARTHEST_SPEED = 1.3  # The ratio by which a stretch's speed may differ from the mean.


class Features(NamedTuple):
    """What was measured of a signal. Nothing in it follows from a component's geometry.

    `rpm` is that of the order axis, and `speed_from` says whence: "stated", "range" where it was found within one,
    "search" where it was found with no hint, or "nothing". `mean` is None for a flat signal. `velocity` is the RMS in
    mm/s from `velocity_low_hz` up, and `acceleration` that in g. `resonance_db` is the height of the spectrum's highest
    broad peak. `waveform` has the lowest and highest values along the last few revolutions, in turn.
    """

    sample_rate: float
    rpm: float
    speed_from: str
    seconds: float
    is_velocity: bool
    velocity: float | None
    velocity_low_hz: float
    acceleration: float | None
    levels: Levels | None
    measurement: MeasurementFaults
    resonance_db: float
    mean: MeanSpectra | None
    waveform: np.ndarray

    @property
    def has_speed(self) -> bool:
        return self.speed_from in ("stated", "range")


class Part(NamedTuple):
    """The `features` of a passage with stronger impacts than the rest, which lasts from `since` to `until` seconds.

    Its fourth moment is `rise` times that of the `rest`, whose features are taken only on demand.
    """

    features: Features
    rest: Callable[[], Features]
    since: float
    until: float | None
    rise: float


class FrontEnd:
    """Takes a signal block by block, in flat memory. `signal` says what it is; its samples are ignored.

    Levels and spectra cover all of it. The speed is sought and followed in its latest stretch.
    """

    def __init__(self, signal: Signal) -> None:
        self._signal, self._rate = signal, signal.sample_rate
        self._rpm = signal.rpm or (math.sqrt(math.prod(signal.rpm_range)) if signal.rpm_range else USUAL_RPM)
        self._stretches, self._velocity = Stretches(self._rate * 60 / self._rpm), VelocityMeter(signal)
        self._running: SpectraMeter | None = None  # once the signal is too long to hold

    def push(self, samples: ArrayLike) -> None:
        """A block that is refused leaves all as it was."""
        block = checked_block(samples, self._stretches.count)
        for first in range(0, len(block), PIECE):
            self._velocity.push(piece := block[first : first + PIECE])
            released = self._stretches.push(piece)
            if self._running:
                self._running.push(piece)
            elif released and self._signal.rpm:
                self._running = SpectraMeter(self._rate, self._rpm, self._signal.machine)
                self._running.push(np.concatenate([*released, self._stretches.latest.samples]))

    def features(self) -> Features:
        """Of all samples so far."""
        return self._features(*self._stretches.survey(self._rate)[:2])

    def features_and_part(self) -> tuple[Features, Part | None]:
        levels, slices, passage = self._stretches.survey(self._rate)
        whole = self._features(levels, slices)
        if not passage:
            return whole, None

        def features_of(samples: np.ndarray) -> Features:
            inner = FrontEnd(replace(self._signal, rpm=whole.rpm, rotation=None))
            inner.push(samples)
            return inner.features()._replace(speed_from=whole.speed_from)

        times = passage.since / self._rate, passage.until and passage.until / self._rate
        return whole, Part(
            features_of(passage.samples), cache(partial(features_of, passage.rest)), *times, passage.rise
        )

    def _features(self, levels: Levels | None, slices: Slices) -> Features:
        signal, latest = self._signal, self._stretches.latest.samples
        measurement = measurement_faults(latest, slices, self._rate)
        velocity = self._velocity
        if measurement.flat:
            latest = without_dropouts(latest)
        if measurement.spikes:
            latest = without_spikes(latest, self._stretches.slice_length)
        if measurement.spikes and self._stretches.is_whole:  # Integrated, a spike is a step in the velocity.
            velocity = VelocityMeter(signal)
            velocity.push(latest)
        rpm, speed_from = (signal.rpm, "stated") if signal.rpm else self._searched(latest)
        tracked = tracked_rotation(latest, self._rate, rpm) if levels and not signal.rotation else None
        if tracked:
            latest = np.concatenate(list(resampled_by_angle([latest], tracked)))
        if tracked and not self._stretches.is_whole:  # The stated speed is the mean of more than this stretch.
            rpm = self._likeliest(latest, rpm, (rpm / FARTHEST_SPEED, rpm * FARTHEST_SPEED)) or rpm
        if self._running and not tracked:
            mean = self._running.mean()
        else:
            mean = mean_spectra(latest, self._rate, rpm, signal.machine)
        scale = ACCELERATIONS.get(signal.unit or "")
        return Features(
            sample_rate=self._rate,
            rpm=rpm,
            speed_from=speed_from,
            seconds=self._stretches.count / self._rate,
            is_velocity=signal.is_velocity,
            velocity=velocity.rms(),
            velocity_low_hz=velocity.low_hz,
            acceleration=levels.rms * scale / ACCELERATIONS["g"] if levels and scale else None,
            levels=levels,
            measurement=measurement.at(tracked or signal.rotation),
            resonance_db=resonance_db(latest) if levels and len(latest) else 0.0,
            mean=mean,
            waveform=_outline(latest[-max(round(WAVEFORM_REVOLUTIONS * self._rate * 60 / rpm), 1) :]),
        )

    def _searched(self, samples: np.ndarray) -> tuple[float, str]:
        rpm_range = self._signal.rpm_range
        found = self._likeliest(samples, self._rpm, rpm_range or ANY_RPM)
        return (found, "range" if rpm_range else "search") if found else (self._rpm, "nothing")

    def _likeliest(self, samples: np.ndarray, rpm: float, rpm_range: tuple[float, float]) -> float | None:
        mean = mean_spectra(samples, self._rate, rpm, self._signal.machine)
        return likeliest_rpm(mean, rpm, rpm_range) if mean and mean.revolutions >= 4 else None


def _outline(samples: np.ndarray) -> np.ndarray:
    starts = np.unique(np.linspace(0, len(samples), WAVEFORM_SPANS, endpoint=False).astype(int))[: len(samples)]
    ends = [extreme.reduceat(samples - samples[:1].sum(), starts) for extreme in (np.minimum, np.maximum)]
    return np.stack(ends, axis=1).ravel().astype(np.float32)


def checked_block(samples: ArrayLike, position: int) -> np.ndarray:
    """The samples that follow sample number `position`, as a vector."""
    block = np.atleast_1d(np.squeeze(samples))
    if block.ndim != 1 or block.dtype.kind not in "iuf" or not np.isfinite(block).all():
        raise InputError(f"the block after sample {position:,} is not one channel of finite numbers")
    return block
