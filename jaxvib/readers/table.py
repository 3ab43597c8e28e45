"""What every format's reader returns: tables of columns that were sampled together."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from jaxvib.readers.limits import check_value_count
from jaxvib.readers.rates import Rate

BLOCK_VALUES = 2**19


@dataclass(frozen=True, eq=False)
class Table:
    """`blocks()` starts a pass over the rows, as arrays of (rows, columns). A blank name is no name."""

    names: list[str]
    blocks: Callable[[], Iterator[np.ndarray]]
    rate: Rate | None = None
    units: dict[int, str] = field(default_factory=dict)  # by column, where stated apart from the name
    rows: int | None = None  # where known without reading
    may_hold_axes: bool = True  # whether a column may be a time or an index
    titles: dict[int, str] = field(default_factory=dict)  # by column, where the file gives one beside the name
    full_scale: int | None = None  # the whole number that is read as 1
    is_cut: bool = False  # whether the file ends before its samples do
    repairs: tuple[str, ...] = ()  # that every verdict should mention

    def holding(self, blocks: list[np.ndarray]) -> "Table":
        return replace(self, blocks=lambda: iter(blocks), rows=sum(map(len, blocks)))

    def in_memory(self) -> "Table":
        """The same table, read once for any number of passes."""
        check_value_count((self.rows or 0) * len(self.names))
        blocks, values = [], 0
        for block in self.blocks():
            check_value_count(values := values + block.size)
            blocks.append(block)
        return self.holding(blocks)

    def head(self, rows: int) -> np.ndarray:
        blocks = [np.empty((0, len(self.names)))]
        for block in self.blocks():
            blocks.append(block[:rows])
            rows -= len(block)
            if rows <= 0:
                break
        return np.concatenate(blocks)


@dataclass(frozen=True)
class Contents:
    """A file's tables, and remarks on how they were read."""

    tables: list[Table]
    notes: list[str] = field(default_factory=list)


def block_rows(columns: int) -> int:
    return max(BLOCK_VALUES // columns, 1)


def block_of(columns: list[tuple[str, np.ndarray]], first: int) -> np.ndarray:
    """The block of named vectors that starts at row `first`."""
    return np.array([values[first : first + block_rows(len(columns))] for _, values in columns], np.float64).T


def table_of(columns: list[tuple[str, np.ndarray]], **details: Any) -> Table:
    """A table of named vectors of one length. `details` are further fields of `Table`."""
    rows = len(columns[0][1])

    def blocks() -> Iterator[np.ndarray]:
        return (block_of(columns, first) for first in range(0, rows, block_rows(len(columns))))

    return Table([name for name, _ in columns], blocks, rows=rows, **details)
