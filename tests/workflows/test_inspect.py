import argparse
import json

import numpy as np
import pytest
from matplotlib.image import imread

from jaxvib.cli import inspect as command
from jaxvib.cli.columns import add_column_flags
from jaxvib.errors import InputError
from jaxvib.workflows.inspect import inspect

NOISE = np.random.default_rng(0).normal(size=8000)
TIME = np.arange(len(NOISE)) / 4000


def run(*arguments):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    add_column_flags(parser)
    command.run(parser.parse_args(list(map(str, arguments))))


@pytest.fixture
def table(tmp_path):
    columns = np.c_[TIME, 3 + NOISE, np.zeros_like(TIME), TIME * 25 % 1 < 0.5]
    np.savetxt(tmp_path / "a.csv", columns, delimiter=";", header="time;x $_$ [g];dead;key", comments="")
    return tmp_path / "a.csv"


def test_json(table, capsys):
    run(table, "--json")
    first, *others = json.loads(capsys.readouterr().out)["channels"]
    assert [channel["name"] for channel in others] == ["dead", "key"]
    assert (first["name"], first["samples"], first["sample_rate"]) == ("x $_$ [g]", 8000, 4000)
    assert (first["mean"], first["rms"]) == pytest.approx((3 + NOISE.mean(), np.mean((3 + NOISE) ** 2) ** 0.5))


def test_text_says_how_the_file_was_read(table, capsys):
    run(table, "--tacho", "key")
    text = capsys.readouterr().out
    for part in ["semicolons", "'time' is the time, at 4000 Hz", "1500.0 rpm", "DC offset", "dead: dead channel"]:
        assert part in text


def test_statistics_over_several_blocks():
    samples = 1e8 + np.resize(NOISE, 1_200_000) + np.arange(1_200_000) // 600_000
    (channel,) = inspect(samples).channels
    assert (channel.samples, channel.sample_rate) == (len(samples), None)
    assert (channel.mean, channel.rms) == pytest.approx((samples.mean(), np.mean(samples**2) ** 0.5), rel=1e-13)


def test_a_span_of_one_channel(table):
    (channel,) = inspect(table, channel=0, start=0.5, stop=1).channels
    assert (channel.samples, channel.mean) == (2000, pytest.approx(3 + NOISE[2000:4000].mean()))


@pytest.mark.parametrize(
    ("array", "kinds"),
    [
        (NOISE, []),
        (np.round(3 * NOISE), []),
        (np.round(1000 * np.sin(2 * np.pi * 50 * TIME)), []),
        (np.minimum(NOISE, 2.5), ["clipping"]),
        (NOISE + 2, ["DC offset"]),
        (np.full(99, 2.0), ["dead channel"]),
        (np.r_[NOISE, np.nan], ["gap"]),
        (np.full(9, np.nan), ["gap", "dead channel"]),
        (np.r_[NOISE, np.zeros(200), NOISE], ["gap"]),
        (np.c_[TIME + (TIME > 1), NOISE], ["gap"]),
    ],
)
def test_flags(array, kinds):
    inspection = inspect(array)
    assert [flag.split(":")[0] for flag in inspection.channels[0].flags] == kinds
    json.dumps(inspection.to_json(), allow_nan=False)


def test_the_plot_shows_fault_lines(table, tmp_path):
    run(table, "--plot", tmp_path / "a.png", "--tacho", "key", "--bearing", "6205")
    pixels = np.round(255 * imread(tmp_path / "a.png")[..., :3])
    assert ((pixels[..., 0] > 200) & (pixels[..., 1] < 160) & (pixels[..., 2] < 90)).sum() > 100  # vermilion


def test_a_plot_needs_a_rate_and_a_pictures_suffix(tmp_path):
    with pytest.raises(InputError, match="sample rate"):
        inspect(NOISE, plot=tmp_path / "a.png")
    with pytest.raises(InputError, match="this suffix"):
        inspect(NOISE, sample_rate=4000, plot=tmp_path / "a.csv")


def test_samples_too_small_to_square():
    (channel,) = inspect(np.tile([1e-300, 3e-300], 50)).channels
    assert channel.mean == pytest.approx(2e-300, rel=1e-9, abs=0)
