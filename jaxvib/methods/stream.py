"""Judging a signal as it arrives. Files and arrays take this same path."""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from numpy.typing import ArrayLike

from jaxvib.data.recording import Recording
from jaxvib.diagnosis.assessment import Assessment
from jaxvib.diagnosis.finding import Examiner
from jaxvib.errors import InputError
from jaxvib.features.front_end import checked_block
from jaxvib.features.resampling import Resampler
from jaxvib.methods.predictor import Predictor
from jaxvib.readers.files import blaming

# A long push is taken in pieces of this many samples, to bound the memory in use.
PIECE = 2**19
# From this many samples on, a second thread pays.
LONG_BLOCK = 2**16
FLAT = Assessment.unknown("the signal is flat")


class Stream:
    """Takes samples in blocks of any size, and assesses each window that they complete. `Model.stream` opens one.

    >>> import jaxvib
    >>> stream = jaxvib.adapt(*jaxvib.Rig().domains(["healthy", "outer"])).stream(sample_rate=12000, rpm=1800)
    >>> windows = stream.push(jaxvib.Rig().record("outer", sensor="B", seconds=2).signal.samples) + stream.close()
    >>> len(windows), stream.verdict().label
    (3, 'outer')
    """

    def __init__(
        self,
        predictor: Predictor,
        recording: Recording,
        *,
        per_window: bool = True,
        examines: bool = True,
        scale: float = 1.0,
    ) -> None:
        """Unless it `examines` the samples, which takes time, only the windows' assessments are of use."""
        self._recording, self._signal, self._per_window, self._scale = recording, recording.signal, per_window, scale
        with blaming(recording.path):
            self._judge, self._windowing = predictor.judge(self._signal), predictor.windowing.at(self._signal)
        self._refuse(self._windowing.problem(self._signal.sample_rate))
        self._examiner, self._examines = Examiner(self._signal, predictor.thresholds), examines
        self._resampler = Resampler(self._signal.sample_rate, self._windowing.sample_rate)
        self._raw = self._pending = np.empty(0)  # Samples not yet judged, before and after resampling.
        self._thread = ThreadPoolExecutor(1)
        self._examining: Future[None] | None = None
        self._received = self._windows = 0
        self._closed = self._judged = False

    def push(self, samples: ArrayLike) -> list[Assessment]:
        """The windows that these next `samples` complete. A block that is refused leaves the stream as it was."""
        self._refuse("the stream is closed: open a new one" if self._closed else None)
        with blaming(self._recording.path):
            block = checked_block(samples, self._received)
        block = block if self._scale == 1 else self._scale * block
        return [row for first in range(0, len(block), PIECE) for row in self._take(block[first : first + PIECE])]

    def close(self) -> list[Assessment]:
        """The windows that the resampler still held. A remainder shorter than a window is not judged."""
        closed, self._closed = self._closed, True
        return [] if closed else self._take(np.empty(0))

    def verdict(self) -> Assessment:
        """The answer for all the windows so far."""
        seconds = self._received / self._signal.sample_rate
        if not self._windows:
            self._refuse(self._windowing.problem(self._signal.sample_rate, seconds) or "no window is complete yet")
        self._catch_up()
        verdict = self._judge.verdict(self._examiner.finding()) if self._judged else FLAT
        return verdict.repaired(self._recording.notes).about(self._recording, 0.0, seconds)

    def _take(self, block: np.ndarray) -> list[Assessment]:
        self._received += len(block)
        if self._examines:
            self._examine(block)
        self._raw = np.concatenate([self._raw, block])
        self._pending = np.concatenate([self._pending, self._resampler.push(block, last=self._closed)])
        windows = self._windowing.cut(self._pending)
        if not len(windows):
            return []
        times = (self._windows + np.arange(len(windows) + 1)) * self._windowing.seconds
        edges = np.round(times * self._signal.sample_rate).astype(int)
        *spans, self._raw = np.split(self._raw, edges[1:] - edges[0])
        self._pending, self._windows = self._pending[windows.size :], self._windows + len(windows)

        varies = np.array([np.any(span != span[:1]) for span in spans])
        self._judged |= bool(varies.any())
        answers = iter(self._judge.push(windows[varies], each=self._per_window) if varies.any() else ())
        if not self._per_window:
            return []
        rows = [next(answers) if is_judged else FLAT for is_judged in varies]
        return [row.about(self._recording, *times[i : i + 2]) for i, row in enumerate(rows)]

    def _examine(self, block: np.ndarray) -> None:
        """A long block is examined in a second thread, until the next one or the verdict."""
        self._catch_up()
        if len(block) < LONG_BLOCK:
            self._examiner.push(block)
        else:
            self._examining = self._thread.submit(self._examiner.push, block.copy())

    def _catch_up(self) -> None:
        if self._examining:
            self._examining.result()

    def _refuse(self, problem: str | None) -> None:
        if problem:
            raise InputError(f"{self._recording.path}: {problem}")
