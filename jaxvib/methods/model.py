"""A trained model, as users hold it."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from jaxvib.data.inputs import Input, answer_each, array_recording, gather_inputs
from jaxvib.data.manifest import file_entry
from jaxvib.data.recording import Recording
from jaxvib.diagnosis.assessment import Assessment
from jaxvib.features.speed import at_steady_speed
from jaxvib.methods import storage
from jaxvib.methods.predictor import Predictor
from jaxvib.methods.reading import Reading
from jaxvib.methods.stream import Stream


@dataclass(frozen=True, eq=False)
class Model:
    """What `adapt` makes and `load` opens.

    Attributes:
        predictor: The method's own part.
        results: What the run that trained it measured, as in results.json.

    >>> import jaxvib
    >>> model = jaxvib.adapt(*jaxvib.Rig().domains(["healthy", "outer"]))
    >>> model.results["trust"]["verdict"], model.predictor.classes.names
    ('trusted', ('healthy', 'outer'))
    """

    predictor: Predictor
    results: dict[str, Any] = field(default_factory=dict)

    @property
    def caveats(self) -> tuple[str, ...]:
        """What every answer's reason says of the model itself."""
        is_doubtful = (self.results.get("trust") or {}).get("verdict") == "doubtful"
        return ("the model's adaptation was judged doubtful",) * is_doubtful

    def predict(
        self,
        recordings: Any = (),
        *,
        manifest: str | os.PathLike | None = None,
        per_window: bool = False,
        keep_going: bool = False,
        **columns: Any,
    ) -> list[Assessment]:
        """An assessment of each recording, in input order.

        Args:
            recordings: A file, a folder, an array, a `Signal` or a `Recording`, or a list of them. The rows of a
                2-D array are recordings.
            manifest: A table that lists further recordings.
            per_window: Give an assessment of each window instead.
            keep_going: Answer `unknown`, with the reason, for a bad file, and raise nothing.
            **columns: Manifest columns, such as `sample_rate=12000` (Hz), `rpm=1797` or `channel="DE"`.

        >>> import jaxvib
        >>> model = jaxvib.adapt(*jaxvib.Rig().domains(["healthy", "outer"]))
        >>> model.predict(jaxvib.Rig().record("outer", sensor="B", seconds=2, seed=1))[0].label
        'outer'
        """
        windows: list[Assessment] = []
        inputs = gather_inputs(recordings, manifest=manifest, **columns)
        on_windows = (lambda _, rows: windows.extend(rows)) if per_window else None
        verdicts = assess_each(self.predictor, inputs, on_windows, keep_going=keep_going, caveats=self.caveats)
        return windows if per_window else verdicts

    def stream(self, **columns: Any) -> Stream:
        """A live `Stream` of one channel.

        Args:
            **columns: Its `sample_rate` in Hz, and its `rpm`, `bearing`, `unit` and `scale` where they are known.

        >>> import jaxvib
        >>> model = jaxvib.adapt(*jaxvib.Rig().domains(["healthy", "outer"]))
        >>> model.stream(sample_rate=12000, rpm=1800).push(np.ones(100))  # No window is complete yet.
        []
        """
        recording = array_recording(np.empty(0), "stream", columns)
        scale = file_entry("stream", **columns).scale or 1.0
        return Stream(self.predictor, recording, scale=scale, caveats=self.caveats)

    def save(self, folder: str | os.PathLike) -> None:
        """Writes the model to `folder`, which must be new or empty.

        >>> import jaxvib
        >>> jaxvib.adapt(*jaxvib.Rig().domains(["healthy", "outer"])).save("pump")
        >>> load("pump").results["method"]
        'anchored'
        """
        storage.write(Path(folder), self.predictor, self.results)


def load(folder: str | os.PathLike, *, backbone: type | None = None) -> Model:
    """The saved model. Loading runs no code from it, and imports none that it names.

    Args:
        folder: A model's folder, or that of the run that holds one.
        backbone: The class of its backbone, if that is your own.

    >>> import jaxvib
    >>> _ = jaxvib.adapt(*jaxvib.Rig().domains(["healthy", "outer"]), workdir="run")
    >>> load("run").predictor.classes.names
    ('healthy', 'outer')
    """
    if backbone:
        from jaxvib.methods.gradient.outside import add_backbone

        add_backbone(backbone)
    return Model(*storage.read(Path(folder)))


def assess_each(
    predictor: Predictor,
    inputs: Sequence[Input],
    on_windows: Callable[[int, list[Assessment]], object] | None = None,
    *,
    keep_going: bool = False,
    caveats: tuple[str, ...] = (),
) -> list[Assessment]:
    """Each input's verdict. Its number and its windows go to `on_windows` as they come, and are not kept."""
    emit = on_windows or (lambda *_: None)

    def verdict(number: int, recording: Recording, blocks: Iterator[np.ndarray]) -> Assessment:
        reading = Reading(predictor, recording, per_window=on_windows is not None, caveats=caveats)
        for block in at_steady_speed(blocks, recording.signal.rotation):
            emit(number, reading.push(block))
        emit(number, reading.push(np.empty(0), last=True))
        return reading.verdict()

    def unreadable(number: int, recording: Recording, reason: str) -> Assessment:
        emit(number, [unknown := Assessment.unknown(reason).about(recording)])
        return unknown

    return answer_each(inputs, verdict, unreadable, keep_going)
