"""Absolute levels: right in any unit, or not given."""

import numpy as np
import pytest
import soundfile

import jaxvib
from jaxvib.errors import InputError

RATE = 8000
TIME = np.arange(4 * RATE) / RATE


def imbalance(rpm=1480):
    """7.1 mm/s RMS at the shaft's rate: the velocity in mm/s, and the acceleration in g."""
    omega = 2 * np.pi * rpm / 60
    return 7.1 * 2**0.5 * np.sin(omega * TIME), 7.1 * 2**0.5 * omega * np.cos(omega * TIME) / 9806.65


MM_S, G = imbalance()


def diagnosed(source, rpm=1480, **columns):
    return jaxvib.diagnose(source, sample_rate=RATE, rpm=rpm, bearing="6205", **columns)[0]


@pytest.fixture
def table(tmp_path):
    def save(name, values):
        np.savetxt(tmp_path / "a.csv", values, header=name)
        return tmp_path / "a.csv"

    return save


@pytest.mark.parametrize(
    ("name", "values", "columns"),
    [
        ("x", G, {"unit": "G"}),
        ("x", MM_S, {"unit": "mm/s"}),
        ("x", MM_S / 25.4, {"unit": "ips"}),
        ("x (in/s)", MM_S / 25.4, {}),
        ("velocity_mm_s", MM_S, {}),
        ("x [mg]", np.round(1000 * G), {}),
        ("x (V)", G / 10, {"unit": "g", "scale": 10}),
        ("x (g)", G, {"unit": "m/s²", "scale": 9.80665}),
        ("x", np.round(2048 + 4096 * G), {"unit": "g", "scale": 1 / 4096}),
    ],
    ids=range(9),
)
def test_the_velocity_in_any_unit(table, name, values, columns):
    assert diagnosed(table(name, values), **columns).velocity == pytest.approx(7.1, rel=0.01)


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("x (mm/s)", {"unit": "g"}),
        ("x (mm/s)", {"unit": "g", "scale": 2}),
        ("velocity_mm_s", {"unit": "g"}),
        ("x (m/s^2)", {"unit": "g"}),
        ("x (V)", {"unit": "g"}),
    ],
)
def test_a_unit_that_contradicts_the_files(table, name, columns):
    with pytest.raises(InputError, match="unit is given as g, but the file says"):
        diagnosed(table(name, MM_S), **columns)


@pytest.mark.parametrize(("subtype", "counts"), [("PCM_16", 2**15), ("PCM_24", 2**23)])
def test_whole_number_audio_needs_its_full_scale_or_its_step(tmp_path, subtype, counts):
    soundfile.write(path := tmp_path / "pump.wav", G / 50, RATE, subtype)
    unscaled = diagnosed(path, unit="g")
    assert (unscaled.velocity, unscaled.reason.endswith("give scale")) == (None, True)
    for scale in (50, 50 / counts):
        assert diagnosed(path, unit="g", scale=scale).velocity == pytest.approx(7.1, rel=0.01)


def test_counts_in_a_table_or_an_array_have_no_level(table):
    counts = np.round(4096 * G).astype(np.int16)
    assert diagnosed(table("x", counts), unit="g").velocity is diagnosed(counts, unit="g").velocity is None
    assert diagnosed(counts, unit="g", scale=1 / 4096).velocity == pytest.approx(7.1, rel=0.01)


@pytest.mark.parametrize("rpm", [125, 300, 490, 600, 610, 680, 3000])
def test_the_band_holds_the_shafts_line_at_any_speed(rpm):
    assert diagnosed(imbalance(rpm)[1], rpm, unit="g").velocity == pytest.approx(7.1, rel=0.02)
