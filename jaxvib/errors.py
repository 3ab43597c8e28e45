"""Users' mistakes."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")
_LISTED_CAUSES, _LISTED_PLACES = 25, 5


class InputError(ValueError):
    """Bad input. The message is one line that names the file, the place and the remedy.

    >>> import jaxvib
    >>> jaxvib.inspect("absent.wav")
    Traceback (most recent call last):
    jaxvib.errors.InputError: absent.wav: no such file; check the path
    """


class Problem(NamedTuple):
    """What is wrong, and in which row or file."""

    place: str
    cause: str

    @classmethod
    def at(cls, place: str, error: InputError) -> "Problem":
        return cls(place, str(error).removeprefix(f"{place}: "))


def raise_problems(problems: Iterable[Problem]) -> None:
    """One error that lists the problems, if there are any. A cause that recurs is given once, with its places."""
    places: dict[str, list[str]] = {}
    for place, cause in problems:
        places.setdefault(cause, []).append(place)
    listed = []
    for cause, (first, *others) in places.items():
        also = f" (likewise {_first_few(others, _LISTED_PLACES, ', ')})" if others else ""
        listed.append(f"{first}: {cause}{also}" if first else cause)
    if listed:
        raise InputError(_first_few(listed, _LISTED_CAUSES, "; "))


def _first_few(texts: list[str], count: int, separator: str) -> str:
    return separator.join(texts[:count] + [f"and {len(texts) - count:,} more"] * (len(texts) > count))


def choose(setting: str, key: Key, options: Mapping[Key, Value]) -> Value:
    """`options[key]`, or an error that lists the choices."""
    if key not in options:
        raise InputError(f"{setting} cannot be {key!r}: choose from {', '.join(map(repr, options))}")
    return options[key]
