"""The keys of a config, with the values that all methods share. Each method's own are in its file in configs/."""

from collections.abc import Mapping
from typing import Any

from ml_collections import ConfigDict
from ml_collections.config_dict import placeholder

# Changes to a config, by dotted key.
Changes = Mapping[str, Any]


def base_config() -> ConfigDict:
    return ConfigDict(
        {
            "seed": 0,
            "init": placeholder(str),
            "target_mix": "unknown",
            "split": {"by": "auto", "folds": 4, "fold": 3},
            "windows": {"sample_rate": placeholder(float), "highest_rate": 25600.0},
        }
    )


def gradient_sections() -> dict[str, Any]:
    """What a method that trains a network has besides."""
    return {
        "anchor": False,
        "synchronous": False,
        "windows": {"standardize": True},
        "network": {"transform": "none", "band_edges": "quarters", "compounds": False},
        "loss": {},
        "optimizer": {"warmup": 0.05, "final_share": 0.0, "weight_decay": 0.01, "clip_norm": 5.0},
        "train": {"warm_start": False},
    }
