"""PGAST's settings."""

from jaxvib.presets.base import Changes
from jaxvib.presets.data import BEARING_CLASSES
from jaxvib.presets.recipe import Recipe

_NO_ADAPTER = {"network.transform": "none"}
_NO_MMD = {"loss.alignment": "none"}
_NO_NORM = {"network.spectral_cnn.spectral_norm": False}

ABLATIONS: dict[str, Changes] = {
    "full": {},
    "no_adapter": _NO_ADAPTER,
    "no_mmd": _NO_MMD,
    "adapter_only": _NO_MMD | _NO_NORM,
    "mmd_only": _NO_ADAPTER | _NO_NORM | {"loss.alignment": "marginal"},
    "baseline": _NO_ADAPTER | _NO_MMD | _NO_NORM,
}

PGAST = Recipe(
    "pgast",
    loss={
        "weight": 1.0,
        "warmup": 10 / 70,
        "anneal": 30 / 70,
        "time_weight": 0.01,
        "spectrum_weight": 0.01,
        "alignment": "regimes",
        "spectrum_penalty": "log",
    },
    changes={
        "windows.length": 2048,
        "network.backbone": "spectral_cnn",
        "network.transform": "bands",
        "optimizer.learning_rate": 5e-3,
        "train.batch_size": 16,
        "train.epochs": 14,
        "train.steps_per_epoch": 20,
    },
    presets={
        "simulated": {
            "data.labels": ("healthy", "gear", "inner", "inner+gear"),
            "data.target_severity": 1.6,
            "data.sensor_spread_db": 3.0,
            "windows.length": 1024,
            "network.compounds": True,
        },
        "cwru": {"data.target": "DE", "data.classes": "types", "data.regime": "heterogeneous"},
        "cfd": {"data.regime": "heterogeneous", "network.compounds": True},
        "phm09": {"data.target_hertz": 45, "windows.sample_rate": 16000.0},
        "to_cwru": {"data.target_classes": "types"},
        "compounds": {"data.labels": (*BEARING_CLASSES, "gear", "inner+gear", "outer+gear", "ball+gear")},
        "literal": {
            "network.transform": "literal",
            "loss.alignment": "slices",
            "loss.spectrum_penalty": "complex",
        },
        # The paper's schedule: 70 epochs of 2000 windows at a constant rate.
        "paper": {
            "windows.length": 2048,
            "optimizer.learning_rate": 1e-3,
            "optimizer.warmup": 0.0,
            "optimizer.final_share": 1.0,
            "optimizer.weight_decay": 0.0,
            "train.batch_size": 64,
            "train.epochs": 70,
            "train.steps_per_epoch": 32,
        },
        **ABLATIONS,
    },
)
