"""One run, from recordings to a folder with a model, its scores and a report."""

import copy
import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from jaxvib.data.datasets import load_domains
from jaxvib.data.labels import faults
from jaxvib.data.recording import Recording
from jaxvib.data.task import Task, make_task
from jaxvib.errors import InputError, choose
from jaxvib.inference.model import Model, load
from jaxvib.methods import METHODS
from jaxvib.presets.checks import check_config
from jaxvib.reports.files import write_text
from jaxvib.reports.predictions import write_predictions
from jaxvib.reports.run import run_report
from jaxvib.workflows import run_folder
from jaxvib.workflows.anchoring import check_anchorable, fit_anchored, reference_for
from jaxvib.workflows.networks import fit_networks, task_network
from jaxvib.workflows.scoring import Fitted, score
from jaxvib.workflows.views import views


def train_and_evaluate(
    config: ConfigDict, workdir: str | os.PathLike | None = None, *, overwrite: bool = False
) -> dict[str, Any]:
    """Run a config in `workdir`, or in a new folder under runs/, and return its results.json.

    A folder that holds the same config and data is resumed, or its finished result returned.
    """
    began = time.monotonic()
    source, target = load_domains(config.data.to_dict())
    folder = Path(workdir or run_folder.new_workdir(config.method))
    return run(config, source, target, folder, overwrite=overwrite, began=began).results


def run(
    config: ConfigDict,
    source: Sequence[Recording],
    target: Sequence[Recording],
    workdir: Path | None,
    *,
    overwrite: bool = False,
    began: float | None = None,
) -> Model:
    """The trained model, with its results. Without a `workdir`, nothing is written."""
    began = began or time.monotonic()
    config = check_config(copy.deepcopy(config))
    initial = _initial(config)
    task = make_task(source, target, config.windows, config.split)
    _check_fit(config, task, initial)
    if workdir is None:
        fitted, results = _fit(config, task, initial, None)
        return Model(fitted.adapted, {**results, "seconds": time.monotonic() - began})

    with run_folder.claim(workdir, config.to_dict(), task.fingerprint, overwrite=overwrite):
        if (workdir / "results.json").exists():
            return Model(load(workdir / "model").scorer, json.loads((workdir / "results.json").read_bytes()))
        fitted, results = _fit(config, task, initial, workdir / "checkpoints")
        model = Model(fitted.adapted, results)
        write_text(workdir / "metrics.jsonl", "".join(json.dumps(row) + "\n" for row in fitted.history))
        verdicts = model.judge(target)
        with write_predictions(workdir / "predictions.csv") as write:
            write(verdicts)
        report = run_report(results, config.to_dict(), fitted.history, views(fitted, task), verdicts)
        write_text(workdir / "report.html", report)
        results["seconds"] = time.monotonic() - began
        run_folder.remove(workdir, "model")
        model.save(workdir / "model")
        run_folder.write_json(workdir / "results.json", results)
    return model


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
        choose("method", config.method, METHODS)
        task_network(config, task)
        if config.anchor:
            check_anchorable(config, task)


def _fit(config: ConfigDict, task: Task, initial: Any, checkpoints: Path | None) -> tuple[Fitted, dict[str, Any]]:
    if config.method == "anchored":
        fitted, _ = fit_anchored(task, task.windowing, config.target_mix, initial)
        return fitted, {"method": config.method, **score(fitted, task, fitted.adapted)}

    reference, anchors = reference_for(config, task)
    fitted = fit_networks(config, task, initial, anchors if config.anchor else None, checkpoints)
    return fitted, {"method": config.method, "anchor": config.anchor, **score(fitted, task, reference)}
