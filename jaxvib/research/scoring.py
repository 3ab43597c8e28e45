"""Scoring predictors on held-out data: the only use of a target's labels."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from jaxvib.data.labels import HEALTHY, faults
from jaxvib.data.recording import Recording
from jaxvib.evaluation import metrics
from jaxvib.evaluation.trust import Opinions, trust
from jaxvib.features.windows import Windowing
from jaxvib.methods.base import Fitted
from jaxvib.methods.predictor import Predictor
from jaxvib.methods.reading import PIECE, Windows
from jaxvib.research.task import Task

# Curves and plots show about this many windows of a domain.
SAMPLED_WINDOWS = 160

Sample = list[tuple[Recording, np.ndarray]]
Answers = list[list[str]]  # the label given to each window of each recording
Test = list[tuple[str, list[str]]]  # each recording's true label, and those given to its windows


def sample_windows(recordings: Sequence[Recording], windowing: Windowing, about: int = SAMPLED_WINDOWS) -> Sample:
    """Some recordings, each with some of its windows."""
    chosen, sample = recordings[:: math.ceil(len(recordings) / about) or 1], []
    for recording in chosen:
        windows = windowing.at(recording.signal).cut(windowing.resampled(recording.signal))
        sample.append((recording, windows[:: math.ceil(len(windows) * len(chosen) / about)].copy()))
    return sample


def sample_inputs(recordings: Sequence[Recording], windowing: Windowing, about: int = SAMPLED_WINDOWS) -> Sample:
    """The same, as a network reads them."""
    return [(r, windowing.inputs(windows, r.signal)) for r, windows in sample_windows(recordings, windowing, about)]


def answers(predictor: Predictor, recordings: Sequence[Recording]) -> Answers:
    """The model's own. Users' predictions take the same path, and are then checked by physics."""

    def labels(recording: Recording) -> list[str]:
        windows, samples = Windows(predictor, recording, each=True), recording.signal.samples
        blocks = [samples[first : first + PIECE] for first in range(0, len(samples), PIECE)]
        return [row.label for block in blocks for row, _ in windows.push(block, last=block is blocks[-1])]

    return list(map(labels, recordings))


class Scorer:
    """For the predictors of one task. A source-only twin that several share is run once."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self._labelled = [recording for recording in task.target.test if recording.label]
        self._twins: dict[Predictor, Answers] = {}

    def results(self, fitted: Fitted, opinions: Opinions | None) -> dict[str, Any]:
        """Trust rests on the anchored method's `opinions` of the target's shown part."""
        task, (adapted, twin, *_) = self.task, fitted
        if twin and twin not in self._twins:
            self._twins[twin] = answers(twin, self._labelled)
        said = answers(adapted, task.target.shown) if adapted else []
        tests = {
            "source": _labelled(task.source.test, answers(adapted, task.source.test) if adapted else []),
            "target": _labelled(task.target.test, said),
            "source_only_target": _labelled(self._labelled, self._twins[twin] if twin else []),
        }
        scores = {name: _scores(test, task.classes.names) for name, test in tests.items() if test}
        copied = _labelled(
            self._labelled, answers(fitted.copied_labels, self._labelled) if fitted.copied_labels else []
        )
        paired = [_by_recording(tests[name]) for name in ("target", "source_only_target")]
        return {
            **{f"{name}_accuracy": scores[name]["accuracy"] if name in scores else None for name in tests},
            "synchronous": task.synchronous,
            "copied_labels_accuracy": _scores(copied, task.classes.names)["accuracy"] if copied else None,
            "p_value": metrics.sign_test(*paired) if all(paired) else None,
            "trust": adapted and trust(said, opinions, scores["source"]["accuracy"], adapted.thresholds),
            "window_seconds": task.windowing.seconds,
            "simulated": task.simulated,
            "split": {"source": task.source.by, "target": task.target.by},
            "same_specimens": task.same_specimens,
            "scores": scores,
        }

    def curve_point(self, network: Any) -> dict[str, float | None]:
        """A network's accuracies on a sample of the held-out windows, which is quick enough for every epoch."""
        point: dict[str, float | None] = {}
        for side, (truth, windows) in self._watched.items():
            said = [network.labels[best] for best in network.probabilities(windows).argmax(axis=1)] if truth else []
            point[f"{side}_accuracy"] = float(np.mean(_right(truth, said))) if truth else None
        return point

    @cached_property
    def _watched(self) -> dict[str, tuple[list[str], np.ndarray]]:
        watched = {}
        for side, recordings in (("source", self.task.source.test), ("target", self._labelled)):
            sample = sample_inputs(recordings, self.task.windowing)
            truth = [recording.label or "" for recording, rows in sample for _ in rows]
            watched[side] = truth, np.array([row for _, rows in sample for row in rows])
        return watched


def _labelled(recordings: Sequence[Recording], said: Answers) -> Test:
    """Empty if no recording has a label, or there are no answers."""
    return [(r.label, labels) for r, labels in zip(recordings, said, strict=False) if r.label and labels]


def _scores(test: Test, classes: Sequence[str]) -> dict[str, Any]:
    """By window. The interval counts recordings, since one's windows are no independent cases."""
    truth = [true for true, labels in test for _ in labels]
    table = metrics.classification(truth, [label for _, labels in test for label in labels], classes)
    return table | {
        "recordings": len(test),
        "accuracy_interval": metrics.wilson_interval(table["accuracy"], len(test)),
        "false_alarm_rate": metrics.alarm_rate(table, HEALTHY),
    }


def _by_recording(test: Test) -> list[float]:
    return [float(np.mean(_right([true] * len(labels), labels))) for true, labels in test]


def _right(truth: Sequence[str], said: Sequence[str]) -> list[bool]:
    return [faults(true) == faults(answer) for true, answer in zip(truth, said, strict=True)]
