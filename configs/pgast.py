"""PGAST: a severity-driven spectral transform, with class means aligned per frequency regime.

    python -m jaxvib.main --config=configs/pgast.py         simulated: under a minute on two cores; beats source-only
    python -m jaxvib.main --config=configs/pgast.py:cwru    under a minute; a smoke test, over 96%

Other data: cfd, phm09. Recipes: literal, paper, compounds, and the ablations. docs/papers.md has the figures.
"""

from ml_collections import ConfigDict

from jaxvib import presets


def get_config(names: str = "") -> ConfigDict:
    return presets.get_config("pgast", names)
