"""Bytes to lines, lines to cells, and cells to numbers."""

import csv
import math
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TextIO

from jaxvib.errors import InputError
from jaxvib.readers.limits import MAX_LINE, check_line

DELIMITERS = {";": "semicolons", "\t": "tabs", "|": "bars", ",": "commas", None: "spaces"}
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d+|\.)?|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_MISSING = re.compile(r"[+-]?(nan|inf|infinity)|#?n/?a|null|none|-+", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"(?<![\d+])(\d\d?):(\d\d):(\d\d(?:[.,]\d+)?)")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def open_text(path: Path, *, judged_bytes: int = 2**16) -> TextIO:
    """The file as text, in the encoding that its first `judged_bytes` show."""
    import charset_normalizer

    with path.open("rb") as file:
        start = file.read(judged_bytes)
    if len(start) == judged_bytes:
        start = start.rstrip(bytes(range(128, 256)))  # may end in half a character
        start = start[: len(start) // 2 * 2]
    # The first that fits: left to rank them, the library reads a short UTF-8 text with `€` or `Ω` as Windows-1252.
    fits = (charset_normalizer.from_bytes(start, cp_isolation=[name], threshold=1.0).best() for name in _ENCODINGS)
    match = next(filter(None, fits), None)
    if match is None or "\0" in str(match):
        raise InputError("is not text, nor named as another known format; give it its format's suffix")
    return path.open(encoding=match.encoding.replace("utf_8", "utf_8_sig"), errors="replace")


def lines_of(file: TextIO) -> Iterator[str]:
    """A file's next lines. An endless one is refused before it is read."""
    return map(check_line, iter(partial(file.readline, MAX_LINE), ""))


def split_cells(line: str, delimiter: str | None) -> list[str]:
    """A line's cells, stripped. The delimiter None stands for any run of spaces."""
    check_line(line)
    if delimiter is None:
        line = " ".join(line.split())
    cells = next(csv.reader([line], delimiter=delimiter or " ", skipinitialspace=True), [])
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
    """Whether a cell spells out that there is no finite number."""
    return bool(_MISSING.fullmatch(cell))


def seconds_of_day(cell: str) -> float:
    """The time of day within a time stamp of any date format; NaN if there is none.

    >>> seconds_of_day("31.01.2025 01:00:02,5")
    3602.5
    """
    match = _TIME_OF_DAY.search(cell)
    return int(match[1]) * 3600 + int(match[2]) * 60 + float(match[3].replace(",", ".")) if match else math.nan
