"""Every key of a config, with the value that it has unless a preset says otherwise."""

from collections.abc import Mapping
from typing import Any

from ml_collections import ConfigDict
from ml_collections.config_dict import placeholder

# Changes to a config, by dotted key.
Changes = Mapping[str, Any]


def base_config(method: str, loss: Mapping[str, Any] | None) -> ConfigDict:
    """`loss` is None for the anchored method, which trains no network."""
    rate = {"sample_rate": placeholder(float), "highest_rate": 25600.0}
    common = {
        "method": method,
        "seed": 0,
        "init": placeholder(str),
        "target_mix": "unknown",
        "split": {"by": "auto", "folds": 4, "fold": 3},
    }
    if loss is None:
        return ConfigDict({**common, "windows": {"revolutions": 16.0, **rate}})
    return ConfigDict(
        {
            **common,
            "anchor": False,
            "windows": {"length": 1024, "standardize": True, **rate},
            "network": {
                "backbone": "cnn",
                "swin": {
                    "patch": 8,
                    "width": 16,
                    "depths": (2, 2),
                    "heads": 1,
                    "window": 8,
                    "mlp_ratio": 2,
                    "precision": "float32",
                },
                "cnn": {"input": "time", "widths": (16, 32, 32, 64), "pooled": 1, "features": 128},
                "spectral_cnn": {"widths": (16, 32), "taps": (7, 5), "pooled": 128, "spectral_norm": True},
                "transform": "none",
                "band_edges": "quarters",
                "compounds": False,
            },
            "loss": dict(loss),
            "optimizer": {
                "learning_rate": 2e-3,
                "warmup": 0.05,
                "final_share": 0.0,
                "weight_decay": 0.01,
                "clip_norm": 5.0,
            },
            "train": {
                "epochs": 50,
                "steps_per_epoch": 30,
                "batch_size": 32,
                "warm_start": False,
            },
        }
    )
