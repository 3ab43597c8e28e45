"""The anchored method's table, with one set of defaults for every row.

    python -m experiments.anchored DATA [ROW ...]

Each task's figures go to experiments/results/anchored/<row>.csv, and the table is made from those files.
The method draws no random numbers, so there are no seeds to average over.
"""

import argparse
import csv
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from experiments import RESULTS
from experiments.tasks import Pair, Tasks
from jaxvib.data.labels import UNKNOWN, faults
from jaxvib.evaluation import metrics
from jaxvib.methods.base import Fitted
from jaxvib.methods.model import Model
from jaxvib.presets import changed, named_config
from jaxvib.reports.tables import markdown, write_table
from jaxvib.research.runner import run_members
from jaxvib.research.task import make_task

Figures = dict[str, float]
Measure = Callable[[Fitted, dict[str, Any], Pair], tuple[Figures, Figures]]


def both(figures: Callable[[dict[str, Any]], Figures], *, by_window: bool) -> Measure:
    """A measure of the adapted model and of the source-only one: on held-out windows, or on whole recordings."""

    def measure(fitted: Fitted, results: dict[str, Any], pair: Pair) -> tuple[Figures, Figures]:
        tables = [results["scores"][name] for name in ("target", "source_only_target")]
        if not by_window:
            names, judged = fitted.adapted.classes.names, pair.later or pair.target
            verdicts = (Model(each).predict(judged) for each in (fitted.adapted, fitted.source_only))
            tables = [
                metrics.classification([r.label for r in judged], [v.label for v in said], names) for said in verdicts
            ]
        return figures(tables[0]), figures(tables[1])

    return measure


def accuracy(table: dict[str, Any]) -> Figures:
    return {"accuracy": table["accuracy"]}


def balanced(table: dict[str, Any]) -> Figures:
    return {"balanced": np.mean([row["recall"] for row in table["per_class"].values()])}


def alarms(table: dict[str, Any]) -> Figures:
    count, faulty = table["windows"], metrics.alarm_rate(table, "healthy")
    return {"count": count, "faulty": round(count * faulty), "unknown": round(count * (1 - faulty - table["accuracy"]))}


def race_recall(table: dict[str, Any]) -> Figures:
    return {"recall": metrics.recall(table, "healthy", others=True), "alarms": metrics.alarm_rate(table, "healthy")}


def h_score(table: dict[str, Any]) -> Figures:
    new, known = metrics.recall(table, UNKNOWN), metrics.recall(table, UNKNOWN, others=True)
    return {"h_score": 2 * new * known / (new + known)}


def part_f1(table: dict[str, Any]) -> Figures:
    """F1 over the parts of the compounds' labels, and the share of compounds named exactly."""
    parts = [faults(label) - {UNKNOWN} for label in table["labels"]]
    pairs = [
        (parts[i], parts[j]) for (i, j), n in np.ndenumerate(table["confusion"]) for _ in range(n) if len(parts[i]) > 1
    ]
    f1 = 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)
    return {"f1": f1, "exact": np.mean([a == b for a, b in pairs])}


BY_WINDOW = both(accuracy, by_window=True)
ROWS: dict[str, tuple[Callable[[Tasks], Iterator[Pair]], str, Measure]] = {
    **{
        f"{tasks.__name__}{suffix}": (tasks, mix, BY_WINDOW)
        for tasks in (
            Tasks.cross_sensor,
            Tasks.cross_sensor_and_load,
            Tasks.cross_load,
            Tasks.gear_speeds,
            Tasks.gear_sensors,
        )
        for suffix, mix in (("_declared", "source"), ("", "unknown"))
    },
    "later_recordings_declared": (Tasks.later_recordings, "source", both(accuracy, by_window=False)),
    "later_recordings": (Tasks.later_recordings, "unknown", both(accuracy, by_window=False)),
    "cross_machine": (Tasks.cross_machine, "unknown", both(balanced, by_window=False)),
    "healthy_real": (Tasks.healthy_real, "unknown", both(alarms, by_window=False)),
    "healthy_simulated": (Tasks.healthy_simulated, "unknown", both(alarms, by_window=False)),
    "mostly_healthy": (Tasks.mostly_healthy, "unknown", both(race_recall, by_window=False)),
    "withheld": (Tasks.withheld, "unknown", both(h_score, by_window=True)),
    "compounds_simulated": (Tasks.compounds_simulated, "unknown", both(part_f1, by_window=False)),
    "compounds_real": (Tasks.compounds_real, "unknown", both(part_f1, by_window=False)),
}


def named_accuracy(table: dict[str, Any]) -> float:
    """The accuracy of the answers other than `unknown`."""
    named, confusion = np.array(table["labels"]) != UNKNOWN, np.array(table["confusion"])
    return np.diagonal(confusion)[named].sum() / max(confusion[:, named].sum(), 1)


def run_row(name: str, tasks: Tasks) -> None:
    pairs, mix, measure = ROWS[name]
    config, rows = named_config("anchored", with_data=False), []
    for pair in pairs(tasks):
        task = make_task(pair.source, pair.target, config.windows, config.split)
        (outcome,) = run_members([changed(config, {"target_mix": mix})], task)
        fitted, results = outcome.fitted, outcome.results
        adapted, source_only = measure(fitted, results, pair)
        rows.append(
            {
                "task": pair.name,
                **adapted,
                **{f"source_only_{key}": value for key, value in source_only.items() if key != "count"},
                "window_seconds": results["window_seconds"],
                "by_window": results["target_accuracy"],
                "confidence": results["trust"]["certainty"],
                "named_right": named_accuracy(results["scores"]["target"]),
                "trusted": int(results["trust"]["verdict"] == "trusted"),
            }
        )
    write_table(RESULTS / "anchored" / f"{name}.csv", rows)


def read(path: Path) -> dict[str, np.ndarray]:
    rows = list(csv.DictReader(path.read_text().splitlines()))
    return {key: np.array([float(row[key]) for row in rows]) for key in rows[0] if key != "task"}


def summarise(name: str, columns: dict[str, np.ndarray]) -> dict[str, Any]:
    def figure(key: str) -> str:
        return (
            f"{columns[key].sum():.0f} of {columns['count'].sum():.0f}"
            if "count" in columns
            else f"{columns[key].mean():.1%}"
        )

    keys = [key for key in columns if f"source_only_{key}" in columns]
    return {
        "row": name,
        "tasks": len(columns["trusted"]),
        "adapted": ", ".join(f"{key} {figure(key)}" for key in keys),
        "source-only": ", ".join(figure(f"source_only_{key}") for key in keys),
        "window": f"{columns['window_seconds'].min():.2f} to {columns['window_seconds'].max():.2f} s",
        "trusted": int(columns["trusted"].sum()),
    }


def trust_figures(title: str, tables: Sequence[dict[str, np.ndarray]]) -> dict[str, Any]:
    right, trusted = (np.concatenate([table[key] for table in tables]) for key in ("by_window", "trusted"))
    return {
        "adaptations": title,
        "count": len(right),
        "trusted": int(trusted.sum()),
        "accuracy of those": f"{right[trusted > 0].mean():.1%}" if trusted.any() else None,
        "under 70%": int(np.sum(right < 0.7)),
        "doubtful of those": int(np.sum((right < 0.7) & (trusted == 0))),
    }


def calibration(tables: Sequence[dict[str, np.ndarray]]) -> Iterator[dict[str, Any]]:
    confidence, right = (np.concatenate([table[key] for table in tables]) for key in ("confidence", "named_right"))
    for low, high in pairwise((0, 0.8, 0.9, 0.99, 1)):
        if (inside := (low < confidence) & (confidence <= high)).any():
            yield {"tasks": int(inside.sum()), "confidence": confidence[inside].mean(), "right": right[inside].mean()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cwru, hit_sm, adi and phm09")
    parser.add_argument("rows", nargs="*", default=list(ROWS), help="rows to measure again (default: all)")
    args = parser.parse_args()
    tasks = Tasks(args.data)
    for name in args.rows:
        run_row(name, tasks)
    tables = {name: read(path) for name in ROWS if (path := RESULTS / "anchored" / f"{name}.csv").exists()}
    print(markdown([summarise(name, columns) for name, columns in tables.items()]), end="\n\n")
    # The later recordings' adaptations are those of another row.
    real = {name: table for name, table in tables.items() if "simulated" not in name and "later" not in name}
    groups = {
        "all real": list(real.values()),
        "mix not declared": [t for name, t in real.items() if ROWS[name][1] == "unknown"],
    }
    print(markdown([trust_figures(title, group) for title, group in groups.items() if group]), end="\n\n")
    print(markdown(list(calibration(groups["all real"]))))


if __name__ == "__main__":
    main()
