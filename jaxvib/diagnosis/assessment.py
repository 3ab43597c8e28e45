"""The answer about a recording or a window, be it from physics or from a model, and its evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from jaxvib.data.labels import UNKNOWN, faults
from jaxvib.data.recording import Recording
from jaxvib.diagnosis.combs import Comb
from jaxvib.features.levels import Levels
from jaxvib.features.spectra import Band
from jaxvib.features.velocity import VelocitySpectrum
from jaxvib.machines.machine import BEARING_FAULTS, FAULTS

STATES = OK, STOPPED, UNJUDGED, WATCH, ALERT = "ok", "stopped", "unjudged", "watch", "alert"  # by rising urgency
SPOILT = "the measurement is too faulty to rule out a fault"


class Evidence(NamedTuple):
    """What a detector found of one `fault` of one `component`.

    `strength_db` is the height of its lines over the noise floor. `margin` is above 0 exactly where the fault is
    found: about -1 for noise, and 1 or more for a clear fault. A bearing's lines form a `comb`. `words` say what was
    measured.
    """

    component: str
    fault: str
    strength_db: float
    margin: float
    comb: Comb | None = None
    words: str = ""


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
        state: `ok`, `watch`, `alert`, `stopped` or `unjudged`. Only `ok` goes with `healthy`.
        component: The one with the first fault named, such as `input.fan`.
        onset: For a fault in only a part of the recording, when it begins, in seconds into the file.
        path: The recording's file, as it was named.
        channel: Its channel.
        start: Where the answer begins to hold, in seconds into the file.
        stop: Where it ends.
        asset: The machine, as given.
        point: Where on it the sensor sits, as given; or else the channel.
        time: When it was recorded, as given.
        simulated: Whether no real machine made the recording.
        notes: What was repaired as the file was read. The reason has them too.
        probabilities: A model's, by label.
        evidence: What was checked: a bearing's strongest lines come first. A window has none.
        doubt: What could not be checked, so that physics alone would not say `healthy`.
        rpm: The speed, as refined from the signal.
        velocity: The RMS in mm/s, where the level is known.
        zone: That velocity's in ISO 20816-3, from A to D.
        levels: The `rms`, `peak`, `crest_factor`, `kurtosis` and `envelope` level, in the signal's unit.
        impact_order: The rate of regular impacts that name no fault, as a multiple of the shaft's.
        measurement_faults: Any of `clipping`, `spikes`, `settling`, `dropout` and `unsteady speed`.
        envelope: The spectrum that holds the first evidence.
        velocity_spectrum: The shares of the velocity's power, by order.
        waveform: The outline of the last few revolutions: a lowest and a highest value in turn.
        rise_db: The change in each fault's strength, and in the velocity, over a baseline.

    >>> from jaxvib import Rig, diagnose
    >>> (assessment,) = diagnose(Rig().record("outer", seconds=2))
    >>> assessment.label, assessment.evidence[0].fault, assessment.strength_db["outer"] > 20
    ('outer', 'outer', True)
    """

    label: str
    confidence: float
    reason: str
    state: str = ""
    component: str | None = None
    onset: float | None = None
    path: str = ""
    channel: str = ""
    start: float = 0.0
    stop: float = 0.0
    asset: str | None = None
    point: str = ""
    time: datetime | None = None
    simulated: bool = False
    notes: tuple[str, ...] = ()
    probabilities: dict[str, float] = field(default_factory=dict, compare=False)
    evidence: tuple[Evidence, ...] = ()
    doubt: str | None = None
    rpm: float | None = None
    velocity: float | None = None
    zone: str | None = None
    levels: Levels | None = None
    impact_order: float | None = None
    measurement_faults: tuple[str, ...] = ()
    envelope: Envelope | None = field(default=None, compare=False)
    velocity_spectrum: VelocitySpectrum | None = field(default=None, compare=False)
    waveform: np.ndarray | None = field(default=None, compare=False)
    rise_db: dict[str, float] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        if not self.state:  # A model's answer: its label says it.
            object.__setattr__(self, "state", WATCH if self.label == UNKNOWN else ALERT if faults(self.label) else OK)

    @classmethod
    def unknown(cls, reason: str) -> "Assessment":
        return cls(UNKNOWN, 0.0, reason, state=UNJUDGED, doubt=reason)

    @property
    def by_fault(self) -> dict[str, Evidence]:
        """For each fault, the evidence of the component that comes nearest to having it."""
        return {each.fault: each for each in sorted(self.evidence, key=lambda each: each.margin)}

    @property
    def found(self) -> tuple[str, ...]:
        """The faults that the evidence shows, whatever a model says."""
        shown = {each.fault for each in self.evidence if each.margin > 0}
        return tuple(fault for fault in FAULTS if fault in shown)

    @property
    def bearing_faults(self) -> tuple[str, ...]:
        return tuple(fault for fault in self.found if fault in BEARING_FAULTS)

    @property
    def has_bearing_evidence(self) -> bool:
        return any(each.comb for each in self.evidence)

    @property
    def clears_bearing(self) -> bool:
        """Whether a bearing's fault could have shown, and none does."""
        return self.has_bearing_evidence and not self.doubt and not self.bearing_faults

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
        answer = self.checked_by(physics, whole=True)
        own = {name: getattr(answer, name) for name in ("label", "confidence", "reason", "state", "probabilities")}
        onset, component = (physics.onset, physics.component) if answer.state == ALERT else (None, None)
        is_news = physics.state == WATCH or physics.measurement_faults or onset is not None
        notes = [physics.reason] if is_news and physics.reason not in answer.reason else []
        return replace(physics, onset=onset, component=component, **own).noted(*notes)

    def checked_by(self, physics: "Assessment", *, whole: bool = False) -> "Assessment":
        """A model's answer, unless it misses what physics finds, or clears a machine at rest or a spoilt signal.

        Where a `whole` recording is faulty only in part, which no model was taught, physics also corrects the name.
        """
        forbids_ok = physics.state in (ALERT, STOPPED) or physics.found or physics.doubt == SPOILT
        is_missed = forbids_ok and (self.state == OK or (self.state != ALERT and physics.state == ALERT))
        said = faults(self.label)
        is_misnamed = physics.found and said <= set(FAULTS) and said != set(physics.found)
        if not (is_missed or (whole and physics.onset is not None and is_misnamed)):
            return self
        spellings = {faults(label): label for label in self.probabilities}
        label = UNKNOWN if self.label == UNKNOWN else spellings.get(faults(physics.label), physics.label)
        # What the model gave to its own answer goes to that of physics.
        probabilities = {**self.probabilities, self.label: 0.0} if self.probabilities else {}
        if probabilities:
            probabilities[label] = probabilities.get(label, 0.0) + self.probabilities[self.label]
        reason = f"{physics.reason}; the model alone would say {self.label}"
        answer: dict[str, Any] = {
            "label": label,
            "confidence": self.confidence if label == self.label else physics.confidence,
            "state": physics.state,
            "reason": reason,
        }
        return replace(self, probabilities=probabilities, component=physics.component, **answer)

    def about(self, recording: Recording, start: float = 0.0, stop: float = 0.0) -> "Assessment":
        """The same answer, for a span in seconds of this recording."""
        origin = {name: getattr(recording, name) for name in ("path", "channel", "asset", "time", "simulated")}
        origin |= {"point": recording.point or recording.channel}
        origin |= {"onset": None if self.onset is None else recording.start + start + self.onset}
        return replace(self, start=float(recording.start + start), stop=float(recording.start + stop), **origin)

    def __repr__(self) -> str:
        return f"<{self.path}: {self.label} ({self.confidence:.0%}): {self.reason}>"
