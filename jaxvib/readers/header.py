"""What the lines round a text table say: the columns' names and units, and the sample rate."""

import re
from itertools import pairwise

from jaxvib.errors import InputError
from jaxvib.readers.cells import is_number, split_aligned, split_cells
from jaxvib.readers.names import is_unit, names_time, other_domain, words
from jaxvib.readers.rates import Rate, rate_in_text

_MAX_SETTINGS = 99  # in one line
_PLAINLY_THE_RATE = re.compile(r"\W*samp", re.IGNORECASE)
_UNIT_STATEMENT = re.compile(r"\W*(?:y[ _]?|engineering )?units?[\s:=,;|]+([^\s,;|]+)[\s,;|]*", re.IGNORECASE)
_AXIS_STATEMENT = re.compile(r"(?:x (?:axis )?(?:dimension|units?|label)|abscissa|domain) (\w+)")


def names_and_units(
    header: list[str], delimiter: str | None, columns: list[int], width: int
) -> tuple[list[str], list[str]]:
    """From the row with the most different words, and a row of units. Blank where there are none."""
    rows, common = [], [match[1] for line in header if (match := _UNIT_STATEMENT.fullmatch(line))]
    for line in (line for line in header if not _UNIT_STATEMENT.fullmatch(line)):
        line = re.sub(r"^\s*[#%]+ *(?=\w)", "", line)
        cells = split_cells(line, delimiter) if delimiter else split_aligned(line, width)
        if len(cells) > columns[-1] and (len(columns) == 1 or any(cells[1:])) and not rate_in_text(line):
            rows.append(cells)
    # Where every row has one cell too many, the first says what the row is for.
    is_keyed = len(rows) > 1 and all(len(cells) == columns[-1] + 2 and cells[-1] for cells in rows[-2:])
    is_keyed = is_keyed and not any(names_time(cells[0]) or is_unit(cells[0]) for cells in rows[-2:])
    names = units = [""] * len(columns)
    most = 1
    for cells in (cells for cells in rows if len(cells) > columns[-1] + is_keyed):
        own = [cells[i + is_keyed] for i in columns]
        says_units = cells[1:] and "unit" in words(cells[0]) and not any(map(is_number, own))
        is_units = all(map(is_unit, own[1:] or own)) and any(own[1:] or own) and (any(names) or is_unit(own[0]))
        if len(rows) > 1 and (says_units or is_units):
            units = [cell.strip("()[]-") if at or is_unit(cell) or columns[0] else "" for at, cell in enumerate(own)]
        elif (count := len({cell for cell in own if _is_name(cell)})) >= most and not any(cells[width + 2 :]):
            names, most = own, count
    if common:  # one unit for all signals
        units = [
            unit or ("" if names_time(name) or "(" in name else common[-1])
            for name, unit in zip(names, units, strict=True)
        ]
        units[0] = units[0] if any(names) or len(columns) == 1 else ""  # It may be the time.
    return names, units


def _is_name(cell: str) -> bool:
    return bool(re.search(r"[^\W\d_]|[^\0-\x7f]", cell)) and "=" not in cell and not is_number(cell)


def stated_rate(lines: list[str], delimiter: str | None) -> Rate | None:
    """A value stands after its key, or below it. A key with other values for other columns states nothing."""
    rows = [split_cells(line, delimiter)[:_MAX_SETTINGS] for line in lines]
    statements = []
    for line, (key, *cells) in zip(lines, rows, strict=True):
        if (axis := _AXIS_STATEMENT.match(words(line[:99]))) and (domain := other_domain(axis[1], "")):
            raise InputError(f"holds no time signal: its values run over {domain}; export the waveform")
        values = set(filter(None, cells))
        if not delimiter or re.search(r"\d", key) or not all(map(is_number, values)):
            statements.append(line)
        elif len(values) == 1:
            statements.append(f"{key}: {values.pop()}")
    statements += [f"{key}: {value}" for pair in pairwise(rows) for key, value in zip(*pair, strict=False)]
    rates = [(rate, bool(_PLAINLY_THE_RATE.match(line))) for line in statements if (rate := rate_in_text(line))]
    return max(rates, key=lambda each: (each[1], not each[0].guessed))[0] if rates else None
