"""Every one of jaxvib's gradient methods meets the contract, and some more that is particular to them."""

import functools

import chex
import jax
import numpy as np
import pytest
from tiny import prepared, tiny_config

from jaxvib.methods.gradient.objectives.registry import OBJECTIVES
from jaxvib.research.contract import CHECKS, Trial
from jaxvib.training.devices import SharedBatch
from jaxvib.training.group import Group
from jaxvib.training.step import Trainer

every_method = pytest.mark.parametrize(
    "method", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in OBJECTIVES]
)


@functools.cache
def trial_of(method):
    return Trial(tiny_config(method))


@pytest.mark.parametrize("check", CHECKS)
@every_method
def test_the_contract(method, check):
    check(trial_of(method))


@every_method
def test_a_run_resumes_within_an_epoch_to_the_bit_and_nothing_is_traced_again(method, tmp_path, monkeypatch):
    trial = trial_of(method)
    unbroken = trial.train()
    monkeypatch.setattr(Trainer, "batch", lambda *_: pytest.fail("the step was traced again"))
    calls, advance = [], Group.advance

    def one_step_and_once_ctrl_c(group, step, at_most):
        calls.append(step)
        if len(calls) == 4:
            raise KeyboardInterrupt
        advance(group, step, step + 1)

    monkeypatch.setattr(Group, "advance", one_step_and_once_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        trial.train(folder=tmp_path)
    resumed = trial.train(folder=tmp_path)
    assert calls == [0, 1, 2, 3, 3]
    chex.assert_trees_all_equal(resumed.variables, unbroken.variables)
    assert resumed.history == unbroken.history


@every_method
def test_the_target_changes_the_model_unless_source_only(method):
    trial = trial_of(method)
    other = trial.data._replace(target=trial.data.target._replace(samples=trial.data.target.samples**3))
    first, second = (trial.step(data)[0] for data in (trial.data, other))
    same = jax.tree.all(jax.tree.map(np.array_equal, first, second))
    assert same == (method == "source_only")


@pytest.mark.xdist_group("adabn")
def test_adabn_keeps_the_targets_statistics_alone():
    trial = trial_of("adabn")
    other = trial.data._replace(source=trial.data.source._replace(samples=trial.data.source.samples**3))
    first, second = (trial.step(data)[0] for data in (trial.data, other))
    chex.assert_trees_all_equal(first.collections, second.collections)


@pytest.mark.parametrize("backbone", ["swin", "cnn", "spectral_cnn"])
@pytest.mark.parametrize("method", ["uctl", "pgast", "adabn", "cdan"])
def test_any_backbone_goes_with_any_loss(method, backbone):
    trainer, numbers, data = prepared(tiny_config(method, network__backbone=backbone))
    layout = SharedBatch.of(trainer.batch_size)

    def one_step(numbers, data):
        state = trainer.init(numbers)
        return state, trainer.step(state, numbers, data)

    before, after = jax.eval_shape(layout.map(one_step, own=1), layout.put([numbers]), layout.put([data]))
    chex.assert_trees_all_equal_shapes_and_dtypes(before, after)
