"""Source-only training on a plain CNN.

    python -m jaxvib.main --config=configs/source_only.py:cwru    ten classes, 0 to 2 hp; under a minute on two cores

docs/choosing.md has the scores.
"""

from jaxvib.presets import Recipe

RECIPE = Recipe(
    "source_only",
    settings={
        "windows.length": 1024,  # samples
        "network.backbone": "cnn",
        "network.cnn.input": "time",  # or "fft"
        "network.cnn.widths": (16, 32, 32, 64),
        "network.cnn.pooled": 1,
        "network.cnn.features": 128,
        "optimizer.learning_rate": 2e-3,
        "train.epochs": 50,
        "train.batch_size": 32,  # windows from each domain
        "train.steps_per_epoch": 30,
    },
    presets={
        # The task that the UDTL benchmark made the standard: ten classes, from 0 to 2 hp.
        "cwru": {"data.target": "DE", "data.classes": "ten", "data.target_load": 2},
        "phm09": {"data.target_hertz": 45, "windows.sample_rate": 16000.0},
        "to_cwru": {"data.target_classes": "types"},
    },
)
get_config = RECIPE.config
