"""Anchored adaptation: the target's groups, named by what a change of sensor leaves alone.

    python -m jaxvib.main --config=configs/anchored.py:cwru     seconds on two cores; over 99%

docs/anchored.md has the figures.
"""

from ml_collections import ConfigDict

from jaxvib import presets


def get_config(names: str = "") -> ConfigDict:
    return presets.get_config("anchored", names)
