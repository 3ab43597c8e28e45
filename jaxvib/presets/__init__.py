"""The defaults that the files in configs/ build on."""

import copy

from ml_collections import ConfigDict

from jaxvib.errors import choose
from jaxvib.presets.anchored import ANCHORED
from jaxvib.presets.base import Changes
from jaxvib.presets.baselines import BASELINES
from jaxvib.presets.pgast import PGAST
from jaxvib.presets.uctl import UCTL

RECIPES = {recipe.method: recipe for recipe in (ANCHORED, UCTL, PGAST, *BASELINES)}


def get_config(method: str, presets: str = "") -> ConfigDict:
    """A method's config, with comma-separated presets.

    >>> get_config("uctl", "cwru,paper").network.swin.width
    128
    """
    return choose("the method", method, RECIPES).config(presets)


def method_defaults(method: str) -> ConfigDict:
    """A method's config with no data. Presets may follow a colon, joined by `+`.

    >>> method_defaults("uctl:paper+anchor").network.swin.width
    128
    """
    name, _, presets = method.lower().partition(":")
    return choose("the method", name, RECIPES).defaults(*filter(None, presets.split("+")))


def changed(config: ConfigDict, changes: Changes) -> ConfigDict:
    """A copy, with new values by dotted key."""
    config = copy.deepcopy(config)
    config.update_from_flattened_dict(changes)
    return config
