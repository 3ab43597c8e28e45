"""Users' mistakes."""

from collections.abc import Mapping
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class InputError(ValueError):
    """Bad input. The message is one line that names the file, the place and the remedy."""


def choose(setting: str, key: Key, options: Mapping[Key, Value]) -> Value:
    """`options[key]`, or an error that lists the choices."""
    if key not in options:
        raise InputError(f"{setting} cannot be {key!r}: choose from {', '.join(map(repr, options))}")
    return options[key]
