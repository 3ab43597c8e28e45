"""A recording that is described but not yet read, and reading it: whole, or as a stream."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from jaxvib.data.recording import Recording, Signal
from jaxvib.data.rotation import Rotation
from jaxvib.data.samples import clean_span, varying
from jaxvib.data.tachometer import find_tacho, rotation_from
from jaxvib.data.units import Calibration, calibrate, unit_in_name
from jaxvib.errors import InputError, Problem, raise_problems
from jaxvib.machines.bearings import FaultOrders
from jaxvib.machines.machine import Machine
from jaxvib.readers.channels import Channel, SignalFile
from jaxvib.readers.files import blaming, is_small, open_file
from jaxvib.readers.rates import Rate, reconciled

NO_RATE = "does not say its sample rate; give sample_rate (--sample-rate) in Hz"
_OTHER_RATE = "sample_rate is given as {stated:g} Hz, but the file says {found:g} Hz; leave it out, or correct the file"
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
    scale: float | None = None
    signals_in: str | None = None
    start: float | None = None
    stop: float | None = None
    asset: str | None = None
    written_path: str | None = None
    origin: str | None = None
    rpm_range: tuple[float, float] | None = None
    machine: Machine | None = None
    machine_class: str | None = None
    point: str | None = None

    def machine_from(self, usual: Machine) -> Machine:
        """`usual`, with what this entry says of the machine."""
        machine = (self.machine or usual).fitted_with(self.bearing, self.teeth)
        return replace(machine, machine_class=self.machine_class or machine.machine_class)

    @property
    def name(self) -> str:
        return self.written_path or str(self.path)

    @property
    def place(self) -> str:
        return f"{self.origin}: {self.name}" if self.origin else self.name

    @property
    def source(self) -> tuple[Path, str | None]:
        """Entries with the same source can share one reading of the file."""
        return Path(self.path), self.signals_in

    def open(self, *, whole: bool) -> SignalFile:
        with blaming(self.place):
            return open_file(Path(self.path), whole=whole, signals_in=self.signals_in)


def load(entry: Entry) -> Recording:
    return load_all([entry])[0]


def load_all(entries: Sequence[Entry], *, earlier_problems: Iterable[Problem] = ()) -> list[Recording]:
    """The entries' recordings, with float64 samples. Each file is read once; one error lists all problems."""
    by_source = defaultdict(list)
    for number, entry in enumerate(entries):
        by_source[entry.source].append(number)
    recordings, problems = {}, {}
    for numbers in by_source.values():
        try:
            file = entries[numbers[0]].open(whole=True)
        except InputError as error:
            problems[numbers[0]] = Problem.at(entries[numbers[0]].place, error)
            continue
        for number in numbers:
            try:
                recording, blocks = _read(entries[number], file)
                recordings[number] = recording.with_samples(np.concatenate(list(blocks)))
            except InputError as error:
                problems[number] = Problem.at(entries[number].place, error)
    raise_problems([*earlier_problems, *(problems[number] for number in sorted(problems))])
    return [recordings[number] for number in range(len(entries))]


class Streamer:
    """Opens entries one after another. A small file is read once for all that name it in a row."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._uses = Counter(entry.source for entry in entries)
        self._kept: dict[tuple[Path, str | None], SignalFile] = {}

    def __call__(self, entry: Entry) -> tuple[Recording, Iterator[np.ndarray]]:
        """A recording without its samples, and the samples in blocks. Problems in them arise while iterating."""
        if entry.source not in self._kept:
            is_shared = self._uses[entry.source] > 1 and entry.start is None and entry.stop is None
            self._kept = {entry.source: entry.open(whole=is_shared and is_small(Path(entry.path)))}
        return _read(entry, self._kept[entry.source])


def settle_rate(channel: Channel, stated: float | None) -> float | None:
    """The file's rate, or else the stated one. They must agree."""
    if stated is None:
        return channel.sample_rate
    rate = reconciled(channel.rate, Rate(stated), _OTHER_RATE)
    return rate.hertz if rate else None


def measure_rotation(entry: Entry, tacho: Channel, channel: Channel, rate: float) -> Rotation:
    """The shaft's rotation over the entry's span of a channel. A stated `rpm` must agree with it."""
    with blaming(f"tacho {tacho.name!r}"):
        rotation = rotation_from(tacho, channel, rate, entry.start, entry.stop, entry.pulses_per_rev or 1)
        if entry.rpm and abs(rotation.rpm(rate) / entry.rpm - 1) > _RPM_TOLERANCE:
            raise InputError(
                f"gives {rotation.rpm(rate):.0f} rpm at {entry.pulses_per_rev or 1:g} pulse(s) a revolution, "
                f"but rpm is given as {entry.rpm:g}; correct pulses_per_rev, or leave rpm out"
            )
    return rotation


def calibration_of(entry: Entry, channel: Channel) -> Calibration:
    found = channel.unit or unit_in_name(channel.name)
    return calibrate(entry.unit, entry.scale, channel.head, found, channel.table.full_scale)


def _read(entry: Entry, file: SignalFile) -> tuple[Recording, Iterator[np.ndarray]]:
    with blaming(entry.place):
        tacho = None if entry.tacho is None else find_tacho(file, entry.tacho)
        channel = file.channel(entry.channel, besides=tacho)
        rate = settle_rate(channel, entry.sample_rate)
        if rate is None:
            raise InputError(NO_RATE)
        rotation = None if tacho is None else measure_rotation(entry, tacho, channel, rate)
        factor, unit, is_velocity, notes = calibration_of(entry, channel)
        notes += channel.table.repairs

    def blocks() -> Iterator[np.ndarray]:
        with blaming(f"{entry.place}: channel {channel.name!r}"):
            for block in varying(clean_span(channel, rate, entry.start, entry.stop, notes)):
                yield block if factor == 1 else factor * block

    rpm = rotation.rpm(rate) if rotation else entry.rpm
    physics: dict[str, Any] = {"unit": unit, "is_velocity": is_velocity, "rotation": rotation}
    physics |= {"machine": entry.machine_from(Machine()), "rpm_range": None if rpm else entry.rpm_range}
    recording = Recording(
        Signal(np.empty(0), float(rate), rpm, **physics),
        label=entry.label,
        path=entry.name,
        channel=channel.name,
        start=round((entry.start or 0) * rate) / rate,
        asset=entry.asset,
        point=entry.point,
        time=entry.time,
        notes=notes,
    )
    return recording, blocks()
