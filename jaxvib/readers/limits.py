"""How much a file may hold. The limits lie well above real use, and are checked before unpacking."""

import zipfile
from pathlib import Path

from jaxvib.errors import InputError

MAX_CHANNELS = 1024
MAX_VALUES = 2**29  # held in memory from one file; a stream has no limit
MAX_UNPACKED_BYTES = 2**32
MAX_INFLATION = 200  # measured signals compress less than tenfold
SMALL_BYTES = 2**26  # this much may unpack from a file of any size


def check_channel_count(count: int) -> None:
    if count > MAX_CHANNELS:
        raise InputError(
            f"holds {count:,} columns or channels, and the limit is {MAX_CHANNELS:,}; "
            "save each recording on its own, one sample a row"
        )


def check_value_count(count: int) -> None:
    if count > MAX_VALUES:
        raise InputError(f"holds over {MAX_VALUES:,} values, the limit for loading a file whole; split it")


def check_unpacked_size(path: Path, unpacked: int, *, streams: bool = False) -> None:
    packed = path.stat().st_size
    limit = max(SMALL_BYTES, MAX_INFLATION * packed)
    if not streams:
        limit = min(limit, MAX_UNPACKED_BYTES)
    if unpacked > limit:
        raise InputError(
            f"its {packed:,} bytes would unpack to {unpacked:,}, and the limit is {limit:,}; "
            "save the channels you need as WAV or NPY"
        )


def check_archive(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        check_unpacked_size(path, sum(member.file_size for member in archive.infolist()))
