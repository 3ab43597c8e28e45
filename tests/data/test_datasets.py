import numpy as np
import pytest
import scipy.io

from jaxvib.data.datasets import archive, cwru, load_domains, xjtu
from jaxvib.data.entry import load
from jaxvib.errors import InputError
from jaxvib.presets import get_config


def domains(method, presets, **data):
    config = get_config(method, presets)
    config.data.update(data)
    return load_domains(config.data.to_dict())


def test_an_empty_root_is_an_error_and_no_fallback(tmp_path):
    with pytest.raises(InputError, match=r"105.mat, 118.mat, 144.mat, 130.mat, 156.mat: fetch"):
        domains("uctl", "cwru", root=str(tmp_path))


def test_every_cwru_record_has_a_hash():
    pinned = {line.split()[0] for line in (archive._HASHES / "cwru.txt").read_text().splitlines()}
    assert pinned == {f"{record.number}.mat" for record in cwru.CATALOGUE}


def test_a_cwru_file_that_holds_two_records_gives_its_own(tmp_path):
    stray, own = np.random.default_rng(0).normal(size=(2, 500, 1))
    scipy.io.savemat(tmp_path / "99.mat", {"X098_DE_time": stray, "X099_DE_time": own})
    recording = load(cwru.entry(cwru.CATALOGUE[2], tmp_path / "99.mat", "DE", "healthy"))
    np.testing.assert_array_equal(recording.signal.samples, own[:, 0])
    assert (recording.signal.sample_rate, recording.signal.rpm) == (48000, 1750)


@pytest.mark.parametrize(("number", "variable"), [(174, "X173_DE_time"), (3001, "X056_DE_time"), (98, "X098_DE_time")])
def test_cwru_files_with_other_numbers_inside(real_data, number, variable):
    record, path = next(r for r in cwru.CATALOGUE if r.number == number), real_data / "cwru" / f"{number}.mat"
    samples = load(cwru.entry(record, path, "DE", "x")).signal.samples
    np.testing.assert_array_equal(samples, scipy.io.loadmat(path)[variable][:, 0])


def test_xjtu_on_made_up_files(tmp_path):
    (tmp_path / "20Hz").mkdir()
    table = np.c_[np.arange(300) / 1e4, np.random.default_rng(0).normal(size=(300, 12)), np.arange(300) // 9 % 2]
    for name in ("00", "02-1", "02-2", "06", "10", "14"):
        np.savetxt(tmp_path / "20Hz" / f"spurgear{name}.txt", table, delimiter="\t")
    source, target = domains("uctl", "xjtu", root=str(tmp_path), target="12")
    assert [r.label for r in source] == [xjtu.CRACKS[code] for code in ("00", "02", "02", "06", "10", "14")]
    np.testing.assert_allclose([source[0].signal.samples, target[0].signal.samples], table[:, [1, 12]].T)
    assert (source[0].signal.sample_rate, source[0].signal.rpm) == (pytest.approx(10000), 1200)


@pytest.mark.parametrize(
    ("name", "options", "count", "rate", "samples"),
    [
        ("cfd", {"labels": ("gear", "gear+inner")}, 165, 25600, 4096),
        ("phm09", {}, 6, 200000 / 3, 266656),
        ("hit_sm", {}, 10, 51200, 262144),
        ("adi", {}, 7, 20000, 40000),
    ],
)
def test_real_sets(real_data, name, options, count, rate, samples):
    source, _ = domains("anchored", name, root=str(real_data / name), **options)
    assert len(source) == count
    assert source[-1].signal.sample_rate == pytest.approx(rate)
    assert len(source[-1].signal.samples) == pytest.approx(samples, abs=2)
    assert not source[0].simulated


def test_amplitude_regimes_noise_and_withholding():
    source, target = domains("pgast", "", regime="heterogeneous", seconds=1.0)
    np.testing.assert_allclose([r.signal.samples.std() for r in source + target], [1, 1, 1, 1, 1, 1.4, 2, 2.4])
    clean, noisy = domains("uctl", "", target="A", target_snr_db=6.0, withhold="Ball", target_withhold="", seconds=1.0)
    assert (len(clean), len(noisy)) == (3, 4)
    noise = noisy[0].signal.samples - clean[0].signal.samples
    assert clean[0].signal.samples.std() / noise.std() == pytest.approx(2, rel=0.03)
