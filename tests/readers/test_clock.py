from datetime import datetime, timedelta

import numpy as np
import pytest
from readers.fuzzing import ROUNDS, outcomes

from jaxvib.readers.files import open_array, open_file


@pytest.fixture
def channel_beside(tmp_path):
    """The one channel of a table whose other column holds `cells`."""

    def read(name, cells):
        noise = np.random.default_rng(0).normal(size=len(cells))
        lines = [f"{name};x"] * bool(name) + [f"{cell};{x:.3f}" for cell, x in zip(cells, noise, strict=True)]
        (tmp_path / "a.csv").write_text("\n".join(lines))
        (channel,) = open_file(tmp_path / "a.csv").channels
        return channel

    return read


def gaps(channel):
    found, seen = [], 0
    for block in channel.blocks():
        found += (block.gaps + seen).tolist()
        seen += len(block.samples)
    return found


@pytest.mark.parametrize("rate", [952, 12000, 25600, 51200])
@pytest.mark.parametrize("spelling", [".3f", ".4f", ".6f", ".4g", ".18e"])
def test_a_rounded_time_column_gives_the_true_rate_and_no_gap(channel_beside, rate, spelling):
    channel = channel_beside("time", [format(i / rate, spelling) for i in range(12000)])
    assert channel.sample_rate == pytest.approx(rate, rel=2e-4)
    assert gaps(channel) == []


@pytest.mark.parametrize(
    ("name", "step", "rate"),
    [
        ("", 1e-3, 1000),
        ("Zeit [s]", 1e-3, 1000),
        ("Time (ms)", 0.5, 2000),
        ("timestamp_us", 50, 20000),
        ("time", 50, None),
        ("sample", 1, None),
        ("", 1, None),
        ("czas", 1e-3, 1000),
        ("time", 0.2, None),
        ("travel (mm)", 1e-3, None),
    ],
)
def test_only_a_time_of_known_unit_gives_a_rate(channel_beside, name, step, rate):
    assert channel_beside(name, [round(i * step, 9) for i in range(200)]).sample_rate == rate


@pytest.mark.parametrize("spelling", ["%Y-%m-%dT%H:%M:%S.%fZ", "%d.%m.%Y %H:%M:%S,%f", "%H:%M:%S.%f"])
def test_time_stamps_across_midnight(channel_beside, spelling):
    times = [datetime(2025, 1, 31, 23, 59, 59) + timedelta(microseconds=500 * i) for i in range(3000)]
    channel = channel_beside("when", [time.strftime(spelling) for time in times])
    assert (channel.sample_rate, gaps(channel)) == (2000, [])


@pytest.mark.parametrize("rate", [100, 5000])
def test_stamps_in_whole_seconds_show_no_false_gap(channel_beside, rate):
    assert gaps(channel_beside("time (s)", [(i + 37) // rate for i in range(12000)])) == []


def test_jitter_is_no_gap(channel_beside):
    times = (np.arange(5000) + np.random.default_rng(1).uniform(-0.45, 0.45, 5000)) / 1000
    channel = channel_beside("t", times)
    assert (channel.sample_rate, gaps(channel)) == (1000, [])


def test_gaps_are_found_in_any_block_and_leave_the_rate_alone(channel_beside):
    rows = np.r_[0:100, 120:70000, 90000:100000, 0:50]
    channel = channel_beside("time", [f"{row / 25600:.8f}" for row in rows])
    assert (channel.sample_rate, gaps(channel)) == (25600, [100, 69980, 79980])


def test_a_rising_quantity_is_no_clock(channel_beside):
    channel = channel_beside("temperature", 20 + np.cumsum(np.random.default_rng(2).exponential(size=500) ** 3))
    assert (channel.sample_rate, gaps(channel)) == (None, [])


def test_two_times_that_disagree_give_no_rate(channel_beside):
    assert channel_beside("time a;time b", [f"{i / 1000};{i / 2000}" for i in range(99)]).sample_rate is None
    assert channel_beside("time a;time b", [f"{i / 1000};{i / 1000}" for i in range(99)]).sample_rate == 1000


def test_any_column_beside_a_signal_is_read_or_refused():
    rng = np.random.default_rng(0)

    def tables():
        for _ in range(600 * ROUNDS):
            rows = rng.choice([1, 2, 3, 20, 99])
            times = np.cumsum(rng.choice([0, 1, 1, 1, 2, -1, -86400][: rng.integers(2, 8)], rows), dtype=float)
            times *= rng.choice([1, 1e-3, 1e-3, 1e-9, 1e-320, 1e300])
            times[rng.integers(rows, size=rng.integers(3))] = rng.choice([np.nan, np.inf, 1e308, -1e308, 0])
            name = str(rng.choice(["time", "time_ns", "index", "x"]))
            yield np.rec.fromarrays([times, rng.normal(size=rows)], names=[name, "y"])

    def read(table):
        for channel in open_array(table).channels:
            assert all(0 < gap < len(table) for gap in gaps(channel))

    assert outcomes(read, tables()) == {"read", "refused"}
