"""Recordings that are declared simultaneous."""

from dataclasses import replace
from datetime import datetime

import jax
import numpy as np
import pytest
from tiny import prepared, tiny_config

import jaxvib
from jaxvib.models.layers import DEVICE_AXIS
from jaxvib.reports.summary import summary
from jaxvib.research.task import make_task

CONFIG = tiny_config("uctl", "synchronous")
WAVES = np.random.default_rng(0).normal(size=(4, 2000))


def recorded(gain, **columns):
    return [
        jaxvib.Recording(jaxvib.Signal(gain * wave, 12000.0), "ab"[i % 2], f"{i}.wav", **columns)
        for i, wave in enumerate(WAVES)
    ]


def timed(recordings, name):
    return [replace(r, path=name, time=datetime(2025, 1, 1 + i)) for i, r in enumerate(recordings)]


def first_batch(source, target, config=CONFIG):
    task = make_task(source, target, config.windows, config.split, config.synchronous)
    trainer, numbers, data = prepared(config, task)
    return jax.vmap(lambda step: trainer.batch(step, numbers, data), axis_name=DEVICE_AXIS)(np.zeros(1, int))


@pytest.mark.parametrize("by", ["time", "recording"])
@pytest.mark.parametrize("domains", [(recorded(1), recorded(-3)), (timed(recorded(1), "a"), timed(recorded(-3), "b"))])
def test_both_batches_are_cut_at_the_same_instants_whatever_the_labels_and_order(domains, by):
    source, target = domains
    disguised = [replace(r, label=None) for r in reversed(target)]
    batch = first_batch(source, disguised, tiny_config("uctl", "synchronous", split__by=by))
    np.testing.assert_allclose(batch.target, -batch.source, atol=1e-4)


def test_it_is_never_inferred():
    batch = first_batch(recorded(1), recorded(-3), tiny_config("uctl"))
    assert np.abs(batch.target + batch.source).mean() > 0.5


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        (recorded(2)[1:], "0.wav: synchronous needs one partner"),
        (recorded(2) + recorded(3)[:1], "0.wav: synchronous needs one partner"),
        ([r.span(0, 1500) for r in recorded(2)], "length differs"),
        (recorded(2, simulated=True), "do not record together"),
    ],
)
def test_what_cannot_be_paired_is_refused(target, cause):
    with pytest.raises(jaxvib.InputError, match=cause):
        first_batch(recorded(1), target)


def test_labels_that_name_arrays_pair_nothing():
    by_label = {"a": list(WAVES[:2]), "b": list(WAVES[2:])}
    with pytest.raises(jaxvib.InputError, match="needs one partner"):
        jaxvib.adapt(by_label, by_label, method=CONFIG, sample_rate=12000)


def test_a_run_says_so_and_shows_copied_labels_beside_it(tmp_path):
    time = np.arange(2000) / 12000

    def tones(*hertz):
        return [
            r.with_samples(np.sin(2 * np.pi * hertz[i % 2] * time) + WAVES[i] / 9) for i, r in enumerate(recorded(1))
        ]

    # The second sensor swaps the classes' sounds, so only its partners' labels can name them.
    config = tiny_config("jan", "synchronous", train__steps_per_epoch=40, optimizer__learning_rate=0.02)
    results = jaxvib.adapt(tones(400, 3000), tones(3000, 400), tmp_path, method=config).results
    assert results["synchronous"] and not results["anchor"]
    assert results["source_only_target_accuracy"] < 0.1 and results["copied_labels_accuracy"] > 0.9
    assert "SYNCHRONOUS" in summary(results)
    assert "<b>synchronous</b>" in (tmp_path / "report.html").read_text()
