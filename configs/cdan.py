"""CDAN on a plain CNN.

    python -m jaxvib.main --config=configs/cdan.py:cwru    ten classes, 0 to 2 hp; under a minute on two cores

docs/choosing.md has the scores.
"""

from jaxvib.presets import Recipe

RECIPE = Recipe(
    "cdan",
    like="source_only",  # in its network and its data
    settings={
        "loss.weight": 1.0,
        "loss.warmup": 0.0,  # the share of training before the alignment fades in
        "optimizer.learning_rate": 2e-3,
        "train.epochs": 50,
        "train.batch_size": 32,  # windows from each domain
    },
)
get_config = RECIPE.config
