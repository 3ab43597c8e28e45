"""MATLAB files up to v7.3, with their structs and cells."""

import struct
import warnings
import zlib
from pathlib import Path
from typing import Any

import h5py
import pymatreader

from jaxvib.readers.arrays import nested_contents
from jaxvib.readers.limits import check_unpacked_size
from jaxvib.readers.table import Contents

_COMPRESSED = 15  # the type of a zlib element in a v5 file


def read_mat(path: Path) -> Contents:
    is_hdf5 = h5py.is_hdf5(path)
    check_unpacked_size(path, _hdf5_bytes(path) if is_hdf5 else _v5_bytes(path))
    with warnings.catch_warnings(action="ignore"):  # about MATLAB objects, which hold no plain arrays
        variables = pymatreader.read_mat(path, ignore_fields=["#refs#", "#subsystem#"])
    variables = {name: value for name, value in variables.items() if not name.startswith("__")}
    return nested_contents(_sorted(variables) if is_hdf5 else variables)


def _sorted(value: Any) -> Any:
    """pymatreader orders v7.3 fields by chance, and a channel's number must not change between runs."""
    if isinstance(value, dict):
        return {key: _sorted(value[key]) for key in sorted(value)}
    return [_sorted(item) for item in value] if isinstance(value, list) else value


def _hdf5_bytes(path: Path) -> int:
    sizes: list[int] = []
    with h5py.File(path, "r") as file:
        file.visititems(lambda _, item: sizes.append(getattr(item, "nbytes", 0)))
    return sum(sizes)


def _v5_bytes(path: Path) -> int:
    """The sizes that the compressed variables declare in their first eight bytes, summed."""
    total = 0
    with path.open("rb") as file:
        order = {b"IM": "<", b"MI": ">"}.get(file.read(128)[126:])
        while order and len(tag := file.read(8)) == 8:
            kind, size = struct.unpack(f"{order}II", tag)
            end = file.tell() + size
            if kind == _COMPRESSED:
                total += struct.unpack(f"{order}II", zlib.decompressobj().decompress(file.read(1024), 8))[1]
            elif not size:
                break
            file.seek(end)
    return total
