"""Scores that need true labels. `unknown` is a wrong answer."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import stats
from sklearn import metrics

from jaxvib.data.labels import UNKNOWN, faults


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    """The 95% Wilson score interval of a `share` that rests on `count` independent cases.

    >>> [round(end, 3) for end in wilson_interval(0.9, 100)]
    [0.826, 0.945]
    """
    z = float(stats.norm.ppf(0.975))
    middle, half = share + z**2 / (2 * count), z * math.sqrt(share * (1 - share) / count + z**2 / (2 * count) ** 2)
    return max((middle - half) / (1 + z**2 / count), 0.0), min((middle + half) / (1 + z**2 / count), 1.0)


def classification(truth: Sequence[str], answers: Sequence[str], classes: Sequence[str] = ()) -> dict[str, Any]:
    """Accuracy and its companions. The confusion matrix has true labels as rows; `classes` lead its order."""
    names: dict[frozenset[str], str] = {}
    for label in [*classes, *sorted(set(truth)), *sorted(set(answers))]:
        names.setdefault(faults(label), label)
    number = {label: list(names).index(faults(label)) for label in {*truth, *answers}}
    true, said, order = (
        [number[label] for label in truth],
        [number[label] for label in answers],
        range(len(names)),
    )
    confusion = metrics.confusion_matrix(true, said, labels=order)
    precision, recall, f1, support = metrics.precision_recall_fscore_support(true, said, labels=order, zero_division=0)
    varied = len({*true, *said}) > 1
    return {
        "windows": len(true),
        "accuracy": float(np.trace(confusion) / len(true)),
        "macro_f1": float(f1[support > 0].mean()),
        "kappa": float(metrics.cohen_kappa_score(true, said)) if varied else None,
        "mcc": float(metrics.matthews_corrcoef(true, said)) if varied else None,
        "labels": list(names.values()),
        "confusion": confusion.tolist(),
        "per_class": {
            name: {"precision": precision[i], "recall": recall[i], "f1": f1[i], "windows": int(support[i])}
            for i, name in enumerate(names.values())
            if support[i]
        },
    }


def alarm_rate(scores: dict[str, Any], label: str) -> float | None:
    """The share of `label`'s windows called a fault: a fault's detection rate, or the false alarms of `healthy`."""
    keys = [faults(name) for name in scores["labels"]]
    if faults(label) not in keys or not (row := np.array(scores["confusion"][keys.index(faults(label))])).any():
        return None
    return float(row[[key not in (frozenset(), faults(UNKNOWN)) for key in keys]].sum() / row.sum())


def recall(scores: dict[str, Any], label: str, *, others: bool = False) -> float:
    """The accuracy on `label`'s windows, or on all the `others`."""
    rows = np.array([faults(name) == faults(label) for name in scores["labels"]]) != others
    confusion = np.array(scores["confusion"])
    return float(np.diagonal(confusion)[rows].sum() / confusion[rows].sum())


def sign_test(first: Sequence[float], second: Sequence[float]) -> float:
    """The exact two-sided p-value that either of two models is as often the better, over independent cases."""
    differences = np.subtract(first, second)
    wins, differ = int(np.sum(differences > 0)), int(np.count_nonzero(differences))
    return float(stats.binomtest(wins, differ).pvalue) if differ else 1.0


def paired_t_test(first: Sequence[float], second: Sequence[float]) -> float | None:
    """The two-sided p-value that paired runs score alike. None where the differences have no spread."""
    differences = np.subtract(first, second)
    return float(stats.ttest_rel(first, second).pvalue) if len(first) > 1 and np.ptp(differences) > 1e-12 else None
