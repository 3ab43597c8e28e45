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
from jaxvib.data.labels import faults
from jaxvib.data.recording import Recording
from jaxvib.data.task import Task, fingerprint, make_task
from jaxvib.errors import InputError
from jaxvib.files import remove, write_text
from jaxvib.inference import storage
from jaxvib.inference.model import Model, load
from jaxvib.presets.checks import check_config
from jaxvib.reports.predictions import write_predictions
from jaxvib.reports.run import run_report
from jaxvib.reports.tables import as_cell, write_table
from jaxvib.workflows import run_folder
from jaxvib.workflows.anchoring import fit_anchored, referee
from jaxvib.workflows.scoring import Fitted, score
from jaxvib.workflows.views import views

# From a config, a task, the scorer to start from and a folder for checkpoints, to models and their results.
Fit = Callable[[ConfigDict, Task, Any, Path | None], tuple[Fitted, dict[str, Any]]]


def train_and_evaluate(
    config: ConfigDict, workdir: str | os.PathLike | None = None, *, overwrite: bool = False
) -> dict[str, Any]:
    """Run a config in `workdir`, or in a new folder under runs/, and return its results.json.

    A folder that holds the same config and data is resumed, or its finished result returned.
    """
    began = time.monotonic()
    source, target = load_domains(check_config(config).data.to_dict())
    folder = Path(workdir or run_folder.new_workdir(config.method))
    return run(config, source, target, folder, overwrite=overwrite, began=began).results


def fit_one(config: ConfigDict, task: Task, initial: Any, checkpoints: Path | None) -> tuple[Fitted, dict[str, Any]]:
    if config.method == "anchored":
        fitted, _, opinions = fit_anchored(task, task.windowing, config.target_mix, initial)
        return fitted, score(fitted, task, opinions)

    from jaxvib.workflows.networks import fit_networks  # The anchored method starts sooner without it.

    anchored = referee(task, config.target_mix)
    (fitted,) = fit_networks([config], task, initial, anchored and anchored.classes, checkpoints)
    if fitted.failure:
        raise InputError(fitted.failure)
    return fitted, score(fitted, task, anchored and anchored.opinions)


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
    initial = _initial(config)
    task = make_task(source, target, config.windows, config.split)
    _check_fit(config, task, initial)
    data = fingerprint(source, target) + (f"+{storage.checksum(initial)}" if initial else "")
    with run_folder.claim(workdir, {**config.to_dict(), "data_sha256": data}, overwrite) as folder:
        if folder and jax.process_count() == 1 and _is_finished(folder, target):
            return Model(load(folder / "model").scorer, json.loads((folder / "results.json").read_bytes()))
        fitted, measured = fit(config, task, initial, folder and folder / "checkpoints")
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
    verdicts = model.judge(target)
    with write_predictions(folder / "predictions.csv") as write:
        write(verdicts)
    report = run_report(model.results, config.to_dict(), fitted.history, views(fitted, task), verdicts)
    write_text(folder / "report.html", report)


def _is_finished(folder: Path, target: Sequence[Recording]) -> bool:
    """Not if the same recordings have other names now, or another order: the predictions must follow them."""
    if not all((folder / name).exists() for name in ("results.json", "predictions.csv", "model")):
        return False
    with (folder / "predictions.csv").open(encoding="utf-8", errors="replace", newline="") as file:
        return [row[:2] for row in csv.reader(file)][1:] == [[as_cell(r.path), as_cell(r.channel)] for r in target]


def _initial(config: ConfigDict) -> Any:
    """The saved scorer that `init` names. Its windows replace the config's, as its network will."""
    if not config.init:
        return None
    model = load(config.init)
    if (model.scorer.kind == "anchored") != (config.method == "anchored"):
        raise InputError(
            f"{config.init} was trained by {model.results.get('method')}, and cannot start {config.method}"
        )
    config.windows.update({key: value for key, value in vars(model.scorer.windowing).items() if key in config.windows})
    return model.scorer


def _check_fit(config: ConfigDict, task: Task, initial: Any) -> None:
    """Refuses before anything is written."""
    if initial and list(map(faults, initial.classes.names)) != list(map(faults, task.classes.names)):
        raise InputError(
            f"{config.init} knows {', '.join(initial.classes.names)}, but the source has "
            f"{', '.join(task.classes.names)}: give a source with the model's labels"
        )
    if config.method != "anchored":
        from jaxvib.workflows.networks import check_trainable

        check_trainable(config, task)
