"""Packed files: gzip, and ZIP archives, which NPZ and Excel files are too."""

import gzip
import zipfile
from collections.abc import Iterator
from pathlib import Path

from jaxvib.errors import InputError
from jaxvib.readers.limits import Claim, check_claims, unpacked_limit


def members(path: Path, suffixes: tuple[str, ...]) -> Iterator[tuple[str, bytes]]:
    """The names and contents of the members with these suffixes, none longer than it declares."""
    with zipfile.ZipFile(path) as archive:
        wanted = [member for member in archive.infolist() if member.filename.lower().endswith(suffixes)]
        check_claims(path, (Claim(member.file_size, 1) for member in wanted))
        for member in wanted:
            # zipfile bounds what it unpacks only for these methods, and only when it is given a size.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError("is packed otherwise than by the usual method, Deflate; pack it again")
            with archive.open(member) as file:
                yield member.filename, file.read(member.file_size)


def packed_names(path: Path) -> list[str]:
    """The files in a ZIP archive, without those that macOS adds."""
    with zipfile.ZipFile(path) as archive:
        return [name for name in archive.namelist() if not (name.endswith("/") or Path(name).name.startswith("."))]


def unpacked(path: Path) -> bytes:
    """The one file in a .gz or a .zip."""
    if path.suffix.lower() == ".zip":
        if len(names := packed_names(path)) != 1:
            raise InputError(f"holds {len(names)} files; unpack it, and name the folder or one of them")
        return dict(members(path, (names[0].lower(),)))[names[0]]
    with gzip.open(path) as file:
        content = file.read(unpacked_limit(path) + 1)
    check_claims(path, [Claim(len(content))])
    return content
