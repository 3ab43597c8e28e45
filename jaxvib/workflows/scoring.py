"""Scoring trained models on held-out data. With the training curves, the only use of a target's labels."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from jaxvib.data.labels import HEALTHY, faults
from jaxvib.data.recording import Recording
from jaxvib.data.task import Task
from jaxvib.data.windows import Windowing
from jaxvib.evaluation import metrics
from jaxvib.evaluation.trust import trust
from jaxvib.inference.scorer import Scorer
from jaxvib.inference.stream import Prediction, Stream

# Curves and plots show about this many windows of a domain.
SAMPLED_WINDOWS = 160

Sample = list[tuple[Recording, np.ndarray]]


class Fitted(NamedTuple):
    """After a `failure`, `adapted` is of no use; nor is `source_only`, if it `failed_too`."""

    adapted: Scorer
    source_only: Scorer
    history: list[dict[str, Any]]
    failure: str | None = None
    failed_too: bool = False


def sample_windows(recordings: Sequence[Recording], windowing: Windowing, about: int = SAMPLED_WINDOWS) -> Sample:
    """Some recordings, each with some of its windows."""
    chosen = recordings[:: math.ceil(len(recordings) / about) or 1]
    cuts = (windowing.at(recording.signal).cut(windowing.resampled(recording.signal)) for recording in chosen)
    steps = ((cut, math.ceil(len(cut) * len(chosen) / about)) for cut in cuts)
    return [(recording, cut[::step].copy()) for recording, (cut, step) in zip(chosen, steps, strict=True)]


def answers(scorer: Scorer, recordings: Sequence[Recording]) -> list[list[str]]:
    """The label given to each window of each recording."""
    streams = ((Stream(scorer, recording), recording.signal.samples) for recording in recordings)
    return [[row.label for row in stream.push(samples) + stream.close()] for stream, samples in streams]


def _against_truth(recordings: Sequence[Recording], said: list[list[str]]) -> tuple[list[str], list[str]]:
    pairs = [(r.label, label) for r, labels in zip(recordings, said, strict=True) if r.label for label in labels]
    return [truth for truth, _ in pairs], [label for _, label in pairs]


def score(fitted: Fitted, task: Task, opinions: Sequence[Prediction] | None) -> dict[str, Any]:
    """The measured part of results.json. Trust rests on the anchored method's `opinions` of the target."""
    said = answers(fitted.adapted, task.target.shown)
    labelled = [recording for recording in task.target.test if recording.label]
    tests = {
        "source": _against_truth(task.source.test, answers(fitted.adapted, task.source.test)),
        "target": _against_truth(task.target.test, said if task.target.test else []),
        "source_only_target": _against_truth(labelled, answers(fitted.source_only, labelled)),
    }
    scores = {name: metrics.classification(*test, task.classes.names) for name, test in tests.items() if test[0]}
    for table in scores.values():
        table["false_alarm_rate"] = metrics.alarm_rate(table, HEALTHY)
    right = {name: [faults(a) == faults(b) for a, b in zip(*test, strict=True)] for name, test in tests.items()}
    return {
        **{f"{name}_accuracy": scores[name]["accuracy"] if name in scores else None for name in tests},
        "p_value": metrics.mcnemar(right["target"], right["source_only_target"]) if "target" in scores else None,
        "trust": trust(
            said, [(v.label, v.confidence) for v in opinions] if opinions else None, scores["source"]["accuracy"]
        ),
        "window_seconds": task.windowing.seconds,
        "simulated": task.simulated,
        "split": {"source": task.source.by, "target": task.target.by},
        "same_specimens": task.same_specimens,
        "scores": scores,
    }
