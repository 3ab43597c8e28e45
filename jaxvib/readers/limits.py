"""How much a file may hold. The limits lie well above real use, and are checked before unpacking."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from jaxvib.errors import InputError

MAX_CHANNELS = 1024
MAX_VALUES = 2**29  # held in memory from one file; a stream has no limit
MAX_ITEMS = 50_000
MAX_DEPTH = 32
MAX_LINE = 2**23  # characters
OVERLOAD = 1e30  # counts as infinite: instruments mark an overload with a number such as 9.9e37
MIN_RATE, MAX_RATE = 1e-6, 1e9  # Hz
MAX_UNPACKED_BYTES = 2**32
MAX_INFLATION = 200  # measured signals compress less than tenfold
SMALL_BYTES = 2**24  # this much may unpack from a file of any size


class Claim(NamedTuple):
    """What a part of a file says that it holds: bytes, and variables, fields or cells at some depth."""

    size: int = 0
    items: int = 0
    depth: int = 0


def check_channel_count(count: int) -> None:
    if count > MAX_CHANNELS:
        raise InputError(
            f"holds {count:,} columns or channels, and the limit is {MAX_CHANNELS:,}; save each recording on its own"
        )


def check_value_count(count: int) -> None:
    if count > MAX_VALUES:
        raise InputError(f"holds over {MAX_VALUES:,} values, the limit for loading a file whole; split it")


def check_rate(rate: float | None) -> None:
    if rate is not None and not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(
            f"gives a sample rate of {rate:g} Hz, and the limit is {MIN_RATE:g} to {MAX_RATE:g}; correct it"
        )


def check_line(line: str) -> str:
    if len(line) >= MAX_LINE:
        raise InputError(f"has a line of {MAX_LINE:,} characters or more; save one sample a row")
    return line


def unpacked_limit(path: Path, *, streams: bool = False) -> int:
    limit = max(SMALL_BYTES, MAX_INFLATION * path.stat().st_size)
    return limit if streams else min(limit, MAX_UNPACKED_BYTES)


def check_claims(path: Path, claims: Iterable[Claim], *, streams: bool = False) -> None:
    """Adds the claims up and stops at the first excess, so that a scan may act on what it has yielded."""
    limit, size, items = unpacked_limit(path, streams=streams), 0, 0
    for claim in claims:
        size, items = size + claim.size, items + claim.items
        if size > limit:
            excess = f"would unpack to {size:,} bytes or more, and the limit is {limit:,} for a file of its size"
        elif items > MAX_ITEMS:
            excess = f"holds {items:,} or more variables, fields or parts, and the limit is {MAX_ITEMS:,}"
        elif claim.depth > MAX_DEPTH:
            excess = f"nests structs or cells too deeply: the limit is {MAX_DEPTH}"
        else:
            continue
        raise InputError(f"{excess}; save the channels you need as WAV or NPY")
