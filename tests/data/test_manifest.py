from dataclasses import fields, replace
from datetime import datetime

import numpy as np
import openpyxl
import pytest
from readers.fuzzing import mangled, outcomes

from jaxvib.data.columns import COLUMNS
from jaxvib.data.entry import Entry
from jaxvib.data.manifest import file_entry, read_entries, read_recordings
from jaxvib.errors import InputError
from jaxvib.machines.catalogue import catalogue_orders

HEADER = "path,label,sample_rate,rpm,bearing,time\n"
ROWS = "a/1.npy,Außenring,12000,1797.5,6205,2025-01-31\nb c.npy,inner race,25600,900,6203,2025-02-03\n"
CLEAN = HEADER + ROWS
VARIANTS = {
    "clean": CLEAN,
    "European": CLEAN.replace(",", ";").replace("7.5", "7,5").replace("2025-02-03", "03.02.2025"),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": "\n".join("".join(cell.ljust(14) for cell in line.split(",")) for line in CLEAN.splitlines()),
    "padded": CLEAN.replace(",", " , "),
    "title": "The path of each file\n\nRig,7\n" + CLEAN,
    "units": HEADER + ",,Hz,1/min,-,\n" + ROWS,
    "other spelling": " Path ,LABEL,Sample Rate (Hz),RPM,Bearing,Time\n" + ROWS,
    "empty rows and comments": CLEAN.replace("\n", "\n\n,,,,,\n# checked\n"),
    "own columns": HEADER.replace("\n", ",state,rms\n") + ROWS.replace("\n", ',"two,\nlines",1\n'),
    "dressed numbers": CLEAN.replace("25600", "25.6 kHz").replace("12000", "12 000").replace("6205", "6205.0"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
}


@pytest.fixture
def manifest(tmp_path):
    def write(content):
        (tmp_path / "m.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "m.csv"

    return write


def save_signal(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, np.random.default_rng(0).normal(size=100))


def assert_clean(path):
    first = Entry(path.parent / "a/1.npy", None, "Außenring", 12000, 1797.5, bearing=catalogue_orders("6205"))
    second = Entry(path.parent / "b c.npy", None, "inner race", 25600, 900, bearing=catalogue_orders("6203"))
    assert [replace(entry, origin=None) for entry in read_entries(path)] == [
        replace(first, time=datetime(2025, 1, 31), written_path="a/1.npy"),
        replace(second, time=datetime(2025, 2, 3), written_path="b c.npy"),
    ]


@pytest.mark.parametrize("name", VARIANTS)
def test_a_manifest_as_people_save_it(manifest, name):
    assert_clean(manifest(VARIANTS[name]))


def test_a_workbook(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(HEADER.strip().split(","))
    workbook.active.append(["a/1.npy", "Außenring", 12000, 1797.5, 6205, datetime(2025, 1, 31)])
    workbook.active.append(["b c.npy", "inner race", 25600, 900, 6203, "2025-02-03"])
    workbook.save(tmp_path / "m.xlsx")
    assert_clean(tmp_path / "m.xlsx")
    workbook.active["D3"] = "#DIV/0!"
    workbook.save(tmp_path / "m.xlsx")
    with pytest.raises(InputError, match="line 3: rpm '#DIV/0!'"):
        read_entries(tmp_path / "m.xlsx")


@pytest.mark.parametrize("label", ["é", "défaut", "Wälzkörper", "año", "€ ½", "Ω", "內圈", "внутр"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("plain_rows", [0, 700])
def test_accents_survive(manifest, label, encoding, plain_rows):
    content = ("path,label\n" + f"{10**99}.npy,x\n" * plain_rows + f"a.npy,{label}\n").encode(encoding, "replace")
    assert read_entries(manifest(content))[-1].label == label.encode(encoding, "replace").decode(encoding)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("path,lable\na.npy,x", "line 1: column 'lable' looks like 'label'"),
        ("path,sampling_rate\na.npy,1", "looks like 'sample_rate'"),
        ("path,rpm,RPM\na.npy,1,2", "'rpm' comes twice"),
        ("path,sample_rate (kHz)\na.npy,12", "give it in hz"),
        ("path,start\n,ms\na.npy,12", "give it in s"),
        ("file,rpm\na.npy,1\nb.npy,2", "no column 'path'"),
        ("path,label\n", "lists no recordings"),
        ("path,label\n,inner", "line 2: has no path"),
        ("path,rpm\na.npy,1797,5", "line 2: has 3 cells"),
        ('path,note\na.npy,"open\nb.npy,x', "line 2: the quotation marks"),
        ("path;rpm\na.npy;1.797", "thousands mark"),
        ("path,rpm,teeth\na.npy,inf,2.5", "rpm 'inf' is not a number.*teeth '2.5' is not a whole"),
        ("path,sample_rate\na.npy,-1", "out of range"),
        ("path,time\na.npy,03/02/2025", "not one certain date"),
        ("path,time\na.npy,14:30", "not one certain date"),
        ("path,time\na.npy,25-01-31", "not one certain date"),
        ("path,time\na.npy,2025-01-31 14:30 CET", "not one certain date"),
        ("path,time\na.npy,0001-01-01 00:00+01:00", "not one certain date"),
        pytest.param("path\n" + "a\n" * 250_001, "over 250,000 lines", id="rows"),
        pytest.param("path" + ",x" * 2000 + "\na.npy", "2,001 columns", id="columns"),
        ("path,unit\na.npy,V", "give one of g, "),
        ("path,start,stop\na.npy,2,1", "not after start"),
        ("path,bpfi\na.npy,5.4", "give bpfo"),
        ("path,bpfi,bpfo,bsf\na.npy,5.415,3.585,4.714", "twice the spin"),
    ],
)
def test_faults_name_their_place(manifest, content, message):
    with pytest.raises(InputError, match=f"m.csv.*{message}"):
        read_entries(manifest(content))


def test_faults_of_cells_and_files_come_together(manifest, tmp_path):
    save_signal(tmp_path / "a.npy")
    path = manifest("path,rpm,channel\na.npy,fast,\nb.npy,,\na.npy,,7\na.npy,,")
    with pytest.raises(InputError, match=r"line 2: rpm.*line 3: b.npy: no such file.*line 4: a.npy: has no chan"):
        read_recordings(path, sample_rate=1000)


def test_a_path_from_windows(manifest, tmp_path):
    save_signal(tmp_path / "a" / "1.npy")
    (recording,) = read_recordings(manifest("path\na\\1.npy"), sample_rate="1000")
    assert (recording.path, len(recording.signal.samples)) == ("a\\1.npy", 100)


def test_defaults_fill_only_blanks(manifest):
    path = manifest("path,rpm,bearing\na.npy,900,6203\nb.npy,NaN,")
    own, filled = read_entries(path, rpm=1800, balls=9, ball_diameter=7.94, pitch_diameter=39.04, label=None)
    assert (own.rpm, own.bearing, own.label) == (900, catalogue_orders("6203"), None)
    assert (filled.rpm, filled.bearing) == (1800, pytest.approx(catalogue_orders("6205"), rel=1e-4))


def test_keywords_may_be_text_or_values():
    assert file_entry("./a.wav", rpm="1797,5", bearing="6205", unit="m/s²", time="2025-01-31T13:00+01:00") == (
        file_entry("./a.wav", rpm=1797.5, bearing=6205, unit="m/s2", time=datetime(2025, 1, 31, 12))
    )
    assert file_entry("./a.wav", channel=0, bearing=catalogue_orders("6205")).name == "./a.wav"
    with pytest.raises(InputError, match="'speed' is not an option"):
        file_entry("a.wav", speed=3)


def test_every_column_reaches_the_entry():
    assert {field.name for field in fields(Entry)} - set(COLUMNS) == {"written_path", "origin", "rpm_range"}
    for column in set(COLUMNS) - {"path"}:
        assert file_entry("a.wav", **{column: " "}) == file_entry("a.wav")


def test_folders(tmp_path):
    for name in ["inner/2.npy", "inner/day 1/1.npy", "healthy/1.npy", "healthy/._1.npy", ".cache/1.npy"]:
        save_signal(tmp_path / name)
    (tmp_path / "README.txt").write_text("Rig 7")
    (tmp_path / "m.csv").write_text(CLEAN)
    assert [entry.label for entry in read_entries(tmp_path)] == ["healthy", "inner", "inner"]
    (plain,) = read_recordings(tmp_path / "healthy", sample_rate=1000)
    assert (plain.label, plain.path) == (None, str(tmp_path / "healthy" / "1.npy"))
    with pytest.raises(InputError, match=r"both class folders and '2\.npy'"):
        read_entries(tmp_path / "inner")


def test_a_signal_table_is_its_own_entry(manifest):
    path = manifest("Path,rig 7\ntime,x\n" + "".join(f"{i / 100},{i % 3}\n" for i in range(50)))
    assert [recording.signal.sample_rate for recording in read_recordings(path)] == [100]


@pytest.mark.parametrize("zone", ["+01:00", " UTC+1", " GMT+01:00"])
def test_a_zone_east_of_greenwich(zone):
    assert file_entry("a.wav", time=f"2025-01-31 13:00{zone}").time == datetime(2025, 1, 31, 12)


def test_a_link_back_to_a_folder_repeats_no_file(tmp_path):
    save_signal(tmp_path / "set" / "inner" / "1.npy")
    save_signal(tmp_path / "elsewhere" / "1.npy")
    (tmp_path / "set" / "inner" / "up").symlink_to(tmp_path / "set")
    (tmp_path / "set" / "outer").symlink_to(tmp_path / "elsewhere")
    assert [entry.label for entry in read_entries(tmp_path / "set")] == ["inner", "outer"]


def test_a_long_list_of_problems_is_cut(manifest):
    with pytest.raises(InputError, match=r"line 26: [^;]*;[^;]*; and 75 more$"):
        read_entries(manifest("path,rpm\n" + "".join(f"a.npy,fast{n}\n" for n in range(100))))


@pytest.mark.parametrize(("rpm", "cause"), [("fast", "is not a number"), ("900", "does not say its sample rate")])
def test_a_problem_of_every_row_is_reported_once(manifest, tmp_path, rpm, cause):
    for number in range(30):
        save_signal(tmp_path / f"{number}.npy")
    with pytest.raises(InputError, match=r"line 2: .*likewise .*line 3.*and 24 more") as caught:
        read_recordings(manifest("path,rpm\n" + "".join(f"{n}.npy,{rpm}\n" for n in range(30))))
    assert str(caught.value).count(cause) == 1


def test_mangled_manifests_are_read_or_refused(manifest):
    texts = [text for text in VARIANTS.values() if isinstance(text, str)]
    assert outcomes(lambda text: read_entries(manifest(text)), mangled(texts, 300)) == {"read", "refused"}


@pytest.mark.parametrize(
    "cells",
    [
        "time=2025-01-31T14:30:00.5+01:00",
        "time=31 Jan 2025 2:30 pm UTC",
        "bearing=SKF 6205-2RS/C3&unit=m/s^2&channel=2.0",
        "sample_rate=25.6 kHz&rpm=1 797,5&start=5 ms&stop=1e1&teeth=75",
        "bpfi=5.415&bpfo=3.585&bsf=2.357&ftf=0.398",
        "balls=9&ball_diameter=7.94&pitch_diameter=39.04&contact_angle=15°",
    ],
)
def test_mangled_cells_are_read_or_refused(cells):
    row = dict(cell.split("=") for cell in cells.split("&"))
    changes = [{column: text} for column in row for text in mangled([row[column]], 200)]

    def read(change):
        entry = file_entry("a.wav", **row | change)
        assert np.isfinite(entry.bearing or 0).all()

    assert outcomes(read, changes) == {"read", "refused"}
