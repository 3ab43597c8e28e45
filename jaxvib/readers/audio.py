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
_OTHER_CHUNK = re.compile(rb"[\0]?([A-Za-z_][A-Za-z\d _]{3}...\0|ID3|TAG)", re.DOTALL)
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
    """libsndfile takes a length that is 0, or stale, at its word. That is corrected, in memory."""
    with path.open("rb") as raw:
        start, size = raw.read(2**16), path.stat().st_size
        at = start.find(b"data") + 8
        stated = int.from_bytes(start[at - 4 : at], "little")
        raw.seek(at + stated + stated % 2)
        more = raw.read(_SLACK)
        are_samples = len(more) == _SLACK and not _OTHER_CHUNK.match(more) and (any(more) or not stated)
        if not (start.startswith(b"RIFF") and at > 8 and are_samples):
            return soundfile.SoundFile(path)
        copy = mmap.mmap(raw.fileno(), 0, access=mmap.ACCESS_COPY)
    copy[at - 4 : at] = min(size - at, 2**32 - 1).to_bytes(4, "little")
    return soundfile.SoundFile(copy)
