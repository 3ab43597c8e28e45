"""Configs by a method's name or from a file, with presets after a colon: `uctl:cwru,paper`, `my.py:cwru`."""

import copy
import functools
import hashlib
import inspect
import json
import operator
import runpy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from jaxvib.errors import InputError
from jaxvib.presets.base import Changes
from jaxvib.presets.recipes import Recipe, recipe

__all__ = ["Changes", "Recipe", "changed", "flattened", "get_config", "hash_of", "identity", "named_config", "recipe"]

# Keys that a network's run folder of 0.1.0 lacks, at the values that it ran with.
_LATER_KEYS = {
    "synchronous": False,
    "loss.delay": 0.0,
    "loss.pseudo_labels": "likeliest",
    "windows.orders": "none",
    "windows.revolutions": 16.0,
    "network.learn_edges": False,
    "network.bottleneck": 0,
    "network.swin.pooled": 1,
    "train.noise": 0.0,
}


def get_config(method: str, presets: str = "") -> ConfigDict:
    """
    >>> get_config("uctl", "cwru,paper").network.swin.width
    128
    """
    return recipe(method).config(presets)


def named_config(spec: str, *, with_data: bool) -> ConfigDict:
    """The config that `METHOD[:PRESETS]` or `FILE.py[:PRESETS]` names. A file is run.

    >>> named_config("uctl:paper,anchor", with_data=False).network.swin.width
    128
    """
    stem, suffix, presets = spec.rpartition(".py")
    if suffix:
        defined, presets = _run(Path(stem + suffix)), presets.removeprefix(":")
    else:
        method, _, presets = spec.lower().partition(":")
        defined = {"RECIPE": recipe(method), "get_config": recipe(method).config}
    make = defined["get_config"]
    if not with_data and "RECIPE" in defined and make == defined["RECIPE"].config:
        return defined["RECIPE"].defaults(presets)
    if presets and not inspect.signature(make).parameters:
        raise InputError(f"{stem + suffix}: its get_config takes no presets; leave out {presets}")
    config = make(presets) if presets else make()
    if not with_data and "data" in config:
        with config.unlocked():
            del config["data"]
    return config


def _run(file: Path) -> dict[str, Any]:
    if not file.is_file():
        raise InputError(f"{file}: no such config; name a file, or a method as in --config=uctl")
    if "get_config" not in (defined := runpy.run_path(str(file))):
        raise InputError(f"{file}: a config file must define get_config")
    return defined


def changed(config: ConfigDict, changes: Changes) -> ConfigDict:
    """A copy, with new values by dotted key."""
    config = copy.deepcopy(config)
    config.update_from_flattened_dict(changes)
    return config


def flattened(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings by dotted key."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {prefix + key: value}
    return flat


def identity(config: ConfigDict) -> dict[str, Any]:
    """The settings by which a run's folder and its checkpoints are known. A key that is new and idle is left out."""
    settings = config.to_dict()
    for key, idle in _LATER_KEYS.items():
        if "network" in config and config.get(key) == idle:
            *sections, name = key.split(".")
            del functools.reduce(operator.getitem, sections, settings)[name]
    return settings


def hash_of(settings: Any) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:12]
