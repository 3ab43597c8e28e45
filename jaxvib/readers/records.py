"""Tables of text cells, such as manifests, found by the name of one column."""

import csv
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from jaxvib.errors import InputError
from jaxvib.readers.cells import DELIMITERS, as_text, head_lines, split_aligned, split_cells
from jaxvib.readers.files import format_of, reading
from jaxvib.readers.limits import MAX_CHANNELS, check_channel_count

Record = tuple[int, list[str]]  # a line's number from 1, and its stripped cells

_SAMPLES = re.compile(r'[\d\s.,;|:/"eETZ+-]*')
_HEAD_LINES = 100
_MAX_HEADER = 2**16  # characters
_MAX_LINES = 250_000
_MAX_CHARACTERS = 2**25


def read_records(path: Path, *key_tests: Callable[[str], bool]) -> list[Record] | None:
    """The header and the filled rows below it.

    The header is the first row with a cell that passes the first of `key_tests`, or failing that the next.
    """
    format = format_of(path)
    delimiters: list[str | None]
    with reading(path, format):
        if format == "Excel":
            from jaxvib.readers.sheets import sheet_texts

            texts, delimiters = list(sheet_texts(path).values()), ["\t"]
        else:
            with as_text(path.open("rb")) as file:
                head = [line[:_MAX_HEADER] for line in head_lines(file, _HEAD_LINES)]
            if not any(_header(head, is_key, list(DELIMITERS)) for is_key in key_tests):
                return None
            texts, delimiters = [_whole_text(path)], list(DELIMITERS)
        sheets = [text.split("\n", _MAX_LINES) for text in texts]
        for is_key in key_tests:
            found = [(lines, *header) for lines in sheets if (header := _header(lines, is_key, delimiters))]
            if len(found) > 1:
                raise InputError("has a table on several sheets; keep one, or join them")
            if found:
                return list(_records(*found[0]))
    return None


def _whole_text(path: Path) -> str:
    with as_text(path.open("rb")) as file:
        text = file.read(_MAX_CHARACTERS + 1)
    if len(text) > _MAX_CHARACTERS:
        raise InputError(f"holds over {_MAX_CHARACTERS:,} characters, the limit for a table; split it")
    return text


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
            if fitting := [each for each in choices if any(map(is_key, set(cells[each][:MAX_CHANNELS])))]:
                return number, max(fitting, key=lambda each: len(cells[each]))
    return None


def _records(lines: list[str], first: int, delimiter: str | None) -> Iterator[Record]:
    if any(lines[_MAX_LINES:]):
        raise InputError(f"holds over {_MAX_LINES:,} lines, the limit for a table; split it")
    lines = ["" if line.startswith("# ") and n != first else line for n, line in enumerate(lines)]
    lines[first] = lines[first].lstrip("# ")
    if delimiter is None:
        yield from _aligned_records(lines, first)
        return
    reader = csv.reader(
        (f"{line}\n" for line in lines[first:]), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    number = first + 1
    try:
        for cells in reader:
            check_channel_count(len(cells))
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
