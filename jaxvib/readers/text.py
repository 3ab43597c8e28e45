"""Delimited text, read a block at a time."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from jaxvib.errors import InputError
from jaxvib.readers.cells import DELIMITERS, is_missing, is_number, lines_of, open_text, seconds_of_day, split_cells
from jaxvib.readers.layout import BLANK_CELL, Layout, find_layout
from jaxvib.readers.table import Contents, Table

_HEAD_LINES = 600
_BLOCK_CHARACTERS = 2**18


def read_text(path: Path) -> Contents:
    table, layout = text_table(partial(open_text, path))
    separators = [f"columns parted by {DELIMITERS[layout.delimiter]}"] * (layout.width > 1)
    return Contents([table], separators + ["decimal commas"] * layout.decimal_comma + describe(layout))


def text_table(reopen: Callable[[], TextIO], delimiter: str | None = None) -> tuple[Table, Layout]:
    with reopen() as file:
        layout = find_layout(list(islice(lines_of(file), _HEAD_LINES)), delimiter)

    def blocks() -> Iterator[np.ndarray]:
        with reopen() as file:
            first = next(islice(lines_of(file), layout.first_line, None), "")
            yield _parse_carefully([first], layout.first_line, layout)
            number = layout.first_line + 1
            while text := file.read(_BLOCK_CHARACTERS) + next(lines_of(file), ""):
                rows, lines = _parse(text, number, layout)
                yield rows
                number += lines

    return Table(layout.names, blocks, layout.sample_rate, dict(enumerate(layout.units))), layout


def describe(layout: Layout) -> list[str]:
    notes = [f"samples from line {layout.first_line + 1}"]
    if not any(layout.names):
        notes.append("no column names")
    if skipped := layout.width - len(layout.columns):
        notes.append(f"{skipped} column(s) without numbers left out")
    if layout.sample_rate:
        notes.append(f"the lines above the samples state {layout.sample_rate:g} Hz")
    return notes


def _parse(text: str, first_number: int, layout: Layout) -> tuple[np.ndarray, int]:
    """The rows of some whole lines, and the number of those lines."""
    if text.isspace():
        return np.empty((0, len(layout.columns))), text.count("\n")
    text = text.removesuffix("\n")
    plain = text.replace(",", ".") if layout.decimal_comma and layout.delimiter != "," else text
    if layout.width == 1 and ";" not in text:
        with suppress(ValueError):  # as one long row, which spares NumPy a string for each sample
            column = np.loadtxt([plain.replace("\n", ";")], delimiter=";", comments=None, ndmin=2).T
            return column, len(column)
    lines = plain.split("\n")
    rows = _parse_quickly(lines, layout)
    # A stray quotation mark would swallow the lines up to the next one.
    if rows is None or ('"' in text and len(rows) != len(lines) - lines.count("")):
        rows = _parse_carefully(text.split("\n"), first_number, layout)
    return rows, len(lines)


def _parse_quickly(lines: list[str], layout: Layout) -> np.ndarray | None:
    """The rows, if every line is regular."""
    converters: dict[int | str, Any] = {i: len for i in range(layout.width) if i not in layout.columns}
    converters |= dict.fromkeys(layout.stamps, seconds_of_day)
    with suppress(ValueError):
        rows = np.loadtxt(
            lines, delimiter=layout.delimiter, converters=converters, comments=None, quotechar='"', ndmin=2
        )
        if rows.shape[1] == layout.width:
            return rows if len(layout.columns) == layout.width else rows[:, layout.columns]
    return None


def _parse_carefully(lines: list[str], first_number: int, layout: Layout) -> np.ndarray:
    """The rows of lines with empty rows, comments or blank cells among them, or else the first fault."""
    rows = []
    for number, line in enumerate(lines, first_number + 1):
        cells = split_cells(line, layout.delimiter)
        is_blank_sample = layout.width == 1 and line.strip() == BLANK_CELL
        if not (any(cells) or is_blank_sample) or line.startswith("# "):
            continue
        # Loggers append settings to the first row; elsewhere a surplus means that cells have slipped.
        surplus = any(cells[layout.width :]) and number != layout.first_line + 1
        if surplus or len(cells) <= layout.columns[-1]:
            raise InputError(
                f"line {number}: {line.strip()[:40]!r} has {len(cells)} cell(s), and the other lines have "
                f"{layout.width}; correct or remove it"
            )
        rows.append(
            [
                seconds_of_day(cells[i]) if i in layout.stamps else _number(cells[i], number, layout)
                for i in layout.columns
            ]
        )
    return np.array(rows, np.float64).reshape(-1, len(layout.columns))


def _number(cell: str, line: int, layout: Layout) -> float:
    if is_number(cell) and (layout.decimal_comma or "," not in cell):
        return float(cell.replace(",", "."))
    if not cell or is_missing(cell):
        return math.nan
    mark = "comma" if layout.decimal_comma else "point"
    raise InputError(f"line {line}: {cell[:40]!r} is not a plain number with a decimal {mark}; correct it")
