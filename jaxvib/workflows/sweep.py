"""A grid over a config's numbers, trained at once. One member is chosen without the target's labels."""

import os
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from ml_collections import ConfigDict
from threadpoolctl import threadpool_limits

from jaxvib.data.datasets import load_domains
from jaxvib.data.task import Task
from jaxvib.errors import InputError, choose
from jaxvib.evaluation import selection
from jaxvib.inference.network_scorer import NetworkScorer
from jaxvib.presets import changed
from jaxvib.presets.checks import check_config
from jaxvib.presets.grids import Grid, checked_grid, members
from jaxvib.workflows.anchoring import referee
from jaxvib.workflows.networks import accuracy, fit_networks
from jaxvib.workflows.run_folder import new_workdir
from jaxvib.workflows.scoring import Fitted, Sample, sample_windows, score
from jaxvib.workflows.train import run

# The rules see about this many windows of a domain.
JUDGED_WINDOWS = 400


def sweep(
    config: ConfigDict,
    workdir: str | os.PathLike | None = None,
    *,
    grid: Grid | None = None,
    select: str | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """The results.json of the chosen member, with the rows of sweep.csv under `members`.

    `grid` has values by dotted key, for `seed` and any number under `loss` or `optimizer`. The folder is an
    ordinary run's, for the member that the rule `select` chooses.
    """
    began = time.monotonic()
    choose("the selection rule", select := select or selection.DEFAULT_RULE, selection.RULES)
    grid = checked_grid(config, grid)
    for key, values in grid.items():
        for value in values:
            check_config(changed(config, {key: value}))
    config = ConfigDict({**config.to_dict(), "sweep": {"grid": tuple(grid.items()), "select": select}})
    folder = Path(workdir or new_workdir(f"{config.method}-sweep"))
    domains = load_domains(config.data.to_dict())
    return run(config, *domains, folder, overwrite=overwrite, began=began, fit=_fit_grid).results


def _fit_grid(config: ConfigDict, task: Task, initial: Any, checkpoints: Path | None) -> tuple[Fitted, dict[str, Any]]:
    settings = members(dict(config.sweep.grid))
    anchored = referee(task, config.target_mix)
    anchors = anchored.classes if anchored else np.full(len(task.target.train), -1)
    fits = fit_networks([changed(config, changes) for changes in settings], task, initial, anchors, checkpoints)
    if not (whole := [number for number, fitted in enumerate(fits) if not fitted.failure]):
        raise InputError(f"in every member, {fits[0].failure}")

    measure = _Measure(task, anchors)
    blank = dict.fromkeys(["target_accuracy", "source_only_target_accuracy", *selection.RULES])
    with threadpool_limits(1):  # On a few hundred points, k-means' threads only wait for one another.
        scores = [blank if fitted.failure else measure(fitted) for fitted in fits]
    best = whole[selection.select(config.sweep.select, [scores[number] for number in whole])]
    rows = [
        {**settings[number], **scores[number], "selected": int(number == best), "failure": fitted.failure}
        for number, fitted in enumerate(fits)
    ]
    rule = config.sweep.select if scores[best][config.sweep.select] is not None else "information"
    results = score(fits[best], task, anchored and anchored.opinions)
    return fits[best], {**results, "selected": settings[best], "selected_by": rule, "members": rows}


class _Measure:
    """The rules see the target's training part, so that its held-out part stays out of the choice."""

    def __init__(self, task: Task, anchors: np.ndarray) -> None:
        self._held_out = sample_windows(task.target.test, task.windowing, sys.maxsize)
        source, target = (
            sample_windows(x, task.windowing, JUDGED_WINDOWS) for x in (task.source.test, task.target.train)
        )
        named = dict(zip(task.target.train, anchors, strict=True))
        self._source, self._labels = _rows(source, lambda r: task.classes.index(r.label))
        self._target, self._anchors = _rows(target, named.get)

    def __call__(self, fitted: Fitted) -> dict[str, float | None]:
        model, twin = fitted.adapted, fitted.source_only
        assert isinstance(model, NetworkScorer) and isinstance(twin, NetworkScorer)
        source = model.probabilities(self._source)
        outcome = selection.Outcome(source, self._labels, *model.outputs(self._target), self._anchors)
        return {
            "target_accuracy": accuracy(model, self._held_out),
            "source_only_target_accuracy": accuracy(twin, self._held_out),
            **{name: rule(outcome) for name, rule in selection.RULES.items()},
        }


def _rows(sample: Sample, number: Any) -> tuple[np.ndarray, np.ndarray]:
    """All windows, and for each the `number` of its recording."""
    return np.concatenate([rows for _, rows in sample]), np.array([number(r) for r, rows in sample for _ in rows])
