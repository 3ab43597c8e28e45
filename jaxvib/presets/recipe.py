"""A method's defaults, and how presets compose."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ml_collections import ConfigDict

from jaxvib.errors import InputError, choose
from jaxvib.presets.base import Changes, base_config
from jaxvib.presets.data import BEARING_CLASSES, DATA, data_section


@dataclass(frozen=True)
class Recipe:
    """`loss` has the method's fields. `changes` always apply; a preset named like a data set applies with it."""

    method: str
    loss: Changes | None
    changes: Changes = field(default_factory=dict)
    presets: Mapping[str, Changes] = field(default_factory=dict)

    def defaults(self, *presets: str) -> ConfigDict:
        """A locked config with no `data` section: for users' own recordings, and for benchmarks."""
        config = base_config(self.method, self.loss).lock()
        config.update_from_flattened_dict(self.changes)
        own = {name: changes for name, changes in self._presets.items() if not _is_for_data(name, changes)}
        for name in presets:
            config.update_from_flattened_dict(choose(f"a preset of {self.method}", name, own))
        return config

    @property
    def _presets(self) -> Mapping[str, Changes]:
        return self.presets if self.loss is None else {**self.presets, "anchor": {"anchor": True}}

    def config(self, presets: str = "") -> ConfigDict:
        """A locked config. `presets` lists at most one data set, `to_<data set>` for a target from another,
        and any of the recipe's own.

        >>> Recipe("source_only", {}).config("cwru").data.source
        'DE'
        """
        names = [name.strip().lower() for name in presets.split(",") if name.strip()]
        targets = {f"to_{name}": name for name in DATA}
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


def _is_for_data(name: str, changes: Changes) -> bool:
    return name in DATA or any(key.startswith("data.") for key in changes)
