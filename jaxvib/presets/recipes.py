"""A method's settings as its file in configs/ states them, and how presets compose."""

import re
import runpy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from jaxvib.errors import InputError, choose
from jaxvib.presets.base import GRADIENT_PRESETS, Changes, base_config, gradient_sections
from jaxvib.presets.data import BEARING_CLASSES, DATA, data_section

BASELINES = ("source_only", "adabn", "dan", "jan", "coral", "dann", "cdan", "dsan", "mmsd", "vdr")
METHODS = ("anchored", "uctl", "pgast", *BASELINES)
# Any method can take any backbone, at the size that its own method gives it.
_BACKBONE_HOMES = {"swin": "uctl", "spectral_cnn": "pgast", "cnn": "source_only"}
# A wheel has the checkout's configs/ beside this file.
_FOLDERS = (Path(__file__).with_name("configs"), Path(__file__).parents[2] / "configs")

_recipes: dict[str, "Recipe | None"] = dict.fromkeys(METHODS)


@dataclass(frozen=True)
class Recipe:
    """`settings` are the method's defaults by dotted key. A preset that is named like a data set applies with it.

    It takes the settings and presets that it does not state from the method that it is `like`.
    """

    method: str
    settings: Changes
    presets: Mapping[str, Changes] = field(default_factory=dict)
    like: str | None = None

    def defaults(self, presets: str = "") -> ConfigDict:
        """A locked config with no `data` section: for users' own recordings, and for benchmarks."""
        config, settings = base_config(), self._settings
        if "network.backbone" in settings:
            sizes = {name: _section(recipe(home).settings, f"network.{name}") for name, home in _BACKBONE_HOMES.items()}
            config.update(gradient_sections())
            config.network.update(sizes)
        known = {*(recipe(self.method)._settings if self.method in METHODS else settings)}
        for key, value in settings.items():
            if key not in known and config.get(key, ...) is ...:
                raise InputError(f"{self.method} has no setting {key!r}: correct it")
            section, _, name = key.rpartition(".")
            (config[section] if section else config)[name] = value
        config.method = self.method
        config.lock()
        own = {name: changes for name, changes in self._presets.items() if not _is_for_data(name, changes)}
        for name in preset_names(presets):
            config.update_from_flattened_dict(choose(f"a preset of {self.method}", name, own))
        return config

    def config(self, presets: str = "") -> ConfigDict:
        """A locked config. `presets` lists at most one data set, `to_<data set>` for a target from another,
        and any of the recipe's own.

        >>> recipe("uctl").config("cwru").data.source
        'DE'
        """
        names, targets = preset_names(presets), {f"to_{name}": name for name in DATA}
        for name in names:
            choose(f"a preset of {self.method}", name, dict.fromkeys([*DATA, *self._presets, *targets]))
        data, *surplus = [name for name in names if name in DATA] or ["simulated"]
        if surplus:
            raise InputError(
                f"{presets!r} names two data sets: write {data},to_{surplus[0]} to go from one to the other"
            )
        config = self.defaults()
        with config.unlocked():
            config.data = data_section(data, next((targets[name] for name in names if name in targets), None))
        config.data.lock()
        for name in [data, *(name for name in names if name != data)]:
            config.update_from_flattened_dict(self._presets.get(name, {}))
        if "target_name" in config.data and "labels" in config.data:
            config.data.labels = BEARING_CLASSES  # Data sets have no others in common.
        return config

    @property
    def _settings(self) -> Changes:
        return {**(recipe(self.like).settings if self.like else {}), **self.settings}

    @property
    def _presets(self) -> Mapping[str, Changes]:
        shared = GRADIENT_PRESETS if "network.backbone" in self._settings else {}
        own = {**(recipe(self.like).presets if self.like else {}), **self.presets}
        return {name: {**shared.get(name, {}), **own.get(name, {})} for name in {**shared, **own}}


def recipe(method: str) -> Recipe:
    """That of one of jaxvib's methods, or of one that this process added."""
    if not (found := choose("the method", method, _recipes)):
        folder = next(folder for folder in _FOLDERS if folder.is_dir())
        found = _recipes[method] = runpy.run_path(str(folder / f"{method}.py"))["RECIPE"]
    return found


def add_recipe(new: Recipe) -> None:
    _recipes[new.method] = new


def known_methods() -> Sequence[str]:
    return list(_recipes)


def preset_names(presets: str) -> list[str]:
    """
    >>> preset_names("CWRU, paper+anchor")
    ['cwru', 'paper', 'anchor']
    """
    return re.findall(r"[^,+\s]+", presets.lower())


def _section(settings: Changes, name: str) -> dict[str, Any]:
    return {key.removeprefix(f"{name}."): value for key, value in settings.items() if key.startswith(f"{name}.")}


def _is_for_data(name: str, changes: Changes) -> bool:
    return name in DATA or any(key.startswith("data.") for key in changes)
