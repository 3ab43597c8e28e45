"""From the settings and arrays of each released model format to those of the next."""

from collections.abc import Callable
from typing import Any

import numpy as np

Stored = tuple[dict[str, Any], dict[str, np.ndarray]]


def _from_version_1(kind: str, settings: dict[str, Any], arrays: dict[str, np.ndarray]) -> Stored:
    """It stored no thresholds, and left the columns of the anchors' `presence` unnamed."""
    settings = {**settings, "thresholds": {}}
    if kind != "anchored":
        return settings, arrays
    renamed = {"timbre": "log_spectrum", "rhythm": "envelope_spectrum", "lines": "order_spectrum"}
    settings["faults"] = ["inner", "outer", "ball", "cage"]
    return settings, {renamed.get(name, name): array for name, array in arrays.items()}


MIGRATIONS: dict[int, Callable[[str, dict[str, Any], dict[str, np.ndarray]], Stored]] = {1: _from_version_1}
