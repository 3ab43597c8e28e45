"""What format version 1 stored must open in every later release. Never make these files again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from tiny import tiny_config, trained

import jaxvib

FOLDER = Path(__file__).parent / "v1"
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())


def knocks():
    """A ringing at 2.5 kHz, struck at a 6205's inner-race rate, over a fixed hiss."""
    time = np.arange(12000) / 12000
    hiss = np.sin(np.arange(12000) ** 2 * 0.7) + np.sin(2 * np.pi * 30 * time)
    return np.exp(-900 * (time % (1 / 162.5))) * np.sin(2 * np.pi * 2500 * time) + 0.1 * hiss


@pytest.mark.parametrize("method", ["anchored", "uctl", "pgast", "jan"])
def test_a_model_gives_the_answer_that_it_gave(method):
    (verdict,) = jaxvib.load(FOLDER / method).predict(knocks(), sample_rate=12000, rpm=1800, bearing="6205")
    label, confidence = EXPECTED[method]
    assert (verdict.label, verdict.confidence) == (label, pytest.approx(confidence, abs=1e-3))


def test_a_checkpoint_gives_its_weights_and_history(tmp_path):
    run = trained(tiny_config("source_only"), folder=shutil.copytree(FOLDER / "checkpoints", tmp_path / "copy"))
    assert run.history == EXPECTED["history"]
    assert run.variables["params"]["head"]["bias"].tolist() == EXPECTED["bias"]
