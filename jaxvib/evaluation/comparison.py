"""Methods compared over tasks and seeds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from jaxvib.evaluation.metrics import paired_t_test

Row = Mapping[str, Any]


def compare(runs: Sequence[Row]) -> list[dict[str, Any]]:
    """A row for each method, from a row for each task, method and seed.

    The tests pair tasks, each averaged over its seeds: the seeds of one task are no independent evidence.
    A run that diverged counts as wholly wrong.
    """
    methods, tasks = (list(dict.fromkeys(run[key] for run in runs)) for key in ("method", "task"))

    def table(method: str, score: str) -> np.ndarray:
        """(task, seed)"""
        return np.array(
            [[r[score] or 0 for r in runs if (r["method"], r["task"]) == (method, t)] for t in tasks], float
        )

    accuracies = {method: table(method, "target_accuracy") for method in methods}
    best = max(accuracies.values(), key=np.mean).mean(axis=1)
    rows = []
    for method, accuracy in accuracies.items():
        own = [run for run in runs if run["method"] == method]
        by_task, source_only = accuracy.mean(axis=1), table(method, "source_only_target_accuracy").mean(axis=1)
        alarms = [run["false_alarm_rate"] for run in own if run["false_alarm_rate"] is not None]
        rows.append(
            {
                "method": method,
                "tasks": dict(zip(tasks, by_task.tolist(), strict=True)),
                "source_only": float(source_only.mean()),
                "adapted": float(by_task.mean()),
                "deviation_over_tasks": _deviation(by_task),
                "deviation_over_seeds": _deviation(accuracy.mean(axis=0)),
                "false_alarm_rate": float(np.mean(alarms)) if alarms else None,
                "p_source_only": paired_t_test(by_task.tolist(), source_only.tolist()),
                "p_best": paired_t_test(by_task.tolist(), best.tolist()),
                "window_seconds": float(np.median([run["window_seconds"] for run in own])),
                "runs": len(own),
                "trusted": sum(run["trusted"] for run in own),
                "diverged": sum(bool(run["failure"]) for run in own),
            }
        )
    return rows


def _deviation(values: np.ndarray) -> float | None:
    return float(values.std(ddof=1)) if len(values) > 1 else None
