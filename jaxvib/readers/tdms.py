"""National Instruments TDMS files."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from nptdms import TdmsChannel, TdmsFile

from jaxvib.readers.limits import check_channel_count, check_value_count
from jaxvib.readers.table import Contents, table_of


def read_tdms(path: Path) -> Contents:
    """The channels of one group that share their length and rate make a table."""
    with TdmsFile.open(path) as file:
        channels = [c for group in file.groups() for c in group.channels() if c.dtype.kind in "biufM" and len(c)]
        check_channel_count(len(channels))
        check_value_count(sum(map(len, channels)))
        together = defaultdict(list)
        for channel in channels:
            together[channel.group_name, len(channel), _rate(channel)].append(channel)
        prefixed = len({group for group, _, _ in together}) > 1
        tables = [
            table_of(
                [(f"{group}.{c.name}" if prefixed else c.name, _numbers(c[:])) for c in members],
                sample_rate=rate,
                units=dict(enumerate(map(_unit, members))),
            )
            for (group, _, rate), members in together.items()
        ]
    return Contents(tables)


def _rate(channel: TdmsChannel) -> float | None:
    """LabVIEW writes an increment of 1 for a channel that has no timing."""
    increment = float(channel.properties.get("wf_increment", 0))
    return float(f"{1 / increment:.12g}") if 0 < increment < 1 else None


def _unit(channel: TdmsChannel) -> str:
    return "s" if channel.dtype.kind == "M" else str(channel.properties.get("unit_string", ""))


def _numbers(values: np.ndarray) -> np.ndarray:
    return (values - values[0]) / np.timedelta64(1, "s") if values.dtype.kind == "M" else values
