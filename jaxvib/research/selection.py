"""Rules that choose among trained models without the target's labels."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import entr
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score
from threadpoolctl import threadpool_limits

from jaxvib.losses.discrepancies import mmd
from jaxvib.losses.kernels import SOFTMAX_BANDWIDTH, gaussian, squared_distances
from jaxvib.research.runner import Outcome
from jaxvib.research.scoring import Sample, sample_windows
from jaxvib.research.task import Task

# The rules see about this many windows of a domain.
JUDGED_WINDOWS = 400


class Outputs(NamedTuple):
    """A model's probabilities for windows of each domain, and its features of the target's.

    `labels` are the source windows' classes. `anchors` are the anchored method's for the target's, or -1.
    """

    source: np.ndarray
    labels: np.ndarray
    target: np.ndarray
    features: np.ndarray
    anchors: np.ndarray


def anchored_agreement(outputs: Outputs) -> float | None:
    """The share of named target windows that get their anchored name. No other rule can see swapped names."""
    named = outputs.anchors >= 0
    return float(np.mean(outputs.target[named].argmax(axis=1) == outputs.anchors[named])) if named.any() else None


def softmax_mmd(outputs: Outputs) -> float:
    """The Gaussian MMD between the domains' softmax outputs (Zhou et al., 2026). Lower is better."""
    distances = squared_distances(np.concatenate([outputs.source, outputs.target]))
    return max(float(mmd(gaussian(distances, SOFTMAX_BANDWIDTH), len(outputs.source))), 0.0)


def source_validation(outputs: Outputs) -> float:
    """The accuracy on held-out source windows."""
    return float(np.mean(outputs.source.argmax(axis=1) == outputs.labels))


def information(outputs: Outputs) -> float:
    """The entropy of the target's mean output, less its outputs' mean entropy: high if they are sure and varied."""
    return float(entr(outputs.target.mean(axis=0)).sum() - entr(outputs.target).sum(axis=1).mean())


def class_ami(outputs: Outputs) -> float:
    """The adjusted mutual information between the target's answers and the k-means clusters of its features."""
    count = min(len(set(outputs.labels)), len(np.unique(outputs.features, axis=0)))
    clusters = KMeans(count, n_init=3, random_state=0).fit_predict(outputs.features)
    return float(adjusted_mutual_info_score(outputs.target.argmax(axis=1), clusters))


RULES: dict[str, Callable[[Outputs], float | None]] = {
    rule.__name__: rule for rule in (anchored_agreement, softmax_mmd, source_validation, information, class_ami)
}
DEFAULT_RULE = anchored_agreement.__name__


def label_free_scores(outcomes: Sequence[Outcome], task: Task) -> list[dict[str, float | None]]:
    """Each network's score by each rule. They see the target's training part, so the held-out one has no say."""
    reference, targets = outcomes[0].reference, task.target.train
    anchored = dict(zip(targets, reference.pseudo_labels if reference else [-1] * len(targets), strict=True))
    source, labels = _rows(
        sample_windows(task.source.test, task.windowing, JUDGED_WINDOWS), lambda r: task.classes.index(r.label)
    )
    target, anchors = _rows(sample_windows(targets, task.windowing, JUDGED_WINDOWS), anchored.get)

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


def select(rule: str, scores: Sequence[Mapping[str, float | None]]) -> int:
    """The number of the best. `information` breaks ties, and so decides alone where the rule has no value."""
    sign = -1 if rule == "softmax_mmd" else 1
    return max(range(len(scores)), key=lambda i: (sign * (scores[i][rule] or 0), scores[i]["information"] or 0))
