"""The baselines' settings. All share the CNN and the schedule of the base config."""

from jaxvib.presets.base import Changes
from jaxvib.presets.recipe import Recipe

# On CWRU they run the task that the UDTL benchmark made the standard: ten classes, from 0 to 2 hp.
_PRESETS: dict[str, Changes] = {
    "cwru": {"data.target": "DE", "data.classes": "ten", "data.target_load": 2},
    "phm09": {"data.target_hertz": 45, "windows.sample_rate": 16000.0},
    "to_cwru": {"data.target_classes": "types"},
}

# VDR's authors use 0.3 cross-entropy + 100 VDR.
_WEIGHTS = {
    "dan": 1.0,
    "jan": 1.0,
    "coral": 100.0,
    "dann": 1.0,
    "cdan": 1.0,
    "dsan": 0.5,
    "mmsd": 1.0,
    "vdr": 100 / 0.3,
}

BASELINES = [
    *(Recipe(name, {}, presets=_PRESETS) for name in ("source_only", "adabn")),
    *(Recipe(name, {"weight": weight, "warmup": 0.0}, presets=_PRESETS) for name, weight in _WEIGHTS.items()),
]
