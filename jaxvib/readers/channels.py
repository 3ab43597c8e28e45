"""The signals among a file's columns, and choosing one of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from jaxvib.errors import InputError
from jaxvib.readers.clock import Clock, GapFinder, fit_clock, is_axis
from jaxvib.readers.limits import check_channel_count, check_rate
from jaxvib.readers.names import folded, names_time, split_unit, words
from jaxvib.readers.table import Contents, Table

_HEAD_ROWS = 2**16  # these settle the axes and the rate, so that a stream needs no pass of its own for them


class Block(NamedTuple):
    samples: np.ndarray  # float64
    gaps: np.ndarray  # positions in `samples` before which the file's time or index column jumps


@dataclass(frozen=True, eq=False)
class Channel:
    name: str
    unit: str | None
    table: Table
    column: int
    clock: Clock | None

    @property
    def sample_rate(self) -> float | None:
        return self.table.sample_rate or (self.clock.sample_rate if self.clock else None)

    @property
    def rate_error(self) -> float:
        """The relative error that a rounded time column leaves in `sample_rate`."""
        return self.clock.error if self.clock and not self.table.sample_rate else 0.0

    def blocks(self) -> Iterator[Block]:
        find_gaps = GapFinder(self.clock) if self.clock else lambda _: np.empty(0, int)
        for block in self.table.blocks():
            yield Block(np.ascontiguousarray(block[:, self.column], np.float64), find_gaps(block))


@dataclass(frozen=True)
class SignalFile:
    """A file's channels, with notes on how it was read."""

    format: str
    channels: list[Channel]
    notes: list[str]

    def channel(self, wanted: str | int | None, *, besides: Channel | None = None) -> Channel:
        """The channel of that name, that number, or with that word in its name; else the only one."""
        if wanted is None:
            matches = [channel for channel in self.channels if channel is not besides]
        else:
            matches = self._matches(wanted)
        if len(matches) == 1:
            return matches[0]
        names = [f"{number} {channel.name!r}" for number, channel in enumerate(self.channels)]
        listing = ", ".join(names[:12]) + (", ..." if names[12:] else "")
        if wanted is None:
            problem = "has several channels" if matches else "has no channel but the tachometer"
        else:
            problem = f"has {'several channels' if matches else 'no channel'} called {wanted!r}"
        raise InputError(f"{problem}; choose one by name or number from: {listing}")

    def _matches(self, wanted: str | int) -> list[Channel]:
        text = str(wanted).strip()
        by_number = self.channels[int(text) :][:1] if text.isdecimal() and len(text) < 10 else []
        if not isinstance(wanted, str):
            return by_number
        by_word = [c for c in self.channels if f" {words(text)} " in f" {words(c.name)} "]
        return (
            [c for c in self.channels if c.name == text]
            or [c for c in self.channels if folded(text) in (folded(c.name), folded(split_unit(c.name)[0]))]
            or (by_number if text.lstrip("-").isdecimal() else by_word)
        )


def find_channels(format: str, contents: Contents) -> SignalFile:
    check_channel_count(sum(len(table.names) for table in contents.tables))
    channels, notes = [], list(contents.notes)
    for table in contents.tables:
        if table.rows == 0:
            raise InputError("holds no samples; save it again with its data")
        check_rate(table.sample_rate)
        units = [table.units.get(i) or split_unit(name)[1] for i, name in enumerate(table.names)]
        axes, clock = _find_axes(table, units) if table.may_hold_axes else ([], None)
        check_rate(clock.sample_rate if clock else None)
        for column, name in enumerate(table.names):
            if column not in axes:
                channels.append(Channel(name, units[column] or None, table, column, clock))
                continue
            rate = clock.sample_rate if clock and clock.column == column else None
            role = f"is the time, at {rate:.8g} Hz" if rate else "counts rows or time, and gives no rate"
            notes.append(f"column {repr(name) if name else column + 1} {role}")
    if not channels:
        raise InputError("holds no signal; a signal is a column or an array of real numbers")
    return SignalFile(format, [replace(c, name=c.name or str(i)) for i, c in enumerate(channels)], notes)


def _find_axes(table: Table, units: list[str]) -> tuple[list[int], Clock | None]:
    head = table.head(_HEAD_ROWS)
    for name, values in zip(table.names, head.T, strict=True):
        if names_time(name) and (values[1:] <= values[:-1]).all() and len(np.unique(values)) > 16:
            raise InputError(f"column {name!r} runs backwards; sort the rows from the earliest to the latest")
    axes = [i for i, name in enumerate(table.names) if is_axis(name, units[i], head[:, i])]
    clocks = [clock for i in axes if (clock := fit_clock(i, table.names[i], units[i], head[:, i]))]
    clock = min(clocks, key=lambda clock: (clock.sample_rate is None, clock.error), default=None)
    if clock and any(other.contradicts(clock.sample_rate) for other in clocks):
        return axes, None  # nothing says which channel follows which time
    if clock and clock.contradicts(stated := table.sample_rate):
        raise InputError(
            f"states a rate of {stated:g} Hz, but its time column gives {clock.sample_rate:g} Hz; "
            "remove the wrong one, or name the column's unit, as in time_ms"
        )
    return axes, clock
