"""A model's answers about one recording, block by block. Files, arrays and streams all take this path."""

import math
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from jaxvib.data.recording import Recording
from jaxvib.diagnosis.assessment import Assessment
from jaxvib.diagnosis.finding import Examiner
from jaxvib.diagnosis.monitor import Monitor
from jaxvib.errors import InputError
from jaxvib.features.resampling import Resampler
from jaxvib.methods.predictor import Predictor
from jaxvib.readers.files import blaming

# A long push is taken in pieces of this many samples, to bound the memory in use.
PIECE = 2**19
# From this many samples on, a second thread pays.
LONG_BLOCK = 2**16
CHECK_SECONDS = 0.5  # Physics is asked anew after windows of about this length.
FLAT = Assessment.unknown("the signal is flat")


class Windows:
    """Cuts a recording's samples into a predictor's windows as they come, and has the model alone judge them."""

    def __init__(self, predictor: Predictor, recording: Recording, *, each: bool) -> None:
        self._recording, self._rate, self._each = recording, recording.signal.sample_rate, each
        with blaming(recording.path):
            self.judge, self.windowing = predictor.judge(recording.signal), predictor.windowing.at(recording.signal)
            if problem := self.windowing.problem(self._rate):
                raise InputError(problem)
        self._resampler = Resampler(self._rate, self.windowing.sample_rate)
        self._raw = self._pending = np.empty(0)  # Samples not yet judged, before and after resampling.
        self.count = self.received = 0
        self.any_varies = False

    def push(self, block: np.ndarray, *, last: bool = False) -> list[tuple[Assessment, np.ndarray]]:
        """If it is for `each`, the answer for each window that is complete, with its samples as recorded."""
        self.received += len(block)
        self._raw = np.concatenate([self._raw, block])
        self._pending = np.concatenate([self._pending, self._resampler.push(block, last=last)])
        windows = self.windowing.cut(self._pending)
        if not len(windows):
            return []
        times = (self.count + np.arange(len(windows) + 1)) * self.windowing.seconds
        edges = np.round(times * self._rate).astype(int)
        *spans, self._raw = np.split(self._raw, edges[1:] - edges[0])
        self._pending, self.count = self._pending[windows.size :], self.count + len(windows)

        varies = np.array([np.any(span != span[:1]) for span in spans])
        self.any_varies |= bool(varies.any())
        answers = iter(self.judge.push(windows[varies], each=self._each) if varies.any() else ())
        if not self._each:
            return []
        rows = [next(answers) if is_judged else FLAT for is_judged in varies]
        return [(row.about(self._recording, *times[i : i + 2]), spans[i]) for i, row in enumerate(rows)]

    def check_length(self) -> None:
        if not self.count:
            problem = self.windowing.problem(self._rate, self.received / self._rate) or "no window is complete yet"
            raise InputError(f"{self._recording.path}: {problem}")


class Reading:
    """One whole recording, block by block. Physics checks its verdict and, `per_window`, each window's.

    `caveats` join every reason. Unless it is `live`, the first windows wait for the first check.
    """

    def __init__(
        self,
        predictor: Predictor,
        recording: Recording,
        *,
        per_window: bool,
        caveats: tuple[str, ...] = (),
        live: bool = False,
    ) -> None:
        self._recording, self._caveats, self._live = recording, caveats, live
        self.windows = Windows(predictor, recording, each=per_window)
        self._examiner = Examiner(recording.signal, predictor.thresholds)
        self._monitor = Monitor(recording.signal, predictor.thresholds)
        self._group_size, self._seen = math.ceil(CHECK_SECONDS / self.windows.windowing.seconds), 0
        self._waiting: list[Assessment] = []
        self._physics = FLAT
        self._thread = ThreadPoolExecutor(1)
        self._examining: Future[None] | None = None

    def push(self, block: np.ndarray, *, last: bool = False) -> list[Assessment]:
        rows = []
        for first in range(0, max(len(block), 1), PIECE):
            piece = block[first : first + PIECE]
            if not self._live:
                self._examine(piece)
            for row, samples in self.windows.push(piece, last=last):
                rows += self._checked(row, samples)
        return rows + (self._released(self._monitor.assessment()) if last and self._waiting else [])

    def verdict(self) -> Assessment:
        self.windows.check_length()
        self._catch_up()
        verdict = self.windows.judge.verdict(self._examiner.finding()) if self.windows.any_varies else FLAT
        seconds = self.windows.received / self._recording.signal.sample_rate
        return verdict.noted(*self._caveats).repaired(self._recording.notes).about(self._recording, 0.0, seconds)

    def _checked(self, row: Assessment, samples: np.ndarray) -> list[Assessment]:
        self._monitor.push(samples)
        self._waiting.append(row)
        self._seen += 1
        if self._seen % self._group_size == 0:
            self._physics = self._monitor.assessment()
        return self._released(self._physics) if self._live or self._seen >= self._group_size else []

    def _released(self, physics: Assessment) -> list[Assessment]:
        rows, self._waiting = self._waiting, []
        return [row.checked_by(physics).noted(*self._caveats) for row in rows]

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
