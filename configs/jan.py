"""JAN on a plain CNN.

    python -m jaxvib.main --config=configs/jan.py:cwru    ten classes, 0 to 2 hp; under 2 minutes on two cores

docs/networks.md has the score.
"""

from ml_collections import ConfigDict

from jaxvib import presets


def get_config(names: str = "") -> ConfigDict:
    return presets.get_config("jan", names)
