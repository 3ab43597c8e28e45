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
from jaxvib.data.recording import Recording
from jaxvib.data.task import make_task
from jaxvib.inference.model import Model, load
from jaxvib.presets.checks import check_config
from jaxvib.reports.files import write_text
from jaxvib.reports.predictions import write_predictions
from jaxvib.reports.run import run_report
from jaxvib.workflows import run_folder
from jaxvib.workflows.networks import fit_networks, start_from
from jaxvib.workflows.scoring import score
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
    initial = start_from(config)
    task = make_task(source, target, config.windows, config.split)
    if workdir is None:
        fitted = fit_networks(config, task, initial, None)
        return Model(
            fitted.adapted,
            {"method": config.method, **score(fitted, task), "seconds": time.monotonic() - began},
        )

    with run_folder.claim(workdir, config.to_dict(), task.fingerprint, overwrite=overwrite):
        if (workdir / "results.json").exists():
            return Model(load(workdir / "model").scorer, json.loads((workdir / "results.json").read_bytes()))
        fitted = fit_networks(config, task, initial, workdir / "checkpoints")
        results = {"method": config.method, **score(fitted, task)}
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
