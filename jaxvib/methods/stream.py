"""Judging a live signal."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from jaxvib.data.recording import USUAL_RPM, Recording
from jaxvib.diagnosis.assessment import Assessment
from jaxvib.errors import InputError
from jaxvib.features.front_end import checked_block
from jaxvib.methods.predictor import Predictor
from jaxvib.methods.reading import Reading
from jaxvib.readers.files import blaming

# A verdict is of the longest of these.
PRESENT_SECONDS, PRESENT_REVOLUTIONS, PRESENT_WINDOWS = 4.0, 32, 2


class Stream:
    """Takes samples in blocks of any size, and assesses each window that they complete. `Model.stream` opens one.

    >>> import jaxvib
    >>> stream = jaxvib.adapt(*jaxvib.Rig().domains(["healthy", "outer"])).stream(sample_rate=12000, rpm=1800)
    >>> windows = stream.push(jaxvib.Rig().record("outer", sensor="B", seconds=2).signal.samples) + stream.close()
    >>> len(windows), stream.verdict().label
    (3, 'outer')
    """

    def __init__(
        self, predictor: Predictor, recording: Recording, *, scale: float = 1.0, caveats: tuple[str, ...] = ()
    ) -> None:
        self._predictor, self._recording, self._scale, self._caveats = predictor, recording, scale, caveats
        self._reading = Reading(predictor, recording, per_window=True, caveats=caveats, live=True)
        signal, window_seconds = recording.signal, self._reading.windows.windowing.seconds
        turns_seconds = PRESENT_REVOLUTIONS * 60 / (signal.rpm or USUAL_RPM)
        self._length = math.ceil(
            signal.sample_rate * max(PRESENT_SECONDS, turns_seconds, PRESENT_WINDOWS * window_seconds)
        )
        self._recent, self._held, self._closed = [np.empty(0)], 0, False

    def push(self, samples: ArrayLike) -> list[Assessment]:
        """The windows that these next `samples` complete. A block that is refused leaves the stream as it was."""
        with blaming(self._recording.path):
            if self._closed:
                raise InputError("the stream is closed: open a new one")
            block = self._scale * checked_block(samples, self._reading.windows.received).astype(float)
        self._recent.append(block[-self._length :])
        self._held += len(block)
        if self._held > self._length:
            self._recent, self._held = [np.concatenate(self._recent)[-self._length :]], 0
        return self._reading.push(block)

    def close(self) -> list[Assessment]:
        """The windows that the resampler still held. A remainder shorter than a window is not judged."""
        closed, self._closed = self._closed, True
        return [] if closed else self._reading.push(np.empty(0), last=True)

    def verdict(self) -> Assessment:
        """The answer for the present: the last 4 seconds, or 32 revolutions if those take longer."""
        self._reading.windows.check_length()
        present = np.concatenate(self._recent)[-self._length :]
        start = (self._reading.windows.received - len(present)) / self._recording.signal.sample_rate
        reading = Reading(
            self._predictor, replace(self._recording, start=start), per_window=False, caveats=self._caveats
        )
        reading.push(present)
        reading.push(np.empty(0), last=True)
        return reading.verdict()
