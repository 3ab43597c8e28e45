"""What the anchored method promises, on simulated machines and on real recordings."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import signal

import jaxvib
from jaxvib.data.datasets import cwru
from jaxvib.machines.bearings import fault_orders
from jaxvib.methods.anchored import matching
from jaxvib.methods.anchored.fingerprints import ENVELOPE_ORDERS, FINE_ORDERS, fingerprints, window_spectra
from jaxvib.methods.anchored.naming import _rounded

pytestmark = pytest.mark.xdist_group("anchored")

HOME = jaxvib.Rig(1)
AWAY = jaxvib.Rig(2, fault_orders(balls=12, ball_diameter=0.17, pitch_diameter=1), teeth=31)


def record(rig, *labels, **options):
    return [rig.record(label, seconds=5, seed=seed, **options) for seed, label in enumerate(labels)]


def names(model, recordings):
    return [row.label for row in model.predict(recordings)]


def truth(recordings):
    return [recording.label for recording in recordings]


SOURCE = record(HOME, "healthy", "inner", "outer")


def test_the_spectra_agree_with_scipy():
    windows = HOME.record("outer", seconds=2).signal.samples[: 3 * 6400].reshape(3, -1)
    spectra = window_spectra(windows, 400)
    welch = np.log(signal.welch(windows, nperseg=512, detrend=False)[1][:, 1:225])
    assert np.corrcoef(spectra.log_spectrum.ravel(), welch.ravel())[0, 1] > 0.99
    prints = fingerprints(spectra.mean())
    assert ENVELOPE_ORDERS[prints.envelope_spectrum.argmax()] == pytest.approx(HOME.bearing.bpfo, rel=0.015)
    mesh = np.abs(FINE_ORDERS - HOME.teeth) < 3
    assert FINE_ORDERS[mesh][prints.order_spectrum[0, mesh].argmax()] == pytest.approx(HOME.teeth, abs=0.03)


def test_a_stated_speed_that_is_a_little_off_still_matches():
    windows = HOME.record("inner", seconds=2).signal.samples[: 3 * 6400].reshape(3, -1)
    right, wrong = (fingerprints(window_spectra(windows, turn).mean()) for turn in (400, 412))
    assert matching.distances(wrong, right).max() < 0.1


def test_a_healthy_target_gets_no_faults_and_a_later_fault_is_still_found():
    target = record(AWAY, "healthy", "healthy", rpm=1500)
    model = jaxvib.adapt(SOURCE, target)
    later = record(AWAY, "outer", "inner", "inner+outer", rpm=1500)
    assert names(model, target + later) == truth(target + later)


def test_any_names_will_do_without_speed_or_geometry():
    def anonymous(recordings):
        bare = [replace(r, signal=replace(r.signal, rpm=None, machine=jaxvib.Machine())) for r in recordings]
        return [replace(r, label=f"state {i}") for i, r in enumerate(bare)]

    target = anonymous(record(HOME, "healthy", "inner", "outer", sensor="B"))
    assert names(jaxvib.adapt(anonymous(SOURCE), target), target) == truth(target)


def test_a_fault_that_the_source_never_showed_is_unknown():
    target = record(HOME, "healthy", "inner", "outer", sensor="B")
    assert names(jaxvib.adapt(SOURCE[:2], target), target) == ["healthy", "inner", "unknown"]


def test_the_targets_labels_names_and_order_change_nothing():
    target = record(HOME, "outer", "healthy", "inner", sensor="B")
    disguised = [replace(r, label="inner", path="healthy.wav") for r in reversed(target)]
    first, second = (jaxvib.adapt(s, t).predictor.export()[1] for s, t in ((SOURCE, target), (SOURCE[::-1], disguised)))
    np.testing.assert_equal(first, second)


@pytest.mark.parametrize("mix", ["source", "unknown"])
def test_cwru_from_the_drive_end_to_the_base(real_data, mix):
    source, target = (
        cwru.recordings(sensor, root=str(real_data / "cwru"), classes="positions", load=2, size=7)
        for sensor in ("DE", "BA")
    )
    assert jaxvib.adapt(source, target, target_mix=mix).results["target_accuracy"] == 1


def test_a_set_of_short_snapshots_works_but_one_short_file_is_refused():
    def rows(recording):
        return recording.signal.samples[: 8 * 1024].reshape(8, -1)

    source, target = {r.label: rows(r) for r in SOURCE}, rows(HOME.record("outer", seed=9))
    model = jaxvib.adapt(source, target, sample_rate=12000)
    assert {row.label for row in model.predict(target, sample_rate=12000)} == {"outer"}
    with pytest.raises(jaxvib.InputError, match=r"at least 0\.133 s"):
        jaxvib.adapt(SOURCE, [*SOURCE, SOURCE[0].span(0, 1024)])


def test_two_groups_that_divide_two_names_take_one_each_unless_both_are_sure():
    mass, capacity = np.array([0.5, 0.5]), np.array([0.55, 0.45])
    assert _rounded(np.array([[0.55, 0.45], [0.7, 0.3]]), mass, capacity).tolist() == [1, 0]
    assert _rounded(np.array([[0.95, 0.05], [0.99, 0.01]]), mass, capacity).tolist() == [0, 0]
