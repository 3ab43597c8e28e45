"""Excel workbooks. A sheet is turned into text, and then read like any other table."""

import csv
import io
import re
import zipfile
from functools import partial
from pathlib import Path

from python_calamine import CalamineWorkbook

from jaxvib.errors import InputError
from jaxvib.readers.limits import check_archive, check_unpacked_size
from jaxvib.readers.table import Contents
from jaxvib.readers.text import describe, text_table

_CELL_REFERENCE = re.compile(rb"""\br=["']([A-Z]{1,3})(\d+)["'][^>/]*>""")
_BYTES_A_CELL = 32


def read_workbook(path: Path) -> Contents:
    sheets = sheet_texts(path)
    tables, notes = [], []
    for sheet, text in sheets.items():
        try:
            table, layout = text_table(partial(io.StringIO, text), "\t")
        except InputError as error:
            if len(sheets) == 1:
                raise
            notes.append(f"sheet {sheet!r} is left out: {error}")
        else:
            tables.append((sheet, table))
            notes += [f"sheet {sheet!r}: {note}" for note in describe(layout)]
    if len(tables) > 1:
        for sheet, table in tables:
            table.names[:] = [f"{sheet}.{name}" if name else f"{sheet}[{i}]" for i, name in enumerate(table.names)]
    return Contents([table for _, table in tables], notes)


def sheet_texts(path: Path) -> dict[str, str]:
    """Each sheet that is not empty, by name, with tabs between its cells."""
    check_archive(path)
    check_unpacked_size(path, _BYTES_A_CELL * _cells_spanned(path))
    texts = {}
    with CalamineWorkbook.from_path(path) as workbook:
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if rows := sheet.to_python(skip_empty_area=False):
                text = io.StringIO()
                csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_text, row) for row in rows)
                texts[name] = text.getvalue()
    return texts


def _text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).replace("\n", " ")


def _cells_spanned(path: Path) -> int:
    """calamine lays out the whole rectangle round a sheet's cells, however few of them are filled."""
    total = 0
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            rows, letters = 0, {b""}
            for cell in _CELL_REFERENCE.finditer(archive.read(member) if "sheet" in member else b""):
                letters.add(cell[1])
                rows = max(rows, int(cell[2]))
            total += rows * max(sum((c - 64) * 26**i for i, c in enumerate(name[::-1])) for name in letters)
    return total
