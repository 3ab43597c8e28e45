"""What a MAT file of v7.3 claims to hold. It is HDF5, which can also name other files and plug-ins."""

import math
from collections.abc import Iterator
from pathlib import Path

import h5py

from jaxvib.errors import InputError
from jaxvib.readers.limits import Claim

INTERNAL = ["#refs#", "#subsystem#"]  # groups that are no variables
_FILTERS = {h5py.h5z.FILTER_DEFLATE, h5py.h5z.FILTER_SHUFFLE, h5py.h5z.FILTER_FLETCHER32}
_BYTES_A_CHUNK = 4096  # that HDF5 spends on keeping track of one


def claims(path: Path) -> Iterator[Claim]:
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
    if any(storage.get_filter(number)[0] not in _FILTERS for number in range(storage.get_nfilters())):
        raise _foreign(dataset.name, "needs a plug-in")
    if dataset.dtype.hasobject and h5py.check_ref_dtype(dataset.dtype) is not h5py.Reference:
        raise _foreign(dataset.name, "has values of varying length")
    if not dataset.chunks:
        return dataset.nbytes
    chunks = math.prod(-(-length // step) for length, step in zip(dataset.shape, dataset.chunks, strict=True))
    return chunks * max(_BYTES_A_CHUNK, math.prod(dataset.chunks) * dataset.dtype.itemsize)


def _foreign(name: str, fault: str) -> InputError:
    return InputError(f"{name!r} {fault}, unlike anything that MATLAB saves; save it as a plain array")
