"""Random arrays of any shape, type and scale come back from every format."""

import duckdb
import nptdms
import numpy as np
import openpyxl
import pytest
import scipy.io
import soundfile
from readers.fuzzing import ROUNDS
from readers.writers import columns, write_mat73, write_uff

from jaxvib.readers.files import open_file

TYPES = ["f8", "f4", "i1", "i2", "i4", "i8", "u1", "u2", "u4"]


def named(values):
    return {f"x{number}": column.copy() for number, column in enumerate(values.T)}


def write_text(path, values, delimiter, mark):
    rows = [named(values), *values.tolist()]
    path.write_text("\n".join(delimiter.join(map(str, row)).replace(".", mark) for row in rows))


def write_parquet(path, values):
    with duckdb.connect() as database:
        database.register("samples", named(values))
        database.table("samples").write_parquet(str(path))


def write_xlsx(path, values):
    workbook = openpyxl.Workbook()
    for row in [list(named(values)), *values.tolist()]:
        workbook.active.append(row)
    workbook.save(path)


def write_tdms(path, values):
    with nptdms.TdmsWriter(path) as writer:
        for part in np.array_split(values, 3):
            writer.write_segment([nptdms.ChannelObject("rig", *channel) for channel in named(part).items()])


WRITERS = {
    "commas.csv": lambda p, v: write_text(p, v, ",", "."),
    "european.csv": lambda p, v: write_text(p, v, ";", ","),
    "spaces.txt": np.savetxt,
    "v4.mat": lambda p, v: scipy.io.savemat(p, named(v), format="4"),
    "v5.mat": lambda p, v: scipy.io.savemat(p, {"m": v.T}),
    "v7.mat": lambda p, v: scipy.io.savemat(p, {"rig": named(v)}, do_compression=True),
    "v73.mat": lambda p, v: write_mat73(p, {"m": {"data": v.T, "compression": "gzip"}}),
    "a.wav": lambda p, v: soundfile.write(p, v.astype(float), 8000, "DOUBLE"),
    "a.npy": np.save,
    "a.npz": lambda p, v: np.savez_compressed(p, **named(v)),
    "a.parquet": write_parquet,
    "a.xlsx": write_xlsx,
    "a.tdms": write_tdms,
    "text.uff": lambda p, v: write_uff(p, [(*each, 1) for each in named(v.astype(float)).items()], 8000, binary=0),
    "binary.uff": lambda p, v: write_uff(p, [(*each, 1) for each in named(v.astype(float)).items()], 8000, binary=1),
}
ROUNDING = {"a.xlsx": 1e-15, "text.uff": 1e-10}


def random_arrays(types):
    rng = np.random.default_rng(0)
    for kind in types * ROUNDS:
        shape = rng.integers(40, 200), rng.integers(1, 5)
        if kind.startswith("f"):
            yield (rng.normal(rng.choice([0, 1e3]), size=shape) * 10.0 ** rng.integers(-12, 12)).astype(kind)
        else:
            yield rng.integers(np.iinfo(kind).min, np.iinfo(kind).max, shape, kind)


@pytest.mark.parametrize("name", WRITERS)
def test_random_arrays_come_back(tmp_path, name):
    for number, values in enumerate(random_arrays(TYPES)):
        WRITERS[name](path := tmp_path / f"{number}{name}", values)
        np.testing.assert_allclose(columns(open_file(path)), values.astype(float), rtol=ROUNDING.get(name, 0))


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
def test_random_whole_number_audio_comes_back_at_full_scale(tmp_path, name):
    for values in random_arrays(["i2"] * 4):
        soundfile.write(tmp_path / name, values, 8000)
        np.testing.assert_array_equal(columns(open_file(tmp_path / name)), values / 2**15)
