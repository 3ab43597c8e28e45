"""Grids of a config's traced numbers, for sweeps."""

import math
from collections.abc import Mapping, Sequence
from itertools import product

from ml_collections import ConfigDict

from jaxvib.errors import InputError, choose
from jaxvib.presets.base import Changes

Grid = Mapping[str, Sequence[float]]

MAX_MEMBERS = 10_000
# Inferred: of UCTL's five levels, only 0.9 is known.
LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)


def default_grid(config: ConfigDict) -> Grid:
    """UCTL's two weights; or else the alignment's weight, or else the learning rate, a decade either way."""
    if config.method == "uctl":
        return {"loss.classification_share": LEVELS, "loss.vdr_share": LEVELS}
    key = "loss.weight" if "weight" in config.loss else "optimizer.learning_rate"
    return {key: tuple(float(f"{factor * config[key]:.3g}") for factor in (0.1, 0.3, 1, 3, 10))}


def checked_grid(config: ConfigDict, grid: Grid | None) -> Grid:
    if "loss" not in config:
        raise InputError(f"{config.method} has no numbers to sweep: choose a gradient method, such as uctl")
    sections = ((name, config[name].items()) for name in ("loss", "optimizer"))
    kinds = {f"{name}.{key}": float for name, items in sections for key, x in items if isinstance(x, float)}
    checked = {}
    for key, values in (grid or default_grid(config)).items():
        kind = choose("a grid's key", key, kinds | {"seed": int})
        try:
            checked[key] = tuple(dict.fromkeys(kind(str(value)) for value in values))
        except (TypeError, ValueError) as error:
            raise InputError(f"the grid's {key} cannot be {values}: list numbers, whole ones for a seed") from error
    if not 0 < (count := math.prod(map(len, checked.values()))) <= MAX_MEMBERS:
        raise InputError(f"the grid has {count:,} members: give from 1 to {MAX_MEMBERS:,}")
    return checked


def members(grid: Grid) -> list[Changes]:
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
