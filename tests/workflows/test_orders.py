"""Networks on order spectra."""

from dataclasses import replace

import numpy as np
import pytest
from tiny import tiny_config

import jaxvib
from jaxvib.features.orders import POINTS, order_rows
from jaxvib.machines.bearings import fault_orders
from jaxvib.presets import changed, named_config
from jaxvib.research.contract import CHECKS, Trial

pytestmark = pytest.mark.xdist_group("orders")

LABELS = ("healthy", "inner", "outer")
OTHER = jaxvib.Rig(5, fault_orders(balls=13, ball_diameter=0.17, pitch_diameter=1))
SHORT = {"train.epochs": 4, "windows.sample_rate": 12000.0}


def recorded(rig, rpm, seconds=3.0, seed=0):
    return [rig.record(label, rpm=rpm, seconds=seconds, seed=seed) for label in LABELS]


def adapted(target, workdir=None):
    config = changed(named_config("pgast:orders", with_data=False), SHORT)
    return jaxvib.adapt(recorded(jaxvib.Rig(), 1800), target, workdir, method=config, target_mix="source")


def without(recording, **lacking):
    return replace(recording, signal=replace(recording.signal, **lacking))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    adapted(recorded(OTHER, 1400), folder := tmp_path_factory.mktemp("orders"))
    return folder


@pytest.mark.parametrize(("fault", "band"), [("outer", 1), ("inner", 2), ("ball", 3)])
@pytest.mark.parametrize(("rig", "samples_per_turn"), [(jaxvib.Rig(), 400), (OTHER, 700)])
def test_a_modulation_at_a_faults_rate_lands_in_one_place_for_any_bearing_and_speed(fault, band, rig, samples_per_turn):
    machine = rig.record("healthy", seconds=0.1).signal.machine
    (order,) = (rate.order for rate in machine.bearings[0].rates if rate.fault == fault)
    turns = np.arange(32 * samples_per_turn) / samples_per_turn
    window = np.random.default_rng(0).normal(size=len(turns)) * (1 + 0.8 * np.sin(2 * np.pi * order * turns))
    row = order_rows(window[None], samples_per_turn, machine)[0]
    first_harmonic = band * POINTS // 4 + 7
    assert row[first_harmonic] > 0.95 * row.max() > 3


def test_it_transfers_to_another_bearing_and_predicts_at_a_third_speed(folder):
    model = jaxvib.load(folder)
    assert model.results["target_accuracy"] > 0.9
    assert [answer.label for answer in model.predict(recorded(OTHER, 2300, seed=1))] == list(LABELS)


def test_pgast_moves_its_band_edges(folder):
    predictor, signal = jaxvib.load(folder).predictor, recorded(OTHER, 1400)[0].signal
    edges = predictor.band_gains([(predictor.windowing.cut(signal.samples), signal)]).edges
    assert 1e-3 < np.abs(edges - [0.25, 0.5, 0.75]).max() < 0.2


def test_a_stream_gives_the_windows_of_predict(folder):
    model, recording = jaxvib.load(folder), recorded(OTHER, 2300, seed=1)[1]
    stream = model.stream(sample_rate=recording.signal.sample_rate, rpm=2300)
    live = [row for block in np.array_split(recording.signal.samples, 37) for row in stream.push(block)]
    whole = model.predict(recording, per_window=True)
    assert [row.confidence for row in live + stream.close()] == pytest.approx([x.confidence for x in whole], abs=1e-4)


def test_the_targets_only_speed_and_bearing_stand_in_and_the_reason_says_so(folder):
    (answer,) = jaxvib.load(folder).predict(without(recorded(OTHER, 1400)[2], rpm=None, machine=jaxvib.Machine()))
    assert answer.label == "outer"
    assert all(words in answer.reason for words in ("1400 rpm is assumed", "bearing is assumed"))


def test_after_a_mixed_target_speed_and_bearing_must_be_given():
    model = adapted(recorded(OTHER, 1400) + recorded(jaxvib.Rig(1), 2000))
    recording = recorded(OTHER, 1400)[2]
    for lacking, cause in (({"rpm": None}, "give the rpm"), ({"machine": jaxvib.Machine()}, "give the bearing")):
        with pytest.raises(jaxvib.InputError, match=cause):
            model.predict(without(recording, **lacking))


def test_a_speed_for_only_some_recordings_is_refused():
    with pytest.raises(jaxvib.InputError, match="rpm of every recording"):
        adapted([without(recording, rpm=None) for recording in recorded(OTHER, 1400)])


@pytest.mark.parametrize("check", CHECKS[1::3])
def test_the_contract_holds_with_noise_and_learnt_edges(check):
    check(Trial(tiny_config("pgast", "orders")))
