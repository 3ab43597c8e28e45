"""JSON: an array of numbers, of rows or of records, at the top or under any keys."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from jaxvib.readers.arrays import nested_contents
from jaxvib.readers.cells import seconds_of_day
from jaxvib.readers.limits import Claim, check_claims
from jaxvib.readers.table import Contents


def read_json(path: Path, signals_in: str | None) -> Contents:
    check_claims(path, [Claim(16 * path.stat().st_size)])  # as Python's objects
    return nested_contents({"": _with_arrays(json.loads(path.read_bytes()))}, signals_in)


def _with_arrays(value: Any) -> Any:
    if isinstance(value, dict) and value and all(map(str.isdecimal, value)):  # a column as pandas writes it
        return _with_arrays(list(value.values()))
    if isinstance(value, dict):
        return {key: _with_arrays(item) for key, item in value.items()}
    if not isinstance(value, list) or not value:
        return value
    if isinstance(value[0], dict) and not any(isinstance(item, list | dict) for item in value[0].values()):
        return {key: _with_arrays([record.get(key) for record in value]) for key in value[0]}
    if all(isinstance(item, str) for item in value) and not math.isnan(seconds_of_day(value[0])):
        return np.array(list(map(seconds_of_day, value)))
    try:
        return np.array(value, float)  # null becomes NaN
    except (TypeError, ValueError):
        if 2 * sum(isinstance(item, int | float) for item in value) > len(value):
            return np.array([item if isinstance(item, int | float) else None for item in value], float)
        return [_with_arrays(item) for item in value if isinstance(item, list | dict)]
