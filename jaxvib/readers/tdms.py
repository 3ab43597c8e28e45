"""National Instruments TDMS files."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from nptdms import TdmsChannel, TdmsFile
from nptdms.log import log_manager

from jaxvib.errors import InputError
from jaxvib.readers.limits import Claim, check_channel_count, check_claims, check_value_count
from jaxvib.readers.table import Contents, Table, table_of

_SCALE = re.compile(r"NI_Scale\[(\d+)\]")


def read_tdms(path: Path) -> Contents:
    # Given a path, npTDMS would trust an index file beside it, which may be stale.
    with _remarks() as remarks, path.open("rb") as raw, TdmsFile.open(raw) as file:
        channels = [channel for group in file.groups() for channel in group.channels()]
        check_claims(path, (Claim(items=_scales(part.properties)) for part in [file, *file.groups(), *channels]))
        tables = _tables([channel for channel in channels if channel.dtype.kind in "biufM" and len(channel)])
    if unscaled := [remark.getMessage() for remark in remarks if remark.name == "nptdms.scaling"]:
        raise InputError(f"cannot be scaled ({unscaled[0]!r}); export it with its scales applied")
    return Contents(tables, list(dict.fromkeys(remark.getMessage() for remark in remarks))[:12])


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


def _tables(channels: list[TdmsChannel]) -> list[Table]:
    """The channels of one group that share their length and rate make a table."""
    check_channel_count(len(channels))
    check_value_count(sum(map(len, channels)))
    together = defaultdict(list)
    for channel in channels:
        together[channel.group_name, len(channel), _rate(channel)].append(channel)
    prefixed = len({group for group, _, _ in together}) > 1
    return [
        table_of(
            [(f"{group}.{c.name}" if prefixed else c.name, _numbers(c[:])) for c in members],
            sample_rate=rate,
            units=dict(enumerate(map(_unit, members))),
        )
        for (group, _, rate), members in together.items()
    ]


def _rate(channel: TdmsChannel) -> float | None:
    """LabVIEW writes an increment of 1 for a channel that has no timing."""
    increment = float(channel.properties.get("wf_increment", 0))
    return float(f"{1 / increment:.12g}") if 0 < increment < 1 else None


def _unit(channel: TdmsChannel) -> str:
    return "s" if channel.dtype.kind == "M" else str(channel.properties.get("unit_string", ""))


def _numbers(values: np.ndarray) -> np.ndarray:
    return (values - values[0]) / np.timedelta64(1, "s") if values.dtype.kind == "M" else values
