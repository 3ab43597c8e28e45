"""One run, from recordings to a folder with a model, its scores and a report."""

import copy
import csv
import json
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jax
from ml_collections import ConfigDict

from jaxvib.data.datasets import load_domains
from jaxvib.data.recording import Recording
from jaxvib.errors import InputError
from jaxvib.files import remove, write_text
from jaxvib.methods.base import Fitted
from jaxvib.methods.model import Model, assess_each, load
from jaxvib.methods.predictor import Predictor
from jaxvib.presets import identity
from jaxvib.presets.checks import check_config
from jaxvib.reports.predictions import write_predictions
from jaxvib.reports.run import run_report
from jaxvib.reports.tables import as_cell, write_table
from jaxvib.reports.views import views
from jaxvib.research import run_folder
from jaxvib.research.runner import check_members, run_members, starting_point
from jaxvib.research.task import Task, fingerprint, make_task

# From a config, a task, the predictor to start from and a folder for checkpoints, to predictors and their results.
Fit = Callable[[ConfigDict, Task, Predictor | None, Path | None], tuple[Fitted, dict[str, Any]]]


def train_and_evaluate(
    config: ConfigDict, workdir: str | os.PathLike | None = None, *, overwrite: bool = False
) -> dict[str, Any]:
    """Runs a config on its data set. A folder that holds the same config and data is resumed, or its result returned.

    Args:
        config: As `get_config` gives it.
        workdir: The run's folder; by default a new one under runs/.
        overwrite: Replace another run in the folder, once this one is whole.

    Returns:
        The run's results.json. Its accuracies are shares of 1, by window, on the held-out data.

    >>> import jaxvib
    >>> config = jaxvib.get_config("anchored")
    >>> config.data.seconds = 3.0
    >>> train_and_evaluate(config, "run")["target_accuracy"]
    1.0
    """
    began = time.monotonic()
    source, target = load_domains(check_config(config).data.to_dict())
    folder = Path(workdir or run_folder.new_workdir(config.method))
    return run(config, source, target, folder, overwrite=overwrite, began=began).results


def fit_one(
    config: ConfigDict, task: Task, init: Predictor | None, checkpoints: Path | None
) -> tuple[Fitted, dict[str, Any]]:
    (outcome,) = run_members([config], task, init, checkpoints)
    if outcome.fitted.failure:
        raise InputError(outcome.fitted.failure)
    return outcome.fitted, outcome.results


def run(
    config: ConfigDict,
    source: Sequence[Recording],
    target: Sequence[Recording],
    workdir: Path | None,
    *,
    overwrite: bool,
    began: float,
    fit: Fit = fit_one,
) -> Model:
    """The trained model, with its results. Without a `workdir`, nothing is written."""
    config = check_config(copy.deepcopy(config))
    if workdir and config.init and Path(config.init).resolve() in (workdir.resolve(), workdir.resolve() / "model"):
        raise InputError(f"a run in {workdir} would replace the model that it starts from: choose another --workdir")
    init, init_sha256 = starting_point(config)
    task = make_task(source, target, config.windows, config.split, config.get("synchronous", False))
    check_members(config, task, init)
    data = fingerprint(source, target) + init_sha256
    with run_folder.claim(workdir, {**identity(config), "data_sha256": data}, overwrite) as folder:
        if folder and jax.process_count() == 1 and _is_finished(folder, target):
            return Model(load(folder / "model").predictor, json.loads((folder / "results.json").read_bytes()))
        fitted, measured = fit(config, task, init, folder and folder / "checkpoints")
        assert fitted.adapted
        results = {"method": config.method, "anchor": config.get("anchor"), **measured}
        model = Model(fitted.adapted, results)
        if folder:
            remove(folder / "results.json")
            _write_outputs(folder, model, config, fitted, task, target)
        results["seconds"] = time.monotonic() - began
        if folder:
            run_folder.save_model(folder, model)
            run_folder.write_json(folder / "results.json", results)
    return model


def _write_outputs(
    folder: Path, model: Model, config: ConfigDict, fitted: Fitted, task: Task, target: Sequence[Recording]
) -> None:
    write_text(folder / "metrics.jsonl", "".join(json.dumps(row) + "\n" for row in fitted.history))
    if "members" in model.results:
        write_table(folder / "sweep.csv", model.results["members"])
    verdicts = assess_each(model.predictor, target, caveats=model.caveats)
    with write_predictions(folder / "predictions.csv") as write:
        write(verdicts)
    insides = views(model.predictor, fitted.source_only or model.predictor, task)
    report = run_report(model.results, config.to_dict(), fitted.history, insides, verdicts)
    write_text(folder / "report.html", report)


def _is_finished(folder: Path, target: Sequence[Recording]) -> bool:
    """Not if the same recordings have other names now, or another order: the predictions must follow them."""
    if not all((folder / name).exists() for name in ("results.json", "predictions.csv", "model")):
        return False
    with (folder / "predictions.csv").open(encoding="utf-8", errors="replace", newline="") as file:
        return [row[:2] for row in csv.reader(file)][1:] == [[as_cell(r.path), as_cell(r.channel)] for r in target]
