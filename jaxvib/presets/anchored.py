"""The anchored method's settings. One set serves every task, so its presets only choose data."""

from jaxvib.presets.recipe import Recipe

ANCHORED = Recipe(
    "anchored",
    loss=None,
    presets={"phm09": {"data.target_hertz": 45}, "to_cwru": {"data.target_classes": "types"}},
)
