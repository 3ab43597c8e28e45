import tracemalloc

import numpy as np
import pytest
import soundfile

from jaxvib.data import entry as entries
from jaxvib.data.entry import Entry, Streamer, load, load_all
from jaxvib.data.samples import check_samples
from jaxvib.errors import InputError
from jaxvib.features.speed import steadied

RATE = 8000
WRITERS = {
    ".npy": np.save,
    ".wav": lambda path, samples: soundfile.write(path, samples, RATE, "DOUBLE"),
    ".txt": lambda path, samples: path.write_text("\n".join(map(repr, samples.tolist()))),
}


def noise(length=RATE):
    return np.random.default_rng(0).normal(size=length).round(4)


def saved(path, samples, **columns):
    WRITERS[path.suffix](path, samples)
    return Entry(path, **{"sample_rate": RATE} | columns)


def streamed(entry):
    recording, blocks = Streamer([entry])(entry)
    assert not len(recording.signal.samples)
    return recording.with_samples(np.concatenate(list(blocks)))


either_way = pytest.mark.parametrize("read", [load, streamed])


@either_way
@pytest.mark.parametrize("suffix", WRITERS)
def test_a_span_across_blocks_keeps_every_digit_on_a_large_offset(tmp_path, read, suffix):
    samples = 1e9 + noise(150_000 if suffix == ".txt" else 600_000)
    stop = len(samples) - 4000
    entry = saved(tmp_path / f"a{suffix}", samples, start=1.5, stop=stop / RATE, written_path="here")
    recording = read(entry)
    np.testing.assert_array_equal(recording.signal.samples, samples[12000:stop])
    assert (recording.start, recording.path, recording.channel) == (1.5, "here", "0")


@either_way
@pytest.mark.parametrize(
    ("samples", "columns", "message"),
    [
        (np.r_[noise(), np.nan, 1], {"start": 0.5}, "sample 8,001 is blank, NaN"),
        (np.r_[np.inf, noise()], {}, "sample 1 is"),
        (np.r_[0, 9.9e37, noise()], {}, "sample 2 is"),
        (np.full(99, 2.5), {}, "constant at 2.5"),
        (np.r_[noise(), np.zeros(99)], {"start": 1}, "constant at 0"),
        (noise(), {"sample_rate": None}, "does not say its sample rate"),
        (noise(), {"start": 1}, "start is 1 s, but the recording ends at 1 s"),
        (noise(), {"stop": 2}, "stop is 2 s"),
        (noise().reshape(-1, 2), {}, "several channels"),
        (noise(), {"channel": "z"}, "no channel called 'z'"),
    ],
)
def test_faults_name_the_file(tmp_path, read, samples, columns, message):
    with pytest.raises(InputError, match=f"a.npy: .*{message}"):
        read(saved(tmp_path / "a.npy", samples, **columns))


@either_way
def test_a_gap_fails_only_a_span_that_holds_it(tmp_path, read):
    times = np.r_[0:4000, 5000:9000] / RATE
    path = saved(tmp_path / "a.npy", np.c_[times, noise()]).path
    with pytest.raises(InputError, match=r"jumps after sample 4,000 \(0.5 s\)"):
        read(Entry(path, start=0.25))
    np.testing.assert_array_equal(read(Entry(path, stop=0.5)).signal.samples, noise()[:4000])
    np.testing.assert_array_equal(read(Entry(path, start=0.5)).signal.samples, noise()[4000:])


def test_a_stated_rate_must_agree_with_the_file(tmp_path):
    assert load(saved(tmp_path / "a.wav", noise(), sample_rate=8007)).signal.sample_rate == RATE
    with pytest.raises(InputError, match="given as 8009 Hz, but the file says 8000 Hz"):
        load(Entry(tmp_path / "a.wav", sample_rate=8009))


def test_a_coarse_time_column_yields_to_the_stated_rate(tmp_path):
    table = np.c_[(np.arange(900) / 25600).round(3), noise(900)]
    assert load(saved(tmp_path / "a.npy", table, sample_rate=25600)).signal.sample_rate == 25600


def test_all_faults_come_in_one_line_and_each_file_is_opened_once(tmp_path, monkeypatch):
    path = saved(tmp_path / "a.npy", np.c_[noise(), np.ones(RATE)]).path
    opened, open_file = [], entries.open_file
    monkeypatch.setattr(entries, "open_file", lambda path, **how: opened.append(path) or open_file(path, **how))
    with pytest.raises(InputError, match=r"\A.*constant.*; .*b.npy: no such file.*; .*no channel called 5.*\Z"):
        load_all([Entry(p, c, sample_rate=RATE) for p, c in [(path, 0), (path, 1), (tmp_path / "b.npy", 0), (path, 5)]])
    assert len(opened) == 2


@pytest.mark.parametrize(("suffix", "length"), [(".npy", 2**21), (".wav", 2**21), (".txt", 2**15)])
def test_a_longer_stream_needs_no_more_memory(tmp_path, monkeypatch, suffix, length):
    monkeypatch.setattr("jaxvib.readers.text._BLOCK_CHARACTERS", 2**14)
    monkeypatch.setattr("jaxvib.readers.channels._HEAD_ROWS", 2**10)

    def peak(length):
        entry = saved(tmp_path / f"a{suffix}", np.resize(1e3 * np.pi + noise(), length))
        tracemalloc.start()
        assert sum(map(len, Streamer([entry])(entry)[1])) == length
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(length) < 1.2 * peak(length // 2)


@either_way
def test_a_tachometer_sets_the_speed_and_steadies_it(tmp_path, read):
    time = np.arange(4 * RATE) / RATE
    turns = 20 * time + 2.5 * time**2  # from 20 to 40 a second
    path = saved(tmp_path / "a.npy", np.c_[np.sin(2 * np.pi * 7 * turns), 5.0 * (4 * turns % 1 < 0.3)]).path
    signal = steadied(read(Entry(path, sample_rate=RATE, tacho=1, pulses_per_rev=4))).signal
    assert signal.rpm == pytest.approx(1800, rel=1e-3)
    power = np.abs(np.fft.rfft(signal.samples)) ** 2
    assert power[7 * 30 * 4] > 0.95 * power.sum()
    with pytest.raises(InputError, match="correct pulses_per_rev"):
        read(Entry(path, sample_rate=RATE, tacho=1, rpm=1800))


def test_check_samples():
    assert check_samples([[1], [2], [4]], "x").tolist() == [1.0, 2.0, 4.0]
    for bad in [[], [1, 1], [1, np.nan], np.eye(2), ["a", "b"], [[1, 2], [3]], [1j, 2], None]:
        with pytest.raises(InputError, match=r"^source 3: "):
            check_samples(bad, "source 3")
