"""Faults of the measurement, which are not the machine's."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from jaxvib.data.recording import USUAL_RPM
from jaxvib.data.rotation import Rotation
from jaxvib.features.levels import SHORTEST_SLICE, Slices
from jaxvib.features.quality import Quality
from jaxvib.features.stretches import Stretches
from jaxvib.readers.channels import Block

SPIKE_RATIO = 4  # A spike's height, over that of the peaks that are usual near it.
NEAR_SLICES = 5
SETTLING_RATIO = 2  # How far the mean level moves, over the RMS.
CLIPPED_SAMPLES = 2**18  # The last so many are searched for clipping.
SEVERE_CLIPPING = 0.002  # The share of samples from which impacts may be lost.
SEVERE_DROPOUT = 0.25


class MeasurementFaults(NamedTuple):
    """The share of samples that are `clipped`, the count of `spikes`, the seconds of `settling`, the share
    that is `flat`, and the span of the speed as a share of its mean."""

    clipped: float = 0.0
    spikes: int = 0
    settling: float = 0.0
    flat: float = 0.0
    speed_spread: float = 0.0

    def at(self, rotation: Rotation | None) -> "MeasurementFaults":
        if rotation is None or rotation.is_steady:
            return self
        return self._replace(speed_spread=float(np.ptp(rotation.relative_speeds)))

    @property
    def words(self) -> dict[str, str]:
        """By kind, for those that were found."""
        every = {
            "clipping": f"the signal is clipped in {100 * self.clipped:.2g}% of its samples: widen the range",
            "spikes": f"{self.spikes} isolated spike(s): check the cable and the mounting",
            "settling": f"the sensor was settling for {self.settling:.2g} s: wait before recording",
            "dropout": f"{100 * self.flat:.2g}% of the signal is flat: check the cable",
            "unsteady speed": f"the speed varied by {100 * self.speed_spread:.2g}%",
        }
        return {kind: words for (kind, words), size in zip(every.items(), self, strict=True) if size}


def measurement_faults(latest: np.ndarray, slices: Slices, sample_rate: float) -> MeasurementFaults:
    """From a signal's `latest` samples, and its `slices`."""
    quality, last = Quality(), latest[-CLIPPED_SAMPLES:]
    if len(last):
        quality.add(Block(last, np.empty(0, int), None))
    clipped = sum(quality.clipped.values()) / max(len(last), 1)
    if len(slices.starts) < NEAR_SLICES:
        return MeasurementFaults(clipped)
    flat = float(np.mean(slices.peaks <= 1e-12 * np.abs(slices.means)))
    usual_rms = np.sqrt(np.median(slices.squares))
    is_off = np.abs(slices.means - np.median(slices.means)) > SETTLING_RATIO * usual_rms
    settling = slices.starts[is_off.argmin()] / sample_rate if usual_rms else 0.0
    return MeasurementFaults(
        clipped, int(np.sum(slices.peaks > _spike_limits(slices))), float(settling), flat if flat < 1 else 0.0
    )


def without_spikes(samples: np.ndarray, slice_length: int) -> np.ndarray:
    """A slice with a spike is cut down to the peaks that are usual near it."""
    slices, samples = Slices.of(samples, slice_length), samples.copy()
    if len(slices.starts) < NEAR_SLICES:
        return samples
    for start, mean, peak, limit in zip(slices.starts, slices.means, slices.peaks, _spike_limits(slices), strict=True):
        if peak > limit:
            part = samples[start : start + slice_length]
            np.clip(part, mean - limit / SPIKE_RATIO, mean + limit / SPIKE_RATIO, out=part)
    return samples


def _spike_limits(slices: Slices) -> np.ndarray:
    """Peaks that recur in a quarter of the slices, or in most of those nearby, are the machine's."""
    near = sliding_window_view(np.pad(slices.peaks, NEAR_SLICES // 2, "symmetric"), NEAR_SLICES)
    usual = np.maximum(np.median(near, axis=1), np.quantile(slices.peaks, 0.75))
    return np.where(usual > 0, SPIKE_RATIO * usual, np.inf)


def without_dropouts(samples: np.ndarray) -> np.ndarray:
    """Less every long run of equal samples, whose ends would pass for a deep modulation."""
    runs = np.diff(np.flatnonzero(np.r_[True, samples[1:] != samples[:-1], True]))
    return samples[np.repeat(runs < SHORTEST_SLICE, runs)]


def check_measurement(blocks: Iterable[np.ndarray], sample_rate: float, rpm: float | None) -> MeasurementFaults:
    """Of a whole signal, with no spectra."""
    stretches = Stretches(sample_rate * 60 / (rpm or USUAL_RPM))
    for block in blocks:
        stretches.push(block)
    levels, slices, _ = stretches.survey(sample_rate)
    latest = stretches.latest.samples
    found = measurement_faults(latest, slices, sample_rate)
    if not (rpm and levels):
        return found
    from jaxvib.features.tracking import tracked_rotation  # SciPy is slow to import, and only this needs it.

    return found.at(tracked_rotation(latest, sample_rate, rpm))
