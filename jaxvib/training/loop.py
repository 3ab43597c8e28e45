"""From configs to trained weights: epochs with progress, checkpoints and resume."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jax
import numpy as np
from ml_collections import ConfigDict
from rich.console import Console
from rich.progress import Progress

from jaxvib.training import checkpoints, hosts
from jaxvib.training.group import Group, choose_layout, within_memory
from jaxvib.training.step import Data, State, Trainer, numbers_of

CHECKPOINT_SECONDS = 30.0

Variables = Mapping[str, Any]
Observer = Callable[[Variables], dict[str, Any]]


@dataclass(eq=False)
class Run:
    """Training resumes from the checkpoints in `folder`, or else begins from `variables`, or else from random ones.

    It leaves the last step's `variables` and a row of `history` for each epoch, or else a `failure`.
    """

    config: ConfigDict
    folder: Path | None = None
    variables: Variables | None = None
    history: list[dict[str, Any]] = field(default_factory=list)
    failure: str | None = None


def fit(runs: Sequence[Run], trainer: Trainer, data: Data, observe: Observer) -> None:
    """Trains runs whose configs differ in their numbers alone. What `observe` returns joins each epoch's row."""
    numbers = [numbers_of(run.config) for run in runs]
    trainer = within_memory(trainer, numbers[0], data)
    layout = choose_layout(trainer, numbers, data)
    with Progress(console=Console(stderr=True), disable=not hosts.is_writer()) as bar:
        task = bar.add_task(runs[0].config.method, total=len(runs))
        for first in range(0, len(runs), layout.runs):
            members = runs[first : first + layout.runs]
            group = Group(trainer, layout, numbers[first : first + layout.runs], data)
            group.start(list(map(_starting_state, members, group.initial_states())))
            _train(trainer, group, members, observe, lambda share: bar.advance(task, share))


def _starting_state(run: Run, state: State) -> State:
    if run.variables is not None:
        state = state.with_network(run.variables)
    if run.folder and (restored := checkpoints.restore(run.folder, state)):
        state, run.history = restored
    leaves, run.history = hosts.from_writer([jax.tree.leaves(state), run.history])
    return jax.tree.unflatten(jax.tree.structure(state), leaves)


def _train(
    trainer: Trainer, group: Group, runs: Sequence[Run], observe: Observer, progress: Callable[[float], None]
) -> None:
    saved_at, step = time.monotonic(), 0
    try:
        while True:
            for run, state in zip(runs, group.states, strict=True):
                _update(trainer, run, state, observe)
            steps = [int(state.step) for run, state in zip(runs, group.states, strict=True) if not run.failure]
            before, step = step, min(steps, default=trainer.steps)
            progress(len(runs) * (step - before) / trainer.steps)
            if step == trainer.steps:
                break
            if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                _save(runs, group.states)
                saved_at = time.monotonic()
            group.advance(step, at_most=(step // trainer.steps_per_epoch + 1) * trainer.steps_per_epoch)
    except KeyboardInterrupt:
        _save(runs, group.states)
        raise
    _save(runs, group.states)


def _update(trainer: Trainer, run: Run, state: State, observe: Observer) -> None:
    """Brings a run up to date with its state. To do so twice changes nothing."""
    run.variables, epoch = state.network_variables(), len(run.history) + 1
    if broken := _not_finite(state):
        run.failure = run.failure or (
            f"training diverged in epoch {epoch}: {', '.join(broken)} not finite; "
            "lower optimizer.learning_rate or the weights under loss"
        )
    elif state.step == epoch * trainer.steps_per_epoch:
        means = {name: float(total) / trainer.steps_per_epoch for name, total in state.sums.items()}
        run.history.append({"method": run.config.method, "epoch": epoch, **means, **observe(run.variables)})


def _not_finite(state: State) -> list[str]:
    parts = {**state.sums, "weights": state.network_variables()}
    return [name for name, tree in parts.items() if not all(np.isfinite(x).all() for x in jax.tree.leaves(tree))]


def _save(runs: Sequence[Run], states: Sequence[State]) -> None:
    for run, state in zip(runs, states, strict=True):
        if run.folder and not _not_finite(state):
            checkpoints.save(run.folder, state, run.history)
