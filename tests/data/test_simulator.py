import numpy as np
import pytest
from scipy import signal

from jaxvib.data.simulator import DEEP_GROOVE, Rig


def envelope_spectrum(recording):
    envelope = np.abs(signal.hilbert(recording.signal.samples))
    hertz, power = signal.welch(envelope, recording.signal.sample_rate, nperseg=12000)
    return hertz * 60 / recording.signal.rpm, power


def height(recording, order):
    orders, power = envelope_spectrum(recording)
    return power[np.abs(orders - order) < 0.015 * order + 0.03].max() / np.median(power[orders < 15])


@pytest.mark.parametrize("rpm", [1200, 2400])
@pytest.mark.parametrize(
    ("fault", "order"), [("inner", 5.415), ("outer", 3.585), ("ball", 4.713), ("cage", 0.398), ("gear", 1)]
)
def test_a_fault_beats_at_its_order(fault, order, rpm):
    assert height(Rig().record(fault, rpm=rpm), order) > 10 > height(Rig().record("healthy", rpm=rpm), order)


def test_the_load_zone_gives_an_inner_fault_sidebands_and_an_outer_fault_none():
    assert (
        height(Rig().record("inner"), DEEP_GROOVE.bpfi - 1) > 10 > height(Rig().record("outer"), DEEP_GROOVE.bpfo - 1)
    )


def test_a_compound_shows_both_parts_and_severity_raises_them():
    mild, severe = (Rig().record("inner+outer", severity=level) for level in (0.5, 1.5))
    for order in DEEP_GROOVE[:2]:
        assert height(severe, order) > 2 * height(mild, order) > 10


def test_sensors_hear_other_paths_and_recordings_say_that_they_are_simulated():
    first, second = (Rig().record("healthy", sensor=name) for name in "AB")
    decibels = [10 * np.log10(signal.welch(r.signal.samples)[1]) for r in (first, second)]
    assert np.std(np.subtract(*decibels)) > 3
    assert first.simulated
