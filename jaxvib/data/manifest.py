"""Manifests and folders, as lists of entries."""

import os
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from jaxvib.data.columns import COLUMNS
from jaxvib.data.entry import Entry, load_all
from jaxvib.data.machine_file import read_machine
from jaxvib.data.recording import Recording
from jaxvib.data.row import entry_fields, parse_cells
from jaxvib.errors import InputError, Problem, raise_problems
from jaxvib.readers.arrays import MIN_SAMPLES
from jaxvib.readers.files import SUFFIXES, blaming, format_of, open_file
from jaxvib.readers.names import folded, is_unit, split_unit, words
from jaxvib.readers.records import Record, read_records
from jaxvib.readers.zips import packed_names

_SPELLINGS = {column.replace("_", ""): column for column in COLUMNS}
_OTHER_NAMES = {
    "path": ("file", "filename", "filepath"),
    "label": ("class",),
    "sample_rate": ("fs", "sr", "samplingrate", "samplingfrequency"),
    "tacho": ("tachometer",),
    "pulses_per_rev": ("ppr",),
}
_NOTES = ("readme", "license", "licence")
_HEADER_UNITS = {"sample_rate": ("hz",), "rpm": ("rpm", "1/min"), "start": ("s",), "stop": ("s",)}


def file_entry(path: str | os.PathLike, /, **columns: Any) -> Entry:
    """One signal file. `columns` are those of a manifest, as text or numbers; None is not given."""
    return Entry(Path(path), written_path=os.fspath(path), **entry_fields(_parse_keywords(columns), {}))


def read_entries(path: str | os.PathLike, /, **defaults: Any) -> list[Entry]:
    """The recordings that a manifest, a folder or one signal file stands for. No signal is read.

    `defaults` fill blank cells. In a folder of folders, each folder's name is its files' label.
    """
    entries, problems = _entries_and_problems(path, defaults)
    raise_problems(problems)
    return entries


def read_recordings(path: str | os.PathLike, /, **defaults: Any) -> list[Recording]:
    """`read_entries`, loaded. One error lists the problems of all cells and all files."""
    entries, problems = _entries_and_problems(path, defaults)
    return load_all(entries, earlier_problems=problems)


def _entries_and_problems(source: str | os.PathLike, defaults: dict[str, Any]) -> tuple[list[Entry], list[Problem]]:
    path, name, values = Path(source), os.fspath(source), _parse_keywords(defaults)
    with blaming(name):
        files = _files_in(path) if path.is_dir() else None
        records = None if files else _manifest_records(path)
    if records is None:
        entry = Entry(path, **entry_fields(values, {}))
        if not files:
            return [replace(entry, written_path=name)], []
        return [replace(entry, path=file, label=label or entry.label) for file, label in files], []

    (header_line, header), *rows = records
    units = rows.pop(0)[1] if rows and all(map(is_unit, rows[0][1])) else []
    columns, causes = _columns_of(header, units)
    problems = [Problem(f"{name} line {header_line}", cause) for cause in causes]
    if not rows:
        problems.append(Problem(name, "lists no recordings; add one a row below the header"))
    entries = []
    for line, cells in [] if problems else rows:
        try:
            entries.append(_row_entry(columns, cells, values, path.parent, f"{name} line {line}"))
        except InputError as error:
            problems.append(Problem.at(f"{name} line {line}", error))
    return entries, problems


def _parse_keywords(keywords: dict[str, Any]) -> dict[str, Any]:
    if unknown := [name for name in keywords if name not in COLUMNS or name == "path"]:
        raise InputError(f"{unknown[0]!r} is not an option; choose from {', '.join(list(COLUMNS)[1:])}")
    return _with_machine(parse_cells(keywords), Path())


def _with_machine(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A machine that is named by its file is read."""
    if not isinstance(name := values.get("machine"), str):
        return values
    if not name.lower().endswith(".toml"):
        raise InputError(f"machine {name[:60]!r} is no .toml file; a machine's own name belongs under asset")
    return values | {"machine": read_machine(_locate(folder, name))}


def _manifest_records(path: Path) -> list[Record] | None:
    """None for a signal file. A table that names signal files is a manifest, even without a path column."""
    if format_of(path) not in ("text", "Excel"):
        return None
    listing = read_records(path, _names_path, _names_a_signal_file) or []
    if listing and any(map(_names_path, listing[0][1])):
        return listing
    if sum(any(map(_names_a_signal_file, cells)) for _, cells in listing) > len(listing) / 2:
        raise InputError("has no column 'path'; name the column of signal files so, in a header row")
    return None


def _names_path(cell: str) -> bool:
    return _spelling(cell) == "path"


def _names_a_signal_file(cell: str) -> bool:
    return Path(cell).suffix.lower() in SUFFIXES


def _spelling(name: str) -> str:
    return words(split_unit(name)[0]).replace(" ", "")


def _columns_of(header: list[str], units: list[str]) -> tuple[list[str | None], list[str]]:
    """The column that each header cell names, None for the user's own, and the header's problems."""
    columns = [_SPELLINGS.get(_spelling(cell)) for cell in header]
    absent = [column for column in COLUMNS if column not in columns]
    causes = [f"column {column!r} comes twice; remove one" for column in COLUMNS if columns.count(column) > 1]
    for cell, column, unit in zip(header, columns, chain(units, repeat("")), strict=False):
        unit = folded(split_unit(cell)[1] or unit.strip("()[]-"))
        if column is None:
            if meant := next((known for known in absent if _resembles(_spelling(cell), known)), None):
                causes.append(f"column {cell!r} looks like {meant!r}; name it so, or clearly otherwise")
        elif column in _HEADER_UNITS and unit not in ("", *_HEADER_UNITS[column]):
            causes.append(f"column {cell!r} is in {unit}; give it in {_HEADER_UNITS[column][0]}")
    return columns, causes


def _resembles(spelling: str, column: str) -> bool:
    """Whether a name is a slip of the fingers from a column's, or another usual name for it."""
    known = column.replace("_", "")
    one_wrong = len(spelling) == len(known) > 4 and sum(map(str.__ne__, spelling, known)) == 1
    jumbled = sorted(spelling) == sorted(known) and spelling[0] == known[0]
    nearly = abs(len(spelling) - len(known)) == 1 and SequenceMatcher(None, spelling, known).ratio() > 0.85
    with_unit = any(spelling == known + unit for unit in _HEADER_UNITS.get(column, ()))
    return one_wrong or jumbled or nearly or with_unit or spelling in _OTHER_NAMES.get(column, ())


def _row_entry(
    columns: list[str | None], cells: list[str], defaults: dict[str, Any], folder: Path, origin: str
) -> Entry:
    if any(cells[len(columns) :]):
        raise InputError(
            f"has {len(cells)} cells, and the header {len(columns)}; quote any cell that holds the separator"
        )
    row = {column: cell for column, cell in zip(columns, cells, strict=False) if column}
    if not (written := row.pop("path", "")):
        raise InputError("has no path; name its file, or remove the row")
    fields = entry_fields(_with_machine(parse_cells(row), folder), defaults)
    return Entry(_locate(folder, written), written_path=written, origin=origin, **fields)


def _locate(folder: Path, written: str) -> Path:
    """A manifest from Windows has backslashes, and one from macOS may compose its accents otherwise."""
    slashed = written.replace("\\", "/")
    spellings = [written, slashed, *(unicodedata.normalize(form, slashed) for form in ("NFC", "NFD"))]
    # Unlike Path.exists, this does not raise on a cell that is too long to be a file's name.
    return next(filter(os.path.exists, (folder / spelling for spelling in spellings)), folder / slashed)


def _files_in(folder: Path) -> list[tuple[Path, str | None]]:
    """A folder's signal files, each with the name of its class folder, if it is in one."""
    files = []
    for file in sorted(_walk(folder)):
        parts = file.relative_to(folder).parts
        is_clutter = any(part.startswith((".", "~$", "__")) for part in parts) or folded(file.stem) in _NOTES
        if not is_clutter and _is_signal_file(file) and (parts[1:] or not _is_manifest(file)):
            files.append((file, parts[0].strip() if parts[1:] else None))
    loose = [file.name for file, label in files if label is None]
    if not files:
        raise InputError(f"holds no signal file; these are named by their date, or end in {' '.join(SUFFIXES)}")
    if 0 < len(loose) < len(files):
        raise InputError(f"holds both class folders and {loose[0]!r}; move it into one, or write a manifest")
    return files


def _is_signal_file(file: Path) -> bool:
    """Whether a file that nobody named is a recording. JSON and archives often hold something else."""
    suffix = file.suffix.lower()
    if suffix == ".gz":
        return _is_named_as_text(Path(file.stem))
    if suffix == ".zip" and zipfile.is_zipfile(file):
        return [_is_named_as_text(Path(name)) for name in packed_names(file)] == [True]
    if suffix == ".json":
        try:
            return any(len(channel.head()) >= MIN_SAMPLES for channel in open_file(file).channels)
        except InputError as error:
            return "holds no signal" not in str(error)  # Loading it will say what is wrong.
    return suffix in SUFFIXES or _is_named_as_text(file)


def _is_named_as_text(file: Path) -> bool:
    """By its suffix, or by a date such as 2004.02.12.10.32.39, whose end is no suffix."""
    is_dated = len(re.findall(r"\d", file.name)) >= 6 and re.fullmatch(r"[\d._ -]*", file.suffix)
    return bool(is_dated) or SUFFIXES.get(file.suffix.lower()) == "text"


def _walk(folder: Path) -> Iterator[Path]:
    """The files below a folder. Links are followed, unless they lead back to where they were reached from."""
    for root, folders, names in os.walk(folder, followlinks=True):
        above = {path.resolve() for path in (Path(root), *Path(root).parents) if path.is_relative_to(folder)}
        folders[:] = [name for name in folders if Path(root, name).resolve() not in above]
        yield from (Path(root, name) for name in names)


def _is_manifest(file: Path) -> bool:
    try:
        return _manifest_records(file) is not None
    except InputError:
        return False  # loading it will say what is wrong
