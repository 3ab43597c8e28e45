"""What a signal file holds, how it was read, and what looks wrong with it."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from jaxvib.data.entry import NO_RATE, Entry, calibration_of, measure_rotation, settle_rate
from jaxvib.data.manifest import file_entry
from jaxvib.data.quality import Quality
from jaxvib.data.recording import Recording, Signal
from jaxvib.data.samples import even_blocks, span
from jaxvib.data.speed import find_tacho
from jaxvib.dsp.tachometer import Rotation, at_steady_speed
from jaxvib.errors import InputError
from jaxvib.readers.channels import Channel
from jaxvib.readers.files import blaming, is_small, open_array
from jaxvib.workflows.outputs import check_outputs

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
    """Summarises each channel of a file or an array, or the one that `channel` names.

    `columns` are those of a manifest. `plot` is a picture to write, of the first four channels.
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
        openings = [_opening(channel, entry, rpm, rotation) for channel in drawn]
    if plot:
        from jaxvib.reports.signals import plot_signals

        plot_signals(openings, Path(plot))
    return Inspection(entry.name, file.format, notes, rpm, summaries)


def _needed_rate(channel: Channel, entry: Entry) -> float:
    if rate := settle_rate(channel, entry.sample_rate):
        return rate
    raise InputError(NO_RATE)


def _summarise(channel: Channel, number: int, entry: Entry, *, pulses: bool) -> ChannelSummary:
    quality, blocks = Quality(), channel.blocks()
    if entry.start or entry.stop:
        blocks = span(blocks, _needed_rate(channel, entry), entry.start, entry.stop, is_cut=False)
    for block in blocks:
        quality.add(block)
    flags = quality.flags(pulses=pulses, uneven=bool(channel.clock and channel.clock.uneven))
    flags += ["cut short: the file ends before its samples do; give stop to use them"] * channel.table.is_cut
    if not pulses:
        flags += [f"level: {note}" for note in calibration_of(entry, channel).notes]
    return ChannelSummary(
        name=channel.name,
        samples=quality.samples,
        sample_rate=settle_rate(channel, entry.sample_rate),
        mean=quality.mean,
        rms=quality.rms,
        number=number,
        unit=_stored_unit(channel, entry),
        flags=flags,
    )


def _stored_unit(channel: Channel, entry: Entry) -> str | None:
    return channel.unit or (None if entry.scale or channel.table.full_scale else entry.unit)


def _opening(channel: Channel, entry: Entry, rpm: float | None, rotation: Rotation | None) -> Recording:
    """The start of a channel, for drawing. Unlike loading, this lets bad samples through."""
    rate = _needed_rate(channel, entry)
    blocks = (block.samples for block in span(even_blocks(channel, []), rate, entry.start, entry.stop, is_cut=False))
    samples = np.empty(0)
    for block in at_steady_speed(blocks, rotation) if rotation else blocks:
        samples = np.concatenate([samples, block])
        if len(samples) >= _PLOT_SAMPLES:
            break
    signal = Signal(samples[:_PLOT_SAMPLES], rate, rpm, entry.bearing, entry.teeth)
    unit = _stored_unit(channel, entry)
    return Recording(signal, path=entry.name, channel=channel.name, start=entry.start or 0.0, unit=unit)


def _describe_speed(rotation: Rotation, rpm: float) -> str:
    if rotation.is_steady:
        return f"the tachometer shows a steady {rpm:.1f} rpm"
    speeds = rpm * rotation.relative_speeds
    return f"the tachometer shows {speeds.min():.0f} to {speeds.max():.0f} rpm, resampled to {rpm:.1f} for use"


def _figure(value: float | None, digits: int) -> str:
    return "?" if value is None else f"{value:.{digits}g}"
