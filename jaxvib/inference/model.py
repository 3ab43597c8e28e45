"""A trained model, as users hold it."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from jaxvib.data.inputs import Input, answer_each, array_recording, gather_inputs
from jaxvib.data.labels import UNKNOWN
from jaxvib.data.manifest import file_entry
from jaxvib.data.recording import Recording
from jaxvib.inference import storage
from jaxvib.inference.scorer import Scorer
from jaxvib.inference.stream import Prediction, Stream


@dataclass(frozen=True, eq=False)
class Model:
    """`results` is what the run that trained it measured, as in results.json."""

    scorer: Scorer
    results: dict[str, Any] = field(default_factory=dict)

    def predict(
        self,
        recordings: Any = (),
        *,
        manifest: str | os.PathLike | None = None,
        per_window: bool = False,
        keep_going: bool = False,
        **columns: Any,
    ) -> list[Prediction]:
        """A prediction for each recording, or for each window, in input order.

        `recordings` is a file, a folder or an array, or a list of them; the rows of a 2-D array are
        recordings. `columns` are manifest columns, such as `sample_rate=12000` or `channel="DE"`.
        With `keep_going`, a bad file gets the answer `unknown` and the reason, and raises nothing.
        """
        windows: list[Prediction] = []
        inputs = gather_inputs(recordings, manifest=manifest, **columns)
        verdicts = self.judge(
            inputs, (lambda _, rows: windows.extend(rows)) if per_window else None, keep_going=keep_going
        )
        return windows if per_window else verdicts

    def judge(
        self,
        inputs: Sequence[Input],
        on_windows: Callable[[int, list[Prediction]], object] | None = None,
        *,
        keep_going: bool = False,
    ) -> list[Prediction]:
        """Each input's verdict. Its number and its windows go to `on_windows` as they come, and are not kept."""
        emit = on_windows or (lambda *_: None)

        def verdict(number: int, recording: Recording, blocks: Iterator[np.ndarray]) -> Prediction:
            stream = Stream(self.scorer, recording, per_window=on_windows is not None)
            for block in blocks:
                emit(number, stream.push(block))
            emit(number, stream.close())
            return stream.verdict()

        def excuse(number: int, recording: Recording, reason: str) -> Prediction:
            emit(number, [unknown := Prediction(recording.path, recording.channel, UNKNOWN, 0.0, reason)])
            return unknown

        return answer_each(inputs, verdict, excuse, keep_going)

    def stream(self, **columns: Any) -> Stream:
        """A live stream of one channel. `columns` give its `sample_rate`, and its `rpm` and `bearing` if known."""
        recording = array_recording(np.empty(0), "stream", columns)
        return Stream(self.scorer, recording, scale=file_entry("stream", **columns).scale or 1.0)

    def save(self, folder: str | os.PathLike) -> None:
        storage.write(Path(folder), self.scorer, self.results)


def load(folder: str | os.PathLike) -> Model:
    """The model saved in a folder. Loading runs no code from it."""
    return Model(*storage.read(Path(folder)))
