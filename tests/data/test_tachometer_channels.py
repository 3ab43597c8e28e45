"""A tachometer in each of its forms, on a shaft that speeds up from 20 to 40 revolutions a second."""

import numpy as np
import pytest
import scipy.io

from jaxvib.data.manifest import read_recordings
from jaxvib.errors import InputError
from jaxvib.features.speed import steadied

RATE = 8000
TIME = np.arange(4 * RATE) / RATE
HERTZ, TURNS = 20 + 5 * TIME, 20 * TIME + 2.5 * TIME**2
SIGNAL = np.sin(2 * np.pi * 7 * TURNS)
PULSES = np.interp(np.arange(0.25, TURNS[-1], 0.5), TURNS, TIME)  # two a revolution


def read(tmp_path, variables, **columns):
    scipy.io.savemat(tmp_path / "a.mat", {"x": SIGNAL, "fs": RATE} | variables)
    columns = {"tacho": next(iter(variables)), "pulses_per_rev": 2} | columns
    return steadied(read_recordings(tmp_path / "a.mat", **columns)[0])


@pytest.mark.parametrize(
    "variables",
    [
        {"tach": PULSES},
        {"tach_ms": 1000 * PULSES},
        {"tach": np.round(RATE * PULSES)},
        {"tach": 100 + PULSES, "time": 100 + TIME},
        {"rpm": 60 * HERTZ},
        {"tach": 60 * HERTZ},
        {"speed_hz": HERTZ},
        {"shaft": {"rpm": 60 * HERTZ[40::80], "fs": 100}},
        {"rpm": 5.0 * (2 * TURNS % 1 < 0.3)},
        {"rpm": 1.65 + np.sin(4 * np.pi * TURNS)},
    ],
    ids=range(10),
)
def test_the_speed_is_its_mean_and_the_signal_is_steadied(tmp_path, variables):
    signal = read(tmp_path, variables).signal
    assert (signal.rpm, len(signal.samples)) == (pytest.approx(1800, rel=1e-3), len(SIGNAL))
    power = np.abs(np.fft.rfft(signal.samples)) ** 2
    assert power[7 * 30 * 4] > 0.95 * power.sum()


@pytest.mark.parametrize("variables", [{"tach": PULSES}, {"rpm": 60 * HERTZ}])
def test_a_span(tmp_path, variables):
    assert read(tmp_path, variables, start=2, stop=3).signal.rpm == pytest.approx(60 * 32.5, rel=1e-3)


def test_pulse_times_in_a_short_column_of_a_table(tmp_path):
    pulses = [*map(str, PULSES), *[""] * len(TIME)]
    (tmp_path / "a.csv").write_text("x,tach\n" + "".join(f"{x},{t}\n" for x, t in zip(SIGNAL, pulses, strict=False)))
    (recording,) = read_recordings(tmp_path / "a.csv", sample_rate=RATE, tacho="tach", pulses_per_rev=2)
    assert recording.signal.rpm == pytest.approx(1800, rel=1e-3)


@pytest.mark.parametrize("ripple", [0, 2])
def test_a_steady_speed_leaves_the_signal_alone(tmp_path, ripple):
    signal = read(tmp_path, {"speed": 1480 + ripple * np.sin(9 * np.pi * TIME)}).signal
    assert signal.rpm == pytest.approx(1480)
    np.testing.assert_array_equal(signal.samples, SIGNAL)


def test_a_low_speed_with_no_unit_is_refused(tmp_path):
    with pytest.raises(InputError, match="name a speed's unit"):
        read(tmp_path, {"speed": HERTZ})
