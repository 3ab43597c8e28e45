"""WAV and FLAC. Whole-number samples are scaled so that full scale is 1."""

import mmap
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from jaxvib.readers.limits import Claim, check_claims
from jaxvib.readers.rates import Rate
from jaxvib.readers.table import Contents, Table, block_rows

_WRONG_LENGTH = re.compile(r"^ *(?:riff|riff size|data) *: (\d+) \(should be (\d+)\)", re.IGNORECASE | re.MULTILINE)
_UNFILLED = (2**31, 2**32, 2**63)  # recorders leave the length a little under one of these, or at 0
_SLACK = 64  # bytes by which writers miscount


def read_audio(path: Path, _: str | None) -> Contents:
    with _opened(path) as file:
        frames, channels, subtype, log = file.frames, file.channels, file.subtype, file.extra_info
        rate, note = Rate(float(file.samplerate)), f"{file.format}, {file.subtype_info}"
    check_claims(path, [Claim(2 * frames * channels)], streams=True)

    def blocks() -> Iterator[np.ndarray]:
        with _opened(path) as file:
            while len(block := file.read(block_rows(channels), always_2d=True)):
                yield block

    is_cut = any(
        int(stated) > int(found) + _SLACK and all(abs(int(stated) - mark) > 2**17 for mark in _UNFILLED)
        for stated, found in _WRONG_LENGTH.findall(log)
    )
    full_scale = None if subtype in ("FLOAT", "DOUBLE") else 2 ** (int(re.sub(r"\D", "", subtype) or 16) - 1)
    table = Table([""] * channels, blocks, rate, rows=frames, may_hold_axes=False, full_scale=full_scale, is_cut=is_cut)
    return Contents([table], [note])


def _opened(path: Path) -> soundfile.SoundFile:
    """libsndfile takes a length of 0 at its word, so that is filled in, in memory."""
    if (file := soundfile.SoundFile(path)).frames:
        return file
    file.close()
    with path.open("rb") as raw:
        copy = mmap.mmap(raw.fileno(), 0, access=mmap.ACCESS_COPY)
    if (at := copy.find(b"data\0\0\0\0", 0, 2**16)) > 0 and copy[at + 8 : at + 12] != b"LIST":
        copy[at + 4 : at + 8] = min(len(copy) - at - 8, 2**32 - 1).to_bytes(4, "little")
    return soundfile.SoundFile(copy)
