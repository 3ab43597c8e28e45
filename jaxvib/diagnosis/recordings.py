"""A recording's diagnosis: its finding and its velocity, with where and when it was taken."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from jaxvib.data.recording import Recording
from jaxvib.diagnosis.finding import PIECE, Examiner, Finding
from jaxvib.diagnosis.velocity import VelocityMeter


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """`velocity` is the RMS in mm/s. `rise_db` is the change in each strength, and in it, over a baseline."""

    path: str
    channel: str
    finding: Finding
    velocity: float | None = None
    asset: str | None = None
    time: datetime | None = None
    simulated: bool = False
    rise_db: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return self.finding.label

    @property
    def confidence(self) -> float:
        return self.finding.confidence

    @property
    def reason(self) -> str:
        return "; ".join([self.finding.reason, *self.notes])

    def __repr__(self) -> str:
        return f"<{self.path}: {self.label} ({self.confidence:.0%}): {self.reason}>"


def diagnose_recording(recording: Recording, blocks: Iterable[np.ndarray]) -> Diagnosis:
    """`blocks` are the recording's samples."""
    examiner, meter = Examiner(recording.signal), VelocityMeter(recording.signal, recording.unit)
    for piece in (block[first : first + PIECE] for block in blocks for first in range(0, len(block), PIECE)):
        examiner.push(piece)
        meter.push(piece)
    return Diagnosis(
        recording.path,
        recording.channel,
        examiner.finding(),
        meter.rms(),
        recording.asset,
        recording.time,
        recording.simulated,
        notes=recording.notes,
    )
