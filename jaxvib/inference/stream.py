"""Judging a signal as it arrives. Files and arrays take this same path."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from jaxvib.data.labels import UNKNOWN
from jaxvib.data.recording import Recording
from jaxvib.diagnosis.finding import Finding
from jaxvib.dsp.resampling import Resampler
from jaxvib.errors import InputError
from jaxvib.inference.scorer import Scorer, Verdict

# A long push is taken in pieces of this many samples, to bound the memory in use.
PIECE = 2**19
# From this many samples on, a second thread pays.
LONG_BLOCK = 2**16
FLAT = Verdict(UNKNOWN, 0.0, "the signal is flat")


@dataclass(frozen=True)
class Prediction:
    """The answer for a recording or for one of its windows. `start` and `stop` are seconds into the file."""

    path: str
    channel: str
    label: str
    confidence: float
    reason: str
    start: float = 0.0
    stop: float = 0.0
    evidence: Finding | None = field(default=None, compare=False, repr=False)


class Stream:
    """Push samples in blocks of any size, and get a prediction for each window that they complete."""

    def __init__(self, scorer: Scorer, recording: Recording, *, per_window: bool = True, scale: float = 1.0) -> None:
        self._scale = scale
        self._recording, self._signal, self._per_window = recording, recording.signal, per_window
        self._judge, self._windowing = scorer.judge(self._signal), scorer.windowing.at(self._signal)
        self._refuse(self._windowing.problem(self._signal.sample_rate))
        self._resampler = Resampler(self._signal.sample_rate, self._windowing.sample_rate)
        self._raw = self._pending = np.empty(0)  # Samples not yet judged, before and after resampling.
        self._listener = ThreadPoolExecutor(1)
        self._hearing: Future[None] | None = None
        self._received = self._windows = 0
        self._closed = self._scored = False

    def push(self, samples: ArrayLike) -> list[Prediction]:
        """A block that is refused leaves the stream as it was."""
        block = np.atleast_1d(np.squeeze(samples))
        self._refuse("the stream is closed: open a new one" if self._closed else None)
        if block.ndim != 1 or block.dtype.kind not in "iuf" or not np.isfinite(block).all():
            self._refuse(f"the block after sample {self._received:,} is not one channel of finite numbers")
        block = block if self._scale == 1 else self._scale * block
        return [row for first in range(0, len(block), PIECE) for row in self._take(block[first : first + PIECE])]

    def close(self) -> list[Prediction]:
        """The windows that the resampler still held. A remainder shorter than a window is not scored."""
        closed, self._closed = self._closed, True
        return [] if closed else self._take(np.empty(0))

    def verdict(self) -> Prediction:
        """The answer for all the windows so far."""
        seconds = self._received / self._signal.sample_rate
        if not self._windows:
            self._refuse(self._windowing.problem(self._signal.sample_rate, seconds) or "no window is complete yet")
        self._catch_up()
        verdict = self._judge.verdict() if self._scored else FLAT
        reason = "; ".join([verdict.reason, *self._recording.notes])
        return self._prediction(verdict._replace(reason=reason), 0.0, seconds)

    def _take(self, block: np.ndarray) -> list[Prediction]:
        self._received += len(block)
        self._hear(block)
        self._raw = np.concatenate([self._raw, block])
        self._pending = np.concatenate([self._pending, self._resampler.push(block, last=self._closed)])
        windows = self._windowing.cut(self._pending)
        if not len(windows):
            return []
        times = (self._windows + np.arange(len(windows) + 1)) * self._windowing.seconds
        edges = np.round(times * self._signal.sample_rate).astype(int)
        *spans, self._raw = np.split(self._raw, edges[1:] - edges[0])
        self._pending, self._windows = self._pending[windows.size :], self._windows + len(windows)

        live = np.array([np.any(span != span[:1]) for span in spans])
        self._scored |= bool(live.any())
        verdicts = iter(self._judge.score(windows[live], each=self._per_window) if live.any() else ())
        if not self._per_window:
            return []
        return [self._prediction(next(verdicts) if on else FLAT, *times[i : i + 2]) for i, on in enumerate(live)]

    def _hear(self, block: np.ndarray) -> None:
        """A long block is heard in a second thread, until the next one or the verdict."""
        self._catch_up()
        if len(block) < LONG_BLOCK:
            self._judge.hear(block)
        else:
            self._hearing = self._listener.submit(self._judge.hear, block.copy())

    def _catch_up(self) -> None:
        if self._hearing:
            self._hearing.result()

    def _prediction(self, verdict: Verdict, start: float, stop: float) -> Prediction:
        origin = self._recording
        label, confidence, reason, evidence = verdict
        start, stop = float(origin.start + start), float(origin.start + stop)
        return Prediction(origin.path, origin.channel, label, confidence, reason, start, stop, evidence)

    def _refuse(self, problem: str | None) -> None:
        if problem:
            raise InputError(f"{self._recording.path}: {problem}")
