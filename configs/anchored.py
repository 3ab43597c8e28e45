"""Anchored adaptation: the target's groups, named by what a change of sensor leaves alone.

    python -m jaxvib.main --config=configs/anchored.py:cwru     seconds on two cores; over 99%

docs/anchored.md has the figures.
"""

from jaxvib.presets import Recipe

RECIPE = Recipe(
    "anchored",
    # One set serves every task. The numbers that decide a name are in jaxvib.Thresholds.
    settings={"windows.revolutions": 16.0},
    presets={"phm09": {"data.target_hertz": 45}, "to_cwru": {"data.target_classes": "types"}},
)
get_config = RECIPE.config
