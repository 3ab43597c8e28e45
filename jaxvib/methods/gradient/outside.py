"""Objectives and backbones from a researcher's own file. Only their code can add one: a stored model never does."""

import dataclasses
import inspect
import linecache
import re
from typing import Any

import flax.linen as nn

from jaxvib.errors import InputError
from jaxvib.methods.gradient.objectives.registry import OBJECTIVES
from jaxvib.models.network import BACKBONES
from jaxvib.presets import hash_of
from jaxvib.presets.recipes import METHODS, Recipe, add_recipe
from jaxvib.training.objective import Objective

_SUPPLIED = ("network", "parent", "name")  # the fields that are no settings
_TAKEN = {
    *METHODS,
    *BACKBONES,
    "backbone",
    "transform",
    "band_edges",
    "learn_edges",
    "bottleneck",
    "on_spectra",
    "compounds",
}


def add_objective(objective: type) -> str:
    """The name of a method that trains the baselines' network by this objective. Its fields are the `loss` keys."""
    name = _add(objective, Objective, OBJECTIVES)
    add_recipe(Recipe(name, {f"loss.{key}": value for key, value in _settings(objective).items()}, like="source_only"))
    return name


def add_backbone(backbone: type) -> tuple[str, dict[str, Any]]:
    """Its name, and its section of a config's `network`."""
    return _add(backbone, nn.Module, BACKBONES), _settings(backbone)


def code_hash(*classes: type) -> str:
    """Of the files or notebook cells that define them, so that changed code resumes no older run."""
    own = [member for cls in classes for member in vars(cls).values() if _is_defined_with(member, cls)]
    files = {inspect.unwrap(function).__code__.co_filename for function in own}
    for file in files:
        linecache.checkcache(file)
    return hash_of(sorted(map(linecache.getlines, files)))


def _is_defined_with(member: Any, cls: type) -> bool:
    return inspect.isfunction(member) and member.__module__ == cls.__module__ and member.__name__ != "__init__"


def _add(cls: type, base: type, known: dict[str, Any]) -> str:
    if not (isinstance(cls, type) and issubclass(cls, base)):
        raise InputError(f"{cls!r} is no subclass of {base.__name__}")
    name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()
    if name in _TAKEN:
        raise InputError(f"the name {name!r} is taken by jaxvib: rename the class {cls.__name__}")
    known[name] = cls
    return name


def _settings(cls: Any) -> dict[str, Any]:
    fields = [field for field in dataclasses.fields(cls) if field.name not in _SUPPLIED]
    if lacking := [field.name for field in fields if not isinstance(field.default, int | float | str | tuple)]:
        raise InputError(f"{cls.__name__}.{lacking[0]} needs a default that is a number, a text or a tuple of them")
    return {x.name: float(x.default) if x.type in (float, "float") else x.default for x in fields}  # type: ignore[arg-type]
