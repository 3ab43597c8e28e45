"""Arrays, and the nests of named arrays that NPZ and MAT files hold."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from jaxvib.errors import InputError
from jaxvib.readers.limits import check_channel_count
from jaxvib.readers.names import rate_of_variable
from jaxvib.readers.table import Contents, table_of

_MIN_SAMPLES = 32  # beside longer arrays, a shorter one holds settings

Place = tuple[str, ...]  # the names that lead to a value


def array_contents(array: Any) -> Contents:
    try:
        array = np.asarray(array)
    except ValueError as error:
        raise InputError("is not an array; give real numbers, in rows of one length") from error
    columns = columns_of(array)
    return Contents([table_of(columns, may_hold_axes=len(columns) > 1)])


def nested_contents(variables: Mapping[str, Any]) -> Contents:
    """Arrays of one length in one struct make a table, at the rate that the nearest struct states."""
    leaves = list(_leaves(variables, ()))
    numbers = {place: float(value.item()) for place, value in leaves if value.size == 1}
    arrays = {place: value for place, value in leaves if value.size > 1}
    shortest = min(_MIN_SAMPLES, max((max(value.shape) for value in arrays.values()), default=0))
    notes = [f"{'.'.join(place)} = {value:g}" for place, value in numbers.items()][:12]
    groups: dict[tuple[Place, int], list] = defaultdict(list)
    for place, value in arrays.items():
        name = ".".join(place)
        if max(value.shape) < shortest or (np.squeeze(value).ndim > 2 and len(arrays) > 1):
            notes.append(f"{name}, of shape {value.shape}, is no signal")
        else:
            groups[place[:-1], max(value.shape)] += columns_of(value, name)
    check_channel_count(sum(map(len, groups.values())))
    rates, with_signals = _stated_rates(numbers), {struct for struct, _ in groups}
    tables = [
        table_of(columns, sample_rate=_rate(struct, rates, with_signals)) for (struct, _), columns in groups.items()
    ]
    return Contents(tables, notes)


def columns_of(array: np.ndarray, name: str = "") -> list[tuple[str, np.ndarray]]:
    """The named vectors of a matrix, whose longer axis is time, or of an array with fields."""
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
    check_channel_count(min(array.shape))
    vectors = array.T if array.shape[0] >= array.shape[1] else array
    return [(name and f"{name}[{number}]", vector) for number, vector in enumerate(vectors)]


def _is_real(array: np.ndarray) -> bool:
    return array.dtype.kind in "biuf"


def _leaves(value: Any, place: Place) -> Iterator[tuple[Place, np.ndarray]]:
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


def _stated_rates(numbers: dict[Place, float]) -> dict[Place, float]:
    """A bare `rate` may be the shaft's, so it counts only where nothing else states one."""
    rates = {place: rate for place, value in numbers.items() if (rate := rate_of_variable(place[-1], value))}
    return {place: rate for place, rate in rates.items() if place[-1].lower() != "rate"} or rates


def _rate(struct: Place, rates: dict[Place, float], with_signals: set[Place]) -> float | None:
    """The rate stated in `struct`, round it, or in a struct of settings nearby; None if they disagree."""
    for depth in range(len(struct), -1, -1):
        inside = {place[:-1] for place in rates if place[:depth] == struct[:depth]}
        holders = inside & {struct[:depth]} or inside - with_signals
        if found := [rate for place, rate in rates.items() if place[:-1] in holders]:
            return found[0] if np.allclose(found, found[0], rtol=1e-3) else None
    return None
