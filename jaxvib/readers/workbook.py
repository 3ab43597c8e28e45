"""Excel workbooks. A sheet is turned into text, and then read like any other table."""

import io
from functools import partial
from pathlib import Path

from jaxvib.errors import InputError
from jaxvib.readers.sheets import sheet_texts
from jaxvib.readers.table import Contents
from jaxvib.readers.text import text_contents


def read_workbook(path: Path, signals_in: str | None) -> Contents:
    sheets = sheet_texts(path)
    tables, notes = [], []
    for sheet, text in sheets.items():
        try:
            contents = text_contents(partial(io.BytesIO, text.encode()), signals_in, "\t")
        except InputError as error:
            if len(sheets) == 1:
                raise
            notes.append(f"sheet {sheet!r} is left out: {error}")
        else:
            tables.append((sheet, contents.tables[0]))
            notes += [f"sheet {sheet!r}: {note}" for note in contents.notes if "parted by" not in note]
    if len(tables) > 1:
        for sheet, table in tables:
            table.names[:] = [f"{sheet}.{name}" if name else f"{sheet}[{i}]" for i, name in enumerate(table.names)]
    return Contents([table for _, table in tables], notes)
