import subprocess
import sys
from pathlib import Path

import duckdb
import nptdms
import numpy as np
import openpyxl
import pytest
import scipy.io
import soundfile
from readers.writers import columns, write_mat73, write_uff

from jaxvib.errors import InputError
from jaxvib.readers.files import open_array, open_file

RATE = 25600
# Multiples of 2^-10, which every format keeps exactly.
VALUES = np.random.default_rng(0).integers(-1000, 1000, size=(301, 2)) / 1024
X, Y = VALUES.T
TIME = np.arange(len(X)) / RATE


def write_parquet(path):
    database = duckdb.connect()
    database.register("samples", {"t": TIME, "x": X.copy(), "y": Y.copy()})
    database.sql("SELECT *, 'ok' AS state FROM samples").write_parquet(str(path))


def write_xlsx(path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Measured by", "Zoë"])
    sheet = workbook.create_sheet("data")
    for row in [["Pump 3"], [], ["time", "x", "y"], ["s", "g", "g"], *np.c_[TIME, VALUES].tolist()]:
        sheet.append(row)
    workbook.save(path)


def write_tdms(path):
    channels = [nptdms.ChannelObject("rig", n, v, {"wf_increment": 1 / RATE}) for n, v in [("x", X), ("y", Y)]]
    with nptdms.TdmsWriter(path) as writer:
        writer.write_segment(channels)


FUNCTIONS = [("x", X, 1), ("spectrum", X, 2), ("y", Y, 1)]
XY, NUMBERED = ["x", "y"], ["0", "1"]
FILES = {
    "v5.mat": (lambda p: scipy.io.savemat(p, {"x": X, "y": Y, "Fs": RATE, "gains": [1, 2]}), XY),
    "nested.mat": (
        lambda p: scipy.io.savemat(p, {"rig": {"sr": RATE, "de": {"x": X, "y": Y}}}, do_compression=True),
        ["rig.de.x", "rig.de.y"],
    ),
    "matrix.mat": (lambda p: scipy.io.savemat(p, {"m": np.c_[TIME, VALUES]}), ["m[1]", "m[2]"]),
    "cells.mat": (
        lambda p: scipy.io.savemat(p, {"dt": 1 / RATE, "s": np.array([{"v": X}, {"v": Y}])}),
        ["s[0].v", "s[1].v"],
    ),
    "v73.mat": (
        lambda p: write_mat73(p, {"r/y": {"data": Y[None]}, "r/x": {"data": X[None]}, "fs": {"data": [[RATE]]}}),
        ["r.x", "r.y"],
    ),
    "a.WAV": (lambda p: soundfile.write(p, VALUES, RATE, "FLOAT"), NUMBERED),
    "a.flac": (lambda p: soundfile.write(p, (VALUES * 2**15).astype(np.int16), RATE), NUMBERED),
    "tall.npy": (lambda p: np.save(p, np.c_[TIME, VALUES]), NUMBERED),
    "wide.npy": (lambda p: np.save(p, np.array([TIME, X, Y], ">f8")), NUMBERED),
    "fields.npy": (lambda p: np.save(p, np.rec.fromarrays([TIME, X, Y], names="t,x,y")), XY),
    "rate.npz": (lambda p: np.savez_compressed(p, x=X, y=Y, sample_rate=RATE, note="text"), XY),
    "time.npz": (lambda p: np.savez(p, x=X, time=TIME, y=Y), XY),
    "a[1].parquet": (write_parquet, XY),
    "a.xlsx": (write_xlsx, XY),
    "a.tdms": (write_tdms, XY),
    "text.uff": (lambda p: write_uff(p, FUNCTIONS, RATE, binary=0), XY),
    "binary.uff": (lambda p: write_uff(p, FUNCTIONS, RATE, binary=1), XY),
}


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("name", FILES)
def test_round_trip(tmp_path, name, whole):
    write, names = FILES[name]
    write(tmp_path / name)
    file = open_file(tmp_path / name, whole=whole)
    assert [(c.name, c.sample_rate) for c in file.channels] == [(each, RATE) for each in names]
    np.testing.assert_allclose(columns(file), VALUES, rtol=0, atol=1e-11)


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_refused_in_one_line(tmp_path, name):
    FILES[name][0](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:30])
    with pytest.raises(InputError, match=r"\A.+\Z"):
        open_file(path, whole=True)


@pytest.mark.parametrize(
    ("variables", "rates"),
    [
        ({"settings": {"fs": 100}, "data": {"x": X}}, [100]),
        ({"fs": 100, "a": {"x": X, "fs": 200}, "b": {"x": X}}, [200, 100]),
        ({"a": {"x": X, "fs": 200}, "b": {"x": X}}, [200, None]),
        ({"x": X, "sr": 100, "rate": 25}, [100]),
        ({"x": X, "sr": 100, "fs": 200}, [None]),
    ],
)
def test_a_rate_belongs_to_the_nearest_struct(tmp_path, variables, rates):
    scipy.io.savemat(tmp_path / "a.mat", variables)
    assert [channel.sample_rate for channel in open_file(tmp_path / "a.mat").channels] == rates


def test_a_name_or_a_word_or_a_number_chooses_a_channel(tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"X1_DE_time": X, "X1_FE_time": Y})
    file = open_file(tmp_path / "a.mat")
    assert {file.channel(wanted).name for wanted in ["X1_FE_time", " x1_fe_TIME ", "FE", "1", 1]} == {"X1_FE_time"}
    for wanted in [None, "time", "BA", 2, -1, "-1"]:
        with pytest.raises(InputError, match="0 'X1_DE_time', 1 'X1_FE_time'"):
            file.channel(wanted)


@pytest.mark.parametrize("array", [np.zeros((4, 4, 4)), np.ones(9, complex), ["a", "b"], [], [[1, 2], [3]]])
def test_an_array_that_is_no_signal(array):
    with pytest.raises(InputError, match="real numbers"):
        open_array(array)


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    write_tdms(tmp_path / "a.tdms")
    monkeypatch.setitem(sys.modules, "nptdms", None)
    monkeypatch.delitem(sys.modules, "jaxvib.readers.tdms", raising=False)
    with pytest.raises(InputError, match=r"jaxvib\[formats\]"):
        open_file(tmp_path / "a.tdms")


@pytest.mark.parametrize(("name", "needed"), [("a.WAV", {"soundfile"}), ("v5.mat", {"scipy", "pymatreader"})])
def test_only_the_libraries_that_a_file_needs_are_imported(tmp_path, name, needed):
    FILES[name][0](tmp_path / name)
    code = "import sys, jaxvib.workflows.inspect as it; it.inspect(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, tmp_path / name], text=True).split()
    libraries = "jax scipy matplotlib duckdb h5py soundfile pymatreader nptdms pyuff python_calamine dateutil pooch"
    assert set(libraries.split()) & set(modules) == needed


@pytest.mark.parametrize("name", ["a*.parquet", "a?.parquet", "[a]b.parquet", "k=1/a'.parquet", "s3:/a.parquet"])
def test_a_parquet_name_is_no_pattern_and_no_address(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    duckdb.sql("SELECT 1.0 AS decoy").write_parquet("ab.parquet")
    write_parquet(tmp_path / "plain")
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / "plain").rename(tmp_path / name)
    np.testing.assert_array_equal(columns(open_file(Path(name))), VALUES)


def test_duckdb_is_told_to_fetch_no_extension(tmp_path, monkeypatch):
    write_parquet(tmp_path / "a.parquet")
    settings, connect = [], duckdb.connect

    def spy(**options):
        database = connect(**options)
        settings.extend(database.sql("FROM duckdb_settings() SELECT value WHERE name LIKE 'auto%known%'").fetchall())
        return database

    monkeypatch.setattr(duckdb, "connect", spy)
    open_file(tmp_path / "a.parquet")
    assert settings == [("false",)] * 2


def test_a_tdms_file_that_was_cut_short_is_known_to_be_so_despite_its_index(tmp_path, capfd):
    write_tdms(path := tmp_path / "a.tdms")
    path.write_bytes(path.read_bytes()[:-80])
    (tmp_path / "a.tdms_index").write_bytes(b"stale" * 9)
    file = open_file(path)
    assert [channel.table.rows for channel in file.channels] == [len(X), len(Y) - 10]
    assert file.channels[0].table.is_cut and not capfd.readouterr().err


def test_a_universal_file_that_was_cut_short_is_refused(tmp_path):
    write_uff(path := tmp_path / "a.uff", FUNCTIONS, RATE, binary=0)
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.raises(InputError, match="cut short"):
        open_file(path)


@pytest.mark.parametrize("folder", ["cwru", "hit_sm"])
def test_real_mat_files_match_scipy(real_data, folder):
    for path in sorted((real_data / folder).rglob("*.mat"))[::7]:
        expected = {k: v.ravel() for k, v in scipy.io.loadmat(path).items() if np.size(v) > 1000}
        file = open_file(path)
        assert [c.name for c in file.channels] == list(expected)
        np.testing.assert_array_equal(columns(file).T, list(expected.values()))


def test_real_text_files_match_numpy(real_data):
    path = min((real_data / "adi").glob("*.csv"))
    np.testing.assert_array_equal(columns(open_file(path)), np.loadtxt(path, delimiter=";", usecols=(1, 2, 3)))
    assert open_file(path).channels[0].sample_rate == 20000
    path = min((real_data / "phm09").rglob("*hz*.txt"))
    np.testing.assert_array_equal(columns(open_file(path, whole=True)), np.loadtxt(path))
