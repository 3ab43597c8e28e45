"""The answer about a recording or a window, be it from physics or from a model, and its evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

import numpy as np

from jaxvib.data.labels import UNKNOWN
from jaxvib.data.recording import Recording
from jaxvib.diagnosis.combs import Comb
from jaxvib.features.spectra import Band
from jaxvib.machines.machine import BEARING_FAULTS


class Evidence(NamedTuple):
    """What a detector found of one `fault` of one `component`.

    `strength_db` is the height of its lines over the noise floor. `margin` is above 0 exactly where the fault is
    found: about -1 for noise, and 1 or more for a clear fault. A bearing's lines form a `comb`.
    """

    component: str
    fault: str
    strength_db: float
    margin: float
    comb: Comb | None = None


class Envelope(NamedTuple):
    """A band's envelope spectrum in dB over its noise floor, against orders of the refined speed."""

    orders: np.ndarray
    db: np.ndarray
    band: Band


@dataclass(frozen=True, repr=False)
class Assessment:
    """The answer about a recording, or about one of its windows.

    Attributes:
        label: `healthy`, a fault, several joined by `+`, a model's class, or `unknown`.
        confidence: A rough chance, from 0 to 1, that the label is right.
        reason: Why, in an analyst's words.
        path: The recording's file, as it was named.
        channel: Its channel.
        start: Where the answer begins to hold, in seconds into the file.
        stop: Where it ends.
        asset: The machine, as given.
        time: When it was recorded, as given.
        simulated: Whether no real machine made the recording.
        notes: What was repaired as the file was read. The reason has them too.
        probabilities: A model's, by label.
        evidence: What was checked: a bearing's strongest lines come first. A window has none.
        doubt: What could not be checked, so that physics alone would not say `healthy`.
        rpm: The speed, as refined from the signal.
        velocity: The RMS in mm/s, where the level is known.
        envelope: The spectrum that holds the first evidence.
        rise_db: The change in each fault's strength, and in the velocity, over a baseline.

    >>> from jaxvib import Rig, diagnose
    >>> (assessment,) = diagnose(Rig().record("outer", seconds=2))
    >>> assessment.label, assessment.evidence[0].fault, assessment.strength_db["outer"] > 20
    ('outer', 'outer', True)
    """

    label: str
    confidence: float
    reason: str
    path: str = ""
    channel: str = ""
    start: float = 0.0
    stop: float = 0.0
    asset: str | None = None
    time: datetime | None = None
    simulated: bool = False
    notes: tuple[str, ...] = ()
    probabilities: dict[str, float] = field(default_factory=dict, compare=False)
    evidence: tuple[Evidence, ...] = ()
    doubt: str | None = None
    rpm: float | None = None
    velocity: float | None = None
    envelope: Envelope | None = field(default=None, compare=False)
    rise_db: dict[str, float] = field(default_factory=dict, compare=False)

    @classmethod
    def unknown(cls, reason: str) -> "Assessment":
        return cls(UNKNOWN, 0.0, reason, doubt=reason)

    @property
    def by_fault(self) -> dict[str, Evidence]:
        """For each fault, the evidence of the component that comes nearest to having it."""
        return {each.fault: each for each in sorted(self.evidence, key=lambda each: each.margin)}

    @property
    def bearing_faults(self) -> tuple[str, ...]:
        """Those that the evidence shows, whatever a model says."""
        found = {each.fault for each in self.evidence if each.margin > 0}
        return tuple(fault for fault in BEARING_FAULTS if fault in found)

    @property
    def strength_db(self) -> dict[str, float]:
        """The height of each bearing fault's lines over the noise floor; 0 where nothing was measured."""
        by_fault = self.by_fault
        return {fault: by_fault[fault].strength_db if fault in by_fault else 0.0 for fault in BEARING_FAULTS}

    @property
    def finding(self) -> "Assessment":
        """Itself, as in `diagnosis.finding.strength_db`."""
        return self

    def noted(self, *notes: str) -> "Assessment":
        return replace(self, reason="; ".join([self.reason, *notes]))

    def repaired(self, notes: Sequence[str]) -> "Assessment":
        return replace(self.noted(*notes), notes=tuple(notes))

    def with_evidence(self, physics: "Assessment") -> "Assessment":
        """A model's answer, with what physics measured of the same samples."""
        answer = {name: getattr(self, name) for name in ("label", "confidence", "reason", "probabilities")}
        return replace(physics, **answer)

    def about(self, recording: Recording, start: float = 0.0, stop: float = 0.0) -> "Assessment":
        """The same answer, for a span in seconds of this recording."""
        origin = {name: getattr(recording, name) for name in ("path", "channel", "asset", "time", "simulated")}
        return replace(self, start=float(recording.start + start), stop=float(recording.start + stop), **origin)

    def __repr__(self) -> str:
        return f"<{self.path}: {self.label} ({self.confidence:.0%}): {self.reason}>"
