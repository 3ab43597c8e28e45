"""What a MAT file of v5 to v7 claims to hold.

SciPy allocates whatever a header declares, and crashes on deep nesting or an unknown type. So the headers are
first read here, in the order in which SciPy reads them.
"""

import math
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from jaxvib.errors import InputError
from jaxvib.readers.limits import Claim

_MATRIX, _COMPRESSED = 14, 15
_DATA_TYPES = {*range(1, 8), 9, 12, 13, 16, 17, 18}
_CELL, _STRUCT, _OBJECT, _CHAR, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
_COMPLEX = 0x800
_MAX_DIMENSIONS = 32
_CHUNK = 2**13  # inflates to 8 MiB at most
_DAMAGED = "is cut short or damaged; save it again from MATLAB"


def claims(path: Path) -> Iterator[Claim]:
    with path.open("rb") as file:
        order = "<" if file.read(128)[126:] == b"IM" else ">"
        while tag := file.read(8):
            kind, size = _Stream(iter([tag]), order).words(2)
            end = file.tell() + size
            if kind == _COMPRESSED:
                chunks = map(zlib.decompressobj().decompress, _chunks(file, end))
            else:
                file.seek(-8, 1)
                chunks = map(bytes, _chunks(file, end))
            yield Claim(items=1)
            try:
                yield from _matrix(_Stream(chunks, order), 0)
            except zlib.error as error:
                raise InputError(_DAMAGED) from error
            file.seek(end)


def _chunks(file: BinaryIO, end: int) -> Iterator[bytes]:
    while chunk := file.read(min(_CHUNK, end - file.tell())):
        yield chunk


class _Stream:
    """One variable's bytes. Skipping is put off until the next read, so that a plain array is never inflated."""

    def __init__(self, chunks: Iterator[bytes], order: str) -> None:
        self._chunks, self._order = chunks, order
        self._buffer, self._at = b"", 0

    def words(self, count: int) -> tuple[int, ...]:
        while len(self._buffer) < self._at + 4 * count:
            if (chunk := next(self._chunks, None)) is None:
                raise InputError(_DAMAGED)
            self._buffer, self._at = self._buffer[self._at :] + chunk, max(self._at - len(self._buffer), 0)
        self._at += 4 * count
        return struct.unpack_from(f"{self._order}{count}I", self._buffer, self._at - 4 * count)

    def skip_element(self) -> int:
        """Its size in bytes."""
        size, padding = self._tag()
        self._at += size + padding
        return size

    def integers(self) -> tuple[int, ...]:
        size, padding = self._tag()
        if size % 4 or not 0 < size <= 4 * _MAX_DIMENSIONS:
            raise InputError(_DAMAGED)
        values = self.words(size // 4)
        self._at += padding
        return values

    def _tag(self) -> tuple[int, int]:
        """An element's size and padding. Up to four bytes may share eight with their tag."""
        small, kind = divmod(self.words(1)[0], 2**16)
        if kind not in _DATA_TYPES or small > 4:
            raise InputError(_DAMAGED)
        size = small or self.words(1)[0]
        return size, -size % (4 if small else 8)


def _matrix(stream: _Stream, depth: int) -> Iterator[Claim]:
    kind, size = stream.words(2)
    if kind != _MATRIX:
        raise InputError(_DAMAGED)
    if not size:
        return
    flags = stream.words(4)[2]
    kind, parts = flags & 0xFF, 2 if flags & _COMPLEX else 1
    count = 1 if kind == _OPAQUE else math.prod(stream.integers())
    for _ in range({_OPAQUE: 3, _OBJECT: 2}.get(kind, 1)):  # its name, and that of its class
        yield Claim(stream.skip_element())
    if kind in (_STRUCT, _OBJECT):
        name_length, names = stream.integers()[0], stream.skip_element()
        fields = names // max(name_length, 1)
        children = count * fields
        yield Claim(names, max(children, count, fields), depth + 1)
    elif kind in (_CELL, _FUNCTION, _OPAQUE):
        children = count if kind == _CELL else 1
        yield Claim(0, children, depth + 1)
    else:
        children = 0
        yield Claim(4 * count if kind == _CHAR else 0)  # SciPy fills a text without data with spaces
        for _ in range({_CHAR: 1, _SPARSE: 2 + parts}.get(kind, parts)):
            yield Claim(stream.skip_element())
    for _ in range(children):
        yield from _matrix(stream, depth + 1)
