"""Adaptation on users' own recordings."""

import copy
import os
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from jaxvib.data.inputs import load_inputs
from jaxvib.data.labels import has_compounds
from jaxvib.data.recording import Recording
from jaxvib.errors import InputError
from jaxvib.inference.model import Model, load
from jaxvib.presets import method_defaults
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
    """A model for the target, from the labels of the source. With a `workdir`, a run folder too.

    Each domain is a manifest, a folder, a list of files or arrays, or a dictionary of those by label.
    `columns` are manifest columns for both, or with `source_` or `target_` in front, for one.
    `method` is a name or a config: by default that of the model `init`, or else `anchored`.
    `target_mix="source"` declares that the target's classes are about as common as the source's.
    Otherwise nothing is assumed, and a gradient method is guided by anchors.
    """
    began = time.monotonic()
    config = copy.deepcopy(method) if isinstance(method, ConfigDict) else config_for(method, init)
    given = {"target_mix": target_mix, "init": init and os.fspath(init), "seed": seed}
    config.update({key: value for key, value in given.items() if value is not None})
    labelled, unlabelled = _load_both({"source": source, "target": target}, columns)
    for recording in labelled:  # Those on the target go with its verdicts.
        for note in recording.notes:
            print(f"{recording.path}: {note}", file=sys.stderr)
    if "network" in config:
        config.anchor |= config.target_mix != "source" and config.method != "source_only"
        config.network.compounds |= has_compounds(r.label for r in labelled)
    return run(config, labelled, unlabelled, Path(workdir) if workdir else None, overwrite=overwrite, began=began)


def config_for(method: str | None, init: str | os.PathLike | None) -> ConfigDict:
    return method_defaults(method or (init and load(init).results.get("method")) or "anchored")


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
