"""Arrays, and the nests of named arrays that NPZ, MAT, HDF5 and JSON files hold."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from jaxvib.errors import InputError
from jaxvib.readers.clock import fit_clock, is_axis
from jaxvib.readers.limits import check_channel_count
from jaxvib.readers.names import names_index, names_time, words
from jaxvib.readers.rates import Rate, rate_of_variable
from jaxvib.readers.table import Contents, Table, table_of

MIN_SAMPLES = 32  # beside longer arrays, a shorter one holds settings
_USUAL_CHANNELS = 64  # more may as well be the samples of a snapshot
_MOST_TAGS = 8  # cells at either end of a snapshot's row, such as its time or its speed

Place = tuple[str, ...]  # the names that lead to a value
Columns = list[tuple[str, np.ndarray]]


def array_contents(array: Any, signals_in: str | None) -> Contents:
    try:
        array = np.asarray(array)
    except ValueError as error:
        raise InputError("is not an array; give real numbers, in rows of one length") from error
    columns = columns_of(array, signals_in)
    return Contents([table_of(columns, may_hold_axes=len(columns) > 1)])


def nested_contents(variables: Mapping[str, Any], signals_in: str | None) -> Contents:
    """Arrays of one length in one struct make a table, at the rate that the nearest struct states."""
    leaves = dict(_leaves(variables, ()))
    texts = {(*place[:-1], words(place[-1])): value for place, value in leaves.items() if isinstance(value, str)}
    numbers = {place: float(v.item()) for place, v in leaves.items() if not isinstance(v, str) and v.size == 1}
    arrays = {place: value for place, value in leaves.items() if not isinstance(value, str) and value.size > 1}
    shortest = min(MIN_SAMPLES, max((max(value.shape) for value in arrays.values()), default=0))
    notes = [f"{_dotted(place)} = {value:g}" for place, value in numbers.items()][:12]
    groups: dict[tuple[Place, int], Columns] = defaultdict(list)
    units: dict[str, str] = {}
    for place, value in arrays.items():
        is_short = max(value.shape) < shortest and not (value.size > 3 and (np.diff(value.ravel()) > 0).all())
        if is_short or (np.squeeze(value).ndim > 2 and len(arrays) > 1):
            notes.append(f"{_dotted(place)}, of shape {value.shape}, is no signal")
        else:
            columns = columns_of(value, signals_in, _dotted(place))
            groups[place[:-1], len(columns[0][1])] += columns
            units |= {name: _unit(place, texts) for name, _ in columns}
    check_channel_count(sum(map(len, groups.values())))
    rates, with_signals = _stated_rates(numbers, texts), {struct for struct, _ in groups}
    # A time vector in a struct of its own serves the others of its length.
    lone = [own[0] for own in groups.values() if len(own) == 1 and is_axis(own[0][0], "", own[0][1].astype(float))]
    tables = []
    for (struct, length), columns in groups.items():
        rate = _own_rate(struct, columns[0][0], numbers) or _rate(struct, rates, with_signals)
        times = [axis for axis in lone if len(axis[1]) == length]
        title = texts.get((*struct, "name")) if len(columns) == 1 else None
        own_units = [units[name] for name, _ in columns]
        if not rate and len(times) == 1 and times[0] is not columns[0]:
            columns, own_units = [*columns, ("time", times[0][1])], [*own_units, units[times[0][0]]]
        tables.append(
            table_of(columns, rate=rate, units=dict(enumerate(own_units)), titles={0: title} if title else {})
        )
    return Contents(tables, notes)


def columns_of(array: np.ndarray, signals_in: str | None, name: str = "") -> Columns:
    """The named vectors of a matrix, or of an array with fields. Unless stated, the longer axis is time."""
    array = np.atleast_1d(np.squeeze(array))
    if array.dtype.names and array.ndim == 1:
        fields = [field for field in array.dtype.names if _is_real(array[field]) and array[field].ndim == 1]
        if fields:
            return [(f"{name}.{field}".lstrip("."), array[field]) for field in fields]
    if not _is_real(array) or array.ndim > 2 or not array.size:
        raise InputError(
            f"{name or 'the array'} is {array.dtype} of shape {array.shape}; "
            "give real numbers, as a vector or with one column a channel"
        )
    if array.ndim == 1:
        return [(name, array)]
    vectors = array if _signals_are_rows(array.shape, signals_in) else array.T
    check_channel_count(len(vectors))
    return [(name and f"{name}[{number}]", vector) for number, vector in enumerate(vectors)]


def oriented(table: Table, signals_in: str | None) -> Table:
    """A table with a signal in each column. If they lie in its rows, a row's number, time or class is left out."""
    if signals_in == "columns" or (not signals_in and len(table.names) <= _USUAL_CHANNELS):
        return table
    head = table.head(4 * _USUAL_CHANNELS)
    clock = fit_clock({0: 1}, table.names[0], table.units.get(0, ""), head) if len(head) > MIN_SAMPLES else None
    if not signals_in and clock and clock.rate and clock.rate.hertz > 99 and is_axis("", "", head[:, 0]):
        return table
    _signals_are_rows(head.shape, signals_in)
    matrix = np.concatenate(list(table.in_memory().blocks()))
    is_whole = (matrix == matrix.round()).all(axis=0)
    middle = matrix[:, _MOST_TAGS:-_MOST_TAGS] if matrix.shape[1] > 4 * _MOST_TAGS else matrix
    is_far = (np.abs(matrix - np.median(middle)) > 2 * np.ptp(middle)).all(axis=0)
    is_tag = is_far | (is_whole & (len(matrix) > 3 and is_whole.mean() < 0.1))
    is_tag[_MOST_TAGS:-_MOST_TAGS] = False
    is_tag[0] |= names_time(table.names[0]) or names_index(table.names[0]) or table.units.get(0) == "s"
    rows = table_of(columns_of(matrix[:, ~is_tag], "rows"))
    return replace(rows, rate=table.rate, is_cut=table.is_cut)


def _signals_are_rows(shape: tuple[int, ...], signals_in: str | None) -> bool:
    rows, columns = shape
    if not signals_in and min(rows, columns) > _USUAL_CHANNELS:
        raise InputError(
            f"has {columns:,} columns and many rows, so either may be a signal; give signals_in (--signals-in) "
            "as rows, if each row is a snapshot, or as columns"
        )
    return signals_in == "rows" if signals_in else rows < columns


def _is_real(array: np.ndarray) -> bool:
    return array.dtype.kind in "biuf"


def _dotted(place: Place) -> str:
    return ".".join(filter(None, place))


def _leaves(value: Any, place: Place) -> Iterator[tuple[Place, np.ndarray | str]]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _leaves(item, (*place, key))
    elif isinstance(value, list) and not all(isinstance(item, int | float) for item in value):
        for number, item in enumerate(value):
            yield from _leaves(item, (*place[:-1], f"{place[-1]}[{number}]"))
    elif isinstance(value, np.ndarray) and value.dtype.names:
        yield from _leaves({field: value[field] for field in value.dtype.names}, place)
    elif isinstance(value, np.ndarray | np.number | list | int | float) and _is_real(np.asarray(value)):
        yield place, np.asarray(value)
    elif isinstance(value, str):
        yield place, value.strip()


def _unit(place: Place, texts: dict[Place, str]) -> str:
    """That beside `x` as `x_unit`; or else, for a signal, the nearest `unit`, be it in a struct of settings."""
    struct, name = place[:-1], words(place[-1])
    if own := texts.get((*struct, f"{name} unit")) or texts.get((*struct, f"{name} units")):
        return own
    stated = {where[:-1]: text for where, text in texts.items() if where[-1] in ("unit", "units")}
    around = [stated[place[:depth]] for depth in range(len(struct), -1, -1) if place[:depth] in stated]
    is_only_one = len(stated) == 1 and "[" not in "".join(*stated)
    return "" if names_time(name) else next(iter(around or (stated.values() if is_only_one else ())), "")


def _stated_rates(numbers: dict[Place, float], texts: dict[Place, str]) -> dict[Place, Rate]:
    """A bare `rate` may be the shaft's, so it counts only where nothing else states one."""
    names = {
        place: f"{place[-1]} {texts.get((*place[:-1], f'{words(place[-1])} unit'), '').lower()}" for place in numbers
    }
    rates = {place: rate for place, value in numbers.items() if (rate := rate_of_variable(names[place], value))}
    return {place: rate for place, rate in rates.items() if place[-1].lower() != "rate"} or rates


def _own_rate(struct: Place, name: str, numbers: dict[Place, float]) -> Rate | None:
    """As `fs2` is that of `x2`, and `fs_tacho` that of `tacho`."""
    for place, value in numbers.items():
        key, ending = re.fullmatch(r"(fs|sr|sample_?rate|)_?(.*)", place[-1].lower(), re.DOTALL).groups()  # type: ignore[union-attr]
        if place[:-1] == struct and key and ending and name.lower().endswith(ending):
            return rate_of_variable(key, value)
    return None


def _rate(struct: Place, rates: dict[Place, Rate], with_signals: set[Place]) -> Rate | None:
    """The rate stated in `struct`, round it, or in a struct of settings nearby; None if they disagree."""
    for depth in range(len(struct), -1, -1):
        inside = {place[:-1] for place in rates if place[:depth] == struct[:depth]}
        holders = inside & {struct[:depth]} or inside - with_signals
        if found := [rate for place, rate in rates.items() if place[:-1] in holders]:
            return found[0] if np.allclose([rate.hertz for rate in found], found[0].hertz, rtol=1e-3) else None
    return None
