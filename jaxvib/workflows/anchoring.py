"""The anchored method on a task: by itself, or as the guide and referee of a gradient method."""

import numpy as np
from ml_collections import ConfigDict

from jaxvib.data.task import Task
from jaxvib.data.windows import Windowing, choose_windowing
from jaxvib.errors import InputError
from jaxvib.inference.anchored_scorer import AnchoredScorer
from jaxvib.methods import METHODS
from jaxvib.methods.anchored.naming import name_target
from jaxvib.methods.anchored.source import source_anchors
from jaxvib.methods.anchored.stretches import stretches
from jaxvib.presets.anchored import ANCHORED
from jaxvib.workflows.scoring import Fitted


def fit_anchored(
    task: Task, windowing: Windowing, target_mix: str, initial: AnchoredScorer | None = None
) -> tuple[Fitted, np.ndarray]:
    """The models, and for each training signal of the target its class, or -1 where none is likely.

    The anchors of an `initial` model, those of its own target included, join the source's.
    """
    labels = [task.classes.index(recording.label or "") for recording in task.source.train]
    heard, unnamed = (stretches([r.signal for r in side.train], windowing) for side in (task.source, task.target))
    source = source_anchors(heard, labels, task.classes, windowing)
    if initial:
        source = source.extended(initial.anchors.rows)
    named = name_target(source, unnamed, np.bincount(labels) / len(labels) if target_mix == "source" else None)
    shares = named.probabilities[:, : len(task.classes.names)]
    classes = np.where(shares.max(axis=1) > 0.5, shares.argmax(axis=1), -1)
    return Fitted(AnchoredScorer(named.anchors), AnchoredScorer(source), []), classes


def reference_for(config: ConfigDict, task: Task) -> tuple[AnchoredScorer | None, np.ndarray | None]:
    """The anchored model and classes on a gradient method's split, if its pieces are long enough."""
    if not (windowing := _windowing(task)):
        return None, None
    fitted, classes = fit_anchored(task, windowing, config.target_mix)
    assert isinstance(fitted.adapted, AnchoredScorer)
    return fitted.adapted, classes


def check_anchorable(config: ConfigDict, task: Task) -> None:
    remedy = "if the target's classes are mixed like the source's, say so with --target-mix source"
    if not METHODS[config.method].takes_anchors:
        raise InputError(f"{config.method} would invent faults in a mostly healthy target: choose another, or {remedy}")
    if not _windowing(task):
        raise InputError(f"the recordings span too few revolutions to be anchored: give longer ones, or {remedy}")


def _windowing(task: Task) -> Windowing | None:
    signals = [r.signal for r in (*task.source.train, *task.target.train, *task.target.shown)]
    windowing = choose_windowing(ANCHORED.defaults().windows, [signals], folds=1)
    return None if any(windowing.at(s).problem(s.sample_rate, s.seconds) for s in signals) else windowing
