"""AdaBN on a plain CNN.

    python -m jaxvib.main --config=configs/adabn.py:cwru    ten classes, 0 to 2 hp; under a minute on two cores

docs/choosing.md has the scores.
"""

from jaxvib.presets import Recipe

RECIPE = Recipe(
    "adabn",
    like="source_only",  # in its network and its data
    settings={
        "optimizer.learning_rate": 2e-3,
        "train.epochs": 50,
        "train.batch_size": 32,  # windows from each domain
    },
)
get_config = RECIPE.config
