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
        "windows": {"standardize": True, "orders": "none", "revolutions": 16.0},
        "network": {
            "transform": "none",
            "band_edges": "quarters",
            "learn_edges": False,
            "bottleneck": 0,
            "compounds": False,
        },
        "loss": {},
        "optimizer": {"warmup": 0.05, "final_share": 0.0, "weight_decay": 0.01, "clip_norm": 5.0},
        "train": {"warm_start": False, "noise": 0.0},
    }


# Those of every method that trains a network. A method's own preset of the same name adds to it.
GRADIENT_PRESETS: dict[str, Changes] = {
    "anchor": {"anchor": True},
    "synchronous": {"synchronous": True},
    # The place on the axis is what tells the faults apart, so every backbone keeps it.
    "orders": {
        "windows.orders": "auto",
        "network.swin.patch": 15,  # a harmonic and its two sidebands
        "network.swin.width": 16,
        "network.swin.depths": (2,),
        "network.swin.window": 5,  # a fault's band
        "network.swin.pooled": 20,
        "network.cnn.widths": (16, 16),
        "network.cnn.pooled": 75,
        "network.spectral_cnn.widths": (4,),
        "network.spectral_cnn.taps": (3,),
        "network.spectral_cnn.pooled": 300,
        "network.bottleneck": 64,
        "train.noise": 0.5,
        "train.epochs": 20,
        "train.steps_per_epoch": 30,
        "train.batch_size": 32,
        "train.warm_start": False,
    },
}
