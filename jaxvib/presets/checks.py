"""What a config's values may be. All are checked before a run writes anything."""

import math
from collections.abc import Mapping
from typing import Any

from ml_collections import ConfigDict

from jaxvib.errors import InputError
from jaxvib.presets import RECIPES, method_defaults

# By the end of a setting's name. Any other number may be 0 or more.
_RANGES: dict[str | tuple[str, ...], tuple[float, float]] = {
    "epochs": (1, 100_000),
    "steps_per_epoch": (1, 20_000),
    ("patch", "width", "widths", "pooled", "features", "taps"): (1, 2**13),
    ("depths", "heads", "window", "mlp_ratio"): (1, 256),
    ("share", "warmup", "anneal"): (0, 1),
    ("sample_rate", "highest_rate", "rpm"): (1, 1e8),
    "clip_norm": (1e-6, 1e30),
    "batch_size": (2, 2**16),
    "length": (16, 2**20),
    "revolutions": (4, 256),
    "seed": (0, 2**32 - 1),
    "snr_db": (-100, 200),
    "seconds": (0.01, 3600),
}
MAX_STAGES = 8
_CHOICES = {
    "target_mix": ("unknown", "source"),
    "network.transform": ("none", "bands", "literal"),
    "network.band_edges": ("quarters", "faults"),
    "network.swin.precision": ("float32", "bfloat16"),
    "network.cnn.input": ("time", "fft"),
    "loss.kernel_on": ("features", "logits"),
    "loss.alignment": ("regimes", "slices", "marginal", "none"),
    "loss.spectrum_penalty": ("log", "complex"),
}


def check_config(config: ConfigDict) -> ConfigDict:
    """`config`, if it suits its method and all its values are allowed."""
    usual = method_defaults(config.method) if config.method in RECIPES else config
    if ("loss" in config) != ("loss" in usual) or set(config.get("loss", ())) != set(usual.get("loss", ())):
        raise InputError(f"this config is for another method: start from --config={config.method}")
    check_values(config.to_dict())
    return config


def check_values(settings: Mapping[str, Any]) -> None:
    if problems := _problems(settings, ""):
        raise InputError("; ".join(problems))


def _problems(section: Mapping[str, Any], prefix: str) -> list[str]:
    problems = []
    for key, value in section.items():
        if isinstance(value, Mapping):
            problems += _problems(value, f"{prefix}{key}.")
            continue
        if value not in (choices := _CHOICES.get(prefix + key, (value,))):
            problems.append(f"{prefix}{key} cannot be {value!r}: choose from {', '.join(choices)}")
        low, high = next((span for ending, span in _RANGES.items() if key.endswith(ending)), (0, math.inf))
        numbers = [x for x in (value if isinstance(value, tuple | list) else [value]) if isinstance(x, int | float)]
        if not all(low <= x <= high and math.isfinite(x) for x in numbers):
            problems.append(f"{prefix}{key} cannot be {value}: give a number from {low} to {high}")
        if key in ("depths", "widths", "taps") and not 0 < len(numbers) <= MAX_STAGES:
            problems.append(f"{prefix}{key} cannot be {value}: list from 1 to {MAX_STAGES} numbers")
    return problems
