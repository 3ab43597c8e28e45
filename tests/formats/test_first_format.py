"""What format version 1 stored must open in every later release. Never make these files again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from tiny import tiny_config, trained

import jaxvib
from jaxvib.methods.gradient.method import _folder_name
from jaxvib.research.task import fingerprint

FOLDER = Path(__file__).parent / "v1"
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())


def knocks():
    """A ringing at 2.5 kHz, struck at a 6205's inner-race rate, over a fixed hiss."""
    time = np.arange(12000) / 12000
    hiss = np.sin(np.arange(12000) ** 2 * 0.7) + np.sin(2 * np.pi * 30 * time)
    return np.exp(-900 * (time % (1 / 162.5))) * np.sin(2 * np.pi * 2500 * time) + 0.1 * hiss


@pytest.mark.parametrize("method", ["anchored", "uctl", "pgast", "jan"])
def test_a_model_gives_the_answer_that_it_gave(method):
    model, signal = jaxvib.load(FOLDER / method), jaxvib.Signal(knocks(), 12000, 1800, "6205")
    (verdict,) = model.predict(signal)
    if "the model alone" in verdict.reason:  # Physics overrules its `healthy`.
        judge = model.predictor.judge(signal)
        judge.push(model.predictor.windowing.cut(model.predictor.windowing.resampled(signal)), each=False)
        verdict = judge.verdict(jaxvib.Assessment.unknown(""))
    label, confidence = EXPECTED[method]
    assert (verdict.label, verdict.confidence) == (label, pytest.approx(confidence, abs=1e-3))


def test_a_checkpoint_gives_its_weights_and_history(tmp_path):
    run = trained(tiny_config("source_only"), folder=shutil.copytree(FOLDER / "checkpoints", tmp_path / "copy"))
    assert run.history == EXPECTED["history"]
    assert run.variables["params"]["head"]["bias"].tolist() == EXPECTED["bias"]


def test_a_run_folder_still_finds_its_data_and_its_checkpoints():
    samples = np.arange(9.0)
    source, target = jaxvib.Signal(samples, 100.0, 60.0, "6205", 23), jaxvib.Signal(samples, 100.0)
    assert fingerprint([jaxvib.Recording(source, "inner")], [jaxvib.Recording(target)]).startswith("de2c034be6baf59b")
    config = jaxvib.get_config("uctl")
    config.train.epochs = 10
    assert _folder_name(config) == "uctl-46b60c13e792"


@pytest.mark.parametrize("method", ["anchored", "jan"])
def test_a_model_that_is_saved_again_keeps_every_array(method, tmp_path):
    jaxvib.load(FOLDER / method).save(tmp_path / "model")
    before, after = (np.load(folder / "arrays.npz") for folder in (FOLDER / method, tmp_path / "model"))
    assert sorted(x.tobytes() for x in before.values()) == sorted(x.tobytes() for x in after.values())
