"""Files that claim too much, or that point outside themselves, are refused before they are unpacked."""

import gzip
import io
import struct
import zipfile
import zlib

import duckdb
import h5py
import nptdms
import numpy as np
import openpyxl
import pytest
import scipy.io
import scipy.sparse
import soundfile
from readers.fuzzing import mangled, outcomes
from readers.writers import columns, mat73

from jaxvib.errors import InputError
from jaxvib.readers import mat5
from jaxvib.readers.files import open_file
from jaxvib.readers.limits import check_claims

X = np.random.default_rng(0).normal(size=99)
MAT5 = b"MATLAB 5.0".ljust(124) + b"\x00\x01IM"
SHEET = "xl/worksheets/sheet1.xml"


def refusal(path):
    with pytest.raises(InputError) as caught:
        open_file(path, whole=True)
    return str(caught.value)


@pytest.mark.parametrize(("name", "save"), [("a.npy", np.save), ("a.npz", np.savez)])
def test_pickles_are_not_run(tmp_path, name, save):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    save(tmp_path / name, np.array([Trap()]))
    assert "object" in refusal(tmp_path / name).lower()
    assert not (tmp_path / "sprung").exists()


def element(kind, content=b"", size=None):
    return struct.pack("<II", kind, size or len(content)) + content + bytes(-len(content) % 8)


def matrix(kind, shape, content=b""):
    flags, dimensions = element(6, struct.pack("<II", kind, 0)), element(5, struct.pack("<II", *shape))
    return element(14, flags + dimensions + element(1, b"x") + content)


def nested(depth):
    return matrix(1, (1, 1), nested(depth - 1)) if depth else element(14)


@pytest.mark.parametrize(
    ("variable", "message"),
    [
        (matrix(6, (1, 1), element(9, size=2**31)), "would unpack"),
        (matrix(4, (2**15, 2**15), element(4)), "would unpack"),
        (matrix(1, (2**15, 2**15)), "variables, fields"),
        (matrix(2, (2**15, 2**15), element(5, b"\x08\0\0\0") + element(1)), "variables, fields"),
        (nested(33), "too deeply"),
        (matrix(6, (1, 1), element(60000, bytes(8))), "damaged"),
    ],
    ids=["numbers", "text", "cells", "structs", "depth", "type"],
)
@pytest.mark.parametrize("compressed", [False, True])
def test_mat_v5(tmp_path, variable, message, compressed):
    packed = zlib.compress(variable)
    (tmp_path / "a.mat").write_bytes(MAT5 + (struct.pack("<II", 15, len(packed)) + packed if compressed else variable))
    assert message in refusal(tmp_path / "a.mat")


def test_the_scan_of_a_mangled_mat_file_passes_or_refuses(tmp_path):
    variables = {"x": X[:3], "s": {"t": "ab", "z": 1j, "c": np.array([1, "a"], object)}, "m": scipy.sparse.eye(2)}
    originals = []
    for compressed in (False, True):
        scipy.io.savemat(buffer := io.BytesIO(), variables, do_compression=compressed)
        originals.append(buffer.getvalue()[128:])

    def scan(content):
        (path := tmp_path / "a.mat").write_bytes(MAT5 + content)
        check_claims(path, mat5.claims(path))

    pieces = [bytes([value]) for value in [*range(20), 127, 128, 255]] + [b"\xff" * 4, bytes(4)]
    assert outcomes(scan, originals) == {"read"}
    assert outcomes(scan, mangled(originals, 1000, pieces)) == {"read", "refused"}


def virtual(file):
    layout = h5py.VirtualLayout((99,), float)
    layout[:] = h5py.VirtualSource("other.h5", "x", (99,))
    file.create_virtual_dataset("x", layout)


def repeated(file):
    large = file.create_dataset("#refs#/a", (2**20,), float)
    file.create_dataset("x", data=[large.ref] * 99, dtype=h5py.ref_dtype)


@pytest.mark.parametrize(
    ("fill", "message"),
    [
        (lambda f: f.create_dataset("x", (1, 2**33), float, chunks=True), "would unpack"),
        (lambda f: f.create_dataset("x", (2**20,), "i1", chunks=(1,)), "would unpack"),
        (lambda f: f.create_dataset("x", (99,), "i1", chunks=(2**30,), maxshape=(None,)), "would unpack"),
        (repeated, "would unpack"),
        (lambda f: f.create_group("a/" * 40), "too deeply"),
        (lambda f: f.create_group("a").update(b=f["a"]), "reached twice"),
        (lambda f: f.update(x=h5py.ExternalLink("other.h5", "x")), "is a link"),
        (lambda f: f.create_dataset("x", (99,), float, external="other.bin"), "another file"),
        (virtual, "another file"),
        (lambda f: f.create_dataset("x", (99,), float, compression=32001, allow_unknown_filter=True), "plug-in"),
        (lambda f: f.update(x="#refs#/link"), "varying length"),
    ],
)
def test_mat_v73(tmp_path, fill, message):
    with mat73(tmp_path / "a.mat") as file:
        fill(file)
    assert message in refusal(tmp_path / "a.mat")


def test_cells_of_mat_v73_may_share_an_empty_value(tmp_path):
    with mat73(tmp_path / "a.mat") as file:
        file["#refs#/a"], file["#refs#/b"] = [0, 0], X[None]
        file["#refs#/a"].attrs["MATLAB_empty"] = 1
        file.create_dataset("c", data=[[file[f"#refs#/{name}"].ref for name in "aba"]], dtype=h5py.ref_dtype)
    np.testing.assert_array_equal(columns(open_file(tmp_path / "a.mat"))[:, 0], X)


@pytest.mark.parametrize(
    ("rows", "strings"),
    [
        ('<row><c r="XFD1000000"><v>1</v></c></row>', ""),
        ("<row><c r = 'cv900000' s='0'><v>1</v></c></row>", ""),
        ('<row r="900000">' + "<c><v>1</v></c>" * 99 + "</row>", ""),
        ('<row><c t="s"><v>0</v></c></row>' * 999, f"<si><t>{'x' * 10**5}</t></si>"),
    ],
    ids=["far cell", "spelt otherwise", "far row", "shared string"],
)
def test_a_workbook_that_would_grow(tmp_path, rows, strings):
    openpyxl.Workbook().save(empty := io.BytesIO())
    with zipfile.ZipFile(empty) as source, zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        parts = {name: source.read(name) for name in source.namelist()}
        parts[SHEET] = f'<worksheet><sheetData><row><c r="A1"><v>1</v></c></row>{rows}</sheetData></worksheet>'
        for name, content in (parts | {"xl/sharedStrings.xml": f"<sst>{strings}</sst>"}).items():
            archive.writestr(name, content)
    assert "would unpack" in refusal(tmp_path / "a.xlsx")


def write_npz(path, method, declared):
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("x.npy", b"")
        archive.infolist()[0].file_size = declared


def write_long_flac(path):
    soundfile.write(path, X / 9, 8000)
    content = bytearray(path.read_bytes())
    content[22:26] = (2**28).to_bytes(4)  # the number of samples in the header
    path.write_bytes(content)


def write_tdms(path, properties):
    with nptdms.TdmsWriter(path) as writer:
        writer.write_segment([nptdms.ChannelObject("rig", "x", X, properties)])


OTHERS = {
    "huge.npz": (lambda p: write_npz(p, zipfile.ZIP_DEFLATED, 2**30), "would unpack"),
    "bzip2.npz": (lambda p: write_npz(p, zipfile.ZIP_BZIP2, 0), "packed otherwise"),
    "rate.npz": (lambda p: np.savez(p, x=X, fs=1e12), "rate of 1e"),
    "long.flac": (write_long_flac, "would unpack"),
    "empty.wav": (lambda p: soundfile.write(p, [], 8000), "no samples"),
    "wide.npy": (lambda p: np.save(p, np.zeros((1100, 1100), np.int8)), "1,100 columns"),
    "runs.parquet": (lambda p: duckdb.sql("SELECT true FROM range(5000000)").write_parquet(str(p)), "would unpack"),
    "count.tdms": (lambda p: write_tdms(p, {"NI_Number_Of_Scales": 10**6}), "the limit is"),
    "number.tdms": (lambda p: write_tdms(p, {"NI_Scale[999999]_Scale_Type": "Linear"}), "the limit is"),
    "scale.tdms": (lambda p: write_tdms(p, {"NI_Scale[0]_Scale_Type": "Map"}), "cannot be scaled"),
    "a.csv.gz": (lambda p: p.write_bytes(gzip.compress(b"1\n" * 2**24)), "would unpack"),
    "a.zip": (lambda p: write_npz(p, zipfile.ZIP_DEFLATED, 2**30), "would unpack"),
    "line.csv": (lambda p: p.write_text("1.5\n" * 999 + "1," * 2**23), "has a line of"),
}


@pytest.mark.parametrize("name", OTHERS)
def test_other_formats(tmp_path, name):
    write, message = OTHERS[name]
    write(tmp_path / name)
    assert message in refusal(tmp_path / name)


def test_a_chunk_of_mat_v73_that_understates_its_size(tmp_path):
    with mat73(tmp_path / "a.mat") as file:
        dataset = file.create_dataset("x", (99,), float, chunks=(99,), compression="gzip")
        dataset.id.write_direct_chunk((0,), zlib.compress(bytes(2**26)))
    assert "larger than it says" in refusal(tmp_path / "a.mat")


def test_a_tdms_file_of_many_channels_and_many_empty_segments(tmp_path):
    with nptdms.TdmsWriter(tmp_path / "a.tdms") as writer:
        writer.write_segment([nptdms.ChannelObject("rig", str(number), X[:1]) for number in range(1000)])
    with (tmp_path / "a.tdms").open("ab") as file:
        file.write((b"TDSm" + struct.pack("<llQQ", 0, 4712, 0, 0)) * 30_000)
    assert "channels times segments" in refusal(tmp_path / "a.tdms")
