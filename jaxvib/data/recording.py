"""What was measured (`Signal`), and what is known about it besides (`Recording`)."""

from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np

from jaxvib.dsp.kinematics import FaultOrders


@dataclass(frozen=True, eq=False)
class Signal:
    """Samples with their physics. This is all that a method sees of a target: no label, no name."""

    samples: np.ndarray
    sample_rate: float
    rpm: float | None = None
    bearing: FaultOrders | None = None
    teeth: int | None = None
    is_velocity: bool = False

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.sample_rate


@dataclass(frozen=True, eq=False)
class Recording:
    """A signal with its label and origin. `start` is its first sample's time in the file, in seconds.

    `unit` is None unless the absolute level is known. `notes` say what was repaired, and grow as a file is read.
    """

    signal: Signal
    label: str | None = None
    path: str = ""
    channel: str = ""
    start: float = 0.0
    asset: str | None = None
    time: datetime | None = None
    unit: str | None = None
    simulated: bool = False
    notes: list[str] = field(default_factory=list)

    def with_samples(self, samples: np.ndarray) -> "Recording":
        return replace(self, signal=replace(self.signal, samples=samples))

    def span(self, first: int, stop: int) -> "Recording":
        """The samples from `first` up to `stop`, as a recording."""
        cut = self.with_samples(self.signal.samples[first:stop])
        return replace(cut, start=self.start + first / self.signal.sample_rate)

    @property
    def name(self) -> str:
        return self.path
