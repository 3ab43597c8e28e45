"""Cut files, uneven times and blank ends: read rightly with a note, or refused with the remedy."""

import re

import nptdms
import numpy as np
import pytest
import pyuff
import soundfile

import jaxvib
from jaxvib.data.manifest import read_recordings
from jaxvib.errors import InputError
from jaxvib.readers import text

NOISE = np.random.default_rng(0).normal(size=9000).astype(np.float32) / 1e4
RANDOM = np.random.default_rng(1)


def read(path, **columns):
    return read_recordings(path, **columns)[0]


def write_tdms(path, **properties):
    with nptdms.TdmsWriter(path) as writer:
        for part in np.array_split(NOISE, 4):
            writer.write_segment([nptdms.ChannelObject("rig", "x", part, {"wf_increment": 2e-4} | properties)])


def cut_to_a_third(write):
    def cut(path):
        write(path)
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])

    return cut


def cut_text(spelling, characters):
    lines = "".join(f"{n / 5000:.4f},{x:{spelling}}\n" for n, x in enumerate([*NOISE, 9.87654e-5]))
    return lambda path: path.write_text(f"time,x\n{lines}"[:-characters])


CUT = {
    **{
        f"a.{kind}": cut_to_a_third(lambda p: soundfile.write(p, NOISE, 5000, "FLOAT"))
        for kind in ("wav", "rf64", "w64")
    },
    "a.tdms": cut_to_a_third(write_tdms),
    "exponent.csv": cut_text(".6e", 2),
    "bare_exponent.csv": cut_text(".6e", 3),
    "shortest.csv": cut_text(".7g", 5),
    "fixed.csv": cut_text(".11f", 4),
}


@pytest.mark.parametrize("name", CUT)
def test_a_cut_file_is_refused_with_the_stop_that_reads_it(tmp_path, name):
    CUT[name](path := tmp_path / name)
    with pytest.raises(InputError, match="is cut short") as caught:
        jaxvib.diagnose(path, rpm=1800, bearing="6205")
    samples = read(path, stop=re.search(r"--stop (\S+)", str(caught.value))[1]).signal.samples
    assert len(samples) == len(NOISE) if "csv" in name else 2900 < len(samples) <= 3000
    np.testing.assert_allclose(samples, NOISE[: len(samples)], rtol=1e-6, atol=1e-11)
    assert jaxvib.inspect(path).channels[0].flags[0].startswith("cut short")


@pytest.mark.parametrize("spelling", [".6e", ".7g", ".11f"])
def test_a_text_without_a_last_line_end_is_whole(tmp_path, spelling):
    cut_text(spelling, 1)(tmp_path / "a.csv")
    assert len(read(tmp_path / "a.csv").signal.samples) == len(NOISE) + 1


@pytest.mark.parametrize(("riff", "data"), [(0, 0), (36, 0), (2**32 - 1, 2**32 - 1), (0x7FFFF024, 0x7FFFF000)])
def test_a_recorders_unfilled_length_is_no_cut(tmp_path, riff, data):
    soundfile.write(path := tmp_path / "a.wav", counts := (NOISE * 1e7).astype(np.int16), 5000)
    content = bytearray(path.read_bytes())
    content[4:8], content[40:44] = riff.to_bytes(4, "little"), data.to_bytes(4, "little")
    path.write_bytes(content)
    np.testing.assert_array_equal(read(path).signal.samples, counts / 2**15)


def tone(times):
    return np.sin(2 * np.pi * 11 * times)


@pytest.fixture
def logged(tmp_path):
    def log(stamps, values, name="time", spelling="%.6f"):
        np.savetxt(tmp_path / "a.csv", np.c_[stamps, values], [spelling, "%.9f"], ",", header=f"{name},x")
        return tmp_path / "a.csv"

    return log


@pytest.mark.parametrize(
    "kept",
    [RANDOM.random(4000) > 0.1, np.arange(4000) % 10 != 5, np.arange(4000) // 12 != 99, np.arange(70000) != 69000],
    ids=["at random", "every tenth", "a dozen", "late"],
)
def test_dropped_samples_are_filled_in_at_the_true_rate(logged, kept, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_CHARACTERS", 2**14)
    times = np.flatnonzero(kept) / 5000
    recording = read(logged(times, tone(times)))
    assert (recording.signal.sample_rate, recording.notes) == (5000, ["dropped samples were filled in"])
    np.testing.assert_allclose(recording.signal.samples, tone(np.arange(times[0], times[-1] + 1e-4, 2e-4)), atol=5e-3)


@pytest.mark.parametrize("kept", [RANDOM.random(4000) > 0.35, np.arange(4000) // 40 != 9, np.arange(9000) % 900 < 512])
def test_too_many_dropped_samples_are_a_gap(logged, kept):
    with pytest.raises(InputError, match="jumps after sample"):
        read(logged(times := np.flatnonzero(kept) / 5000, tone(times)))


@pytest.mark.parametrize("within", [0, 2e-5])
@pytest.mark.parametrize("packet", [10, 32, 200])
def test_stamps_by_the_packet_give_the_mean_rate_and_move_no_sample(logged, packet, within):
    rows = np.arange(12000)
    arrivals = (rows // packet + RANDOM.uniform(0, 0.1, len(rows))[rows // packet]) * packet / 5000
    recording = read(logged(arrivals + rows % packet * within, values := tone(rows / 5000)))
    assert recording.signal.sample_rate == pytest.approx(5000, rel=1e-3)
    np.testing.assert_allclose(recording.signal.samples, values, atol=1e-9)


@pytest.mark.parametrize(("name", "unit", "stated"), [("time", 1, None), ("", 1, None), ("time", 1e3, 500)])
def test_uneven_times_are_resampled_to_their_mean_rate(logged, name, unit, stated, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_CHARACTERS", 2**14)
    monkeypatch.setattr("jaxvib.readers.channels._HEAD_ROWS", 2000)
    times = np.cumsum(np.random.default_rng(2).choice([1e-4, 2e-3, 4e-3], 3000))
    recording = read(logged(unit * times, tone(times), name), sample_rate=stated)
    samples, rate = recording.signal.samples, recording.signal.sample_rate
    assert rate == pytest.approx(1999 / (times[1999] - times[0]), rel=1e-4)
    np.testing.assert_allclose(samples, tone(times[0] + np.arange(len(samples)) / rate), atol=0.05)
    assert "uneven" in recording.notes[0]


@pytest.mark.parametrize("name", ["", "time"])
@pytest.mark.parametrize(("rate", "unit"), [(5000.5, 1e6), (25600, 1e3), (200_000, 1e3), (12000, 1 / 60)])
def test_a_stated_rate_outranks_a_guess_at_the_unit(logged, name, rate, unit):
    path = logged(np.arange(9000) / rate * unit, NOISE, name, "%.9g")
    assert read(path, sample_rate=rate).signal.sample_rate == rate


def test_a_stated_rate_that_fits_no_unit_of_time_is_refused(logged):
    with pytest.raises(InputError, match="given as 12000 Hz, but the file says 5000 Hz"):
        read(logged(np.arange(9000) / 5000, NOISE), sample_rate=12000)


def write_uff(path, unit, kind=17):
    function = pyuff.prepare_58(
        binary=0, func_type=1, data=NOISE.astype(float), x=np.arange(len(NOISE)) * 0.2, rsp_node=1, rsp_dir=1,
        ref_node=1, ref_dir=1, abscissa_spacing=1, abscissa_spec_data_type=kind, abscissa_axis_units_lab=unit,
        ordinate_spec_data_type=12, orddenom_spec_data_type=0,
    )  # fmt: skip
    pyuff.UFF(str(path)).write_sets(function, mode="overwrite")


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.uff", lambda p, u: write_uff(p, u, 0)),
        ("a.tdms", lambda p, u: write_tdms(p, wf_increment=0.2, wf_xunit_string=u)),
    ],
)
def test_the_unit_of_the_abscissa_counts(tmp_path, name, write):
    write(tmp_path / name, "ms")
    assert read(tmp_path / name).signal.sample_rate == 5000
    for unit, domain in [("Hz", "frequency"), ("deg", "angle"), ("rev", "angle")]:
        write(tmp_path / name, unit)
        with pytest.raises(InputError, match=f"no time signal: .* {domain}"):
            read(tmp_path / name, sample_rate=5000)


def test_a_few_blanks_at_the_ends_are_left_out_and_every_verdict_says_so(tmp_path):
    np.save(path := tmp_path / "a.npy", np.r_[np.nan, NOISE, np.nan, np.nan])
    np.testing.assert_array_equal(read(path, sample_rate=5000).signal.samples, NOISE)
    (diagnosis,) = jaxvib.diagnose(path, sample_rate=5000, rpm=1800, bearing="6205")
    assert diagnosis.reason.endswith("3 blank sample(s) at an end were left out")
    np.save(path, np.r_[NOISE, [np.nan] * 17])
    with pytest.raises(InputError, match=r"--stop 1\.8$"):
        read(path, sample_rate=5000)


def test_a_file_is_parsed_once_for_all_its_channels(tmp_path, monkeypatch):
    np.savetxt(tmp_path / "a.csv", NOISE.reshape(-1, 3), delimiter=",")
    (tmp_path / "m.csv").write_text("path,channel\na.csv,0\na.csv,1\na.csv,2\n")
    rows, loadtxt = [], np.loadtxt
    monkeypatch.setattr(np, "loadtxt", lambda lines, **how: rows.append(len(lines)) or loadtxt(lines, **how))
    assert len(jaxvib.diagnose(tmp_path / "m.csv", sample_rate=5000, rpm=1800, bearing="6205")) == 3
    assert sum(rows) == 3000
