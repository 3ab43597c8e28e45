"""Variants compared over tasks and seeds, by one rule for studies and benchmarks."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from jaxvib.evaluation.metrics import paired_t_test

Row = Mapping[str, Any]


def compare(runs: Sequence[Row]) -> list[dict[str, Any]]:
    """A row for each variant (`method`), from a row for each task, variant and seed.

    The tests pair test sets, each averaged over its seeds and over the tasks that share it: those are no independent
    evidence. A run that diverged counts as wholly wrong.
    """
    methods, tasks = (list(dict.fromkeys(run[key] for run in runs)) for key in ("method", "task"))

    def table(method: str, score: str) -> np.ndarray:
        """(task, seed)"""
        own = [run for run in runs if run["method"] == method]
        return np.array([[run[score] or 0 for run in own if run["task"] == task] for task in tasks], float)

    test_set = {run["task"]: run.get("test_set", run["task"]) for run in runs if run["method"] == methods[0]}
    groups = np.unique([test_set[task] for task in tasks], return_inverse=True)[1]

    def p_value(first: np.ndarray, second: np.ndarray) -> float | None:
        return paired_t_test(*((np.bincount(groups, x) / np.bincount(groups)).tolist() for x in (first, second)))

    accuracies = {method: table(method, "target_accuracy") for method in methods}
    first, best = accuracies[methods[0]].mean(axis=1), max(accuracies.values(), key=np.mean).mean(axis=1)
    rows = []
    for method, accuracy in accuracies.items():
        own = [run for run in runs if run["method"] == method]
        by_task, source_only = accuracy.mean(axis=1), table(method, "source_only_target_accuracy").mean(axis=1)
        others = {"source_only": source_only, "best": best, "first_variant": first}
        rows.append(
            {
                "method": method,
                "tasks": dict(zip(tasks, by_task.tolist(), strict=True)),
                "source": float(table(method, "source_accuracy").mean()),
                "source_only": float(source_only.mean()),
                "adapted": float(by_task.mean()),
                "lowest": float(accuracy.min()),
                "highest": float(accuracy.max()),
                "deviation": _deviation(accuracy.ravel()),
                "deviation_over_tasks": _deviation(by_task),
                "deviation_over_seeds": _deviation(accuracy.mean(axis=0)),
                **{name: mean([run.get(name) for run in own]) for name in ("macro_f1", "kappa", "mcc")},
                "false_alarm_rate": mean([run["false_alarm_rate"] for run in own]),
                **{f"p_{name}": p_value(by_task, other) for name, other in others.items()},
                "window_seconds": float(np.median([run["window_seconds"] for run in own])),
                "runs": len(own),
                "trusted": sum(run["trusted"] for run in own),
                "diverged": sum(bool(run["failure"]) for run in own),
            }
        )
    return rows


def mean(values: Sequence[float | None]) -> float | None:
    """Of those that were measured."""
    measured = [value for value in values if value is not None]
    return float(np.mean(measured)) if measured else None


def _deviation(values: np.ndarray) -> float | None:
    return float(values.std(ddof=1)) if len(values) > 1 else None
