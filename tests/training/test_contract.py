"""What every registered method has to satisfy."""

import dataclasses
import functools
from types import SimpleNamespace

import chex
import jax
import numpy as np
import pytest
from tiny import tiny_config, tiny_domains, tiny_task, trained

from jaxvib.methods.registry import METHODS
from jaxvib.training.devices import DealtRuns, SharedBatch
from jaxvib.training.group import Group
from jaxvib.training.step import Trainer, split_config
from jaxvib.workflows.networks import task_network, training_data

FOUR = SharedBatch.of(8)  # Or an accelerator's one.
every_method = pytest.mark.parametrize(
    "method", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in METHODS]
)


def prepare(config):
    task = tiny_task(config)
    trainer, numbers = split_config(config, task_network(config, task), task.windowing)
    return SimpleNamespace(config=config, trainer=trainer, numbers=numbers, data=training_data(task))


@functools.cache
def setting(method):
    """A method's set-up, with a state half-way through training, where every loss term is on."""
    run = prepare(tiny_config(method))
    (state,) = Group(run.trainer, FOUR, [run.numbers], run.data).initial_states()
    run.state = state._replace(step=np.int32(2))
    return run


def advance(run, data, members=None, layout=FOUR):
    members = members or [run.numbers]
    group = Group(run.trainer, layout, members, data)
    group.start([run.state] * len(members))
    group.advance(2, at_most=3)
    return group.states


def outcome(state):
    """Adam's first moment is the gradient, scaled. Its update would magnify the rounding of a zero gradient."""
    return state.sums, state.collections, state.optimizer[1][0].mu


@every_method
def test_gradients_are_finite_also_on_identical_and_constant_batches(method):
    run = setting(method)
    constant = jax.tree.map(lambda x: np.ones_like(x) if x.dtype == np.float32 else x, run.data)
    identical = jax.tree.map(lambda x: np.resize(x[:8], x.shape) if x.dtype == np.float32 else x, run.data)
    one_window = identical.source._replace(
        starts=0 * identical.source.starts, positions=0 * identical.source.starts + 1
    )
    for data in (run.data, constant, identical._replace(source=one_window, target=one_window)):
        (state,) = advance(run, data)
        chex.assert_tree_all_finite(state)
        assert any(np.any(leaf) for leaf in jax.tree.leaves(outcome(state)[2]))


@every_method
def test_vmap_on_one_device_equals_a_loop_on_four(method):
    run = setting(method)
    other = jax.tree.map(lambda x: x * np.float32(0.8) if x.dtype == np.float32 else x + np.uint32(1), run.numbers)
    swept = advance(run, run.data, [run.numbers, other], DealtRuns(devices=1, each=2))
    for member, numbers in zip(swept, (run.numbers, other), strict=True):
        chex.assert_trees_all_close(outcome(member), outcome(*advance(run, run.data, [numbers])), rtol=2e-3, atol=2e-5)
    assert swept[0].sums["loss"] != swept[1].sums["loss"]


@every_method
def test_a_resumed_run_equals_an_unbroken_one_and_nothing_is_traced_again(method, tmp_path, monkeypatch):
    run = setting(method)
    unbroken = trained(run.config)
    monkeypatch.setattr(Trainer, "batch", lambda *_: pytest.fail("the step was traced again"))
    calls, advance = [], Group.advance

    def one_step_and_once_ctrl_c(group, step, at_most):
        calls.append(step)
        if len(calls) == 4:
            raise KeyboardInterrupt
        advance(group, step, step + 1)

    monkeypatch.setattr(Group, "advance", one_step_and_once_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        trained(run.config, folder=tmp_path)
    resumed = trained(run.config, folder=tmp_path)
    assert calls == [0, 1, 2, 3, 3]  # It goes on in the middle of an epoch.
    chex.assert_trees_all_equal(resumed.variables, unbroken.variables)
    assert resumed.history == unbroken.history


@every_method
def test_the_targets_labels_names_and_order_change_no_weight(method):
    target = [dataclasses.replace(r, label="outer", path="x") for r in reversed(tiny_domains()[1])]
    config = tiny_config(method)
    chex.assert_trees_all_equal(trained(config, tiny_task(config, target)).variables, trained(config).variables)


@every_method
def test_the_target_changes_the_model_unless_source_only(method):
    run = setting(method)
    other = run.data._replace(target=run.data.target._replace(samples=run.data.target.samples**3))
    first, second = (advance(run, data)[0] for data in (run.data, other))
    same = jax.tree.all(jax.tree.map(np.array_equal, first, second))
    assert same == (method == "source_only")


@pytest.mark.xdist_group("adabn")
def test_adabn_keeps_the_targets_statistics_alone():
    run = setting("adabn")
    other = run.data._replace(source=run.data.source._replace(samples=run.data.source.samples**3))
    first, second = (advance(run, data)[0] for data in (run.data, other))
    chex.assert_trees_all_equal(first.collections, second.collections)


@pytest.mark.parametrize("backbone", ["swin", "cnn", "spectral_cnn"])
@pytest.mark.parametrize("method", ["uctl", "pgast", "adabn", "cdan"])
def test_any_backbone_goes_with_any_loss(method, backbone):
    run = prepare(tiny_config(method, network__backbone=backbone))

    def one_step(numbers, data):
        state = run.trainer.init(numbers)
        return state, run.trainer.step(state, numbers, data)

    before, after = jax.eval_shape(FOUR.map(one_step, own=1), FOUR.put([run.numbers]), FOUR.put([run.data]))
    chex.assert_trees_all_equal_shapes_and_dtypes(before, after)
