"""UCTL: a 1-D Swin Transformer, aligned by joint VDR-MMSD.

    python -m jaxvib.main --config=configs/uctl.py          simulated: under a minute on two cores; beats source-only
    python -m jaxvib.main --config=configs/uctl.py:cwru     under a minute; near source-only, as it swaps class names
    python -m jaxvib.main --config=configs/uctl.py:xjtu     needs --config.data.root
    python -m jaxvib.main --config=configs/uctl.py:cwru,paper     full size, for an accelerator

docs/papers.md has the figures.
"""

from ml_collections import ConfigDict

from jaxvib import presets


def get_config(names: str = "") -> ConfigDict:
    return presets.get_config("uctl", names)
