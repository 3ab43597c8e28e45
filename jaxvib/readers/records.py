"""Tables of text cells, such as manifests, found by the name of one column."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from jaxvib.errors import InputError
from jaxvib.readers.cells import DELIMITERS, open_text, split_aligned, split_cells
from jaxvib.readers.files import format_of, reading

Record = tuple[int, list[str]]  # a line's number from 1, and its stripped cells

_SAMPLES = re.compile(r'[\d\s.,;|:/"eETZ+-]*')
_HEAD_LINES = 100
_MAX_CHARACTERS = 2**26


def read_records(path: Path, is_key: Callable[[str], bool]) -> list[Record] | None:
    """The header and the filled rows below it. The header is the first row with a cell that `is_key`."""
    format = format_of(path)
    with reading(path, format):
        if format == "xlsx":
            from jaxvib.readers.workbook import sheet_texts

            sheets = (text.split("\n") for text in sheet_texts(path).values())
            found = [(lines, *header) for lines in sheets if (header := _header(lines, is_key, ["\t"]))]
            if len(found) > 1:
                raise InputError("has a table on several sheets; keep one, or join them")
            return list(_records(*found[0])) if found else None
        with open_text(path) as file:
            head = [file.readline(2**16) for _ in range(_HEAD_LINES)]
        if not _header(head, is_key, list(DELIMITERS)):
            return None
        with open_text(path, judged_bytes=_MAX_CHARACTERS) as file:
            lines = file.readlines(_MAX_CHARACTERS)
            if file.read(1):
                raise InputError(f"holds over {_MAX_CHARACTERS:,} characters, the limit for a table; split it")
        header = _header(lines, is_key, list(DELIMITERS))
        return list(_records(lines, *header)) if header else None


def _header(
    lines: list[str], is_key: Callable[[str], bool], delimiters: list[str | None]
) -> tuple[int, str | None] | None:
    """The header's line and delimiter. Spaces come last, since a title may hold the key as a word."""
    filled = [line for line in lines[:_HEAD_LINES] if re.search(r"\w", line)]
    if 2 * sum(bool(_SAMPLES.fullmatch(line)) for line in filled) > len(filled):
        return None  # a signal, whatever its preamble says
    for choices in ([each for each in delimiters if each], [each for each in delimiters if not each]):
        for number, line in enumerate(lines[:_HEAD_LINES]):
            cells = {each: split_cells(line.lstrip("# "), each) for each in choices}
            if fitting := [each for each in choices if any(map(is_key, cells[each]))]:
                return number, max(fitting, key=lambda each: len(cells[each]))
    return None


def _records(lines: list[str], first: int, delimiter: str | None) -> Iterator[Record]:
    lines = ["" if line.startswith("# ") and n != first else line for n, line in enumerate(lines)]
    lines[first] = lines[first].lstrip("# ")
    if delimiter is None:
        yield from _aligned_records(lines, first)
        return
    reader = csv.reader(islice(lines, first, None), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = first + 1
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield number, stripped
            number = first + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {number}: the quotation marks do not pair up ({error}); correct them") from error


def _aligned_records(lines: list[str], first: int) -> Iterator[Record]:
    width = len(split_cells(lines[first], None))
    for number, line in enumerate(lines[first:], first + 1):
        if cells := split_aligned(line, width):
            yield number, cells
        elif line.strip():
            raise InputError(
                f"line {number}: spaces do not part it into the header's {width} cells; part them by commas"
            )
