"""A recording that is described but not yet read, and reading it: whole, or as a stream."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from jaxvib.data.recording import Recording, Signal
from jaxvib.data.samples import check_samples, checked
from jaxvib.dsp.kinematics import FaultOrders
from jaxvib.errors import InputError
from jaxvib.readers.channels import Channel, SignalFile
from jaxvib.readers.files import blaming, open_file

__all__ = ["Entry", "check_samples", "load", "load_all", "stream"]

RATE_TOLERANCE = 1e-3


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
    if messages := [*earlier_faults, *(faults[number] for number in sorted(faults))]:
        raise InputError("; ".join(messages))
    return [recordings[number] for number in range(len(entries))]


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


def _read(entry: Entry, file: SignalFile) -> tuple[Recording, Iterator[np.ndarray]]:
    with blaming(entry.place):
        tacho = None if entry.tacho is None else file.channel(entry.tacho)
        channel = file.channel(entry.channel, besides=tacho)
        rate = settle_rate(channel, entry.sample_rate)
        if rate is None:
            raise InputError("does not say its sample rate; give sample_rate (--sample-rate) in Hz")
    first = round((entry.start or 0) * rate)

    def blocks() -> Iterator[np.ndarray]:
        with blaming(f"{entry.place}: channel {channel.name!r}"):
            yield from checked(_span(channel, rate, entry.start, entry.stop), first)

    recording = Recording(
        Signal(np.empty(0), float(rate), entry.rpm, entry.bearing, entry.teeth),
        label=entry.label,
        path=entry.name,
        channel=channel.name,
        start=first / rate,
        asset=entry.asset,
        time=entry.time,
        unit=entry.unit,
    )
    return recording, blocks()


def _span(channel: Channel, rate: float, start: float | None, stop: float | None) -> Iterator[np.ndarray]:
    """The samples from `start` to `stop` seconds, which must lie in the file and span no gap."""
    first, end = round((start or 0) * rate), None if stop is None else round(stop * rate)
    seen = 0
    for samples, gaps in channel.blocks():
        for gap in gaps + seen:
            if first < gap and (end is None or gap < end):
                raise InputError(
                    f"the time or index column jumps after sample {gap:,} ({gap / rate:.6g} s); "
                    "choose a span without gaps by start and stop"
                )
        yield samples[max(first - seen, 0) : None if end is None else max(end - seen, 0)]
        seen += len(samples)
        if end is not None and seen >= end:
            return
    if seen and (first >= seen or (end is not None and end > seen * (1 + RATE_TOLERANCE) + 1)):
        name, seconds = ("start", start) if first >= seen else ("stop", stop)
        raise InputError(f"{name} is {seconds:g} s, but the recording ends at {seen / rate:.6g} s; lower it")
