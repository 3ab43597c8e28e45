"""What was measured (`Signal`), and what is known about it besides (`Recording`)."""

import hashlib
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np

from jaxvib.data.rotation import Rotation
from jaxvib.data.units import VELOCITIES
from jaxvib.machines.bearings import FaultOrders
from jaxvib.machines.machine import Machine

# Where no speed is known, windows and order axes are laid out as if for this one.
USUAL_RPM = 1800.0


@dataclass(eq=False, init=False)
class Signal:
    """Samples with their physics. This is all that a method sees of a target: no label, no name.

    Args:
        samples: One channel, as a vector.
        sample_rate: In Hz.
        rpm: The mean speed of the machine's first shaft.
        bearing: For a machine of one shaft, its bearing: a name from the catalogue, or its orders.
        teeth: For such a machine, the teeth of its gear.
        machine: Any other machine.
        unit: That of the samples, such as "g" or "mm/s", if their absolute level is known.
        is_velocity: Whether the samples are velocities, be their unit known or not.
        rotation: What a tachometer showed.
        rpm_range: Where `rpm` is not known, the lowest and the highest that it may be.

    >>> signal = Signal(np.zeros(6000), 12000, rpm=1800, bearing="6205")
    >>> signal.seconds, len(signal.machine.bearings)
    (0.5, 1)
    """

    samples: np.ndarray
    sample_rate: float
    rpm: float | None
    machine: Machine
    unit: str | None
    is_velocity: bool
    rotation: Rotation | None
    rpm_range: tuple[float, float] | None

    def __init__(
        self,
        samples: np.ndarray,
        sample_rate: float,
        rpm: float | None = None,
        bearing: FaultOrders | str | None = None,
        teeth: int | None = None,
        *,
        machine: Machine | None = None,
        unit: str | None = None,
        is_velocity: bool = False,
        rotation: Rotation | None = None,
        rpm_range: tuple[float, float] | None = None,
    ) -> None:
        self.samples, self.sample_rate, self.rpm, self.rotation = samples, sample_rate, rpm, rotation
        self.machine = (machine or Machine()).fitted_with(bearing, teeth)
        self.unit, self.is_velocity = unit, is_velocity or unit in VELOCITIES
        self.rpm_range = rpm_range

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.sample_rate


@dataclass(frozen=True, eq=False)
class Recording:
    """A signal with its label and origin.

    Attributes:
        signal: What was measured.
        label: The machine's condition, if known; `+` joins the parts of a compound fault.
        path: The file, as the user named it.
        channel: The channel's name.
        start: The first sample's time in the file, in seconds.
        asset: The physical specimen.
        time: When it was recorded.
        simulated: Whether no real machine made it.
        notes: What was repaired. They grow as a file is read.
        provenance: The same for recordings that were made from one, or at one instant. They are held out together.
        point: Where on the asset the sensor sits.

    >>> Recording(Signal(np.zeros(6000), 12000), "healthy", asset="pump 3").span(3000, 6000).start
    0.25
    """

    signal: Signal
    label: str | None = None
    path: str = ""
    channel: str = ""
    start: float = 0.0
    asset: str | None = None
    time: datetime | None = None
    simulated: bool = False
    notes: list[str] = field(default_factory=list)
    provenance: str | None = None
    point: str | None = None

    @property
    def digest(self) -> str:
        """A hash of the samples. Ordering by it keeps row order and file names out of every result."""
        return hashlib.sha256(np.ascontiguousarray(self.signal.samples).data).hexdigest()

    def with_samples(self, samples: np.ndarray) -> "Recording":
        return replace(self, signal=replace(self.signal, samples=samples))

    def derived(self, samples: np.ndarray) -> "Recording":
        """With `samples` that were made from its own, as by scaling."""
        return replace(self.with_samples(samples), provenance=self.provenance or self.digest)

    def span(self, first: int, stop: int) -> "Recording":
        """The samples from `first` up to `stop`, as a recording. A tachometer's readings are left behind."""
        signal = replace(self.signal, samples=self.signal.samples[first:stop], rotation=None)
        return replace(self, signal=signal, start=self.start + first / signal.sample_rate)

    @property
    def name(self) -> str:
        return self.path
