"""The anchored method on a task: by itself, or as the guide and referee of a gradient method."""

from typing import NamedTuple

import numpy as np

from jaxvib.data.task import Task
from jaxvib.data.windows import Windowing, choose_windowing
from jaxvib.inference.anchored_scorer import AnchoredScorer
from jaxvib.inference.model import Model
from jaxvib.inference.stream import Prediction
from jaxvib.methods.anchored.naming import name_target
from jaxvib.methods.anchored.source import source_anchors
from jaxvib.methods.anchored.stretches import stretches
from jaxvib.presets.anchored import ANCHORED
from jaxvib.workflows.scoring import Fitted


class Anchored(NamedTuple):
    """`classes` has each training signal's of the target, or -1 where none is likely. `opinions` are of the rest."""

    fitted: Fitted
    classes: np.ndarray
    opinions: list[Prediction]


def fit_anchored(task: Task, windowing: Windowing, target_mix: str, initial: AnchoredScorer | None = None) -> Anchored:
    """The anchors of an `initial` model, those of its own target included, join the source's."""
    labels = [task.classes.index(recording.label or "") for recording in task.source.train]
    heard, unnamed = (stretches([r.signal for r in side.train], windowing) for side in (task.source, task.target))
    source = source_anchors(heard, labels, task.classes, windowing)
    if initial:
        source = source.extended(initial.anchors.rows)
    named = name_target(source, unnamed, np.bincount(labels) / len(labels) if target_mix == "source" else None)
    shares = named.probabilities[:, : len(task.classes.names)]
    classes = np.where(shares.max(axis=1) > 0.5, shares.argmax(axis=1), -1)
    fitted = Fitted(AnchoredScorer(named.anchors), AnchoredScorer(source), [])
    return Anchored(fitted, classes, Model(fitted.adapted).judge(task.target.shown))


def referee(task: Task, target_mix: str) -> Anchored | None:
    """The anchored method on a gradient method's split, if its pieces are long enough."""
    return fit_anchored(task, windowing, target_mix) if (windowing := anchored_windowing(task)) else None


def anchored_windowing(task: Task) -> Windowing | None:
    signals = [r.signal for r in (*task.source.train, *task.target.train, *task.target.shown)]
    windowing = choose_windowing(ANCHORED.defaults().windows, [signals], folds=1)
    return None if any(windowing.at(s).problem(s.sample_rate, s.seconds) for s in signals) else windowing
