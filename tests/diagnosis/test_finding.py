"""Verdicts on signals built here from first principles, and on the simulator's."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import signal as dsp

from jaxvib.data.recording import Signal
from jaxvib.data.simulator import Rig
from jaxvib.diagnosis.finding import Examiner, examine
from jaxvib.errors import InputError
from jaxvib.features.frames import FrameAverager
from jaxvib.machines.catalogue import catalogue_orders
from jaxvib.machines.machine import BEARING_FAULTS, Bearing, Machine, Shaft

RATE, RPM = 12000.0, 1770.0
BPFO, BPFI = 3.5848, 5.4152  # of a 6205, as its maker publishes them


def machine(*orders, rpm=RPM, seconds=3.0, rate=RATE, knock=8.0, imbalance=0.3, name="6205"):
    """Noise, a 1x tone, and a 3 kHz ring struck at each of `orders`."""
    random = np.random.default_rng(0)
    turns = np.arange(round(seconds * rate)) / rate * rpm / 60
    samples = random.normal(size=len(turns)) + imbalance * np.sin(2 * np.pi * turns)
    for order in orders:
        age = order * turns % 1 / (order * rpm / 60)
        samples += knock * np.exp(-1200 * age) * np.sin(2 * np.pi * 3000 * age)
    return Signal(samples, rate, rpm, catalogue_orders(name))


@pytest.mark.parametrize(
    ("orders", "label"),
    [
        ((), "healthy"),
        ((BPFO,), "outer"),
        ((BPFI,), "inner"),
        ((4.7135,), "ball"),
        ((BPFO, BPFI), "inner+outer"),
    ],
)
def test_impacts_are_named_by_their_rate(orders, label):
    finding = examine(machine(*orders))
    assert finding.label == label
    assert "+".join(finding.bearing_faults) == label.removeprefix("healthy")
    assert finding.confidence > 0.75


@pytest.mark.parametrize("label", ["healthy", *BEARING_FAULTS, "inner+outer", "outer+ball"])
def test_simulated_faults(label):
    assert examine(Rig(3).record(label, seconds=3, rpm=RPM).signal).label == label


def test_strength_grows_with_the_fault():
    strengths = [examine(machine(BPFO, knock=knock)).strength_db["outer"] for knock in (0, 4, 8)]
    assert strengths[0] + 3 < strengths[1] < strengths[2] - 3


def test_the_spectrum_peaks_at_the_fault_order():
    orders, db, _ = examine(machine(BPFO)).envelope
    assert orders[orders < 6][db[orders < 6].argmax()] == pytest.approx(BPFO, abs=0.02)


@pytest.mark.parametrize("error", [0.95, 1.05])
def test_a_misstated_speed_is_refined(error):
    finding = examine(replace(machine(BPFO), rpm=RPM * error))
    assert finding.label == "outer"
    assert finding.rpm == pytest.approx(RPM, rel=0.002)


def test_shaft_harmonics_are_told_from_a_race_beside_them():
    assert examine(machine(3.0530, name="6203")).label == "outer"
    once_a_turn = examine(machine(1.0, name="6203", knock=15))
    assert (once_a_turn.label, once_a_turn.state) == ("unknown", "watch")
    on_the_harmonic = examine(machine(3.0, name="6203"))
    assert on_the_harmonic.label == "unknown"
    assert "shaft" in on_the_harmonic.reason


def test_impacts_at_another_rate_are_not_healthy():
    finding = examine(machine(4.2))
    assert (finding.label, finding.state, finding.impact_order) == ("unknown", "alert", pytest.approx(4.2, abs=0.01))
    assert "4.2x" in finding.reason


def test_a_slight_modulation_is_watched_and_not_named():
    signal = machine(seconds=30, rate=25600.0)
    phase = 2 * np.pi * BPFO * RPM / 60 * np.arange(len(signal.samples)) / signal.sample_rate
    swell = 1 + 0.05 * sum(np.cos(harmonic * phase) for harmonic in (1, 2, 3))
    finding = examine(replace(signal, samples=signal.samples * swell))
    assert (finding.label, finding.state) == ("unknown", "watch")
    assert finding.by_fault["outer"].comb.depth == pytest.approx(0.05, rel=0.3)
    assert "suspected outer" in finding.reason


def hum(signal):
    time = np.arange(len(signal.samples)) / RATE
    return replace(signal, samples=signal.samples + 20 * np.sin(2 * np.pi * 60 * time))


def low_passed(signal):
    return replace(signal, samples=dsp.sosfilt(dsp.ellip(12, 0.1, 100, 900, fs=RATE, output="sos"), signal.samples))


@pytest.mark.parametrize(
    ("signal", "words"),
    [
        (machine(imbalance=0), "no rotation"),
        (hum(machine(imbalance=0, rpm=1800)), "no rotation"),
        (machine(rpm=120), "too few revolutions (6)"),
        (machine(rpm=120, seconds=6.2), "too few revolutions (12)"),
        (machine(rate=2560.0), "too little bandwidth"),
        (machine(rate=200.0), "too little bandwidth"),
        (low_passed(machine()), "too little bandwidth"),
        (replace(machine(), samples=np.ones(30000)), "flat"),
        (replace(machine(), samples=np.empty(0)), "too few revolutions"),
        (replace(machine(), rpm=None), "give rpm"),
    ],
)
def test_no_false_reassurance(signal, words):
    finding = examine(signal)
    assert (finding.label, finding.bearing_faults) == ("unknown", ())
    assert words in finding.reason
    assert all(each.margin < -0.5 for each in finding.evidence if each.comb)


def test_a_slow_machine_is_judged_given_time():
    assert examine(machine(rpm=120, seconds=12)).label == "healthy"
    assert examine(Rig(1).record("outer", rpm=120, seconds=10).signal).label == "outer"


def test_only_a_strong_1x_is_flagged():
    assert "1x" not in examine(machine()).reason
    assert "check for imbalance" in examine(machine(imbalance=5)).reason


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0.0), (1e9, 0.0), (1.0, 1e6)])
def test_scale_and_offset_have_no_effect(scale, offset):
    signal = machine(BPFO)
    moved = examine(replace(signal, samples=signal.samples * scale + offset))
    assert moved.strength_db == pytest.approx(examine(signal).strength_db, abs=0.01)


def test_blocks_and_interim_findings_have_no_effect():
    signal = machine(BPFO, seconds=25)
    examiner = Examiner(signal)
    cuts = np.sort(np.random.default_rng(0).integers(len(signal.samples), size=40))
    for number, block in enumerate(np.split(signal.samples, [0, 1, *cuts])):
        examiner.push(block)
        if number % 15 == 0:
            examiner.finding()
    with pytest.raises(InputError, match="finite"):
        examiner.push([0.0, np.nan])
    assert examiner.finding().evidence == examine(signal).evidence


def test_a_long_signal_is_weighed_evenly():
    averager = FrameAverager(10, lambda frames: [frames.var(1)], thin_after=20)
    averager.push(np.tile([-1.0, 1.0], 2000) * np.repeat([1, 3], 2000))
    assert averager.average().means[0] == pytest.approx((1 + 9) / 2, rel=0.03)


def test_the_end_of_a_recording_counts():
    signal = machine(BPFO, seconds=3.2)
    signal.samples[: round(2.2 * RATE)] = 0
    assert examine(signal).label == "outer"


def test_a_fault_is_placed_on_the_bearing_of_a_slower_shaft():
    first, second = Shaft("input"), Shaft("output", order=0.7)
    orders = catalogue_orders("6205")
    gearbox = Machine((first, second), (Bearing("input.drive", first, orders), Bearing("output.drive", second, orders)))
    finding = examine(replace(machine(0.7 * BPFO, seconds=6), machine=gearbox))
    assert (finding.label, finding.evidence[0].component) == ("outer", "output.drive")
    assert examine(replace(machine(seconds=6), machine=gearbox)).label == "healthy"


@pytest.mark.parametrize("stated_rpm", [118, 119, 119.35, 120, 121])
def test_the_sharp_knocks_of_a_slow_cage_are_never_healthy(stated_rpm):
    signal = Rig(6004, catalogue_orders("6203"), 15).record("cage", rpm=120, seconds=10).signal
    assert examine(replace(signal, rpm=stated_rpm)).label != "healthy"
