"""National Instruments TDMS files."""

import itertools
import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from nptdms import TdmsChannel, TdmsFile
from nptdms.log import log_manager
from nptdms.reader import TdmsReader

from jaxvib.errors import InputError
from jaxvib.readers.limits import Claim, check_channel_count, check_claims, check_value_count
from jaxvib.readers.names import other_domain, seconds_per_unit
from jaxvib.readers.rates import Rate
from jaxvib.readers.table import Contents, table_of

_SCALE = re.compile(r"NI_Scale\[(\d+)\]")
_FREE_VISITS, _BYTES_A_VISIT = 2**19, 4


def read_tdms(path: Path, _: str | None) -> Contents:
    # Given a path, npTDMS would trust an index file beside it, which may be stale.
    with _remarks() as remarks, path.open("rb") as raw:
        reader = TdmsReader(raw)
        reader.object_metadata = objects = _Objects(max(path.stat().st_size // _BYTES_A_VISIT, _FREE_VISITS))
        reader.read_metadata()
        check_claims(path, (Claim(items=1 + _scales(part.properties)) for part in objects.values()))
        check_value_count(sum(part.num_values for part in objects.values()))
        raw.seek(0)
        channels = [channel for group in TdmsFile.read(raw).groups() for channel in group.channels()]
        messages = list(dict.fromkeys(remark.getMessage() for remark in remarks))
        is_cut = any(message.startswith("Last segment") for message in messages)
        contents = _contents(
            [channel for channel in channels if channel.dtype.kind in "biufM" and len(channel)], is_cut
        )
    if unscaled := [remark.getMessage() for remark in remarks if remark.name == "nptdms.scaling"]:
        raise InputError(f"cannot be scaled ({unscaled[0]!r}); export it with its scales applied")
    return Contents(contents.tables, (contents.notes + messages)[:12])


class _Objects(dict):
    """npTDMS visits each channel in each segment, also where that adds no sample. This counts the visits."""

    def __init__(self, visits: int) -> None:
        self._visits, self._limit = itertools.count(), visits

    def __getitem__(self, path: str) -> Any:
        if next(self._visits) > self._limit:
            raise InputError(f"has more channels times segments than the limit of {self._limit:,}; defragment it")
        return super().__getitem__(path)


@contextmanager
def _remarks() -> Iterator[list[logging.LogRecord]]:
    """What npTDMS would print, such as that the file is cut short."""
    records: list[logging.LogRecord] = []
    log_manager.console_handler.addFilter(records.append)
    try:
        yield records
    finally:
        log_manager.console_handler.removeFilter(records.append)


def _scales(properties: dict) -> int:
    """npTDMS makes an object for each scale up to the highest number that is named."""
    numbers = [int(match[1]) for name in properties if (match := _SCALE.match(name))]
    return max([0, int(properties.get("NI_Number_Of_Scales", 0)), *numbers])


def _contents(channels: list[TdmsChannel], is_cut: bool) -> Contents:
    """The channels of one group that share their length and rate make a table."""
    check_channel_count(len(channels))
    together, notes = defaultdict(list), []
    for channel in channels:
        axis, unit = (str(channel.properties.get(key, "")) for key in ("wf_xname", "wf_xunit_string"))
        if domain := other_domain(axis, unit):
            notes.append(f"channel {channel.name!r} runs over {domain}, not time")
            continue
        step = float(channel.properties.get("wf_increment", 0)) * (seconds_per_unit(axis, unit) or 1)
        # LabVIEW writes an increment of 1 s for a channel that has no timing.
        rate = Rate(float(f"{1 / step:.12g}")) if 0 < step < 1 else None
        together[channel.group_name, len(channel), rate].append(channel)
    prefixed = len({group for group, _, _ in together}) > 1
    tables = [
        table_of(
            [(f"{group}.{c.name}" if prefixed else c.name, _numbers(c[:])) for c in members],
            rate=rate,
            units=dict(enumerate(map(_unit, members))),
            is_cut=is_cut,
        )
        for (group, _, rate), members in together.items()
    ]
    return Contents(tables, notes)


def _unit(channel: TdmsChannel) -> str:
    stated = channel.properties.get("unit_string") or channel.properties.get("NI_UnitDescription", "")
    return "s" if channel.dtype.kind == "M" else str(stated)


def _numbers(values: np.ndarray) -> np.ndarray:
    return (values - values[0]) / np.timedelta64(1, "s") if values.dtype.kind == "M" else values
