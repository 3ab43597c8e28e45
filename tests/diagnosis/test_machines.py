"""Whole machines, plant-like conditions, levels and faults of the measurement."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import jaxvib
from jaxvib.diagnosis.finding import Examiner, examine
from jaxvib.machines.bearings import fault_orders

CASES = Path(__file__).with_name("cases")
RATE, RPM, BPFO, BPFI = 12800.0, 1480.0, 3.5848, 5.4152
GEARBOX = """
[[shafts]]
name = "input"
bearings = { drive = "6205", fan = { bpfi = 4.95, bpfo = 3.05 } }
blades = 5

[[shafts]]
name = "output"
driven_by = "input"
teeth = [17, 46]
bearings = { load = 6308 }
"""


def made(*orders, seconds=4.0, speeds=1.0, tones=(), knock=8.0, between=(0, np.inf)):
    """In g: noise, a 3 kHz ring struck at each of `orders`, and `tones` as (order, mm/s RMS) beside a slight 1x."""
    time = np.arange(round(seconds * RATE)) / RATE
    turns = np.cumsum(np.broadcast_to(speeds, time.shape)) / RATE * RPM / 60
    samples = np.random.default_rng(0).normal(size=len(time))
    for order in orders:
        age = (order * turns + 0.5) % 1 / (order * RPM / 60)
        is_on = (between[0] <= time) & (time < between[1])
        samples += is_on * knock * np.exp(-1200 * age) * np.sin(2 * np.pi * 3000 * age)
    samples *= 0.05
    for order, velocity in ((1, 0.7), *tones):
        samples += velocity * np.sqrt(2) * 2 * np.pi * order * RPM / 60 / 9806.65 * np.sin(2 * np.pi * order * turns)
    return samples


def diagnosed(samples, **columns):
    usual = {"sample_rate": RATE, "rpm": RPM, "unit": "g"} | ({} if "machine" in columns else {"bearing": "6205"})
    return jaxvib.diagnose(samples, **usual | columns)[0]


@pytest.fixture(scope="module")
def cases():
    return {answer.path.removesuffix(".wav"): answer for answer in jaxvib.diagnose(manifest=CASES / "cases.csv")}


@pytest.mark.parametrize(
    ("name", "state", "label", "words"),
    [
        ("sound_belt_drive", "watch", "unknown", "below the shaft's rate"),
        ("sound_compressor", "watch", "unknown", "below the shaft's rate"),
        ("outer_beside_belt", "alert", "outer", "BPFO"),
        ("inner_speed_wanders", "alert", "inner", "the speed varied"),
        ("outer_low_resonance", "alert", "outer", "BPFO"),
        ("outer_fast_sampling", "alert", "outer", "BPFO"),
        ("outer_slow_shaft", "alert", "outer+imbalance", "BPFO"),
        ("inner_at_the_end", "alert", "inner", "from 8.9"),
        ("inner_clipped", "unjudged", "unknown", "clipped"),
        ("imbalance_25_mm_s", "alert", "imbalance", "zone D"),
        ("imbalance_slow", "alert", "imbalance", "zone D"),
        ("misaligned", "alert", "misalignment", "2x"),
    ],
)
def test_plant_like_cases(cases, name, state, label, words):
    assert (cases[name].state, cases[name].label) == (state, label)
    assert words in cases[name].reason


def test_the_levels_are_those_of_the_samples():
    samples = made(BPFO)
    levels, centred = diagnosed(samples + 3).levels, samples - samples.mean()
    expected = samples.std(), np.abs(centred).max(), stats.kurtosis(samples, fisher=False)
    assert levels[:3] == pytest.approx(expected, rel=0.01)
    time = np.arange(2**15) / RATE
    swelling = (1 + 0.5 * np.sin(2 * np.pi * 50 * time)) * np.sin(2 * np.pi * 3000 * time)
    assert diagnosed(swelling).levels.envelope == pytest.approx(0.5 / np.sqrt(2), rel=0.01)


@pytest.mark.parametrize(
    ("velocity", "machine_class", "zone", "state"),
    [(1.3, None, "B", "ok"), (2.8, None, "C", "watch"), (5, None, "D", "alert"), (5, "Large flexible", "B", "ok")],
)
def test_the_class_of_machine_sets_the_zone(velocity, machine_class, zone, state):
    answer = diagnosed(made(tones=[(1, velocity)]), machine_class=machine_class)
    assert (answer.zone, answer.state, answer.label) == (zone, state, "healthy" if state == "ok" else "imbalance")
    assert ("medium-rigid machine (assumed)" in answer.reason) == (machine_class is None)


@pytest.mark.parametrize(
    ("orders", "tones", "label"),
    [
        ((), [(1, 3), (2, 6)], "misalignment"),
        ((), [(order / 2, 9 / order) for order in range(2, 16)], "looseness"),
        ((BPFI,), [(1, 9)], "inner+imbalance"),
        ((), [(7, 9)], "unknown"),
    ],
)
def test_a_severe_level_is_named_by_the_lines_that_hold_it(orders, tones, label):
    answer = diagnosed(made(*orders, tones=tones))
    assert (answer.state, answer.label) == ("alert", label)


@pytest.mark.parametrize(
    ("orders", "label", "component"),
    [
        ((), "healthy", None),
        ((3.05,), "outer", "input.fan"),
        ((BPFI,), "inner", "input.drive"),
        ((17 / 46 * 3.072,), "outer", "output.load"),
        ((17 / 46,), "gear", "output.gear46"),
        ((1,), "gear", "input.gear17"),
        ((BPFO, 17 / 46), "outer+gear", "input.drive"),
    ],
)
def test_a_machine_file_names_the_component(tmp_path, orders, label, component):
    (tmp_path / "gearbox.toml").write_text(GEARBOX)
    np.save(tmp_path / "a.npy", made(*orders, seconds=8, knock=20))
    (tmp_path / "m.csv").write_text(f"path,machine,rpm,sample_rate,point\na.npy,gearbox.toml,{RPM},{RATE},top\n")
    (answer,) = jaxvib.diagnose(manifest=tmp_path / "m.csv", bearing="6203")
    assert (answer.label, answer.component, answer.point) == (label, component, "top")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("blades", "blade", "'blade' is no key"),
        ('driven_by = "input"', 'driven_by = "motor"', "an earlier shaft"),
        ("[17, 46]", "17", r"\[driving, driven\]"),
        ("[17, 46]", "[17, 0]", "teeth cannot be 0"),
        ("teeth = [17, 46]", "", "either teeth"),
        ("bpfo = 3.05", "bpfo = 6", "shaft 1: bearing 'fan': bpfi 4.95 must exceed"),
        ('name = "output"', 'name = "input"', "comes twice"),
        ("[[shafts]]", "[[shafts", "cannot be read"),
    ],
)
def test_a_mistake_in_a_machine_file_is_named(tmp_path, old, new, cause):
    (tmp_path / "gearbox.toml").write_text(GEARBOX.replace(old, new))
    with pytest.raises(jaxvib.InputError, match=cause):
        diagnosed(made(seconds=1), machine=str(tmp_path / "gearbox.toml"))


def test_a_belts_knock_is_no_bearings_and_is_sound_once_declared():
    samples, motor = made(0.2987, knock=20), jaxvib.Shaft("motor")  # Its twelfth harmonic is the outer race's rate.
    assert (diagnosed(samples).state, diagnosed(samples).impact_order) == ("watch", pytest.approx(0.2987, rel=0.003))
    belted = jaxvib.Machine((motor, jaxvib.Shaft("fan", 0.62, belt_order=0.2987))).fitted_with("6205")
    assert diagnosed(samples, machine=belted).state == "ok"


@pytest.mark.parametrize(("orders", "state", "rate"), [((), "ok", None), ((BPFO,), "alert", BPFO)])
def test_with_no_bearing_impacts_are_still_judged(orders, state, rate):
    answer = diagnosed(made(*orders), bearing=None)
    assert (answer.state, answer.impact_order) == (state, rate and pytest.approx(rate, rel=0.003))


@pytest.mark.parametrize(("orders", "state"), [((), "unjudged"), ((BPFO,), "alert")])
def test_with_no_speed_nothing_is_named_or_cleared(orders, state):
    answer = diagnosed(made(*orders), rpm=None)
    assert (answer.state, answer.label) == (state, "unknown")


@pytest.mark.parametrize("rpm", ["900-2400", "900 to 2400 rpm", (900, 2400)])
def test_the_speed_is_found_within_a_range(rpm):
    answer = diagnosed(made(BPFI), rpm=rpm)
    assert (answer.label, answer.rpm) == ("inner", pytest.approx(RPM, rel=0.003))


def test_a_ramp_is_followed():
    answer = diagnosed(made(BPFO, speeds=np.linspace(0.8, 1.2, round(4 * RATE))))
    assert (answer.label, answer.measurement_faults) == ("outer", ("unsteady speed",))
    assert answer.evidence[0].comb.rate == pytest.approx(BPFO, rel=0.005)


@pytest.mark.parametrize("balls", [8, 10])
@pytest.mark.parametrize("race", ["bpfi", "bpfo"])
def test_another_count_of_balls_gets_no_wrong_name(balls, race):
    true = fault_orders(balls=balls, ball_diameter=7.94, pitch_diameter=39.04)
    answer = diagnosed(made(0.997 * getattr(true, race)))
    assert answer.label == "unknown"
    assert answer.state in ("alert", "watch")


@pytest.mark.parametrize(("seconds", "between"), [(20, (19, np.inf)), (200, (61, 63)), (200, (50, np.inf))])
def test_a_fault_in_part_of_a_recording_is_named_with_its_onset(seconds, between):
    answer = diagnosed(made(BPFI, seconds=seconds, between=between))
    assert (answer.label, answer.onset) == ("inner", pytest.approx(between[0], abs=0.3))


def test_a_long_signals_finding_does_not_depend_on_its_blocks():
    signal = jaxvib.Signal(made(BPFI, seconds=70, between=(10, 12)), RATE, RPM, "6205")
    examiner = Examiner(signal)
    for block in np.array_split(signal.samples, 31):
        examiner.push(block)
    assert examiner.finding() == examine(signal)


@pytest.mark.parametrize(("orders", "label"), [((), "healthy"), ((BPFO,), "outer")])
def test_spikes_and_settling_are_reported_and_change_no_verdict(orders, label):
    samples = made(*orders)
    spiked = samples + 200 * np.isin(np.arange(len(samples)), [9000, 30000]) * np.array([1, -1]).repeat(
        len(samples) // 2
    )
    settling = samples + 2 * np.exp(-np.arange(len(samples)) / RATE / 0.4)
    for spoilt, kind in ((spiked, "spikes"), (settling, "settling")):
        answer = diagnosed(spoilt)
        assert (answer.label, answer.measurement_faults) == (label, (kind,))


def test_a_machine_at_rest_is_not_healthy():
    assert diagnosed(made() / 100).state == "stopped"
    signal = jaxvib.Rig().record("healthy", seconds=3).signal
    assert examine(replace(signal, rpm=2345.0)).state != "stopped"


def test_inspect_and_adapt_report_faults_of_the_measurement(capsys):
    spiked = made(BPFO, speeds=np.linspace(0.95, 1.05, round(4 * RATE))) + 200 * (np.arange(round(4 * RATE)) == 9000)
    flags = jaxvib.inspect(spiked, sample_rate=RATE, rpm=RPM).channels[0].flags
    assert "spikes" in [flag.partition(":")[0] for flag in flags]
    jaxvib.adapt({"healthy": made(), "outer": spiked}, [made()], sample_rate=RATE, rpm=RPM)
    assert "1 isolated spike" in capsys.readouterr().err


def two_shafts(order, **options):
    second = jaxvib.Shaft("second", order, **options)
    bearing = jaxvib.Bearing("second.load", second, jaxvib.Rig().bearing)
    return jaxvib.Machine((jaxvib.Shaft("first"), second), (bearing,))


def test_a_slow_shaft_is_graded_in_the_lower_band():
    answer = diagnosed(made(tones=[(1 / 3, 12)]), machine=two_shafts(1 / 3))
    assert (answer.label, answer.component) == ("imbalance", "second")
    slow = diagnosed(made(tones=[(1, 12)], speeds=1 / 3), rpm="400-600")
    assert (slow.label, slow.zone) == ("imbalance", "D")


def test_a_slow_bearing_needs_revolutions_of_its_own():
    assert diagnosed(made(seconds=4), machine=two_shafts(0.1)).state == "unjudged"
    assert diagnosed(made(0.1 * BPFO, seconds=12, knock=30), machine=two_shafts(0.1)).label == "outer"


def test_a_declared_belt_may_knock_twice_a_round():
    assert diagnosed(made(1.19, knock=20), machine=two_shafts(1.0, belt_order=0.595)).state == "ok"


def test_a_dead_sensor_clears_nothing():
    answer = diagnosed(np.r_[made(seconds=2), np.zeros(25600)])
    assert (answer.state, answer.measurement_faults) == ("unjudged", ("dropout",))


def test_a_races_sidebands_are_no_slow_knock():
    """With rates of 5.4 and 3.6, their lines fill a grid of fifths."""
    bearing = jaxvib.FaultOrders(5.4, 3.6, 2.4, 0.4)
    swell = 1 + 0.8 * np.cos(2 * np.pi * np.arange(round(4 * RATE)) / RATE * RPM / 60) ** 3
    samples = swell * made(5.4, 3.6, knock=40)
    assert diagnosed(samples, bearing=None).state == "alert"
    assert diagnosed(samples, bearing=bearing).label in ("inner+outer", "outer")


def test_a_short_and_faint_passage_of_a_quiet_machine_counts():
    recordings = [jaxvib.Rig(seed).record("inner", onset=0.95, seconds=20, rpm=1500) for seed in range(4)]
    assert {answer.label for answer in jaxvib.diagnose(recordings)} == {"inner"}
