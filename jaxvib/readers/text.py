"""Delimited text, read a block at a time."""

import io
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from jaxvib.errors import InputError
from jaxvib.readers.arrays import oriented
from jaxvib.readers.cells import DELIMITERS, as_text, head_lines, is_missing, is_number, is_over_range, seconds_of_day
from jaxvib.readers.header import names_and_units, stated_rate
from jaxvib.readers.layout import BLANK_CELL, Layout, ends_in_stump, find_layout, first_row, footer_length, is_filled
from jaxvib.readers.limits import check_line
from jaxvib.readers.rates import rate_in_text
from jaxvib.readers.table import Contents, Table
from jaxvib.readers.zips import unpacked

_HEAD_LINES = 600
_SAMPLE_LINES = 200  # with which a first or last number is compared
_TAIL_BYTES = 2**13
_BLOCK_CHARACTERS = 2**18


def read_text(path: Path, signals_in: str | None) -> Contents:
    return text_contents(lambda: path.open("rb"), signals_in)


def read_packed(path: Path, signals_in: str | None) -> Contents:
    return text_contents(partial(io.BytesIO, unpacked(path)), signals_in)


def text_contents(reopen: Callable[[], BinaryIO], signals_in: str | None, delimiter: str | None = None) -> Contents:
    with reopen() as raw:
        head = list(head_lines(file := as_text(raw), _HEAD_LINES))
        # An even offset is the start of a character in UTF-16 too. Long lines need a long tail.
        offset = max(raw.seek(0, io.SEEK_END) - _TAIL_BYTES - 6 * max(map(len, head), default=0), 0) // 2 * 2
        file.seek(offset)
        tail = file.readlines()[1:]
    layout = find_layout(head, delimiter)
    first, footer = first_row(head, layout), tail[len(tail) - footer_length(tail, layout) :]
    header = list(filter(is_filled, head[:first]))
    if _begins_inside_a_number(head[first:][:_SAMPLE_LINES], layout, bool(header)):
        header, first = [*header, head[first]], first + 1
    is_cut = bool(tail) and _stops_inside_a_number(tail, layout)
    footer = footer or tail[-1:] * is_cut
    remarks = header + list(filter(is_filled, footer))
    parser = _Parser(layout, first, header)

    def blocks() -> Iterator[np.ndarray]:
        with as_text(reopen()) as file:
            for _ in range(first):
                file.readline()
            number, held, withheld = first, "", sum(map(len, footer))
            while text := file.read(_BLOCK_CHARACTERS):
                text, held = _whole_lines(held + text, withheld)
                yield parser.parse(text, number)
                number += text.count("\n")
            yield parser.parse(held[: len(held) - withheld], number)

    names, units = names_and_units(header, layout.delimiter, layout.columns, layout.width)
    units = ["s" if column in layout.stamps else unit for column, unit in zip(layout.columns, units, strict=True)]
    rate = stated_rate(remarks, layout.delimiter)
    stumps = [line.strip()[:40] for line in header[-1:] + footer if layout.is_broken_row(line)]
    # A capture that began in the middle of a row is a serial log, and may end so too.
    is_log = bool(header) and layout.is_broken_row(header[-1]) and header[-1].strip() != "0"
    repairs = tuple(f"the broken line {line!r} was left out" for line in stumps)
    table = Table(names, blocks, rate, dict(enumerate(units)), is_cut=is_cut and not is_log, repairs=repairs)
    notes = {
        f"columns parted by {DELIMITERS[layout.delimiter]}": layout.width > 1,
        "decimal commas": layout.decimal_comma,
        f"samples from line {first + 1}": True,
        "no column names": not any(names),
        f"{layout.width - len(names)} column(s) without numbers left out": layout.width > len(names),
        f"{len(remarks) - len(header)} line(s) after the samples left out": len(remarks) > len(header),
        f"its text states {rate and rate.hertz:.8g} Hz" if rate else "": rate,
    }
    return Contents([oriented(table, signals_in)], [note for note, holds in notes.items() if holds] + list(repairs))


def _begins_inside_a_number(rows: list[str], layout: Layout, has_header: bool) -> bool:
    """Below a header, a short first number is only a stump if it is also far from the others."""
    if has_header and layout.width > 1:
        return False
    return ends_in_stump(rows[::-1], layout, 0, by_decimals=not has_header)


def _stops_inside_a_number(tail: list[str], layout: Layout) -> bool:
    if tail[-1].endswith("\n") or not len(layout.cells(tail[-1])) == layout.width == layout.numeric[-1] + 1:
        return False
    if layout.is_row(tail[-1]):
        return ends_in_stump(tail[-_SAMPLE_LINES:], layout, layout.width - 1)
    return layout.is_row(tail[-1] + "0")


def _whole_lines(text: str, withheld: int) -> tuple[str, str]:
    """The whole lines before the last `withheld` characters, and the rest."""
    end = text.rfind("\n", 0, max(len(text) - withheld, 0)) + 1
    check_line(text[end : len(text) - withheld])
    return text[:end], text[end:]


def _wording(line: str, layout: Layout) -> tuple[str, str, object]:
    """What stays the same when a header is repeated for another segment: the key, the words and the rate."""
    return layout.cells(line)[0], re.sub(r"[\d\W]+", " ", line).strip(), rate_in_text(line)


class _Parser:
    """NumPy parses regular lines. Others are taken one by one, to pass over them or to name the fault."""

    def __init__(self, layout: Layout, first: int, header: list[str]) -> None:
        self._layout, self._first, self._columns = layout, first, layout.columns
        self._header = {_wording(line, layout) for line in header if not layout.is_broken_row(line)}

    def parse(self, text: str, first_number: int) -> np.ndarray:
        """The rows of some whole lines."""
        layout, text = self._layout, text.removesuffix("\n")
        if not text.strip():
            return np.empty((0, len(self._columns)))
        if first_number == self._first and "\n" in text:  # the first row is often the only irregular one
            first, rest = text.split("\n", 1)
            return np.vstack([self.parse(first, first_number), self.parse(rest, first_number + 1)])
        plain = text.replace(",", ".") if layout.decimal_comma and layout.delimiter != "," else text
        if layout.width == 1 and ";" not in text:
            with suppress(ValueError):  # as one long row, which spares NumPy a string for each sample
                return np.loadtxt([plain.replace("\n", ";")], delimiter=";", comments=None, ndmin=2).T
        lines = plain.split("\n")
        converters: dict[int | str, Any] = dict.fromkeys(set(range(layout.width)) - set(self._columns), len)
        converters |= dict.fromkeys(layout.stamps, seconds_of_day)
        with suppress(ValueError):
            options: dict[str, Any] = {"converters": converters, "comments": None, "quotechar": '"', "ndmin": 2}
            rows = np.loadtxt(lines, delimiter=layout.delimiter, **options)
            # A stray quotation mark would swallow the lines up to the next one.
            if rows.shape[1] == layout.width and ('"' not in text or len(rows) == len(lines) - lines.count("")):
                return rows if len(self._columns) == layout.width else rows[:, self._columns]
        found = [self._row(line, number) for number, line in enumerate(text.split("\n"), first_number + 1)]
        return np.array(list(filter(None, found)), np.float64).reshape(-1, len(self._columns))

    def _row(self, line: str, number: int) -> list[float] | None:
        layout, cells = self._layout, self._layout.cells(line)
        is_blank_sample = layout.width == 1 and line.strip() == BLANK_CELL
        if not (any(cells) or is_blank_sample) or line.startswith("# "):
            return None
        if not is_number(cells[0]) and _wording(line, layout) in self._header:
            return None
        # Loggers append settings to the first row; elsewhere a surplus number means that cells have slipped.
        surplus = any(map(is_number, cells[layout.width :])) and number != self._first + 1
        if surplus or len(cells) <= self._columns[-1]:
            raise InputError(
                f"line {number}: {line.strip()[:40]!r} has {len(cells)} cell(s), and the other lines have "
                f"{layout.width}; correct or remove it"
            )
        return [
            seconds_of_day(cells[i]) if i in layout.stamps else self._number(cells[i], number) for i in self._columns
        ]

    def _number(self, cell: str, line: int) -> float:
        if is_number(cell) and (self._layout.decimal_comma or "," not in cell):
            return float(cell.replace(",", "."))
        if not cell or is_missing(cell) or is_over_range(cell):
            return math.inf if is_over_range(cell) else math.nan
        mark = "comma" if self._layout.decimal_comma else "point"
        raise InputError(f"line {line}: {cell[:40]!r} is not a plain number with a decimal {mark}; correct it")
