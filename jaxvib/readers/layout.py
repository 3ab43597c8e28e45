"""How a text table of samples is laid out, judged from its first lines."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from jaxvib.errors import InputError
from jaxvib.readers.cells import DELIMITERS, is_missing, is_number, seconds_of_day, split_aligned, split_cells
from jaxvib.readers.limits import check_channel_count
from jaxvib.readers.names import is_unit, rate_in_text

BLANK_CELL = '""'  # how a blank cell differs from an empty line in a table of one column
_DRESSED_NUMBER = re.compile(r"[-+(]?(\d{1,3}([.,'\s]\d{3})+([.,]\d+)?|\d+[.,]\d+ ?[-)a-zA-Z%]{1,3})")
# Such as `#DIV/0!` and `about 0.125`.
_SPOILT_NUMBER = re.compile(r"#[A-Z/0]+[!?]|[^\d:=]*\d+[.,\N{FULLWIDTH FULL STOP}]\d{3,}\D*")


@dataclass(frozen=True)
class Layout:
    delimiter: str | None
    decimal_comma: bool
    first_line: int  # of the samples, counted from 0
    width: int
    columns: list[int]  # those that hold numbers or time stamps; `names` and `units` follow them
    stamps: list[int]
    names: list[str]
    units: list[str]
    sample_rate: float | None


def find_layout(lines: list[str], delimiter: str | None = None) -> Layout:
    filled = {number: line for number, line in enumerate(lines) if re.search(r'[^\s;,|"]', line)}
    body = list(filled.values())[len(filled) // 2 :][-60:]  # surely below any title and header
    delimiter = delimiter or _find_delimiter(body, list(filled.values()))
    sample = [split_cells(line, delimiter) for line in body]
    width = Counter(map(len, sample)).most_common(1)[0][0] if sample else 0
    check_channel_count(width)
    by_column = [[cell for cell in cells if cell] for cells in zip_longest(*sample, fillvalue="")][:width]
    numeric = [i for i, cells in enumerate(by_column) if _holds_numbers(cells)]
    stamps = [i for i, cells in enumerate(by_column) if 2 * sum(map(_is_stamp, cells)) > len(cells)]
    if not numeric:
        raise InputError("holds no column of numbers; save one sample a row, in plain digits")

    rows = {number: split_cells(line, delimiter) for number, line in filled.items()}
    first_line = _first_data_line(rows, filled, numeric, stamps)
    preamble = [line for number, line in filled.items() if number < first_line]
    if first_line and lines[first_line - 1].strip() == BLANK_CELL:
        first_line -= 1
    for column in numeric:
        _refuse_thousands_marks(by_column[column])
    columns = sorted(numeric + stamps)
    names, units = _header([line for line in preamble if not rate_in_text(line)], delimiter, columns, width)
    return Layout(
        delimiter=delimiter,
        decimal_comma=_has_decimal_comma([by_column[i] for i in numeric]),
        first_line=first_line,
        width=width,
        columns=columns,
        stamps=stamps,
        names=names,
        units=["s" if column in stamps else unit for column, unit in zip(columns, units, strict=True)],
        sample_rate=next(filter(None, map(rate_in_text, preamble)), None),
    )


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_missing(cell)


def _holds_numbers(cells: list[str]) -> bool:
    """Badly written numbers count too, so that their column fails rather than vanishes."""
    return 2 * sum(_is_value(cell) or bool(_DRESSED_NUMBER.fullmatch(cell)) for cell in cells) > len(cells)


def _refuse_thousands_marks(cells: list[str]) -> None:
    """`1,265` among numbers such as `987` is more likely a thousand than a fraction."""
    digits = [cell.lstrip("+-") for cell in cells if is_number(cell)]
    marked = [cell for cell in digits if not cell.isdecimal()]
    grouped = all(re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell) for cell in marked)
    if marked and grouped and sum(cell.isdecimal() and len(cell) > 1 for cell in digits) > 1:
        raise InputError(f"{marked[0]!r} seems to have a thousands mark; save the numbers without one")


def _is_stamp(cell: str) -> bool:
    return not math.isnan(seconds_of_day(cell))


def _has_decimal_comma(columns: list[list[str]]) -> bool:
    """A stray comma among decimal points is a slip, which the parser then points out."""
    return any(sum("," in cell for cell in cells) > sum("." in cell for cell in cells) for cells in columns)


def _find_delimiter(body: list[str], lines: list[str]) -> str | None:
    def merit(delimiter: str | None) -> tuple[int, int]:
        """Many numbers, and then little else."""
        cells = [cell for line in body[-20:] for cell in split_cells(line, delimiter) if cell]
        return sum(map(_is_value, cells)), -len(cells)

    delimiter = max(DELIMITERS, key=merit)
    if delimiter == "," and all(is_number(line.strip()) for line in body):
        return "," if _commas_part_columns(lines) else ";"
    return delimiter


def _commas_part_columns(lines: list[str]) -> bool:
    """Whether lines such as `3,25` hold two whole numbers, rather than one with a decimal comma."""
    numbers = [line.strip() for line in lines if is_number(line.strip())]
    if any(re.match(r"-0,|.*,0\d|[^,]*$", number) for number in numbers):
        return False
    if header := [line for line in lines if not is_number(line.strip())]:
        return "," in header[-1]
    if _rises([number.split(",")[0] for number in numbers]):
        return True
    raise InputError(f"{numbers[0]!r} may be one number or two; add a header line that names the column or the columns")


def _rises(cells: list[str]) -> bool:
    values = [float(cell.replace(",", ".")) for cell in cells if is_number(cell)]
    return all(a < b for a, b in pairwise(values))


def _first_data_line(rows: dict[int, list[str]], lines: dict[int, str], numeric: list[int], stamps: list[int]) -> int:
    """Where the samples start. A doubtful line counts as data, so that it fails rather than vanishes."""

    def is_data(cells: list[str]) -> bool:
        if len(cells) <= numeric[-1] or not all(i < len(cells) and _is_stamp(cells[i]) for i in stamps):
            return False
        values = [cells[i] for i in numeric if cells[i]]
        return all(map(_is_value, values)) and not all(set(value) == {"-"} for value in values)

    def is_damaged_data(number: int) -> bool:
        cells = rows[number]
        if rate_in_text(lines[number]) or cells[0].startswith(("# ", "%")) or cells[0] == "#":
            return False
        if len(cells) == 1 and numeric == [0] and _SPOILT_NUMBER.fullmatch(cells[0]):
            return True
        return is_number(cells[0]) or any(is_number(cell) and not cell.isdecimal() for cell in cells)

    numbers = list(rows)
    at = next((at for at, number in enumerate(numbers) if is_data(rows[number])), len(numbers) // 2)
    if _is_numbered_header([rows[number] for number in numbers[at:]]):
        return numbers[at] + 1
    while at and is_damaged_data(numbers[at - 1]):
        at -= 1
    return numbers[at]


def _is_numbered_header(rows: list[list[str]]) -> bool:
    """Whether the first row is `0`, `0,1,2` or `,0,1`, which pandas writes above columns without names."""
    if len(rows) < 2 or not _counts_from_zero(rows[0]):
        return False
    if len(rows[0]) == 1:
        return rows[0] == ["0"] and _excludes_bare_zero([cells[0] for cells in rows[1:] if is_number(cells[0])])
    fractional = not any(cell.lstrip("-").isdecimal() for cell in rows[1])
    return not rows[0][0] or (fractional and not _rises([cells[0] for cells in rows[:20]]))


def _excludes_bare_zero(cells: list[str]) -> bool:
    """Whether `0` cannot be one of these samples: their writer would spell it `0.0`, or it lies far outside them."""
    if len(cells) < 16 or any(cell.lstrip("+-").isdecimal() for cell in cells):
        return False
    values = [float(cell.replace(",", ".")) for cell in cells]
    pads = any(cell.endswith((".0", ",0")) for cell in cells)
    as_python = all(cell.replace(",", ".") == repr(value) for cell, value in zip(cells, values, strict=True))
    long = any(float(f"{value:.15g}") != value for value in values)  # spreadsheets and MATLAB stop at 15 digits
    return pads or (as_python and long) or min(map(abs, values)) > max(values) - min(values)


def _counts_from_zero(cells: list[str]) -> bool:
    names = cells if cells[0] else cells[1:]
    return names == [str(number) for number in range(len(names))]


def _header(preamble: list[str], delimiter: str | None, columns: list[int], width: int) -> tuple[list[str], list[str]]:
    """The columns' names and units, from the last lines above the samples. Blank where there are none."""
    rows = []
    for line in preamble:
        line = re.sub(r"^\s*[#%]+ *(?=\w)", "", line)
        cells = split_cells(line, delimiter) if delimiter else split_aligned(line, width)
        if len(cells) > columns[-1] and not any(cells[width + 1 :]) and re.search(r"\w", line):
            rows.append([cells[i] for i in columns])
    names = units = [""] * len(columns)
    if len(rows) > 1 and all(is_unit(cell) for cell in rows[-1]):
        units = [cell.strip("()[]-") for cell in rows.pop()]
    # Neither a title that a spreadsheet padded, nor a row of column numbers, names anything.
    if rows and (len(columns) == 1 or any(rows[-1][1:])) and not _counts_from_zero(rows[-1]):
        names = rows[-1]
    return names, units
