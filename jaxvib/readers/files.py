"""Opening a signal file of any format."""

import importlib
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from jaxvib.errors import InputError
from jaxvib.readers.arrays import array_contents
from jaxvib.readers.channels import SignalFile, find_channels
from jaxvib.readers.table import Table

# The format's name, its reader as module.function in this package, and its suffixes.
_FORMATS = [
    ("text", "text.read_text", ".csv .tsv .txt .dat .asc .lvm .prn .tab"),
    ("packed text", "text.read_packed", ".gz .zip"),
    ("JSON", "json_files.read_json", ".json"),
    ("HDF5", "hdf5.read_hdf5", ".h5 .hdf5 .hdf"),
    ("MAT", "matlab.read_mat", ".mat"),
    ("audio", "audio.read_audio", ".wav .flac .w64 .rf64"),
    ("NPY", "numpy_files.read_npy", ".npy"),
    ("NPZ", "numpy_files.read_npz", ".npz"),
    ("Parquet", "parquet.read_parquet", ".parquet .pq"),
    ("Excel", "workbook.read_workbook", ".xlsx .xlsm .xls"),
    ("TDMS", "tdms.read_tdms", ".tdms"),
    ("UFF 58", "uff.read_uff", ".uff .unv .uf .uff58"),
]
_READERS = {name: reader for name, reader, _ in _FORMATS}
SUFFIXES = {suffix: name for name, _, suffixes in _FORMATS for suffix in suffixes.split()}
_EXTRA_MODULES = {"duckdb", "nptdms", "python_calamine", "pyuff", "xlrd"}
_SMALL_BYTES = 2**27
_WORKBOOK_STARTS = (b"PK", b"\xd0\xcf")


def format_of(path: Path) -> str:
    """A file of unknown suffix is taken for text, which loggers save under any name, even .xls."""
    if path.suffix.lower() == ".xls":
        with reading(path, "Excel"), path.open("rb") as file:
            return "Excel" if file.read(2) in _WORKBOOK_STARTS else "text"
    return SUFFIXES.get(path.suffix.lower(), "text")


def open_file(path: Path, *, whole: bool = False, signals_in: str | None = None) -> SignalFile:
    """The channels of a file. Messages leave the file's name out, for `blaming` to add.

    With `whole` the file is read once, now. Otherwise each pass over a channel may read it again.
    `signals_in` says whether the "rows" or the "columns" of a table or a matrix are the signals.
    """
    format = format_of(path)
    module, function = _READERS[format].split(".")
    with reading(path, format):
        with warnings.catch_warnings(action="ignore"):  # libraries remark on parts that are no signals
            contents = getattr(importlib.import_module(f"jaxvib.readers.{module}"), function)(path, signals_in)
        tables = [_guarded(table, path, format) for table in contents.tables]
        if whole:
            tables = [table.in_memory() for table in tables]
        return find_channels(format, replace(contents, tables=tables))


def is_small(path: Path) -> bool:
    """Whether it is better read whole than once for each channel."""
    return os.path.isfile(path) and path.stat().st_size < _SMALL_BYTES  # noqa: PTH113 (it never raises)


def open_array(array: Any, signals_in: str | None = None) -> SignalFile:
    return find_channels("array", array_contents(array, signals_in))


@contextmanager
def reading(path: Path, format: str) -> Iterator[None]:
    """Turns whatever a library raises on a missing or damaged file into an `InputError`."""
    try:
        if not path.exists():
            raise InputError("no such file; check the path")
        if not path.is_file():
            raise InputError("is a folder, a pipe or a device; name a file")
        if not path.stat().st_size:
            raise InputError("is empty; save it again with its data")
        yield
    except InputError:
        raise
    except MemoryError as error:
        raise InputError("declares more than fits in memory; check the file, or split it") from error
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name in _EXTRA_MODULES:
            raise InputError(f"reading {format} needs an extra: pip install 'jaxvib[formats]'") from error
        cause = " ".join(str(error).split())[:160] or type(error).__name__
        raise InputError(f"cannot be read as {format} ({cause}); check the file, or export it again") from error


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Puts a name in front of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _guarded(table: Table, path: Path, format: str) -> Table:
    def blocks() -> Iterator[Any]:
        with reading(path, format):
            yield from table.blocks()

    return replace(table, blocks=blocks)
