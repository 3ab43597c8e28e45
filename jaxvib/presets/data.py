"""The `data` section of a config, for each data set.

`source` and `target` name sensors. Every other key holds for both domains, unless its twin
`target_<key>` is set.
"""

from typing import Any

from ml_collections import ConfigDict
from ml_collections.config_dict import placeholder

from jaxvib.presets.base import Changes

BEARING_CLASSES = ("healthy", "inner", "outer", "ball")

DATA: dict[str, Changes] = {
    "simulated": {
        "source": "A",
        "target": "B",
        "labels": BEARING_CLASSES,
        "rig": 0,
        "sensor_spread_db": 6.0,
        "severity": 1.0,
        "rpm": 1800.0,
        "seconds": 20.0,
    },
    "cwru": {"source": "DE", "target": "FE", "classes": "positions", "load": 0, "size": 7},
    "xjtu": {"source": "1", "target": "2", "speed": "20Hz"},
    "cfd": {"source": "1", "target": "1", "labels": ("healthy", "gear", "inner", "inner+gear")},
    "phm09": {"source": "input", "target": "input", "gears": "helical", "hertz": 30, "load_level": "High"},
    "hit_sm": {"source": "spectraquest", "target": "self-built", "speeds": (600, 1200), "arcs": (2, 8)},
    "adi": {"source": "X", "target": "Y", "speeds": (1800,), "labels": BEARING_CLASSES},
}

_OPTIONAL: dict[str, type] = {"root": str, "only": tuple, "withhold": str, "snr_db": float}


def data_section(name: str, target_name: str | None = None) -> ConfigDict:
    """With `target_name`, the target comes from that other data set."""
    section: dict[str, Any] = {"name": name, **DATA[name], "regime": placeholder(str)}
    section |= {key: placeholder(kind) for key, kind in _OPTIONAL.items()}
    kinds = {key: type(value) for key, value in DATA[name].items() if key not in ("source", "target")}
    section |= {f"target_{key}": placeholder(kind) for key, kind in (kinds | _OPTIONAL).items()}
    if target_name:
        other = {"name": target_name, **DATA[target_name]}
        section["target"] = other.pop("source")
        section |= {f"target_{key}": value for key, value in other.items() if key != "target"}
    return ConfigDict(section)
