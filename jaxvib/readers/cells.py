"""Bytes to lines, lines to cells, and cells to numbers."""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterator
from typing import Any, BinaryIO, TextIO

from jaxvib.errors import InputError
from jaxvib.readers.limits import MAX_LINE, check_line

DELIMITERS = {";": "semicolons", "\t": "tabs", "|": "bars", ",": "commas", None: "spaces"}
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d+|\.)?|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_MISSING = re.compile(r"[+-]?(nan|1\.#(ind|qnan)0*)|#?n/?a|null|none|-+", re.IGNORECASE)
_OVER_RANGE = re.compile(r"[+-]?(inf(inity)?|∞|1\.#inf0*|(over|under)( ?(load|flow|range))?|ovl|ol)", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"(?<![\d+])(\d\d?):(\d\d):(\d\d(?:[.,]\d+)?)")
_MARKED = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_HEAD_CHARACTERS = 2**19


def _as_windows_1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("windows-1252", _as_windows_1252)


def as_text(file: BinaryIO) -> TextIO:
    """Unicode, in which any stray byte is one of Windows-1252. Other code pages lose their letters, and no more."""
    start = file.read(3)
    file.seek(3 if start == codecs.BOM_UTF8 else 2 if start[:2] in _MARKED else 0)
    return io.TextIOWrapper(file, _MARKED.get(start[:2], "utf-8"), errors="windows-1252")


def head_lines(file: TextIO, count: int) -> Iterator[str]:
    """The first lines, or fewer if they are long. An endless one is refused before it is read."""
    characters = 0
    for number in range(count):
        if (number > 3 and characters > _HEAD_CHARACTERS) or not (line := check_line(file.readline(MAX_LINE))):
            return
        if "\0" in line.rstrip("\0"):
            raise InputError(
                f"is not text (line {number + 1} has a zero byte); remove that, or give it its format's suffix"
            )
        characters += len(line)
        yield line


def split_cells(line: str, delimiter: str | None) -> list[str]:
    """A line's cells, stripped. The delimiter None stands for any run of spaces."""
    if delimiter is None:
        line = " ".join(line.split())
    if '"' in line:
        cells = next(csv.reader([line], delimiter=delimiter or " ", skipinitialspace=True))
    else:
        cells = line.split(delimiter)
    return [cell.strip().replace("\N{MINUS SIGN}", "-") for cell in cells]


def split_aligned(line: str, width: int) -> list[str]:
    """`width` cells that may hold single spaces, or end in a bracketed unit. Empty if they cannot be told."""
    readings = [
        split_cells(line, None),
        re.split(r"\s{2,}|\t", line.strip()),
        re.split(r"\s+(?![(\[])", line.strip()),
    ]
    return next((cells for cells in readings if len(cells) == width and any(cells)), [])


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with either decimal mark."""
    return bool(_NUMBER.fullmatch(cell))


def is_missing(cell: str) -> bool:
    """Whether a cell spells out that it has no value."""
    return bool(_MISSING.fullmatch(cell))


def is_over_range(cell: str) -> bool:
    return bool(_OVER_RANGE.fullmatch(cell))


def seconds_of_day(cell: str) -> float:
    """The time of day within a time stamp of any date format; NaN if there is none.

    >>> seconds_of_day("31.01.2025 01:00:02,5")
    3602.5
    """
    match = _TIME_OF_DAY.search(cell)
    return int(match[1]) * 3600 + int(match[2]) * 60 + float(match[3].replace(",", ".")) if match else math.nan
