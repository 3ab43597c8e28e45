"""Files as instruments save them. All are made up."""

import csv
import gzip
import json
import shutil
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import xlwt
from readers.writers import columns

import jaxvib
from jaxvib.data.manifest import read_entries, read_recordings
from jaxvib.errors import InputError
from jaxvib.readers.files import open_file

CASES = Path(__file__).parent / "cases"
EXPECTED = list(csv.DictReader((CASES / "expected.csv").read_text().splitlines()))
VALUES = np.random.default_rng(0).normal(size=(400, 2)).round(4)
TIME = np.arange(len(VALUES)) / 5000
BODY = "".join(f"{x:.4f},{y:.4f}\n" for x, y in VALUES)
TIMED = "".join(f"{t:.4f},{line}\n" for t, line in zip(TIME, BODY.splitlines(), strict=True))


@pytest.fixture
def saved(tmp_path):
    def save(content, name="a.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


def described(path, **options):
    return [(c.name, c.unit, c.sample_rate) for c in open_file(path, **options).channels]


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["file"])
def test_the_channels_samples_rate_and_mean(case):
    words = case["flags"].split()
    options = {flag[2:].replace("-", "_"): value for flag, value in zip(words[::2], words[1::2], strict=True)}
    chosen = jaxvib.inspect(CASES / case["file"], **options).channels[0]
    assert len(open_file(CASES / case["file"]).channels) == int(case["channels"])
    assert chosen.samples - ("over_range" in case["file"]) == int(case["samples"])
    assert chosen.sample_rate == float(case["sample_rate"])
    assert chosen.mean == pytest.approx(float(case["mean"]), abs=5e-6)


@pytest.mark.parametrize(
    ("file", "names", "unit"),
    [
        ("amplifier_names_above_settings.asc", ["Housing", "Base"], "g"),
        ("labview_no_x_column.lvm", ["Housing", "Base"], "g"),
        ("labview_header_per_segment.lvm", ["Housing", "Base"], "g"),
        ("analyser_long_header_tabs.csv", ["Left", "Right", "Top"], None),
        ("scope_start_increment.csv", ["CH1"], "Volt"),
        ("struct_array_with_names.mat", ["shake", "load", "amps"], None),
    ],
)
def test_names_and_units(file, names, unit):
    assert [each[:2] for each in described(CASES / file)] == [(name, unit) for name in names]


def test_a_named_entry_is_also_found_by_its_place():
    assert open_file(CASES / "struct_array_with_names.mat").channel("trial.Y[1].Data").sample_rate == 312.5


def test_an_over_range_sign_is_a_gap_and_the_span_before_it_is_read():
    with pytest.raises(InputError, match=r"sample 3,101 .* --stop 0\.62$"):
        read_recordings(CASES / "scope_over_range.csv")
    assert len(read_recordings(CASES / "scope_over_range.csv", stop=0.62)[0].signal.samples) == 3100


def test_a_folder_holds_all_that_is_a_recording_and_nothing_else(saved, tmp_path):
    names = ["analyser_text_named_xls.xls", "one_table.zip", "table.csv.gz", "three_axes.h5", "waveform.json"]
    for file in [*(CASES / name for name in names), *(CASES / "named_by_date").iterdir()]:
        shutil.copy(file, tmp_path)
    saved('{"rig": "seven", "gains": [1, 2, 4]}', "settings.json")
    saved("all:", "Makefile")
    saved(gzip.compress(b"files"), "backup-20310506.tar.gz")
    shutil.make_archive(tmp_path / "backup", "zip", CASES / "named_by_date")
    assert [entry.path.name for entry in read_entries(tmp_path)] == [
        "2031.05.06.08.10.00",
        "2031.05.06.08.20.00",
        *names,
    ]
    with pytest.raises(InputError, match="holds 2 files"):
        open_file(tmp_path / "backup.zip")


def labview(x_columns, settings, names, rows):
    opening = (
        f"LabVIEW Measurement|\nWriter_Version|2\nX_Columns|{x_columns}\nTime|09:51:39,19\n***End_of_Header***|\n|\n"
    )
    return f"{opening}Channels|2||\n{settings}\n***End_of_Header***|||\n{names}|Comment\n{rows}".replace("|", "\t")


@pytest.mark.parametrize(
    ("content", "channels"),
    [
        (
            labview(
                "No",
                "Samples|3|3|\nY_Unit_Label|Newtons|m/s^2|\nX0|0,00E+0|0,00E+0|\nDelta_X|3,906250E-5|3,906250E-5|",
                "X_Value|Force|Response",
                "|0,5|1,5\n|0,25|1,25\n|0,75|1,0\n",
            ),
            [("Force", "Newtons", 25600), ("Response", "m/s^2", 25600)],
        ),
        (
            labview(
                "Multi",
                "Samples|3||3|\nY_Unit_Label|Volts||g|\nDelta_X|0.000977||0.000977|",
                "X_Value|a|X_Value|a",
                "0.000000|0.5|0.000000|1.5\n0.000977|0.25|0.000977|1.25\n0.001953|0.75|0.001953|1.0\n\n",
            ),
            [("a[0]", "Volts", 1024), ("a[1]", "g", 1024)],
        ),
        (
            labview(
                "One",
                "Samples|3|0|3\nDelta_X|0.001000|1.000000|0.001000",
                "X_Value|Ai0|Untitled 1|Ai2",
                "0.000000|0.5||1.5\n0.001000|0.25||1.25|started\n0.002000|0.75||1.0\n",
            ),
            [("Ai0", None, 1000), ("Ai2", None, 1000)],
        ),
    ],
    ids=["no times", "a time each", "an empty channel and a comment"],
)
def test_a_labview_file_shorter_than_its_header(saved, content, channels):
    path = saved(content, "a.lvm")
    assert described(path) == [(name, unit, pytest.approx(rate, rel=2e-4)) for name, unit, rate in channels]
    assert columns(open_file(path)).T.tolist() == [[0.5, 0.25, 0.75], [1.5, 1.25, 1]]


def test_segments_at_another_rate_are_not_joined(saved):
    with pytest.raises(InputError, match="line 403: 'Sample rate"):
        open_file(saved(f"Sample rate,5000\nx,y\n{BODY}Sample rate,2500\nx,y\n{BODY}"), whole=True)


@pytest.mark.parametrize(
    ("line", "rate"),
    [
        ("SampFreq,5000", 5000),
        ("Sample Rate (S/s),5000,5000", 5000),
        ("Sample Interval,2.0e-04", 5000),
        ("delta t [ms]: 0.2", 5000),
        ("XIncrement=200 us", 5000),
        ("Gain,Rate\n3,5000", 5000),
        ("Sample rate,5000,2500", None),
        ("Baud rate: 115200", None),
        ("DT: 2031-05-06 08:15", None),
        ("Sample rate: 25 600", None),
    ],
)
def test_a_rate_in_the_header(saved, line, rate):
    path = saved(f"{line}\nx,y\n{BODY}")
    assert described(path) == [("x", None, rate), ("y", None, rate)]
    np.testing.assert_array_equal(columns(open_file(path)), VALUES)


@pytest.mark.parametrize(
    ("title", "time", "encoding"),
    [("ポンプ振動測定", "時間", "shift_jis"), ("轴承振动", "时间", "gbk"), ("Měření ťuk", "čas", "cp1250")],
)
def test_a_header_in_another_code_page(saved, title, time, encoding):
    for text in (f"{title}\n{time},{title},y\n{TIMED}", f"{title} Fs=5000\n{title},y\n{BODY}"):
        file = open_file(saved(text.encode(encoding)))
        assert [channel.sample_rate for channel in file.channels] == [5000, 5000]
        np.testing.assert_array_equal(columns(file), VALUES)


@pytest.mark.parametrize(
    "footer", ["END", "\nMean,0.03,0.01\nMax,2.5,2.4\n", "400 rows, 0 lost\n", "\x1a", "0.0800,0.1"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_footer_is_no_sample(saved, footer, encoding, monkeypatch):
    monkeypatch.setattr("jaxvib.readers.text._BLOCK_CHARACTERS", 50)
    np.testing.assert_array_equal(columns(open_file(saved(f"t,x,y\n{TIMED}{footer}".encode(encoding)))), VALUES)


def test_a_serial_log_may_be_cut_inside_a_number_at_both_ends(saved):
    (recording,) = read_recordings(saved("".join(f"{x:.4f}\n" for x in VALUES[:, 0])[3:-4]), sample_rate=5000)
    np.testing.assert_array_equal(recording.signal.samples, VALUES[1:-1, 0])
    assert len(recording.notes) == 2


@pytest.mark.parametrize(
    "header", ["Frequency (Hz),x,y", "freq,x,y", "Order,x,y", "angle [deg],x,y", "X_Dimension,Frequency\nX_Value,x,y"]
)
def test_a_spectrum_or_an_angle_table_is_no_time_signal(saved, header):
    with pytest.raises(InputError, match=r"no time signal.*(frequency|angle)"):
        open_file(saved(f"{header}\n{TIMED}"))


SNAPSHOTS = np.random.default_rng(1).normal(size=(200, 128)).round(4)


def write_tagged_snapshots(path, matrix):
    rows = [["id", *(f"s{n}" for n in range(128)), "class"], *([n, *row, n % 3] for n, row in enumerate(matrix))]
    path.write_text("\n".join(",".join(map(str, row)) for row in rows))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.csv", lambda path, matrix: np.savetxt(path, matrix, delimiter=",")),
        ("tagged.csv", write_tagged_snapshots),
        ("a.npy", np.save),
        ("a.mat", lambda path, matrix: scipy.io.savemat(path, {"m": matrix})),
    ],
)
def test_snapshots_one_a_row_are_read_so_or_asked_about(tmp_path, name, write):
    write(path := tmp_path / name, SNAPSHOTS[:40])
    np.testing.assert_array_equal(columns(open_file(path)).T, SNAPSHOTS[:40])
    write(path, SNAPSHOTS)
    with pytest.raises(InputError, match="--signals-in"):
        read_recordings(path, sample_rate=5000, channel=0)
    (recording,) = read_recordings(path, sample_rate=5000, channel=7, signals_in="Rows")
    np.testing.assert_array_equal(recording.signal.samples, SNAPSHOTS[7])
    assert open_file(path, signals_in="columns").channels[0].table.rows == len(SNAPSHOTS)


def test_many_channels_beside_a_time_column_are_channels(tmp_path):
    np.savetxt(tmp_path / "a.csv", np.c_[TIME[:200], SNAPSHOTS], delimiter=",")
    np.testing.assert_array_equal(columns(open_file(tmp_path / "a.csv")), SNAPSHOTS)


@pytest.mark.parametrize(
    "value",
    [
        np.c_[TIME, VALUES].tolist(),
        {"data": [{"t": t, "x": x, "y": y} for t, (x, y) in zip(TIME, VALUES.tolist(), strict=True)]},
        {"fs": 5000, "channels": [{"name": n, "data": v.tolist()} for n, v in zip("xy", VALUES.T, strict=True)]},
    ],
    ids=["rows", "records", "named"],
)
def test_json(saved, value):
    file = open_file(saved(json.dumps(value), "a.json"))
    assert [channel.sample_rate for channel in file.channels] == [5000, 5000]
    np.testing.assert_array_equal(columns(file), VALUES)


def test_hdf5_with_attributes_text_and_links(tmp_path):
    with h5py.File(tmp_path / "other.h5", "w") as other:
        other["secret"] = VALUES[:, 0]
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("rig/x", data=VALUES[:, 0], compression="gzip").attrs["units"] = "g"
        file.update({"rig/y": VALUES[:, 1], "note": "text", "z": h5py.ExternalLink("other.h5", "secret")})
        file["rig"].attrs["SamplingRate"] = 5000
    assert described(tmp_path / "a.h5") == [("rig.x", "g", 5000), ("rig.y", None, 5000)]
    np.testing.assert_array_equal(columns(open_file(tmp_path / "a.h5")), VALUES)


def test_a_binary_xls(tmp_path):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("data")
    for number, row in enumerate([["time", "x", "y"], *np.c_[TIME, VALUES].tolist()]):
        for column, value in enumerate(row):
            sheet.write(number, column, value)
    workbook.save(tmp_path / "a.xls")
    assert described(tmp_path / "a.xls") == [("x", None, 5000), ("y", None, 5000)]
    np.testing.assert_array_equal(columns(open_file(tmp_path / "a.xls")), VALUES)


def test_a_zip_from_macos(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("run/A.CSV", BODY)
        archive.writestr("__MACOSX/run/._A.CSV", "attributes")
    np.testing.assert_array_equal(columns(open_file(tmp_path / "a.zip")), VALUES)


def test_the_run_to_failure_and_field_sets_open_as_they_are(real_data):
    assert len(read_entries(real_data / "ims")) == len(read_entries(real_data / "ims/manifest.csv")) // 4
    for entry in read_entries(real_data / "femto/records.csv")[::20]:
        (recording,) = read_recordings(entry.path, channel=0, sample_rate=25600)
        expected = np.loadtxt(entry.path.read_text().replace(";", ",").splitlines(), delimiter=",")
        np.testing.assert_array_equal(recording.signal.samples, expected[:, 4])
    (angular,) = read_recordings(real_data / "field/misaligned/angular.mat")
    assert (len(angular.signal.samples), angular.signal.sample_rate) == (1_036_724, 50_000)
