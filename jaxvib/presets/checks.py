"""What a config's values may be. All are checked before a run writes anything."""

import math
from collections.abc import Mapping
from typing import Any

from ml_collections import ConfigDict

from jaxvib.errors import InputError
from jaxvib.presets import flattened
from jaxvib.presets.recipes import METHODS, known_methods, recipe


def _ranges(section: str, keys: str, low: float, high: float) -> dict[str, tuple[float, float]]:
    return {f"{section}.{key}": (low, high) for key in keys.split()}


# Any other number of jaxvib's may be 0 or more. Those of a researcher's own classes may be any.
_RANGES = {
    "seed": (0, 2**32 - 1),
    "train.epochs": (1, 100_000),
    "train.steps_per_epoch": (1, 20_000),
    "train.batch_size": (2, 2**16),
    "windows.length": (16, 2**20),
    "windows.revolutions": (4, 256),
    "network.bottleneck": (0, 2**13),
    "optimizer.clip_norm": (1e-6, 1e30),
    **_ranges("windows", "sample_rate highest_rate rpm", 1, 1e8),
    **_ranges("network.swin", "patch width pooled", 1, 2**13),
    **_ranges("network.swin", "depths heads window mlp_ratio", 1, 256),
    **_ranges("network.cnn", "widths pooled features", 1, 2**13),
    **_ranges("network.spectral_cnn", "widths pooled taps", 1, 2**13),
    **_ranges("optimizer", "warmup final_share", 0, 1),
    **_ranges("loss", "classification_share vdr_share delay warmup anneal", 0, 1),
    **_ranges("data", "rpm target_rpm", 1, 1e8),
    **_ranges("data", "snr_db target_snr_db", -100, 200),
    **_ranges("data", "seconds target_seconds", 0.01, 3600),
}
_STAGES = ("network.swin.depths", "network.cnn.widths", "network.spectral_cnn.widths", "network.spectral_cnn.taps")
_BACKBONES = ("network.swin.", "network.cnn.", "network.spectral_cnn.")
MAX_STAGES = 8
_CHOICES = {
    "target_mix": ("unknown", "source"),
    "windows.orders": ("none", "auto", "faults", "even"),
    "network.transform": ("none", "bands", "literal"),
    "network.band_edges": ("quarters", "faults"),
    "network.swin.precision": ("float32", "bfloat16"),
    "network.cnn.input": ("time", "fft"),
    "loss.kernel_on": ("features", "logits"),
    "loss.alignment": ("regimes", "slices", "marginal", "none"),
    "loss.pseudo_labels": ("likeliest", "balanced"),
    "loss.spectrum_penalty": ("log", "complex"),
}


def check_config(config: ConfigDict) -> ConfigDict:
    """`config`, if it suits its method and all its values are allowed."""
    usual = recipe(config.method).defaults() if config.method in known_methods() else config
    if ("loss" in config) != ("loss" in usual) or set(config.get("loss", ())) != set(usual.get("loss", ())):
        raise InputError(f"this config is for another method: start from --config={config.method}")
    check_values(config.to_dict())
    return config


def check_values(settings: Mapping[str, Any]) -> None:
    has_own_loss = settings.get("method") not in METHODS
    problems = []
    for key, value in flattened(settings).items():
        is_own_backbone = key.startswith("network.") and key.count(".") > 1 and not key.startswith(_BACKBONES)
        problems.append(_problem(key, value, is_free=is_own_backbone or (has_own_loss and key.startswith("loss."))))
    if any(problems):
        raise InputError("; ".join(filter(None, problems)))


def _problem(key: str, value: Any, *, is_free: bool) -> str | None:
    low, high = (-math.inf, math.inf) if is_free else _RANGES.get(key, (0, math.inf))
    numbers = [x for x in (value if isinstance(value, tuple | list) else [value]) if isinstance(x, int | float)]
    if not is_free and value not in _CHOICES.get(key, (value,)):
        return f"{key} cannot be {value!r}: choose from {', '.join(_CHOICES[key])}"
    if not all(low <= x <= high and math.isfinite(x) for x in numbers):
        return f"{key} cannot be {value}: give a number from {low} to {high}"
    if key in _STAGES and not 0 < len(numbers) <= MAX_STAGES:
        return f"{key} cannot be {value}: list from 1 to {MAX_STAGES} numbers"
    return None
