"""WAV and FLAC. Whole-number samples are scaled so that full scale is 1."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from jaxvib.readers.limits import Claim, check_claims
from jaxvib.readers.table import Contents, Table, block_rows


def read_audio(path: Path) -> Contents:
    info = soundfile.info(path)
    check_claims(path, [Claim(2 * info.frames * info.channels)], streams=True)

    def blocks() -> Iterator[np.ndarray]:
        with soundfile.SoundFile(path) as file:
            while len(block := file.read(block_rows(info.channels), always_2d=True)):
                yield block

    table = Table([""] * info.channels, blocks, float(info.samplerate), rows=info.frames, may_hold_axes=False)
    return Contents([table], [f"{info.format}, {info.subtype_info}"])
