"""One row of a manifest, or one set of flags or keywords, parsed into the fields of an `Entry`."""

import math
import numbers
import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta, timezone
from functools import partial
from typing import Any

from jaxvib.data.units import MILLIMETRES, known_unit
from jaxvib.errors import InputError, Problem, raise_problems
from jaxvib.machines.bearings import FaultOrders, from_geometry, from_orders
from jaxvib.machines.catalogue import catalogue_orders
from jaxvib.machines.machine import Machine
from jaxvib.machines.severity import ZONE_LIMITS
from jaxvib.readers.cells import is_missing, is_number
from jaxvib.readers.names import folded, words

_ORDERS = ("bpfi", "bpfo", "bsf", "ftf")
_GEOMETRY = ("balls", "ball_diameter", "pitch_diameter", "contact_angle")
BEARING_COLUMNS = {"bearing", *_ORDERS, *_GEOMETRY}
_COMPONENT_COLUMNS = {*BEARING_COLUMNS, "teeth"}
_FREE_TEXT = ("label", "asset", "point")
WIDEST_RANGE = 100


def parse_cells(cells: Mapping[str, Any]) -> dict[str, Any]:
    """The values of the cells that are not blank. One error lists all problems."""
    values, problems = {}, []
    for column, cell in cells.items():
        text = "" if cell is None else str(cell).strip()
        if not text or (is_missing(text) and (column not in _FREE_TEXT or isinstance(cell, float))):
            continue
        try:
            values[column] = _PARSERS[column](text if isinstance(cell, str) else cell)
        except InputError as error:
            problems.append(Problem("", f"{column} {text[:60]!r} {error}"))
    raise_problems(problems)
    return values


def entry_fields(values: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Parsed values with their blanks filled. A row's own bearing or machine replaces the default one whole."""
    ignored = {*BEARING_COLUMNS, "machine"} if BEARING_COLUMNS & set(values) else set()
    if "machine" in values:
        ignored = _COMPONENT_COLUMNS
    values = {column: value for column, value in defaults.items() if column not in ignored} | dict(values)
    if values.get("stop", math.inf) <= values.get("start", 0):
        raise InputError(f"stop {values['stop']:g} is not after start {values.get('start', 0):g}; raise it")
    if "machine" in values and (both := sorted(_COMPONENT_COLUMNS & set(values))):
        raise InputError(f"machine takes the place of {both[0]}; give only one of them")
    if isinstance(values.get("rpm"), tuple):
        values["rpm_range"] = values.pop("rpm")
    fields = {column: value for column, value in values.items() if column not in BEARING_COLUMNS}
    return fields | {"bearing": bearing_orders(values)}


def bearing_orders(values: Mapping[str, Any]) -> FaultOrders | None:
    """Orders or geometry are more exact than a name, and take its place."""
    ways: list[tuple[Callable[..., FaultOrders], tuple[str, ...], int]] = [
        (from_orders, _ORDERS, 2),
        (from_geometry, _GEOMETRY, 3),
    ]
    for build, columns, needed in ways:
        if given := {column: values[column] for column in columns if column in values}:
            if lacking := [column for column in columns[:needed] if column not in given]:
                raise InputError(f"{', '.join(given)} alone cannot describe a bearing; give {', '.join(lacking)}")
            return build(**given)
    named = values.get("bearing")
    return named if named is None or isinstance(named, FaultOrders) else catalogue_orders(named)


def _number(
    cell: Any, *, units: Mapping[str, float] = {}, grouped: str | None = None, may_be_zero: bool = False
) -> float:
    """`grouped` matches spellings whose mark may as well part thousands as decimals."""
    if isinstance(cell, numbers.Real):
        value = float(cell)
    else:
        text = re.sub(r"(?<=\d)[ '](?=\d{3}\b)", "", folded(str(cell)))
        unit = next((unit for unit in units if text.endswith(unit)), "")
        digits, scale = text.removesuffix(unit).strip(), units.get(unit, 1)
        if not is_number(digits):
            raise InputError("is not a number; write it in plain digits")
        if grouped and scale == 1 and re.fullmatch(grouped, digits):
            raise InputError("may have a decimal mark or a thousands mark; write it without the latter")
        value = float(digits.replace(",", ".")) * scale
    if not (1e-12 < value < 1e12 or (may_be_zero and value == 0)):
        raise InputError(f"is out of range; give a number {'from' if may_be_zero else 'above'} 0")
    return value


def _speed(cell: Any) -> float | tuple[float, float]:
    """A speed, or the ends of a range."""
    ends = (
        cell
        if isinstance(cell, tuple | list)
        else re.split(r"(?<=[\dm]) ?(?:[-\N{EN DASH}]|\.\.|to) ?(?=\d)", str(cell))
    )
    low, *others = (_number(end, units={"rpm": 1}, grouped=r"\d\d?[.,]\d{3}") for end in (ends if ends[1:] else [cell]))
    if others and (len(others) > 1 or not low < others[0] <= WIDEST_RANGE * low):
        raise InputError(f"is no range; give the lowest speed, then a highest of up to {WIDEST_RANGE} times that")
    return (low, others[0]) if others else low


def _machine_class(cell: Any) -> str:
    if (name := words(str(cell)).replace(" ", "-")) in ZONE_LIMITS:
        return name
    raise InputError(f"is not known; give one of {', '.join(ZONE_LIMITS)}")


def _count(cell: Any) -> int:
    if not (value := _number(cell)).is_integer():
        raise InputError("is not a whole number; correct it")
    return int(value)


def _text(cell: Any) -> str:
    return str(cell).strip()


def _name(cell: Any) -> str:
    """pandas writes whole numbers as `2.0` in a column that has blanks."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", _text(cell))


def _channel(cell: Any) -> str | int:
    return int(cell) if isinstance(cell, numbers.Integral) else _name(cell)


def _unit(cell: Any) -> str:
    if unit := known_unit(str(cell)):
        return unit
    raise InputError(f"is not known; give one of {', '.join(MILLIMETRES)}, or leave it out")


def _rows_or_columns(cell: Any) -> str:
    if (word := folded(str(cell)).removesuffix("s") + "s") in ("rows", "columns"):
        return word
    raise InputError("is not known; give rows or columns")


def _time(cell: Any) -> datetime:
    """A time with a zone becomes UTC without one, so that any two times compare."""
    from dateutil import parser

    text = re.sub(r"(?:UTC|GMT) ?(?=[+-])", "", _text(cell), flags=re.IGNORECASE)  # dateutil reverses `UTC+1`
    if re.match(r"\d\d?\.", text):
        orders = [{"dayfirst": True}]
    elif text[:4].isdecimal():
        orders = [{}]
    else:
        orders = [{"dayfirst": True}, {}, {"yearfirst": bool(re.match(r"\d\d-\d\d-", text))}]
    try:
        # A part that the text lacks is taken from the default, so the readings then differ.
        (time,) = {
            parser.parse(text, default=default, tzinfos=_zone, **order)
            for order in orders
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        }
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, ArithmeticError) as error:
        raise InputError(
            "is not one certain date; write it as 2025-01-31, 2025-01-31 14:30 or 2025-01-31 14:30+01:00"
        ) from error


def _zone(name: str | None, offset: int | None) -> timezone | None:
    """dateutil would understand a name such as `CET` only on a machine in that zone, and drop it elsewhere."""
    if name and offset is None:
        raise ValueError(f"the zone {name} has no certain offset")
    return None if offset is None else timezone(timedelta(seconds=offset))


_seconds = partial(_number, units={"ms": 1e-3, "s": 1}, may_be_zero=True)
_PARSERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(_FREE_TEXT, _text),
    **dict.fromkeys(["channel", "tacho"], _channel),
    **dict.fromkeys([*_ORDERS, "ball_diameter", "pitch_diameter", "pulses_per_rev", "scale"], _number),
    **dict.fromkeys(["balls", "teeth"], _count),
    **dict.fromkeys(["start", "stop"], _seconds),
    "sample_rate": partial(_number, units={"khz": 1e3, "k": 1e3, "hz": 1}, grouped=r"\d{1,3}[.,]\d{3}"),
    "rpm": _speed,
    "machine": lambda cell: cell if isinstance(cell, Machine) else _text(cell),
    "machine_class": _machine_class,
    "bearing": lambda cell: cell if isinstance(cell, FaultOrders) else _name(cell),
    "contact_angle": partial(_number, units={"°": 1}, may_be_zero=True),
    "time": _time,
    "unit": _unit,
    "signals_in": _rows_or_columns,
}
