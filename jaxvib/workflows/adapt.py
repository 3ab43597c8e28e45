"""Adaptation on users' own recordings."""

import copy
import operator
import os
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from jaxvib.data.inputs import load_inputs
from jaxvib.data.recording import Recording
from jaxvib.errors import InputError
from jaxvib.features.measurement import check_measurement
from jaxvib.methods.base import method_for
from jaxvib.methods.model import Model, load
from jaxvib.presets import changed, named_config, recipe
from jaxvib.workflows.train import run

SIDES = ("source", "target")


def adapt(
    source: Any,
    target: Any,
    workdir: str | os.PathLike | None = None,
    *,
    method: str | ConfigDict | None = None,
    target_mix: str | None = None,
    init: str | os.PathLike | None = None,
    seed: int | None = None,
    overwrite: bool = False,
    **columns: Any,
) -> Model:
    """A model for the target, from the labels of the source.

    Args:
        source: A manifest, a folder, a list of files, arrays or recordings, or a dictionary of those by label.
        target: The same, with no need of labels. Any that it has serve scoring only.
        workdir: A run's folder, for the model, its predictions and its report. Without one, nothing is written.
        method: A name or a config file, with any presets, as in "uctl:anchor"; or a config. By default that of the
            model `init`, or else "anchored".
        target_mix: "source" declares that the target's classes are about as common as the source's. Otherwise
            nothing is assumed, and a gradient method is guided by anchors.
        init: A saved model to start from.
        seed: For a network's first weights and its batches.
        overwrite: Replace another run in `workdir`, once this one is whole.
        **columns: Manifest columns for both domains, such as `sample_rate=12000` (Hz) or `rpm=1797`; or with
            `source_` or `target_` in front, for one.

    >>> import jaxvib
    >>> source, target = jaxvib.Rig().domains(["healthy", "inner"])
    >>> [answer.label for answer in adapt(source, target).predict(target)]
    ['healthy', 'inner']
    """
    began = time.monotonic()
    config = copy.deepcopy(method) if isinstance(method, ConfigDict) else config_for(method, init)
    given = {
        "target_mix": target_mix,
        "init": init and os.fspath(init),
        "seed": None if seed is None else operator.index(seed),
    }
    config.update({key: value for key, value in given.items() if value is not None})
    labelled, unlabelled = _load_both({"source": source, "target": target}, columns)
    for recording in labelled:  # Those on the target go with its verdicts.
        signal = recording.signal
        measurement = check_measurement([signal.samples], signal.sample_rate, signal.rpm)
        for note in (*recording.notes, *measurement.words.values()):
            print(f"{recording.path}: {note}", file=sys.stderr)
    labels = [recording.label or "" for recording in labelled]
    config = changed(config, method_for(config).changes_for(labels, unknown_mix=config.target_mix != "source"))
    return run(config, labelled, unlabelled, Path(workdir) if workdir else None, overwrite=overwrite, began=began)


def config_for(method: str | None, init: str | os.PathLike | None) -> ConfigDict:
    if method or not init:
        return named_config(method or "anchored", with_data=False)
    model = load(init)
    presets = "orders" if model.predictor.windowing.reads_orders else ""
    return recipe(str(model.results.get("method", "anchored"))).defaults(presets)  # By name: a model runs no file.


def _load_both(domains: Mapping[str, Any], columns: Mapping[str, Any]) -> list[list[Recording]]:
    """One error lists the faults of both."""
    shared = {name: value for name, value in columns.items() if not name.startswith(SIDES)}
    loaded, problems = [], []
    for side, things in domains.items():
        own = {
            name.removeprefix(f"{side}_"): value
            for name, value in columns.items()
            if name.startswith(side) and value is not None
        }
        try:
            loaded.append(load_inputs(things, **shared | own))
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("; ".join(dict.fromkeys(problems)))
    return loaded
