"""Parquet tables."""

import glob
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from jaxvib.readers.arrays import oriented
from jaxvib.readers.limits import Claim, check_channel_count, check_claims, check_value_count, unpacked_limit
from jaxvib.readers.table import Contents, table_of

_NUMBERS = ("boolean", "int", "integer", "float", "double", "decimal")  # the ends of their types' names
_TIMES = ("timestamp", "time")
# Nothing is fetched, loaded or written, and the memory needed does not depend on the number of cores.
_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "temp_directory": "",
    "threads": 1,
}


def read_parquet(path: Path, signals_in: str | None) -> Contents:
    # The memory limit catches a page that unpacks to more than its rows need.
    with duckdb.connect(config=_CONFIG | {"memory_limit": f"{8 * unpacked_limit(path)}B"}) as database:
        # An absolute path is no URL, and an escaped one no pattern.
        rows = database.read_parquet(glob.escape(str(path.absolute())), hive_partitioning=False)
        kinds = {name: kind.id for name, kind in zip(rows.columns, rows.types, strict=True)}
        check_channel_count(len(kinds))
        names = [name for name, kind in kinds.items() if kind.endswith(_NUMBERS) or kind.startswith(_TIMES)]
        if not names:
            return Contents([])
        values = len(rows) * len(names)
        check_value_count(values)
        check_claims(path, [Claim(4 * values)])
        times = [name for name in names if kinds[name].startswith(_TIMES)]
        arrays = rows.project(", ".join(_as_numbers(name, name in times) for name in names)).fetchnumpy()
    columns = [(name, np.ma.filled(array, np.nan)) for name, array in zip(names, arrays.values(), strict=True)]
    notes = [f"column {name!r} holds no numbers" for name in kinds if name not in names]
    return Contents([oriented(table_of(columns, units={names.index(name): "s" for name in times}), signals_in)], notes)


def _as_numbers(name: str, is_time: bool) -> str:
    column = '"' + name.replace('"', '""') + '"'
    return f"epoch({column})" if is_time else f"{column}::DOUBLE"
