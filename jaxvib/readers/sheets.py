"""The sheets of an Excel workbook, as text."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from xml.parsers import expat

from python_calamine import CalamineWorkbook, CellError

from jaxvib.errors import InputError
from jaxvib.readers.limits import Claim, check_claims
from jaxvib.readers.zips import members

_REFERENCE = re.compile(r"([A-Za-z]{1,3})(\d{1,9})")
_BYTES_A_CELL = 32


def sheet_texts(path: Path) -> dict[str, str]:
    """Each sheet that is not empty, by name, with tabs between its cells."""
    texts, claims = {}, []
    for name, rows in _xlsx_sheets(path) if zipfile.is_zipfile(path) else _xls_sheets(path):
        if rows:
            text = io.StringIO()
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_text, row) for row in rows)
            texts[name] = text.getvalue()
            claims.append(Claim(max(text.tell(), _BYTES_A_CELL * len(rows) * len(rows[0]))))
            check_claims(path, claims)  # many names may stand for one sheet
    return texts


def _xlsx_sheets(path: Path) -> Iterator[tuple[str, list]]:
    with CalamineWorkbook.from_filelike(_measured_copy(path)) as workbook:
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            yield name, sheet.to_python(skip_empty_area=False, preserve_errors=True)


def _xls_sheets(path: Path) -> Iterator[tuple[str, list]]:
    """By xlrd, which raises on a forged file where calamine would abort."""
    import xlrd

    def value(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, workbook.datemode)
        return xlrd.error_text_from_code[cell.value] if cell.ctype == xlrd.XL_CELL_ERROR else cell.value

    with xlrd.open_workbook(path, logfile=io.StringIO(), on_demand=True) as workbook:
        for sheet in workbook:
            yield sheet.name, [list(map(value, row)) for row in sheet.get_rows()]


def _text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    return str(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).splitlines())


def _measured_copy(path: Path) -> io.BytesIO:
    """The workbook's XML, so that calamine sees nothing that was not measured: it aborts when memory runs out."""
    copy, extents = io.BytesIO(), []
    with zipfile.ZipFile(copy, "w") as archive:
        for name, content in members(path, (".xml", ".rels")):
            extents.append(_Extent(content))
            archive.writestr(name, content)
    cells = sum(extent.rows * extent.columns for extent in extents)
    longest = max((extent.longest_string for extent in extents), default=0)
    check_claims(path, [Claim(_BYTES_A_CELL * cells + longest * sum(extent.string_cells for extent in extents))])
    copy.seek(0)
    return copy


class _Extent:
    """calamine lays out the whole rectangle round a sheet's values, and copies a shared string into each cell."""

    def __init__(self, xml: bytes) -> None:
        self.rows = self.columns = self.string_cells = self.longest_string = 0
        self._row = self._column = self._string_start = 0
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.Parse(xml, True)
        self._end_string(len(xml))

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag in ("v", "is"):
            self.rows, self.columns = max(self.rows, self._row), max(self.columns, self._column)
        elif tag == "c":
            self._column += 1
            self.string_cells += attributes.get("t") == "s"
            if "r" in attributes:
                if not (reference := _REFERENCE.fullmatch(attributes["r"])):
                    raise InputError(f"has a cell at {attributes['r'][:20]!r}, outside any sheet; save it again")
                self._column, self._row = _column_number(reference[1]), int(reference[2])
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 1)), 0
        elif tag == "si":
            self._end_string(self._parser.CurrentByteIndex)
            self._string_start = self._parser.CurrentByteIndex

    def _end_string(self, end: int) -> None:
        if self._string_start:
            self.longest_string = max(self.longest_string, end - self._string_start)


@cache
def _column_number(letters: str) -> int:
    """
    >>> _column_number("XFD")
    16384
    """
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))
