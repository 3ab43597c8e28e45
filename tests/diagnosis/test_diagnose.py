"""The command and the function, from files to files."""

import csv
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import jaxvib
from jaxvib.cli.program import main
from jaxvib.data.simulator import Rig

PHYSICS = {"sample_rate": 12000, "rpm": 1770, "bearing": "6205"}


def samples(label, **settings):
    return Rig(3).record(label, **{"seconds": 3, "rpm": 1770} | settings).signal.samples


def read(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def plant(tmp_path, monkeypatch):
    """A fan that stays sound, and a pump whose outer race fails. Rows are not in time order."""
    monkeypatch.chdir(tmp_path)
    rows = [
        ("fan.wav", "healthy", "fan", "2025-01-05"),
        ("=late.wav", "outer", "<b>pump</b>", "2025-03-01"),
        ("early.wav", "healthy", "<b>pump</b>", "2025-01-01"),
    ]
    lines = ["path,asset,time,rpm,bearing,unit"]
    for seed, (name, label, asset, time) in enumerate(rows):
        soundfile.write(name, samples(label, seed=seed) / 50, 12000, "FLOAT")
        lines.append(f"{name},{asset},{time},1770,6205,g")
    (tmp_path / "m.csv").write_text("\n".join(lines))
    return tmp_path


def test_table_and_report(plant):
    assert main(["diagnose", "--manifest", "m.csv", "--output", "p.csv", "--report", "r.html"]) == 0
    rows = read(plant / "p.csv")
    assert list(rows[0])[:5] == ["path", "channel", "label", "confidence", "reason"]
    assert [(row["path"], row["label"]) for row in rows] == [
        ("fan.wav", "healthy"),
        ("'=late.wav", "outer"),
        ("early.wav", "healthy"),
    ]
    assert [(row["state"], row["component"], row["point"], row["zone"]) for row in rows[:2]] == [
        ("ok", "", "0", "A"),
        ("alert", "bearing", "0", "A"),
    ]
    assert float(rows[1]["outer_db"]) > float(rows[2]["outer_db"]) + 10
    page = (plant / "r.html").read_text()
    assert "<b>pump</b>" not in page
    assert page.index("&lt;b&gt;pump") < page.index(">fan<")
    assert [page.count(f'{kind}">') for kind in ("envelope spectrum", "velocity spectrum", "waveform")] == [3, 2, 2]
    assert page.count('aria-label="Velocity') == 1
    assert "http" not in page


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (["fan.wav", "--rpm", "1800-1200"], "is no range"),
        (["fan.wav", "--machine", "pump 3"], "belongs under asset"),
        (["fan.wav", "--machine-class", "huge"], "medium-rigid"),
        (["fan.wav", "gone.wav", "--rpm", "1770", "--bearing", "6205"], "gone.wav"),
        (["--manifest", "m.csv", "--baseline", "fan.wav"], "spell asset alike"),
        (["--manifest", "m.csv", "--output", "m.csv"], "in use"),
        (["--manifest", "m.csv", "--output", "fan.wav/p.csv"], "fan.wav"),
    ],
)
def test_a_mistake_exits_2_and_writes_nothing(plant, capsys, words, remedy):
    before = set(plant.iterdir())
    assert main(["diagnose", "--output", "p.csv", "--report", "r.html", *words]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert remedy in line
    assert set(plant.iterdir()) == before


def test_keep_going(plant):
    (plant / "early.wav").write_bytes(b"RIFF")
    assert main(["diagnose", "--manifest", "m.csv", "--output", "p.csv", "--report", "r.html", "--keep-going"]) == 0
    rows = read(plant / "p.csv")
    assert [row["label"] for row in rows] == ["healthy", "outer", "unknown"]
    assert rows[2]["outer_db"] == ""


def test_the_command_imports_no_slow_library(plant):
    code = "import sys, jaxvib.cli.program as cli; cli.main(); print(bool({'jax', 'scipy.signal'} & {*sys.modules}))"
    words = ["diagnose", "m.csv", "--output", "p.csv", "--report", "r.html"]
    result = subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True, check=True)
    assert result.stdout.splitlines() == ["p.csv: 2 healthy, 1 outer", "False"]


@pytest.mark.parametrize(("unit", "mm_s2"), [("g", 9806.65), ("m/s2", 1000.0)])
def test_velocity_is_that_of_the_tones_within_the_band(unit, mm_s2):
    time = np.arange(30000) / 12000
    tones = 5 + sum(np.sin(2 * np.pi * hertz * time) for hertz in (3, 47.3, 2000))
    (diagnosis,) = jaxvib.diagnose(tones, unit=unit, **PHYSICS)
    assert diagnosis.velocity == pytest.approx(mm_s2 / (2 * np.pi * 47.3) / np.sqrt(2), rel=0.005)
    assert jaxvib.diagnose(tones, **PHYSICS)[0].velocity is None


def test_a_baseline_clears_old_lines_and_names_new_ones():
    def labels(now, before):
        return [jaxvib.diagnose(now, baseline=baseline, **PHYSICS)[0].label for baseline in (None, before)]

    good = samples("healthy")
    assert labels(samples("healthy", seed=1), good) == ["healthy", "healthy"]
    assert labels(samples("outer", seed=1), samples("outer")) == ["outer", "healthy"]
    assert labels(samples("outer"), samples("outer", severity=0.4)) == ["outer", "outer"]
    faint, long_good = samples("outer", severity=0.25, seconds=10), samples("healthy", seconds=10)
    assert labels(faint, long_good) == ["healthy", "outer"]


def test_a_baseline_gives_the_rise_in_velocity():
    good = samples("healthy")
    (diagnosis,) = jaxvib.diagnose(3 * good, baseline=good, unit="g", **PHYSICS)
    assert diagnosis.rise_db["velocity"] == pytest.approx(20 * np.log10(3))
    assert "3.0 times" in diagnosis.reason


def test_memory_does_not_grow_with_length(tmp_path):
    def peak(repeats):
        soundfile.write(tmp_path / "long.wav", np.tile(samples("outer") / 50, repeats), 12000)
        tracemalloc.start()
        jaxvib.diagnose(tmp_path / "long.wav", unit="g", **PHYSICS)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(240) < 1.2 * peak(80)


@pytest.mark.parametrize(
    ("file", "columns", "label"),
    [
        ("cwru/97.mat", {"channel": "DE", "sample_rate": 48000, "rpm": 1797}, "healthy"),
        ("cwru/105.mat", {"channel": "DE", "rpm": 1797}, "inner"),
        ("cwru/130.mat", {"channel": "DE", "rpm": 1750}, "outer"),
        ("cwru/222.mat", {"channel": "DE", "rpm": 1797}, "ball"),
        ("hit_sm/Self-built dataset/Normal_1200.mat", {"sample_rate": 51200, "rpm": 1200}, "unknown"),
    ],
)
def test_real_recordings(real_data, file, columns, label):
    assert jaxvib.diagnose(real_data / file, **PHYSICS | columns)[0].label == label


def test_a_signal_or_a_recording_takes_keywords_in_place_of_its_own():
    recording = Rig(3).record("outer", seconds=3, rpm=1770, velocity=1)
    assert jaxvib.diagnose(recording.signal)[0].label == "outer"
    bare = jaxvib.Signal(recording.signal.samples, 12000)
    for thing in (bare, jaxvib.Recording(replace(bare, rpm=900.0, bearing="ZA-2115"))):
        (answer,) = jaxvib.diagnose(thing, rpm=1770, bearing="6205", unit="g", asset="pump")
        assert (answer.label, answer.asset, answer.velocity > 0) == ("outer", "pump", True)
    with pytest.raises(jaxvib.InputError, match="is at 12000 Hz, not 48000"):
        jaxvib.diagnose(recording, sample_rate=48000)


def test_thresholds_of_the_users_own():
    strict = jaxvib.Thresholds(min_depth=9, firm_depth=9, tall_depth=9)
    assert jaxvib.diagnose(samples("outer"), thresholds=strict, **PHYSICS)[0].state == "watch"


def test_the_plot_shows_the_spectrum_that_was_judged(tmp_path, monkeypatch):
    drawn = []
    monkeypatch.setattr("jaxvib.reports.signals.plot_signals", lambda channels, _: drawn.extend(channels))
    jaxvib.inspect(samples("inner", seconds=50), plot=tmp_path / "a.png", **PHYSICS)
    np.testing.assert_allclose(
        drawn[0].envelope.db, jaxvib.diagnose(samples("inner", seconds=50), **PHYSICS)[0].envelope.db, atol=1e-3
    )
