"""Where a text file's table of samples lies, and how it is laid out, judged from the first and last lines.

The table is made of the lines of the commonest shape, which says where the numbers stand. Above it is the header, and
below it the footer.
"""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, takewhile, zip_longest

from jaxvib.errors import InputError
from jaxvib.readers.cells import DELIMITERS, is_missing, is_number, is_over_range, seconds_of_day, split_cells

BLANK_CELL = '""'  # how a blank cell differs from an empty line in a table of one column
_DRESSED_NUMBER = re.compile(r"[-+(]?(\d{1,3}([.,'\s]\d{3})+([.,]\d+)?|\d+[.,]\d+ ?[-)a-zA-Z%]{1,3})")
# Such as `#DIV/0!` and `about 0.125`.
_SPOILT_NUMBER = re.compile(r"#[A-Z/0]+[!?]|[^\d:=]*\d+[.,\N{FULLWIDTH FULL STOP}]\d{3,}\D*")
_NUMBER_IN_TEXT = re.compile(r"(?:^|[\s=\[(>]|[^\d]:)([-+]?\d+(?:\.\d+)?)(?:[\s\])]|[,;]?$)")
_SUMMARY = re.compile(r"\W*(mean|average|total|sum|count|min|max|std|rms)\b", re.IGNORECASE)
_SAMPLE_LINES = 60
_SAMPLE_CHARACTERS = 2**11  # of a line, to find the delimiter
_MAX_FOOTER_LINES = 40


@dataclass(frozen=True)
class Layout:
    """Of `width` cells a row, those at `numeric` hold numbers, and those at `stamps` time stamps."""

    delimiter: str | None
    decimal_comma: bool
    width: int
    numeric: list[int]
    stamps: list[int]
    shape: str

    @property
    def columns(self) -> list[int]:
        return sorted(self.numeric + self.stamps)

    def cells(self, line: str) -> list[str]:
        return split_cells(line, self.delimiter)

    def is_row(self, line: str) -> bool:
        cells = self.cells(line)
        if len(cells) <= self.columns[-1] or not all(_is_stamp(cells[i]) for i in self.stamps):
            return False
        values = [cells[i] for i in self.numeric if cells[i]]
        return all(map(_is_value, values)) and not all(set(value) == {"-"} for value in values)

    def is_broken_row(self, line: str) -> bool:
        """Whether a line that is no row begins as one does."""
        cells = [cell for cell in self.cells(line) if cell] or [""]
        is_spoilt = bool(_SPOILT_NUMBER.fullmatch(cells[0])) and not line.startswith(("# ", "%"))
        return is_number(cells[0]) or is_spoilt


def is_filled(line: str) -> bool:
    return bool(re.search(r'[^\s;,|"\0\x1a]', line))


def find_layout(head: list[str], delimiter: str | None = None) -> Layout:
    filled = list(filter(is_filled, head))
    delimiter = delimiter or _find_delimiter(filled)
    rows = [split_cells(line, delimiter) for line in filled[-_SAMPLE_LINES:]]
    shapes = list(map(_shape, rows))
    if not (shape := _commonest(shapes)[0]):
        _refuse_hidden_signal([cells[-1] for cells in rows])
        raise InputError("holds no column of numbers; save one sample a row, in plain digits")
    rows = rows[shapes.index(shape) : len(shapes) - shapes[::-1].index(shape)]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    # A column may end early, as one of a tachometer's pulse times does.
    opening = (split_cells(line, delimiter)[:width] for line in filled[:-_SAMPLE_LINES][:_SAMPLE_LINES])
    longer = [cells for cells in opening if len(shape) < width and _shape(cells).startswith(f"{shape}n")]
    rows += longer * (len(longer) > 3)
    by_column = [[cell for cell in cells if cell] for cells in zip_longest(*rows, fillvalue="")][:width]
    numeric = [i for i, cells in enumerate(by_column) if shape[i : i + 1] == "n" or _are_mostly(_is_value, cells)]
    stamps = [i for i, cells in enumerate(by_column) if i not in numeric and _are_mostly(_is_stamp, cells)]
    for column in numeric:
        _refuse_thousands_marks(by_column[column])
    for column in set(range(width)) - set(numeric):
        _refuse_hidden_signal(by_column[column])
    # A stray comma among decimal points is a slip, which the parser then points out.
    comma = any("".join(by_column[i]).count(",") > "".join(by_column[i]).count(".") for i in numeric)
    return Layout(delimiter, comma, width, numeric or [0], stamps, shape)


def first_row(head: list[str], layout: Layout) -> int:
    """The number of the line at which the samples start. A doubtful one counts, so that it fails and is not lost."""
    first, seen = None, 0
    for number, line in enumerate(head):
        cells = layout.cells(line)
        if layout.is_row(line):
            first, seen = number if first is None else first, seen + (_shape(cells) == layout.shape)
        elif is_filled(line) and not any(map(is_number, cells)) and (not seen or len(layout.numeric) > 1):
            first, seen = None, 0  # the numbers above these words were settings
        if seen > 2:
            break
    if first is None:
        return next(number for number, line in enumerate(head) if _shape(layout.cells(line)) == layout.shape)
    if _is_numbered_header([layout.cells(line) for line in head[first : first + _SAMPLE_LINES] if is_filled(line)]):
        return first + 1

    def belongs(line: str) -> bool:
        is_whole = len(layout.cells(line)) > layout.columns[-1]
        return line.strip() == BLANK_CELL or (is_whole and layout.is_broken_row(line))

    return first - len(list(takewhile(belongs, reversed(head[:first]))))


def footer_length(tail: list[str], layout: Layout) -> int:
    """How many of the last lines follow the table. One may be the stump of a row."""
    footer = list(takewhile(lambda line: _SUMMARY.match(line) or not layout.is_row(line), reversed(tail)))
    is_footer = sum(map(is_filled, footer)) <= _MAX_FOOTER_LINES and sum(map(layout.is_broken_row, footer)) <= 1
    return len(footer) if is_footer and len(footer) < len(tail) else 0


def ends_in_stump(lines: list[str], layout: Layout, column: int, by_decimals: bool = True) -> bool:
    """Whether the last line's number in a column lacks some characters.

    It does if all the others have more decimals, or if it is shorter than some and lies far outside them all.
    """
    *others, cell = ["", *("".join(layout.cells(line)[column : column + 1]).replace(",", ".") for line in lines)]
    if len(others := list(filter(is_number, others))) < 16 or not is_number(cell):
        return False
    endings = {len(other.partition(".")[2]) for other in others}
    if by_decimals and len(endings) == 1 and endings != {0} and cell != "0":
        return len(cell.partition(".")[2]) < endings.pop()
    low, high = min(map(float, others)), max(map(float, others))
    is_wild = low < high and abs(float(cell) - (low + high) / 2) > 3 * (high - low)
    return is_wild and len(cell) < max(map(len, others))


def _shape(cells: list[str]) -> str:
    """A letter for each cell up to the last number. Badly written numbers count, so that they fail and are not lost."""
    kinds = ("n" if _is_value(cell) or _DRESSED_NUMBER.fullmatch(cell) else "t" if cell else "_" for cell in cells)
    return "".join(kinds).rstrip("t_")


def _commonest(shapes: list[str]) -> tuple[str, int]:
    """The shape that holds the most numbers, and their count. Of equals, the later."""
    counts = {shape: lines * shape.count("n") for shape, lines in Counter(reversed(shapes)).items()}
    return max(counts.items(), key=lambda item: item[1], default=("", 0))


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_missing(cell) or is_over_range(cell)


def _is_stamp(cell: str) -> bool:
    return not math.isnan(seconds_of_day(cell))


def _are_mostly(test: Callable[[str], bool], cells: list[str]) -> bool:
    return 2 * sum(map(test, cells)) > len(cells)


def _refuse_thousands_marks(cells: list[str]) -> None:
    """`1,265` among numbers such as `987` is more likely a thousand than a fraction."""
    digits = [cell.lstrip("+-") for cell in cells if is_number(cell)]
    marked = [cell for cell in digits if not cell.isdecimal()]
    grouped = all(re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell) for cell in marked)
    if marked and grouped and sum(cell.isdecimal() and len(cell) > 1 for cell in digits) > 1:
        raise InputError(f"{marked[0]!r} seems to have a thousands mark; save the numbers without one")


def _refuse_hidden_signal(cells: list[str]) -> None:
    """A column of text must hold neither a signal among its words, nor the names of signals that take turns."""
    found = [float(match[1]) for cell in cells if (match := _NUMBER_IN_TEXT.search(cell))]
    if len(set(found)) > max(len(cells) / 4, 8) and found != sorted(found) and 2 * len(found) > len(cells):
        raise InputError(f"cells such as {cells[-1][:40]!r} hold a number among text; save the numbers alone")
    if 1 < (count := len(set(cells))) < len(cells) / 4 and cells[count:] == cells[:-count]:
        raise InputError(f"its rows take turns among {', '.join(map(repr, cells[:count]))}; give each a column")


def _find_delimiter(lines: list[str]) -> str | None:
    def merit(delimiter: str | None) -> tuple[int, int, int]:
        """Many numbers, and then little else; and then to occur at all."""
        rows = [split_cells(line[:_SAMPLE_CHARACTERS], delimiter) for line in lines[-_SAMPLE_LINES:]]
        shape, _ = _commonest(shapes := list(map(_shape, rows)))
        cells = [cell for row, own in zip(rows, shapes, strict=True) if own == shape for cell in row if cell]
        return sum(map(_is_value, cells)), -len(cells), len(shape)

    delimiter = max(DELIMITERS, key=merit)
    if delimiter == "," and _are_mostly(is_number, [line.strip() for line in lines[-_SAMPLE_LINES:]]):
        return "," if _commas_part_columns(lines) else ";"
    return delimiter


def _commas_part_columns(lines: list[str]) -> bool:
    """Whether lines such as `3,25` hold two whole numbers, rather than one with a decimal comma."""
    numbers = [line.strip() for line in lines if is_number(line.strip())]
    if any(re.match(r"-0,|.*,0\d|[^,]*$", number) for number in numbers[1:-1]):
        return False
    if header := list(takewhile(lambda line: not is_number(line.strip()), lines)):
        return "," in header[-1]
    if _rises([number.split(",")[0] for number in numbers[1:-1]]):
        return True
    raise InputError(f"{numbers[0]!r} may be one number or two; add a header line that names the column or the columns")


def _rises(cells: list[str]) -> bool:
    values = [float(cell.replace(",", ".")) for cell in cells if is_number(cell)]
    return all(a < b for a, b in pairwise(values))


def _is_numbered_header(rows: list[list[str]]) -> bool:
    """Whether the first row is `0`, `0,1,2` or `,0,1`, which pandas writes above columns without names."""
    names = rows[0] if rows[0][0] else rows[0][1:]
    if len(rows) < 2 or names != [str(number) for number in range(len(names))]:
        return False
    if len(rows[0]) > 1:
        fractional = not any(cell.lstrip("-").isdecimal() for cell in rows[1][:9])
        return not rows[0][0] or (fractional and not _rises([cells[0] for cells in rows[:20]]))
    # Python would have spelt a sample `0.0`. Spreadsheets and MATLAB stop at 15 digits.
    cells = [cells[0].replace(",", ".") for cells in rows[1:] if is_number(cells[0])]
    as_python = all(cell == repr(float(cell)) for cell in cells)
    return as_python and any(cell.endswith(".0") or float(f"{float(cell):.15g}") != float(cell) for cell in cells)
