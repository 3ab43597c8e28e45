"""What every registered method has to satisfy."""

import dataclasses
import functools
from types import SimpleNamespace

import chex
import jax
import numpy as np
import pytest
from tiny import tiny_config, tiny_domains, tiny_task

from jaxvib.methods import METHODS
from jaxvib.training import loop
from jaxvib.training.devices import parallel, replicate, unreplicate
from jaxvib.training.step import Trainer
from jaxvib.workflows.networks import task_network, training_data

every_method = pytest.mark.parametrize(
    "method", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in METHODS]
)


def prepare(config, target=None):
    task = tiny_task(config, target)
    network = task_network(config, task)
    trainer, numbers = loop.split_config(config, network, task.windowing)
    data = training_data(task)
    fit = functools.partial(loop.fit, config, network, task.windowing, data)
    return SimpleNamespace(trainer=trainer, numbers=numbers, data=data, fit=fit)


@functools.cache
def setting(method):
    """A method's set-up, with a state half-way through training, where every loss term is on."""
    run = prepare(tiny_config(method))
    run.init, run.step = loop.compiled(run.trainer)
    run.state = unreplicate(run.init(replicate(run.numbers, 4)))._replace(step=np.int32(2))
    return run


def advance(step, devices, *arguments):
    return unreplicate(step(*replicate(arguments, devices)))


def outcome(state, terms):
    """Adam's first moment is the gradient, scaled. Its update would magnify the rounding of a zero gradient."""
    return terms, state.collections, state.optimizer[1][0].mu


@every_method
def test_gradients_are_finite_also_on_identical_and_constant_batches(method):
    run = setting(method)
    constant = jax.tree.map(lambda x: np.ones_like(x) if x.dtype == np.float32 else x, run.data)
    identical = jax.tree.map(lambda x: np.resize(x[:8], x.shape) if x.dtype == np.float32 else x, run.data)
    one_window = identical.source._replace(
        starts=0 * identical.source.starts, positions=0 * identical.source.starts + 1
    )
    for data in (run.data, constant, identical._replace(source=one_window, target=one_window)):
        state, terms = advance(run.step, 4, run.state, run.numbers, data)
        chex.assert_tree_all_finite((state, terms))
        assert any(np.any(leaf) for leaf in jax.tree.leaves(outcome(state, terms)[2]))


@every_method
def test_vmap_on_one_device_equals_a_loop_on_four(method):
    run = setting(method)
    other = jax.tree.map(lambda x: x * np.float32(0.8) if x.dtype == np.float32 else x + np.uint32(1), run.numbers)
    members = jax.tree.map(lambda *values: np.stack(values), run.numbers, other)
    swept = advance(parallel(jax.vmap(run.trainer.step, in_axes=(None, 0, None))), 1, run.state, members, run.data)
    for index, numbers in enumerate((run.numbers, other)):
        alone = advance(run.step, 4, run.state, numbers, run.data)
        member = jax.tree.map(lambda x, index=index: x[index], swept)
        chex.assert_trees_all_close(outcome(*member), outcome(*alone), rtol=2e-3, atol=2e-5)
    assert swept[1]["loss"][0] != swept[1]["loss"][1]


@every_method
def test_a_resumed_run_equals_an_unbroken_one_and_nothing_is_traced_again(method, tmp_path, monkeypatch):
    run = setting(method)
    advance(run.step, 4, run.state, run.numbers, run.data)
    monkeypatch.setattr(Trainer, "batch", lambda *_: pytest.fail("the step was traced again"))
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    unbroken = run.fit()
    epochs = []

    def die_in_second_epoch(_):
        epochs.append(None)
        if len(epochs) == 2:
            raise KeyboardInterrupt
        return {}

    with pytest.raises(KeyboardInterrupt):
        run.fit(folder=tmp_path, observe=die_in_second_epoch)
    resumed = run.fit(folder=tmp_path, observe=die_in_second_epoch)
    assert len(epochs) == 3
    chex.assert_trees_all_equal(resumed[0], unbroken[0])
    assert resumed[1] == unbroken[1]


@every_method
def test_the_targets_labels_names_and_order_change_no_weight(method):
    target = [dataclasses.replace(r, label="outer", path="x") for r in reversed(tiny_domains()[1])]
    chex.assert_trees_all_equal(prepare(tiny_config(method), target).fit()[0], setting(method).fit()[0])


@every_method
def test_the_target_changes_the_model_unless_source_only(method):
    run = setting(method)
    other = run.data._replace(target=run.data.target._replace(samples=run.data.target.samples**3))
    first, second = (advance(run.step, 4, run.state, run.numbers, data)[0] for data in (run.data, other))
    same = jax.tree.all(jax.tree.map(np.array_equal, first, second))
    assert same == (method == "source_only")


@pytest.mark.xdist_group("adabn")
def test_adabn_keeps_the_targets_statistics_alone():
    run = setting("adabn")
    other = run.data._replace(source=run.data.source._replace(samples=run.data.source.samples**3))
    first, second = (advance(run.step, 4, run.state, run.numbers, data)[0] for data in (run.data, other))
    chex.assert_trees_all_equal(first.collections, second.collections)


@pytest.mark.parametrize("backbone", ["swin", "cnn", "spectral_cnn"])
@pytest.mark.parametrize("method", ["uctl", "pgast", "adabn", "cdan"])
def test_any_backbone_goes_with_any_loss(method, backbone):
    run = prepare(tiny_config(method, network__backbone=backbone))

    def one_step(numbers, data):
        state = run.trainer.init(numbers)
        return state, run.trainer.step(state, numbers, data)[0]

    before, after = jax.eval_shape(parallel(one_step), *replicate((run.numbers, run.data), 2))
    chex.assert_trees_all_equal_shapes_and_dtypes(before, after)
