"""NPY and NPZ. Neither reader unpickles anything."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from jaxvib.readers.arrays import columns_of, nested_contents
from jaxvib.readers.table import Contents, Table, block_of, block_rows
from jaxvib.readers.zips import members


def read_npy(path: Path, signals_in: str | None) -> Contents:
    # Mapping anew for each block lets go of the pages that were read.
    def mapped() -> list[tuple[str, np.ndarray]]:
        return columns_of(np.lib.format.open_memmap(path, mode="r"), signals_in)

    columns = mapped()
    names, rows = [name for name, _ in columns], len(columns[0][1])

    def blocks() -> Iterator[np.ndarray]:
        return (block_of(mapped(), first) for first in range(0, rows, block_rows(len(names))))

    return Contents([Table(names, blocks, rows=rows, may_hold_axes=len(names) > 1)])


def read_npz(path: Path, signals_in: str | None) -> Contents:
    arrays = {
        name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
        for name, content in members(path, (".npy",))
    }
    return nested_contents({name: str(x) if x.dtype.kind == "U" else x for name, x in arrays.items()}, signals_in)
