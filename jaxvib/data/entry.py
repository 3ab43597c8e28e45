"""A recording that is described but not yet read, and reading it: whole, or as a stream."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from jaxvib.data.recording import Recording, Signal
from jaxvib.data.samples import clean_span
from jaxvib.dsp.kinematics import FaultOrders
from jaxvib.dsp.tachometer import Rotation, at_steady_speed, track_rotation
from jaxvib.errors import InputError
from jaxvib.readers.channels import Channel, SignalFile
from jaxvib.readers.clock import RATE_TOLERANCE
from jaxvib.readers.files import blaming, open_file
from jaxvib.readers.names import acceleration_unit

NO_RATE = "does not say its sample rate; give sample_rate (--sample-rate) in Hz"
_LISTED_FAULTS = 25
_RPM_TOLERANCE = 0.1  # a stated speed is often the nominal one


@dataclass(frozen=True)
class Entry:
    """One row of a manifest. `written_path` is `path` as the user wrote it; `origin` names the row."""

    path: Path
    channel: str | int | None = None
    label: str | None = None
    sample_rate: float | None = None
    rpm: float | None = None
    tacho: str | int | None = None
    pulses_per_rev: float | None = None
    bearing: FaultOrders | None = None
    teeth: int | None = None
    time: datetime | None = None
    unit: str | None = None
    start: float | None = None
    stop: float | None = None
    asset: str | None = None
    written_path: str | None = None
    origin: str | None = None

    @property
    def name(self) -> str:
        return self.written_path or str(self.path)

    @property
    def place(self) -> str:
        return f"{self.origin}: {self.name}" if self.origin else self.name


def load(entry: Entry) -> Recording:
    return load_all([entry])[0]


def load_all(entries: Sequence[Entry], *, earlier_faults: Iterable[str] = ()) -> list[Recording]:
    """The entries' recordings, with float64 samples. Each file is read once; one error lists all faults."""
    by_file = defaultdict(list)
    for number, entry in enumerate(entries):
        by_file[entry.path].append(number)
    recordings, faults = {}, {}
    for path, numbers in by_file.items():
        try:
            file = open_file(Path(path), whole=True)
        except InputError as error:
            faults[numbers[0]] = f"{entries[numbers[0]].place}: {error}"
            continue
        for number in numbers:
            try:
                recording, blocks = _read(entries[number], file)
                recordings[number] = recording.with_samples(np.concatenate(list(blocks)))
            except InputError as error:
                faults[number] = str(error)
    raise_faults([*earlier_faults, *(faults[number] for number in sorted(faults))])
    return [recordings[number] for number in range(len(entries))]


def raise_faults(faults: Sequence[str]) -> None:
    """One error that lists the faults, if there are any."""
    if faults:
        unlisted = len(faults) - _LISTED_FAULTS
        raise InputError("; ".join(faults[:_LISTED_FAULTS]) + f"; and {unlisted:,} more" * (unlisted > 0))


def stream(entry: Entry) -> tuple[Recording, Iterator[np.ndarray]]:
    """A recording without its samples, and the samples in blocks. Faults in them arise while iterating."""
    with blaming(entry.place):
        file = open_file(Path(entry.path))
    return _read(entry, file)


def settle_rate(channel: Channel, stated: float | None) -> float | None:
    """The file's rate, or else the stated one. They must agree."""
    found = channel.sample_rate
    if found is None or stated is None:
        return found or stated
    mismatch = abs(stated / found - 1)
    if mismatch > RATE_TOLERANCE + channel.rate_error:
        raise InputError(
            f"sample_rate is given as {stated:g} Hz, but the file says {found:g} Hz; leave it out, "
            "or correct the file" + " (name a time column's unit, as in time_ms)" * bool(channel.rate_error)
        )
    return stated if mismatch <= channel.rate_error else found


def measure_rotation(entry: Entry, tacho: Channel, rate: float) -> Rotation:
    """The shaft's rotation over the entry's span. A stated `rpm` must agree with it."""
    with blaming(f"tacho {tacho.name!r}"):
        pulses = clean_span(tacho, rate, entry.start, entry.stop)
        rotation = track_rotation(pulses, pulses_per_rev=entry.pulses_per_rev or 1)
        if entry.rpm and abs(rotation.rpm(rate) / entry.rpm - 1) > _RPM_TOLERANCE:
            raise InputError(
                f"gives {rotation.rpm(rate):.0f} rpm at {entry.pulses_per_rev or 1:g} pulse(s) a revolution, "
                f"but rpm is given as {entry.rpm:g}; correct pulses_per_rev, or leave rpm out"
            )
    return rotation


def _read(entry: Entry, file: SignalFile) -> tuple[Recording, Iterator[np.ndarray]]:
    with blaming(entry.place):
        tacho = None if entry.tacho is None else file.channel(entry.tacho)
        channel = file.channel(entry.channel, besides=tacho)
        rate = settle_rate(channel, entry.sample_rate)
        if rate is None:
            raise InputError(NO_RATE)
        rotation = None if tacho is None else measure_rotation(entry, tacho, rate)

    def blocks() -> Iterator[np.ndarray]:
        with blaming(f"{entry.place}: channel {channel.name!r}"):
            samples = clean_span(channel, rate, entry.start, entry.stop)
            yield from at_steady_speed(samples, rotation) if rotation else samples

    recording = Recording(
        Signal(
            np.empty(0),
            float(rate),
            rotation.rpm(rate) if rotation else entry.rpm,
            entry.bearing,
            entry.teeth,
        ),
        label=entry.label,
        path=entry.name,
        channel=channel.name,
        start=round((entry.start or 0) * rate) / rate,
        asset=entry.asset,
        time=entry.time,
        unit=entry.unit or acceleration_unit(channel.unit or ""),
    )
    return recording, blocks()
