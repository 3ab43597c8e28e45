"""Every manifest column as a flag."""

import argparse
from typing import Any

from jaxvib.data.columns import COLUMNS

_FLAGGED = [column for column in COLUMNS if column != "path"]


def add_column_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("about the recordings (in a manifest, these fill blank cells)")
    for column in _FLAGGED:
        group.add_argument(f"--{column.replace('_', '-')}", metavar="X", help=COLUMNS[column])


def given_columns(args: argparse.Namespace) -> dict[str, Any]:
    return {column: value for column in _FLAGGED if (value := getattr(args, column)) is not None}
