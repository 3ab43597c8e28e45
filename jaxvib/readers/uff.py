"""Universal files: the time responses among their data sets of type 58."""

from pathlib import Path
from typing import Any

import numpy as np
import pyuff

from jaxvib.errors import InputError
from jaxvib.readers.limits import Claim, check_channel_count, check_claims
from jaxvib.readers.names import other_domain, seconds_per_unit
from jaxvib.readers.rates import Rate, roundest
from jaxvib.readers.table import Contents, Table, table_of

_TIME_FUNCTIONS = (0, 1)  # general, time response
_TIME_AXES = (0, 17)  # unknown, time
_STEP_PRECISION = 5e-6  # the format keeps six digits


def read_uff(path: Path, _: str | None) -> Contents:
    check_claims(path, [Claim(path.stat().st_size)])
    _check_complete(path)
    file = pyuff.UFF(str(path))
    numbers = [number for number, kind in enumerate(file.get_set_types()) if kind == 58]
    check_channel_count(len(numbers))
    tables, notes = [], []
    for number in numbers:
        function = file.read_sets(number)
        in_time = function["func_type"] in _TIME_FUNCTIONS and function["abscissa_spec_data_type"] in _TIME_AXES
        axis = _stated(function["abscissa_axis_lab"]), _stated(function["abscissa_axis_units_lab"])
        if in_time and not other_domain(*axis) and np.isrealobj(function["data"]):
            tables.append(_table(function, number, seconds_per_unit(*axis) or 1))
        else:
            notes.append(f"data set {number + 1} runs over {other_domain(*axis) or 'frequency or the like'}, not time")
    return Contents(tables, notes)


def _check_complete(path: Path) -> None:
    """pyuff passes over a last data set that lacks its closing line."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 1024, 0))
        if not file.read().rstrip(b" \r\n\0\x1a").endswith(b"    -1"):
            raise InputError("does not end in the line -1, so it is cut short or no universal file; export it again")


def _table(function: dict[str, Any], number: int, seconds: float) -> Table:
    """`seconds` is the unit of its abscissa."""
    count = function["num_pts"]
    if len(function["data"]) < count:
        raise InputError(f"data set {number + 1} lacks some of its {count:,} samples; export it again")
    name, unit = (_stated(function[key]) for key in ("id1", "ordinate_axis_units_lab"))
    signal = (name, function["data"][:count])  # writers pad the last line
    if function["abscissa_spacing"] == 0:
        return table_of([signal, ("time", seconds * function["x"][:count])], units={0: unit, 1: "s"})
    step = seconds * function["abscissa_inc"]
    rate = Rate(roundest(1 / step, _STEP_PRECISION)) if step > 0 else None
    return table_of([signal], rate=rate, units={0: unit}, may_hold_axes=False)


def _stated(field: str) -> str:
    return "" if field.strip().upper() == "NONE" else field.strip()
