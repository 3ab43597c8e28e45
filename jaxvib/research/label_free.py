"""The scores by which a sweep chooses among its members."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from jaxvib.evaluation.selection import RULES, Outputs
from jaxvib.research.runner import Outcome
from jaxvib.research.scoring import Sample, sample_inputs
from jaxvib.research.task import Task

# The rules see about this many windows of a domain.
JUDGED_WINDOWS = 400


def label_free_scores(outcomes: Sequence[Outcome], task: Task) -> list[dict[str, float | None]]:
    """Each network's score by each rule. They see the target's training part, so the held-out one has no say."""
    reference, targets = outcomes[0].reference, task.target.train
    anchored = dict(zip(targets, reference.pseudo_labels if reference else [-1] * len(targets), strict=True))
    source, labels = _rows(
        sample_inputs(task.source.test, task.windowing, JUDGED_WINDOWS), lambda r: task.classes.index(r.label)
    )
    target, anchors = _rows(sample_inputs(targets, task.windowing, JUDGED_WINDOWS), anchored.get)

    def scores(network: Any) -> dict[str, float | None]:
        if network is None:
            return dict.fromkeys(RULES)
        probabilities, features = network.outputs(target)
        outputs = Outputs(network.probabilities(source), labels, probabilities, features, anchors)
        return {name: rule(outputs) for name, rule in RULES.items()}

    with threadpool_limits(1):  # On a few hundred points, k-means' threads only wait for one another.
        return [scores(outcome.fitted.adapted) for outcome in outcomes]


def _rows(sample: Sample, number: Any) -> tuple[np.ndarray, np.ndarray]:
    """All windows, and for each the `number` of its recording."""
    return np.concatenate([rows for _, rows in sample]), np.array([number(r) for r, rows in sample for _ in rows])
