"""JAN on a plain CNN.

    python -m jaxvib.main --config=configs/jan.py:cwru    ten classes, 0 to 2 hp; under a minute on two cores

docs/choosing.md has the scores.
"""

from ml_collections import ConfigDict

from jaxvib import presets


def get_config(names: str = "") -> ConfigDict:
    return presets.get_config("jan", names)
