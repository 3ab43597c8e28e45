"""PGAST: a severity-driven spectral transform, with class means aligned per frequency regime.

    python -m jaxvib.main --config=configs/pgast.py         simulated: under a minute on two cores; over 94%
    python -m jaxvib.main --config=configs/pgast.py:cwru    under a minute; a smoke test, over 96%
    python -m jaxvib.main --config=configs/pgast.py:adi,to_cwru,orders    from another rig; under a minute

Other data: cfd, phm09. Recipes: literal, paper, compounds, and the ablations. docs/papers.md has the figures.
"""

from jaxvib.presets import Recipe
from jaxvib.presets.data import BEARING_CLASSES
from jaxvib.presets.studies import ABLATIONS

LOSS = {
    "loss.weight": 1.0,  # of the alignment
    "loss.warmup": 10 / 70,  # the share of training without it
    "loss.anneal": 30 / 70,  # the share over which it then rises
    "loss.time_weight": 0.01,
    "loss.spectrum_weight": 0.01,
    "loss.pseudo_labels": "likeliest",  # or "balanced" to the source's class mix
}

RECIPE = Recipe(
    "pgast",
    settings={
        **LOSS,
        "loss.alignment": "regimes",  # or "slices", "marginal", "none"
        "loss.spectrum_penalty": "log",  # or "complex"
        "windows.length": 2048,  # samples
        "network.transform": "bands",
        "network.backbone": "spectral_cnn",
        "network.spectral_cnn.widths": (16, 32),
        "network.spectral_cnn.taps": (7, 5),
        "network.spectral_cnn.pooled": 128,
        "network.spectral_cnn.spectral_norm": True,
        "optimizer.learning_rate": 5e-3,
        "train.epochs": 14,
        "train.steps_per_epoch": 20,
        "train.batch_size": 16,  # windows from each domain
    },
    presets={
        # Here the likeliest classes merge two states, unless the alignment is early, strong and balanced.
        "simulated": {
            "loss.weight": 3.0,
            "loss.warmup": 0.0,
            "loss.anneal": 0.2,
            "loss.time_weight": 1.0,
            "loss.spectrum_weight": 1.0,
            "loss.pseudo_labels": "balanced",
            "train.batch_size": 32,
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
        "orders": {
            **LOSS,
            "loss.pseudo_labels": "balanced",
            "loss.spectrum_weight": 0.0,  # The input is a spectrum already.
            "network.learn_edges": True,
        },
        "literal": {
            **LOSS,
            "network.transform": "literal",
            "loss.weight": 0.1,
            "loss.alignment": "slices",
            "loss.spectrum_penalty": "complex",
        },
        # The paper's schedule: 70 epochs of 2000 windows at a constant rate.
        "paper": {
            **LOSS,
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
get_config = RECIPE.config
