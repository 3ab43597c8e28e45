"""Any sample rate to a common rate and bandwidth."""

import numpy as np
import soxr
from scipy import signal

# Everything passes this low-pass, whose stop band starts below the resampler's own roll-off. Without
# it, that roll-off would tell a model which recordings came at another rate.
_COMMON_BAND = signal.ellip(10, 0.05, 80, 0.88, output="sos")


class Resampler:
    """Takes a signal block by block. The output does not depend on where the blocks are cut."""

    def __init__(self, from_rate: float, to_rate: float) -> None:
        self._converter = soxr.ResampleStream(from_rate, to_rate, 1, dtype="float64")
        self._filter_state = np.zeros((len(_COMMON_BAND), 2))
        self._level: float | None = None

    def push(self, samples: np.ndarray, *, last: bool = False) -> np.ndarray:
        """The output that is ready; with `last`, all that is left."""
        samples = np.asarray(samples, np.float64)
        if self._level is None and len(samples):
            self._level = samples[0]  # Taken off, so that a DC offset is no step to the filters.
        samples = self._converter.resample_chunk(samples - (self._level or 0.0), last=last)
        if len(samples):
            samples, self._filter_state = signal.sosfilt(_COMMON_BAND, samples, zi=self._filter_state)
        return samples


def resample(samples: np.ndarray, *, from_rate: float, to_rate: float) -> np.ndarray:
    """A whole signal at `to_rate`, less its first sample's level, with nothing above 0.91 of Nyquist."""
    return Resampler(from_rate, to_rate).push(samples, last=True)
