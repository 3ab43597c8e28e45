import numpy as np
import pytest
from readers.fuzzing import mangled, outcomes

from jaxvib.errors import InputError
from jaxvib.readers.files import open_file

RATE = 2000
VALUES = np.round(np.random.default_rng(0).normal(size=(700, 2)), 5)
ROWS = [f"{i / RATE:.4f},{a:.5f},{b:.5f}" for i, (a, b) in enumerate(VALUES)]
BODY = "\n".join(ROWS) + "\n"
CLEAN = "time,drive end,Lüfter\n" + BODY
COLUMN = "".join(f"{value:.5f}\n" for value in VALUES[:, 0])


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "signal.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return open_file(path, whole=True).channels

    return read


def samples(channel):
    return np.concatenate([block.samples for block in channel.blocks()])


def gaps(channel):
    return sum(len(block.gaps) for block in channel.blocks())


def european(text):
    return text.replace(",", ";").replace(".", ",")


def each_line(text, change):
    return "".join(change(line) + "\n" for line in text.splitlines())


def aligned(text):
    return each_line(text, lambda line: "".join(cell.rjust(14) for cell in line.split(",")))


def quoted(text, delimiter=","):
    return each_line(text, lambda line: ",".join(f'"{cell}"' for cell in line.split(delimiter)))


NAMED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": european(CLEAN),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": european(CLEAN).replace(";", "\t"),
    "aligned": aligned(CLEAN),
    "aligned with decimal commas": aligned(CLEAN).replace(".", ","),
    "padded": CLEAN.replace(",", " , "),
    "quoted": quoted(CLEAN),
    "quoted decimal commas": quoted(european(CLEAN), ";"),
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "title": "Pump 3, run 12\nDate,2025-01-31\nGain,2.5\n\n" + CLEAN,
    "padded title": "Pump 3,,\n,,\n" + CLEAN,
    "unit row": "time,drive end,Lüfter\ns,g,m/s²\n" + BODY,
    "commented header": "# " + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n", 40) + "\n\n",
    "text column": each_line(CLEAN, lambda line: "ok," + line),
    "index column": "".join(f"{i - 1 if i else ''},{line}\n" for i, line in enumerate(CLEAN.splitlines())),
    "minus sign": CLEAN.replace("-", "−"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
}
UNNAMED = {
    "plain": BODY,
    "decimal commas": european(BODY),
    "BOM": BODY.encode("utf-8-sig"),
    "aligned": aligned(BODY),
    "title": "Pump 3\n" + BODY,
    "header of pandas": "0,1,2\n" + BODY,
    "settings on the first row": BODY.replace("\n", ",0.9,0.9\n", 1),
}


@pytest.mark.parametrize("content", [*NAMED.values(), *UNNAMED.values()], ids=[*NAMED, *UNNAMED])
def test_a_table_as_people_save_it_gives_every_sample_and_the_rate(read, content):
    channels = read(content)
    np.testing.assert_array_equal(np.array([samples(c) for c in channels]).T, VALUES)
    assert [(c.sample_rate, gaps(c)) for c in channels] == [(RATE, 0)] * 2
    if content in NAMED.values():
        assert [c.name for c in channels] == ["drive end", "Lüfter"]


@pytest.mark.parametrize("header", ["", "accel\n", "Pump 3\naccel\ng\n"])
@pytest.mark.parametrize("mark", ".,")
def test_one_column(read, header, mark):
    (channel,) = read(header + COLUMN.replace(".", mark))
    np.testing.assert_array_equal(samples(channel), VALUES[:, 0])
    assert channel.sample_rate is None


def test_two_aligned_columns_with_decimal_commas(read):
    channels = read("".join(f"{a:.5f} {b:.5f}\n" for a, b in VALUES).replace(".", ","))
    np.testing.assert_array_equal(np.array([samples(c) for c in channels]).T, VALUES)


def test_whole_numbers_round_a_comma_need_evidence(read):
    counts = np.random.default_rng(1).integers(100, 999, size=(50, 2))
    text = "".join(f"{a},{b}\n" for a, b in counts)
    with pytest.raises(InputError, match="one number or two"):
        read(text)
    assert len(read("x,y\n" + text)) == 2
    np.testing.assert_allclose(samples(read("x\n" + text)[0]), counts[:, 0] + counts[:, 1] / 1000)
    (indexed,) = read("".join(f"{i},{a}\n" for i, (a, _) in enumerate(counts)))
    np.testing.assert_array_equal(samples(indexed), counts[:, 0])


@pytest.mark.parametrize(
    ("line", "rate"), [("Sample rate,25600", 25600), ("# fs = 12.8 kHz", 12800), ("Fs: 25,600 Hz", None)]
)
def test_a_rate_above_the_table(read, line, rate):
    (channel,) = read(f"{line}\naccel\n{COLUMN}")
    assert (channel.sample_rate, len(samples(channel))) == (rate, len(VALUES))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace(ROWS[650], "0.3250,abc,1"), "line 652: 'abc'"),
        (CLEAN.replace(ROWS[0], "#REF!,1,1"), "line 2: '#REF!'"),
        (CLEAN.replace(ROWS[0], "0.0000,abc,1"), "line 2: 'abc'"),
        (BODY.replace(ROWS[1], "0.0005"), "line 2: .* 1 cell"),
        (CLEAN.replace(ROWS[5] + "\n", ROWS[5] + ","), "line 7: .* 6 cell"),
        (CLEAN + "0.35,0.1\n" * 2, "line 702: .* 2 cell"),
        ("accel\n#DIV/0!\n" + COLUMN, "line 2: '#DIV/0!'"),
        ("x;y\n" + "1,265.42;0.5\n" * 9, "line 2: '1,265.42'"),
        ("x\n" + "1.265\n987\n-640\n" * 9, "thousands mark"),
        ("Sample rate: 1000 Hz\n" + CLEAN, "states a rate of 1000 Hz, but its time column gives 2000"),
        ((",".join(COLUMN.split()) + "\n") * 99, "--signals-in"),
        ("time,x,y\n" + "\n".join(ROWS[::-1]), "runs backwards"),
        ("time,x\n", "no column of numbers"),
        ("", "is empty"),
        (bytes(range(256)) * 4, "is not text"),
    ],
    ids=range(15),
)
def test_a_doubtful_table_is_refused_with_its_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("content", "at"),
    [
        (CLEAN.replace(ROWS[9], "0.0045,,1"), 9),
        (CLEAN.replace(ROWS[0], "0.0000,N/A,1"), 0),
        ('accel\n""\n' + COLUMN, 0),
        ('accel\n0.5\n""\n' + COLUMN, 1),
    ],
    ids=range(4),
)
def test_a_blank_cell_keeps_its_place(read, content, at):
    assert np.flatnonzero(np.isnan(samples(read(content)[0]))).tolist() == [at]


@pytest.mark.parametrize(
    ("cells", "is_header"),
    [
        ([repr(x) for x in (VALUES[:, 0] / 3).tolist()], True),
        ([f"{x:.1f}" for x in VALUES[:, 0]], True),
        ([f"{9.81 + x / 99:.6g}" for x in VALUES[:, 0]], True),
        ([f"{x / 3:.15g}" for x in VALUES[:, 0]], False),
        ([f"{x / 3:.17g}" for x in VALUES[:, 0]], False),
        ([f"{x:g}" for x in VALUES[:, 0]], False),
        ([f"{2000 + 9 * x:.0f}" for x in VALUES[:, 0]], True),
    ],
    ids=range(7),
)
def test_a_lone_zero_is_a_header_only_where_it_cannot_be_a_sample(read, cells, is_header):
    (channel,) = read("\n".join(["0", *cells]))
    assert samples(channel).tolist() == [0] * (not is_header) + list(map(float, cells))


def test_a_stray_quotation_mark_swallows_no_rows(read):
    notes = ['"open' if i == 650 else 'shut"' if i == 660 else "ok" for i in range(len(ROWS))]
    channels = read("".join(f"{row},{note}\n" for row, note in zip(ROWS, notes, strict=True)))
    np.testing.assert_array_equal(samples(channels[1]), VALUES[:, 1])


@pytest.mark.parametrize("rows", [COLUMN, BODY, COLUMN.replace("\n", "\n\n"), COLUMN + "\n" * 999], ids=range(4))
def test_a_fault_in_a_late_block_names_its_line(read, monkeypatch, rows):
    monkeypatch.setattr("jaxvib.readers.text._BLOCK_CHARACTERS", 256)
    with pytest.raises(InputError, match=f"line {len(rows.splitlines()) + 1}: '1;2'"):
        read(rows + "1;2\n" + rows)


def test_mangled_tables_are_read_or_refused(read):
    texts = [text for text in [*NAMED.values(), *UNNAMED.values(), COLUMN, "0\n" + COLUMN] if isinstance(text, str)]
    texts += ["Unit,g,g\ndt,1e-3,1e-3\nn,x,y\n" + BODY[:999] + "End", COLUMN.replace("\n", ",") + "\n"]
    texts += ["Fs: 2 kHz\n" + COLUMN, "t;x\n" + "".join(f"23:59:59,{i:02};{i % 7}\n" for i in range(99))]
    starts = ["\n".join(text.splitlines()[:length]) for text in texts for length in (2, 6, 24)]
    assert outcomes(lambda text: list(map(gaps, read(text))), mangled(starts, 600)) == {"read", "refused"}
