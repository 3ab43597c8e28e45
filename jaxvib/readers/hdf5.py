"""HDF5 files, and what those of MATLAB's v7.3 claim to hold. HDF5 can also name other files and plug-ins."""

import math
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py

from jaxvib.errors import InputError
from jaxvib.readers.arrays import nested_contents
from jaxvib.readers.limits import SMALL_BYTES, Claim, check_claims
from jaxvib.readers.rates import rate_of_variable
from jaxvib.readers.table import Contents

INTERNAL = ["#refs#", "#subsystem#"]  # MATLAB's groups that are no variables
_FILTERS = {h5py.h5z.FILTER_DEFLATE, h5py.h5z.FILTER_LZF, h5py.h5z.FILTER_SHUFFLE, h5py.h5z.FILTER_FLETCHER32}
_BYTES_A_CHUNK = 4096  # that HDF5 spends on keeping track of one
_MAX_DEFLATION = 1032


def read_hdf5(path: Path, signals_in: str | None) -> Contents:
    """Links are not followed. Attributes count as variables beside their group's members, or beside their array."""
    with h5py.File(path, "r") as file:
        items: dict[str, Any] = {}
        file.visititems(items.__setitem__)
        arrays = {name: x for name, x in items.items() if isinstance(x, h5py.Dataset) and not x.dtype.hasobject}
        check_claims(path, (Claim(_size(x) if name in arrays else 0, 1, name.count("/")) for name, x in items.items()))
        nodes = {"": _attributes(file)}
        for name, item in items.items():
            parent, _, own = name.rpartition("/")
            nodes[parent][own] = nodes[name] = attributes = _attributes(item)
            if name in arrays and any(rate_of_variable(key, 1.0) for key in attributes):
                attributes[""] = item[()]
            elif name in arrays:
                nodes[parent] |= {own: item[()]} | {f"{own}_{key}": value for key, value in attributes.items()}
    return nested_contents(nodes[""], signals_in)


def _attributes(item: h5py.HLObject) -> dict[str, Any]:
    return {key: x.decode(errors="replace") if isinstance(x, bytes) else x for key, x in item.attrs.items()}


def mat_claims(path: Path) -> Iterator[Claim]:
    with h5py.File(path, "r") as file:
        yield from _claims(file, 0, set())


def _claims(item: h5py.HLObject, depth: int, containers: set[h5py.HLObject]) -> Iterator[Claim]:
    if isinstance(item, h5py.Group):
        yield Claim(0, len(item), depth)
        children = (_member(item, name) for name in item if depth or name not in INTERNAL)
    else:
        yield Claim(_size(item))
        if not item.dtype.hasobject:
            return
        yield Claim(0, item.size, depth)
        children = (item.file[reference] for reference in item[...].flat)
    if item in containers:
        raise _foreign(item.name, "is reached twice")
    containers.add(item)
    for child in children:
        yield from _claims(child, depth + 1, containers)


def _member(group: h5py.Group, name: str) -> h5py.HLObject:
    if not isinstance(group.get(name, getlink=True), h5py.HardLink):
        raise _foreign(name, "is a link")
    return group[name]


def _size(dataset: h5py.Dataset) -> int:
    storage = dataset.id.get_create_plist()
    if storage.get_external_count() or storage.get_layout() == h5py.h5d.VIRTUAL:
        raise _foreign(dataset.name, "is stored in another file")
    filters = [storage.get_filter(number)[0] for number in range(storage.get_nfilters())]
    if len(_FILTERS.intersection(filters)) < len(filters) or filters[3:]:
        raise _foreign(dataset.name, "needs a plug-in")
    if dataset.dtype.hasobject and h5py.check_ref_dtype(dataset.dtype) is not h5py.Reference:
        raise _foreign(dataset.name, "has values of varying length")
    if not dataset.chunks:
        return dataset.nbytes
    chunks = math.prod(-(-length // step) for length, step in zip(dataset.shape, dataset.chunks, strict=True))
    size = math.prod(dataset.chunks) * dataset.dtype.itemsize

    def check_inflation(chunk: Any) -> None:
        """HDF5 inflates a chunk to its end, whatever size it should have."""
        if (
            chunk.size * _MAX_DEFLATION > max(SMALL_BYTES, dataset.file.id.get_filesize() * 100)
            and not chunk.filter_mask
        ):
            stored = dataset.id.read_direct_chunk(chunk.chunk_offset)[1]
            if len(zlib.decompressobj().decompress(stored, size + 9)) > size + 8:
                raise _foreign(dataset.name, "has a chunk that is larger than it says")

    if h5py.h5z.FILTER_DEFLATE in filters:
        dataset.id.chunk_iter(check_inflation)
    return chunks * max(_BYTES_A_CHUNK, size)


def _foreign(name: str, fault: str) -> InputError:
    return InputError(f"{name!r} {fault}; save it as a plain array")
