"""The signals among a file's columns, and choosing one of them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from jaxvib.errors import InputError
from jaxvib.readers.clock import Clock, clock_weights, fit_clock, is_axis, times_in
from jaxvib.readers.limits import check_channel_count, check_rate
from jaxvib.readers.names import folded, names_time, other_domain, split_unit, words
from jaxvib.readers.rates import Rate, reconciled
from jaxvib.readers.table import Contents, Table

_HEAD_ROWS = 2**16  # these settle the axes and the rate, so that a stream needs no pass of its own for them
_CONFLICT = "states a rate of {stated:g} Hz, but its time column gives {found:g} Hz; remove the wrong one"


class Block(NamedTuple):
    samples: np.ndarray  # float64
    gaps: np.ndarray  # positions in `samples` before which the file's time or index column jumps
    periods: np.ndarray | None = None  # that pass before each sample, unless that is 1 throughout


@dataclass(frozen=True, eq=False)
class Channel:
    name: str
    unit: str | None
    table: Table
    column: int
    clock: Clock | None = None
    rate: Rate | None = None

    @property
    def sample_rate(self) -> float | None:
        return self.rate.hertz if self.rate and self.rate.is_credible else None

    def head(self) -> np.ndarray:
        return self.table.head(_HEAD_ROWS)[:, self.column]

    def blocks(self) -> Iterator[Block]:
        """The samples as they are stored."""
        times = np.empty(0)
        for block in filter(len, self.table.blocks()):
            samples = np.ascontiguousarray(block[:, self.column], np.float64)
            if not self.clock:
                yield Block(samples, np.empty(0, int))
                continue
            times = np.r_[times[-4096:], times_in(block, self.clock.weights)]
            periods = np.r_[1, self.clock.periods(times)][-len(block) :]
            gaps = np.flatnonzero(np.isnan(periods))
            periods[gaps] = 1
            yield Block(samples, gaps, periods if (periods != 1).any() else None)


@dataclass(frozen=True)
class SignalFile:
    """A file's channels; its `axes`, among which may be a tachometer's pulse times; and notes on how it was read."""

    format: str
    channels: list[Channel]
    axes: list[Channel]
    notes: list[str]

    def channel(self, wanted: str | int | None, *, besides: Channel | None = None) -> Channel:
        """The channel of that name, that number, or with that word in its name; else the only one."""
        others = [channel for channel in self.channels if channel is not besides]
        if len(matches := others if wanted is None else matching(wanted, self.channels)) == 1:
            return matches[0]
        names = [f"{number} {channel.name!r}" for number, channel in enumerate(self.channels)]
        listing = ", ".join(names[:12]) + (", ..." if names[12:] else "")
        if wanted is None:
            problem = "has several channels" if matches else "has no channel but the tachometer"
        else:
            problem = f"has {'several channels' if matches else 'no channel'} called {wanted!r}"
        raise InputError(f"{problem}; choose one by name or number from: {listing}")


def matching(wanted: str | int, channels: list[Channel]) -> list[Channel]:
    text = str(wanted).strip()
    by_number = channels[int(text) :][:1] if text.isdecimal() and len(text) < 10 else []
    if not isinstance(wanted, str):
        return by_number
    names = [(c, name) for c in channels for name in (c.name, c.table.names[c.column])]
    by_word = [c for c, name in names if f" {words(text)} " in f" {words(name)} "]
    found = (
        [c for c in channels if c.name == text]
        or [c for c, name in names if folded(text) in (folded(name), folded(split_unit(name)[0]))]
        or (by_number if text.lstrip("-").isdecimal() else by_word)
    )
    return list(dict.fromkeys(found))


def find_channels(format: str, contents: Contents) -> SignalFile:
    check_channel_count(sum(len(table.names) for table in contents.tables))
    channels, axes, notes = [], [], list(contents.notes)
    for table in contents.tables:
        if table.rows == 0:
            raise InputError("holds no samples; save it again with its data")
        head = table.head(_HEAD_ROWS) if table.may_hold_axes else np.empty((0, 0))
        if 0 < len(head) < _HEAD_ROWS:
            table = table.holding([head])
        columns = [
            Channel(table.titles.get(i, name), table.units.get(i) or split_unit(name)[1] or None, table, i)
            for i, name in enumerate(table.names)
        ]
        own_axes = [c for c, values in zip(columns, head.T, strict=False) if _is_axis(c, values)]
        if refusal := _not_in_time(own_axes):
            notes.append(refusal)
            continue
        weights = [clock_weights(axis.column, head) for axis in own_axes]
        clock = _best([fit_clock(each, c.name, c.unit or "", head) for c, each in zip(own_axes, weights, strict=True)])
        if signals := [c for c in columns if not any(c.column in each for each in weights)]:
            found = clock.rate if clock else None
            stated = table.rate if not found or (table.rate and table.rate.is_credible) else None
            rate = reconciled(found, stated, _CONFLICT)
            check_rate(rate.hertz if rate and rate.is_credible else None)
            channels += [replace(c, clock=clock, rate=rate) for c in signals]
        axes += own_axes
        notes += [_role(c, each, clock) for c, each in zip(own_axes, weights, strict=True)]
    if not channels:
        causes = [note for note in notes if note.endswith("not time")]
        raise InputError(
            f"holds no time signal: {causes[0]}; export the waveform"
            if causes
            else "holds no signal; a signal is a column or an array of real numbers"
        )
    names = [channel.name or str(number) for number, channel in enumerate(channels)]
    counts = Counter(names)
    names = [name if counts[name] == 1 else f"{name}[{number}]" for number, name in enumerate(names)]
    return SignalFile(
        format, [replace(c, name=n) for c, n in zip(channels, names, strict=True)], axes, list(dict.fromkeys(notes))
    )


def _is_axis(column: Channel, values: np.ndarray) -> bool:
    if names_time(column.name) and (values[1:] <= values[:-1]).all() and len(np.unique(values)) > 16:
        raise InputError(f"column {column.name!r} runs backwards; sort the rows from the earliest to the latest")
    return is_axis(column.name, column.unit or "", values)


def _not_in_time(axes: list[Channel]) -> str | None:
    """Why a table holds no time signal. An encoder's angle may stand beside one, but then not in front."""
    for axis in [] if any(names_time(axis.name) for axis in axes) else axes:
        domain = other_domain(axis.name, axis.unit or "")
        if domain == "frequency" or (domain and axis.column == 0):
            return f"column {axis.name!r} runs over {domain}, not time"
    return None


def _best(candidates: list[Clock | None]) -> Clock | None:
    """None if two disagree: nothing says which channel follows which."""
    clocks = sorted(filter(None, candidates), key=lambda clock: clock.rate.error if clock.rate else 1)
    timed = [clock for clock in clocks if clock.rate and clock.rate.is_credible]
    try:
        for other in timed[1:]:
            reconciled(timed[0].rate, other.rate, _CONFLICT)
    except InputError:
        return None
    return next(iter(timed + clocks), None)


def _role(axis: Channel, weights: dict[int, float], clock: Clock | None) -> str:
    name = f"column {repr(axis.name) if axis.name else axis.column + 1}"
    name += f", with the {len(weights) - 1} before it," * (len(weights) > 1)
    if not (clock and clock.weights == weights and clock.rate and clock.rate.is_credible):
        return f"{name} counts rows or time, and gives no rate"
    manner = {"uneven": ", unevenly", "packets": ", stamped by the packet"}.get(clock.timing, "")
    return f"{name} is the time{manner}, at {clock.rate.hertz:.8g} Hz" + " if it is in seconds" * clock.rate.guessed
