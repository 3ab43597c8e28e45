"""What every gradient method and backbone has to satisfy. Each check raises an `AssertionError` if it does not."""

import copy
import dataclasses
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import chex
import jax
import numpy as np
from ml_collections import ConfigDict

from jaxvib.data.recording import Recording
from jaxvib.data.simulator import Rig
from jaxvib.methods import storage
from jaxvib.methods.gradient.method import network_settings, trainer_for, training_data
from jaxvib.methods.gradient.predictor import NetworkPredictor
from jaxvib.presets import changed
from jaxvib.research.task import Task, make_task
from jaxvib.training import loop
from jaxvib.training.devices import DealtRuns, Layout, SharedBatch
from jaxvib.training.group import Group
from jaxvib.training.step import Data, Numbers, State

SHORT = {"train.batch_size": 8, "train.epochs": 2, "train.steps_per_epoch": 2}
LABELS = ("healthy", "inner", "inner+gear")


class Trial:
    """A config's network and objective, for four steps on a little simulated data."""

    def __init__(self, config: ConfigDict) -> None:
        self.config = changed(config, SHORT)
        window = config.windows.length / 12000 if config.windows.orders == "none" else config.windows.revolutions / 30
        self.domains = Rig().domains(LABELS, seconds=max(0.5, 6 * window))
        self.task = self.task_with(self.domains[1])
        self.trainer, self.numbers = trainer_for(self.config, self.task.training_source)
        self.data = training_data(self.task.training_source, self.task.training_target)
        self.layout = SharedBatch.of(self.trainer.batch_size)

    def task_with(self, target: Sequence[Recording]) -> Task:
        return make_task(self.domains[0], target, self.config.windows, self.config.split)

    @cached_property
    def halfway(self) -> State:
        """A state at which every term of the loss is on."""
        (state,) = Group(self.trainer, self.layout, [self.numbers], self.data).initial_states()
        return state._replace(step=state.step + 2)

    def step(self, data: Data, members: Sequence[Numbers] = (), layout: Layout | None = None) -> list[State]:
        members = members or [self.numbers]
        group = Group(self.trainer, layout or self.layout, members, data)
        group.start([self.halfway] * len(members))
        group.advance(2, at_most=3)
        return group.states

    def train(self, task: Task | None = None, folder: Path | None = None, observe: Any = lambda _: {}) -> loop.Run:
        task, run = task or self.task, loop.Run(self.config, folder)
        loop.fit([run], self.trainer, training_data(task.training_source, task.training_target), observe)
        return run


def gradients_are_finite_also_on_identical_and_constant_batches(trial: Trial) -> None:
    def with_samples(change: Any) -> Data:
        return jax.tree.map(lambda x: change(x) if x.dtype == np.float32 else x, trial.data)

    periodic = with_samples(lambda samples: np.resize(samples[:8], samples.shape))
    starts = 0 * periodic.source.starts
    one_window = periodic.source._replace(starts=starts, positions=starts + 1)
    for data in (trial.data, with_samples(np.ones_like), periodic._replace(source=one_window, target=one_window)):
        (state,) = trial.step(data)
        chex.assert_tree_all_finite(state)
        assert any(np.any(leaf) for leaf in jax.tree.leaves(_gradients(state))), "every gradient is zero"


def a_sweeps_members_equal_their_own_runs(trial: Trial) -> None:
    """One side is `vmap` on one device, and the other a batch shared among all."""
    other = jax.tree.map(lambda x: x * np.float32(0.8) if x.dtype == np.float32 else x + np.uint32(1), trial.numbers)
    swept = trial.step(trial.data, [trial.numbers, other], DealtRuns(devices=1, each=2))
    for member, numbers in zip(swept, (trial.numbers, other), strict=True):
        (own,) = trial.step(trial.data, [numbers])
        outcomes = [(state.sums, state.collections, _gradients(state)) for state in (member, own)]
        chex.assert_trees_all_close(*outcomes, rtol=2e-3, atol=2e-5)
    assert swept[0].sums["loss"] != swept[1].sums["loss"], "the seed and the numbers change nothing"


def a_resumed_run_equals_an_unbroken_one(trial: Trial) -> None:
    def interrupt(_: Any) -> None:
        raise KeyboardInterrupt

    with tempfile.TemporaryDirectory() as folder:
        try:
            trial.train(folder=Path(folder), observe=interrupt)
        except KeyboardInterrupt:
            assert list(Path(folder).iterdir()), "no checkpoint was saved"
        chex.assert_trees_all_close(trial.train(folder=Path(folder)).variables, trial.train().variables, atol=1e-5)


def the_targets_labels_names_and_order_change_no_weight(trial: Trial) -> None:
    disguised = [dataclasses.replace(r, label="outer", path="x") for r in reversed(trial.domains[1])]
    chex.assert_trees_all_close(trial.train(trial.task_with(disguised)).variables, trial.train().variables, atol=1e-5)


def a_stored_model_gives_the_same_answers_to_each_window_alone(trial: Trial) -> None:
    source = trial.task.training_source
    variables = copy.deepcopy(trial.train().variables or {})
    predictor = NetworkPredictor(source.classes, source.windowing, network_settings(trial.config, source), variables)
    signal = source.signals[0]
    windows = source.windowing.inputs(source.windowing.cut(signal.samples)[:3], signal)
    with tempfile.TemporaryDirectory() as folder:
        storage.write(Path(folder, "model"), predictor, {})
        stored: Any = storage.read(Path(folder, "model"))[0]
    alone = np.concatenate([stored.probabilities(window[None]) for window in windows])
    chex.assert_trees_all_close(alone, predictor.probabilities(windows), atol=1e-5)


def _gradients(state: State) -> Any:
    """Adam's first moment is the gradient, scaled. Its update would magnify the rounding of a zero gradient."""
    return state.optimizer[1][0].mu


CHECKS = (
    gradients_are_finite_also_on_identical_and_constant_batches,
    a_sweeps_members_equal_their_own_runs,
    a_resumed_run_equals_an_unbroken_one,
    the_targets_labels_names_and_order_change_no_weight,
    a_stored_model_gives_the_same_answers_to_each_window_alone,
)
