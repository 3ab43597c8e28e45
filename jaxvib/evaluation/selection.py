"""Rules that choose among trained models without the target's labels."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import entr
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score

from jaxvib.losses.discrepancies import mmd
from jaxvib.losses.kernels import SOFTMAX_BANDWIDTH, gaussian, squared_distances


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


def select(rule: str, scores: Sequence[Mapping[str, float | None]]) -> int:
    """The number of the best. `information` breaks ties, and so decides alone where the rule has no value."""
    sign = -1 if rule == "softmax_mmd" else 1
    return max(range(len(scores)), key=lambda i: (sign * (scores[i][rule] or 0), scores[i]["information"] or 0))
