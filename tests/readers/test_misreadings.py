"""Files that could pass for another signal than they hold. Each is read as the clean one, or refused with the cause."""

import datetime
import json

import h5py
import numpy as np
import pytest
import scipy.io
import soundfile
from nptdms import ChannelObject, TdmsWriter

import jaxvib
from jaxvib.data.manifest import read_recordings
from jaxvib.errors import InputError

N = np.arange(6400)
T = N / 5000
X, Y = (np.sin(2 * np.pi * 29.5 * T + 1) * [[1], [2]] + np.random.default_rng(0).normal(0, 0.1, (2, len(N)))).round(5)


def rows(form, *columns):
    return "".join(form % row + "\n" for row in zip(*columns, strict=True))


def text(content, encoding="utf-8"):
    return ".csv", lambda path: path.write_bytes(content.encode(encoding))


def document(content):
    return ".json", lambda path: path.write_text(json.dumps(content))


def matlab(**variables):
    return ".mat", lambda path: scipy.io.savemat(path, variables)


def hdf5(attributes, **datasets):
    def write(path):
        with h5py.File(path, "w") as file:
            file.attrs.update(attributes)
            for name, (values, own) in datasets.items():
                file.create_dataset(name, data=values).attrs.update(own)

    return ".h5", write


def write_tdms(path):
    with TdmsWriter(path) as file:
        file.write_segment([ChannelObject("g", "a", X, {"wf_increment": 2e-4, "NI_UnitDescription": "mm/s"})])


@pytest.fixture
def read(tmp_path):
    def read(file, **options):
        suffix, write = file
        write(path := tmp_path / f"a{suffix}")
        return read_recordings(path, **options)[0].signal

    return read


COLUMN, TIMED = rows("%.5f", X), rows("%.4f,%.5f", T, X)
VELOCITIES = {
    "a line above": text("Unit: mm/s\nTime,Value\n" + TIMED),
    "inside the name": text("t,Velocity (mm/s) CH1\n" + TIMED),
    "among settings": document({"meta": {"unit": "mm/s", "fs": 5000}, "data": X.tolist()}),
    "of the file": hdf5({"unit": "mm/s", "fs": 5000}, v=(X, {"sensor": "A"})),
    "a description": (".tdms", write_tdms),
}


@pytest.mark.parametrize("file", VELOCITIES.values(), ids=VELOCITIES)
def test_a_stated_unit_is_found_wherever_it_stands(read, file):
    assert read(file).unit == "mm/s"
    with pytest.raises(InputError, match="the file says mm/s"):
        read(file, unit="g")


SAME = {
    "a period called rate": text("Sampling rate: 200 us\na\n" + COLUMN),
    "thousands": text("Sample rate: 5k\na\n" + COLUMN),
    "full scale": text("FS: 16 g\nSample rate: 5000 Hz\na\n" + COLUMN),
    "another rate": text("Tacho sample rate: 100 Hz\nSample rate: 5000 Hz\na\n" + COLUMN),
    "a step of frequency": text("Frequency increment: 0.001\nSample rate: 5000 Hz\na\n" + COLUMN),
    "a summary": text("Sample rate: 5000\npoint,a\n" + rows("DE,%.5f", X) + "Mean,0.001\nCount,6400\n"),
    "Shift JIS": text("時間[\N{GREEK SMALL LETTER MU}s],a\n" + rows("%.0f,%.5f", T * 1e6, X), "shift_jis"),
    "an interval": matlab(A=X, Tstart=0.0, Tinterval=2e-4),
    "a rate of its own": matlab(vib2=X, fs2=5000, vib=np.tile(Y, 2), fs=10000),
    "a unit beside the rate": document({"sampling_rate": 5, "sampling_rate_unit": "kHz", "data": X.tolist()}),
    "pandas": document({"t": dict(enumerate(T.tolist())), "x": dict(enumerate(X.tolist()))}),
    "milliseconds": hdf5({}, time=(T * 1e3, {"units": "ms"}), x=(X, {})),
}


@pytest.mark.parametrize("file", SAME.values(), ids=SAME)
def test_it_gives_the_clean_signal(read, file):
    signal = read(file, channel=0)
    assert signal.sample_rate == pytest.approx(5000)
    np.testing.assert_allclose(signal.samples, X, atol=1e-6)


KEPT = ~np.isin(N // 32, [10, 77, 150])
STAMPS = [(datetime.datetime(2024, 1, 1) + datetime.timedelta(seconds=t)).isoformat() for t in T + (N > 3000)]
REFUSED = {
    "lost packets": (text("Time (s),a\n" + rows("%.6f,%.5f", (N // 32 * 32 / 5000)[KEPT], X[KEPT])), "jumps"),
    "bursts": (text("Time (s),a\n" + rows("%.6f,%.5f", T + N // 128, X)), "jumps after sample 128"),
    "a pause": (document([{"timestamp": t, "v": x} for t, x in zip(STAMPS, X, strict=True)]), "jumps"),
    "a serial monitor": (text(rows("10:11:%06.3f -> %.4f,%.4f", 12 + T, X, Y)), "number among text"),
    "lists": (text(rows("[%.4f, %.4f, %.4f]", X, Y, Y)), "number among text"),
    "sentences": (text(rows("Acceleration X: %.4f, Y: %.4f, Z: %.4f m/s^2", X, Y, Y)), "number among text"),
    "turns": (text("time,sensor,value\n" + rows("%.6f,DE,%.5f\n%.6f,NDE,%.5f", T, X, T, Y)), "take turns"),
    "a spectrum": (hdf5({"fs": 5000}, frequency=(N / 8, {"units": "Hz"}), size=(abs(X), {})), "over frequency"),
}


@pytest.mark.parametrize(("file", "cause"), REFUSED.values(), ids=REFUSED)
def test_it_is_refused_with_the_cause(read, file, cause):
    with pytest.raises(InputError, match=cause):
        read(file, channel=0, sample_rate=5000)


@pytest.mark.parametrize("tags", ["2024-01-0{} 10:00:00,1797.5,45.2,", "170000000{},"])
def test_the_tags_of_a_snapshot_are_no_samples(read, tags):
    line = ",".join(f"{x:.5f}" for x in X) + "\n"
    signal = read(text("".join(tags.format(day) + line for day in (1, 2, 3))), channel=0, sample_rate=5000)
    np.testing.assert_allclose(signal.samples, X, atol=1e-6)


TACHOMETERS = {
    "tach": 1770 + 20 * np.sin(2 * np.pi * 3 * T),
    "speed": 2048 + 200 * np.sin(2 * np.pi * 29.5 * T),
    "speed_rad_s": 185.35 + 0.01 * Y,
}


@pytest.mark.parametrize("name", TACHOMETERS)
def test_a_rippling_speed_is_told_from_the_sine_of_a_pickup(read, name):
    signal = read(matlab(vib=X, fs=5000, **{name: TACHOMETERS[name]}), channel="vib", tacho=name)
    assert signal.rpm == pytest.approx(1770, rel=2e-3)


def test_counts_beside_a_coarse_unit_give_no_level(read):
    assert read(hdf5({"fs": 5000}, acc=((1000 * X).astype("i2"), {"units": "g"}))).unit is None
    assert read(hdf5({"fs": 5000}, acc=((1000 * X).astype("i2"), {"units": "mg"}))).unit == "mg"


def test_a_wav_file_is_read_past_a_stale_length(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", X / 4, 5000, "PCM_16")
    content = bytearray(path.read_bytes())
    content[40:44] = (2000).to_bytes(4, "little")
    path.write_bytes(content)
    assert jaxvib.inspect(path).channels[0].samples == len(X)
