"""Rows of results as CSV, Markdown and LaTeX."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jaxvib.files import replacing

Rows = Sequence[Mapping[str, Any]]

_LATEX = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
)


def as_cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, float):
        return round(value, 6) if abs(value) >= 0.1 else float(f"{value:.6g}")
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@")) else value


def _columns(rows: Rows) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def write_table(path: Path, rows: Rows) -> None:
    with replacing(path) as file:
        writer = csv.DictWriter(file, _columns(rows))
        writer.writeheader()
        writer.writerows({name: as_cell(value) for name, value in row.items()} for row in rows)


def markdown(rows: Rows) -> str:
    header, *body = _cells(rows)
    lines = [[cell.replace("|", "\\|") for cell in line] for line in (header, ["---"] * len(header), *body)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def latex(rows: Rows, caption: str) -> str:
    """A table for the packages booktabs and graphicx."""
    cells = _cells(rows)
    header, *body = (" & ".join(cell.translate(_LATEX) for cell in line) + r" \\" for line in cells)
    columns = "l" + "r" * (len(cells[0]) - 1)
    opening = [r"\begin{table}", rf"\caption{{{caption.translate(_LATEX)}}}", r"\resizebox{\linewidth}{!}{%"]
    tabular = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *body, r"\bottomrule"]
    return "\n".join([*opening, *tabular, r"\end{tabular}}", r"\end{table}", ""])


def _cells(rows: Rows) -> list[list[str]]:
    """The header, then the rows. Columns that are empty throughout are left out."""
    names = [name for name in _columns(rows) if any(row.get(name) is not None for row in rows)]
    return [names, *([_text(row.get(name)) for name in names] for row in rows)]


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.1e}" if 0 < abs(value) < 1e-3 else f"{value:.3f}"
    return "" if value is None else str(value)
