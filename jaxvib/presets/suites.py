"""Benchmark suites: named tasks, each the `data` section of a config."""

from itertools import permutations
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from jaxvib.errors import choose
from jaxvib.presets.data import data_section

Suite = dict[str, ConfigDict]


def _data(name: str, target_name: str | None = None, **keys: Any) -> ConfigDict:
    section = data_section(name, target_name)
    section.update(keys)
    return section


_RACES = ("healthy", "inner", "outer")
_RIGS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "CWRU": ("cwru", "DE", {"classes": "types"}),
    "SpectraQuest": ("hit_sm", "spectraquest", {}),
    "self-built": ("hit_sm", "self-built", {}),
    "ADI": ("adi", "Y", {"labels": _RACES}),
}


def _between(first: str, second: str) -> ConfigDict:
    (name, source, keys), (other, target, other_keys) = _RIGS[first], _RIGS[second]
    twins = {f"target_{key}": value for key, value in other_keys.items()}
    return _data(name, other, source=source, target=target, only=_RACES, **keys, **twins)


SUITES: dict[str, Suite] = {
    "cross-sensor": {f"{a} to {b}": _data("cwru", source=a, target=b) for a, b in permutations(("DE", "FE", "BA"), 2)},
    "cross-load": {
        f"{a} to {b} hp": _data("cwru", target="DE", classes="ten", load=a, target_load=b)
        for a, b in permutations(range(4), 2)
    },
    "cross-severity": {
        f"{a} to {b} mils": _data("cwru", target="DE", classes="types", size=a, target_size=b)
        for a, b in permutations((7, 14, 21), 2)
    },
    "cross-machine": {f"{a} to {b}": _between(a, b) for a, b in permutations(_RIGS, 2)},
    "compound": {
        **{f"{a} to {b} Hz": _data("phm09", hertz=a, target_hertz=b) for a, b in permutations((30, 45))},
        **{f"{a} to {b}": _data("phm09", source=a, target=b) for a, b in permutations(("input", "output"))},
    },
    "label-shift": {
        f"{shift}, {' and '.join(labels)}": _data("cwru", classes="types", target_only=labels, **keys)
        for shift, keys in (("0 to 2 hp", {"target": "DE", "target_load": 2}), ("DE to FE", dict[str, Any]()))
        for labels in (("healthy",), ("healthy", "inner"))
    },
    "simulated": {f"{a} to {b}": _data("simulated", source=a, target=b, seconds=5.0) for a, b in permutations("AB")},
}


def suite_named(name: str) -> Suite:
    return choose("the suite", name.lower().replace("_", "-"), SUITES)


def located(data: ConfigDict, root: Path | None) -> dict[str, Any]:
    """`root` holds a folder for each data set, or is itself the one set's."""
    settings = data.to_dict()
    for side in ("", "target_") if root else ():
        folder = Path(root or "") / settings.get(f"{side}name", data.name)
        settings[f"{side}root"] = str(folder if folder.is_dir() else root)
    return settings
