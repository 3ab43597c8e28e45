"""ZIP archives, which NPZ and Excel files are."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from jaxvib.errors import InputError
from jaxvib.readers.limits import Claim, check_claims


def members(path: Path, suffixes: tuple[str, ...]) -> Iterator[tuple[str, bytes]]:
    """The names and contents of the members with these suffixes, none longer than it declares."""
    with zipfile.ZipFile(path) as archive:
        wanted = [member for member in archive.infolist() if member.filename.lower().endswith(suffixes)]
        check_claims(path, (Claim(member.file_size, 1) for member in wanted))
        for member in wanted:
            # zipfile bounds what it unpacks only for these methods, and only when it is given a size.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError("is packed otherwise than NumPy and Excel do it; save it again with them")
            with archive.open(member) as file:
                yield member.filename, file.read(member.file_size)
