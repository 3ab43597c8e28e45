"""What a signal file holds, how it was read, and what looks wrong with it."""

import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from jaxvib.data.entry import NO_RATE, Entry, calibration_of, measure_rotation, settle_rate
from jaxvib.data.manifest import file_entry
from jaxvib.data.recording import Recording, Signal
from jaxvib.data.rotation import Rotation
from jaxvib.data.samples import even_blocks, span
from jaxvib.data.tachometer import find_tacho
from jaxvib.errors import InputError
from jaxvib.features.measurement import check_measurement
from jaxvib.features.quality import Quality
from jaxvib.machines.machine import Machine
from jaxvib.readers.channels import Channel
from jaxvib.readers.files import blaming, is_small, open_array
from jaxvib.readers.limits import OVERLOAD
from jaxvib.workflows.outputs import check_outputs

if TYPE_CHECKING:
    from jaxvib.reports.signals import Shown

_PLOT_SAMPLES = 2**19
_PLOT_CHANNELS = 4


@dataclass(frozen=True)
class ChannelSummary:
    """`mean` and `rms` are of the finite samples as stored. Each flag reads `kind: detail`."""

    name: str
    samples: int
    sample_rate: float | None
    mean: float | None
    rms: float | None
    number: int
    unit: str | None
    flags: list[str]


@dataclass(frozen=True)
class Inspection:
    path: str
    format: str
    notes: list[str]
    rpm: float | None
    channels: list[ChannelSummary]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        rows = [["#", "channel", "samples", "rate (Hz)", "seconds", "mean", "RMS", "unit"]]
        for c in self.channels:
            seconds = c.sample_rate and c.samples / c.sample_rate
            figures = [_figure(c.sample_rate, 8), _figure(seconds, 5), _figure(c.mean, 5), _figure(c.rms, 5)]
            rows.append([str(c.number), c.name, f"{c.samples:,}", *figures, c.unit or ""])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        flags = [f"channel {c.name}: {flag}" for c in self.channels for flag in c.flags]
        if any(c.sample_rate is None for c in self.channels):
            flags.append(f"{self.path} {NO_RATE}")
        notes = [f"  {note}" for note in self.notes]
        return "\n".join([f"{self.path}: read as {self.format}", *notes, "", *table, "", *(flags or ["no flags"])])


def inspect(source: Any, /, *, plot: str | os.PathLike | None = None, **columns: Any) -> Inspection:
    """Says how a file was read, and summarises each channel with what looks wrong.

    Args:
        source: A file, or an array.
        plot: A picture to write, of the first four channels: waveform, spectrum, and the envelope spectrum that
            `diagnose` judges.
        **columns: Manifest columns, such as `channel="DE"` or `sample_rate=12000` (Hz).

    Returns:
        Its `channels` have `name`, `samples`, `sample_rate`, `mean`, `rms`, `unit` and `flags`. Printed, it is a table.

    >>> (channel,) = inspect(np.minimum(np.sin(np.arange(1000.0)), 0.9), sample_rate=100).channels
    >>> channel.samples, channel.flags[0].partition(":")[0]
    (1000, 'clipping')
    """
    is_file = isinstance(source, str | os.PathLike)
    entry = file_entry(source if is_file else "array", **columns)
    check_outputs([plot], [entry] * is_file)
    file = entry.open(whole=is_small(entry.path)) if is_file else None
    with blaming(entry.name):
        file = file or open_array(source, entry.signals_in)
        channels = file.channels if entry.channel is None else [file.channel(entry.channel)]
        tacho = None if entry.tacho is None else find_tacho(file, entry.tacho)
        rpm, rotation, notes = entry.rpm, None, list(file.notes)
        if tacho:
            signal = next((channel for channel in channels if channel is not tacho), tacho)
            rate = _needed_rate(signal, entry)
            rotation = measure_rotation(entry, tacho, signal, rate)
            rpm = rotation.rpm(rate)
            notes.append(_describe_speed(rotation, rpm))
        summaries = [_summarise(c, file.channels.index(c), entry, pulses=c is tacho) for c in channels]
        drawn = [c for c in channels if c is not tacho or len(channels) == 1][:_PLOT_CHANNELS] if plot else []
        shown = [_shown(channel, entry, rpm, rotation) for channel in drawn]
    if plot:
        from jaxvib.reports.signals import plot_signals

        plot_signals(shown, Path(plot))
    return Inspection(entry.name, file.format, notes, rpm, summaries)


def _needed_rate(channel: Channel, entry: Entry) -> float:
    if rate := settle_rate(channel, entry.sample_rate):
        return rate
    raise InputError(NO_RATE)


def _summarise(channel: Channel, number: int, entry: Entry, *, pulses: bool) -> ChannelSummary:
    quality, blocks = Quality(), channel.blocks()
    if entry.start or entry.stop:
        blocks = span(blocks, _needed_rate(channel, entry), entry.start, entry.stop, is_cut=False)

    def finite_samples() -> Iterator[np.ndarray]:
        for block in blocks:
            quality.add(block)
            yield block.samples[np.abs(block.samples) < OVERLOAD]

    rate = settle_rate(channel, entry.sample_rate)
    measurement = check_measurement(finite_samples(), rate or 1.0, entry.rpm if rate else None)
    flags = quality.flags(pulses=pulses, uneven=bool(channel.clock and channel.clock.uneven))
    if rate and not pulses:  # `quality` has told of the others.
        flags += [
            f"{kind}: {words}" for kind, words in measurement.words.items() if kind not in ("clipping", "dropout")
        ]
    flags += ["cut short: the file ends before its samples do; give stop to use them"] * channel.table.is_cut
    if not pulses:
        flags += [f"level: {note}" for note in calibration_of(entry, channel).notes]
    return ChannelSummary(
        name=channel.name,
        samples=quality.samples,
        sample_rate=rate,
        mean=quality.mean,
        rms=quality.rms,
        number=number,
        unit=_stored_unit(channel, entry),
        flags=flags,
    )


def _stored_unit(channel: Channel, entry: Entry) -> str | None:
    return channel.unit or (None if entry.scale or channel.table.full_scale else entry.unit)


def _shown(channel: Channel, entry: Entry, rpm: float | None, rotation: Rotation | None) -> "Shown":
    """A channel as `diagnose` sees it. Unlike loading, this lets bad samples through, at the mean of their block."""
    from jaxvib.diagnosis.finding import Examiner
    from jaxvib.features.speed import at_steady_speed
    from jaxvib.reports.signals import Shown

    def blocks() -> Iterator[np.ndarray]:
        for samples, *_ in span(even_blocks(channel, []), rate, entry.start, entry.stop, is_cut=False):
            if (is_finite := np.abs(samples) < OVERLOAD).any():
                yield np.where(is_finite, samples, samples[is_finite].mean())

    rate = _needed_rate(channel, entry)
    signal = Signal(np.empty(0), rate, rpm, machine=entry.machine_from(Machine()), unit=_stored_unit(channel, entry))
    examiner, opening = Examiner(signal), np.empty(0)
    for block in at_steady_speed(blocks(), rotation):
        examiner.push(block)
        opening = np.r_[opening, block[: _PLOT_SAMPLES - len(opening)]]
    found = examiner.finding()
    recording = Recording(replace(signal, samples=opening), None, entry.name, channel.name, entry.start or 0.0)
    return Shown(recording, found.envelope or examiner.most_impulsive_envelope(), found.rpm)


def _describe_speed(rotation: Rotation, rpm: float) -> str:
    if rotation.is_steady:
        return f"the tachometer shows a steady {rpm:.1f} rpm"
    speeds = rpm * rotation.relative_speeds
    return f"the tachometer shows {speeds.min():.0f} to {speeds.max():.0f} rpm, resampled to {rpm:.1f} for use"


def _figure(value: float | None, digits: int) -> str:
    return "?" if value is None else f"{value:.{digits}g}"
