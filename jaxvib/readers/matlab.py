"""MATLAB files up to v7.3, with their structs and cells."""

from pathlib import Path
from typing import Any

import pymatreader
import scipy.io

from jaxvib.readers import mat5
from jaxvib.readers.arrays import nested_contents
from jaxvib.readers.limits import Claim, check_claims
from jaxvib.readers.table import Contents


def read_mat(path: Path, signals_in: str | None = None) -> Contents:
    version, _ = scipy.io.matlab.matfile_version(str(path))
    variables = (_read_v4, _read_v5, _read_v73)[version](path)
    return nested_contents(
        {name: _entries(x) for name, x in variables.items() if not name.startswith("__")}, signals_in
    )


def _entries(value: Any) -> Any:
    """pymatreader gives a struct array as a list for each field. Named entries become structs again."""
    if not isinstance(value, dict):
        return value
    is_array = all(isinstance(field, list) for field in value.values()) and len(set(map(len, value.values()))) == 1
    if is_array and "name" in map(str.lower, value):
        return [dict(zip(value, entry, strict=True)) for entry in zip(*value.values(), strict=True)]
    return {key: _entries(field) for key, field in value.items()}


def _read_v4(path: Path) -> dict[str, Any]:
    """Plain matrices only. pymatreader would allocate for each column that a sparse one declares."""
    check_claims(path, [Claim(path.stat().st_size)])
    return scipy.io.loadmat(path)


def _read_v5(path: Path) -> dict[str, Any]:
    check_claims(path, mat5.claims(path))
    return pymatreader.read_mat(path)


def _read_v73(path: Path) -> dict[str, Any]:
    from jaxvib.readers import hdf5  # imports h5py

    check_claims(path, hdf5.mat_claims(path))
    return _sorted(pymatreader.read_mat(path, ignore_fields=hdf5.INTERNAL))


def _sorted(value: Any) -> Any:
    """pymatreader orders v7.3 fields by chance, and a channel's number must not change between runs."""
    if isinstance(value, dict):
        return {key: _sorted(value[key]) for key in sorted(value)}
    return [_sorted(item) for item in value] if isinstance(value, list) else value
