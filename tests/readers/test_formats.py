import struct
import subprocess
import sys
import zipfile
import zlib

import duckdb
import h5py
import nptdms
import numpy as np
import openpyxl
import pytest
import pyuff
import scipy.io
import soundfile

from jaxvib.errors import InputError
from jaxvib.readers.files import open_array, open_file

RATE = 25600
# Multiples of 2^-10, which every format keeps exactly.
VALUES = np.random.default_rng(0).integers(-1000, 1000, size=(301, 2)) / 1024
X, Y = VALUES.T
TIME = np.arange(len(X)) / RATE


def write_mat73(path, datasets):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, options in datasets.items():
            file.create_dataset(name, **options).attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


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


def write_uff(path, binary):
    for name, values, kind in [("x", X, 1), ("spectrum", X, 2), ("y", Y, 1)]:
        function = pyuff.prepare_58(
            binary=binary, func_type=kind, id1=name, data=values, x=TIME, rsp_node=1, rsp_dir=1, ref_node=1,
            ref_dir=1, abscissa_spacing=1, abscissa_spec_data_type=17, ordinate_spec_data_type=12,
            orddenom_spec_data_type=0,
        )  # fmt: skip
        pyuff.UFF(str(path)).write_sets(function, mode="add")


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
    "text.uff": (lambda p: write_uff(p, 0), XY),
    "binary.uff": (lambda p: write_uff(p, 1), XY),
}


def columns(file):
    return np.array([np.concatenate([block.samples for block in c.blocks()]) for c in file.channels]).T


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


@pytest.mark.parametrize("array", [np.zeros((4, 4, 4)), np.ones(9, complex), ["a", "b"], []])
def test_an_array_that_is_no_signal(array):
    with pytest.raises(InputError, match="real numbers"):
        open_array(array)


@pytest.mark.parametrize(("name", "save"), [("a.npy", np.save), ("a.npz", np.savez)])
def test_pickles_are_not_run(tmp_path, name, save):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    save(tmp_path / name, np.array([Trap()]))
    with pytest.raises(InputError):
        open_file(tmp_path / name)
    assert not (tmp_path / "sprung").exists()


def write_huge_mat(path):
    element = zlib.compress(struct.pack("<II", 14, 2**31))
    path.write_bytes(b"MATLAB 5.0".ljust(124) + b"\x00\x01IM" + struct.pack("<II", 15, len(element)) + element)


def write_huge_npz(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("x.npy", b"")
        archive.infolist()[0].file_size = 2**30


def write_huge_flac(path):
    soundfile.write(path, X, RATE)
    content = bytearray(path.read_bytes())
    content[22:26] = (2**28).to_bytes(4)  # the number of samples in the header
    path.write_bytes(content)


def write_sparse_xlsx(path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1000000"] = 1
    workbook.save(path)


HUGE = {
    "v5.mat": write_huge_mat,
    "v73.mat": lambda p: write_mat73(p, {"x": {"shape": (1, 2**33), "dtype": "f8", "chunks": True}}),
    "a.npz": write_huge_npz,
    "a.flac": write_huge_flac,
    "a.xlsx": write_sparse_xlsx,
    "a.npy": lambda p: np.save(p, np.zeros((1100, 1100), np.int8)),
}


@pytest.mark.parametrize("name", HUGE)
def test_a_file_past_the_limits_is_refused(tmp_path, name):
    HUGE[name](tmp_path / name)
    with pytest.raises(InputError, match="the limit is"):
        open_file(tmp_path / name, whole=True)


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    write_tdms(tmp_path / "a.tdms")
    monkeypatch.setitem(sys.modules, "nptdms", None)
    monkeypatch.delitem(sys.modules, "jaxvib.readers.tdms", raising=False)
    with pytest.raises(InputError, match=r"jaxvib\[formats\]"):
        open_file(tmp_path / "a.tdms")


def test_readers_are_imported_only_when_needed():
    code = "import sys, jaxvib.workflows.inspect, jaxvib.cli.inspect; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"jax", "scipy", "matplotlib", "duckdb", "h5py", "soundfile"} & set(modules.split())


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
