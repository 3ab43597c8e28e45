"""The anchored method's view of a task, which guides a gradient method and checks its answers."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from jaxvib.evaluation.trust import Opinions
from jaxvib.features.windows import Windowing, choose_windowing
from jaxvib.methods.anchored.method import AnchoredMethod
from jaxvib.methods.model import assess_each
from jaxvib.presets import changed, recipe
from jaxvib.research.task import Task


class Reference(NamedTuple):
    """`pseudo_labels` has a class, or -1, for each training signal of the target. `opinions` are of its shown part."""

    pseudo_labels: np.ndarray
    opinions: Opinions


_made: WeakKeyDictionary[Task, dict[str, Reference | None]] = WeakKeyDictionary()


def reference_for(task: Task, target_mix: str) -> Reference | None:
    """Made once for all the methods on a task."""
    made = _made.setdefault(task, {})
    if target_mix not in made:
        made[target_mix] = make_reference(task, target_mix)
    return made[target_mix]


def make_reference(task: Task, target_mix: str) -> Reference | None:
    """None if the task's pieces are too short."""
    if not (windowing := reference_windowing(task)):
        return None
    method = AnchoredMethod(changed(recipe("anchored").defaults(), {"target_mix": target_mix}))
    fitted, labels = method.fit_and_label(task.training_source._replace(windowing=windowing), task.training_target)
    assert fitted.adapted
    return Reference(labels, opinions_of(fitted.adapted, task))


def opinions_of(anchored: Any, task: Task) -> Opinions:
    return Opinions(assess_each(anchored, task.target.shown), anchored.anchors.contested)


def reference_windowing(task: Task) -> Windowing | None:
    signals = [r.signal for r in (*task.source.train, *task.target.train, *task.target.shown)]
    windowing = choose_windowing(recipe("anchored").defaults().windows, [signals], folds=1)
    return None if any(windowing.at(s).problem(s.sample_rate, s.seconds) for s in signals) else windowing
