"""From a config to trained weights: epochs of the parallel step, with progress, checkpoints and resume."""

import functools
import math
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jax
import numpy as np
from ml_collections import ConfigDict
from rich.console import Console
from rich.progress import Progress

from jaxvib.data.windows import Windowing
from jaxvib.errors import InputError
from jaxvib.methods import METHODS
from jaxvib.models.network import Network
from jaxvib.training import checkpoints
from jaxvib.training.checkpoints import History
from jaxvib.training.devices import device_count, parallel, replicate, unreplicate
from jaxvib.training.step import Data, Numbers, Trainer

CHECKPOINT_SECONDS = 30.0

Variables = Mapping[str, Any]


def split_config(config: ConfigDict, network: Network, windowing: Windowing) -> tuple[Trainer, Numbers]:
    """A config's static structure, and its numbers."""
    loss = {key: value for key, value in config.loss.items() if isinstance(value, float)}
    trainer = Trainer(
        method=METHODS[config.method],
        options=tuple((key, value) for key, value in config.loss.items() if key not in loss),
        network=network,
        windowing=windowing,
        batch_size=config.train.batch_size,
        steps=config.train.epochs * config.train.steps_per_epoch,
    )
    floats = jax.tree.map(np.float32, {"loss": loss, "optimizer": config.optimizer.to_dict()})
    return trainer, {"seed": np.uint32(config.seed), **floats}


@functools.lru_cache(maxsize=16)
def compiled(trainer: Trainer) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """The trainer's `init` and `step` on all devices."""
    return parallel(trainer.init), parallel(trainer.step, donate_first=True)


def fit(
    config: ConfigDict,
    network: Network,
    windowing: Windowing,
    data: Data,
    *,
    folder: Path | None = None,
    start: Variables | None = None,
    observe: Callable[[Variables], dict[str, Any]] = lambda _: {},
) -> tuple[Variables, History]:
    """The network's variables at the last step, and a row of metrics for each epoch.

    Training resumes from the checkpoints in `folder`, or else begins from the variables `start`, or else
    from random ones. What `observe` returns joins each epoch's row, and has no effect on training.
    """
    trainer, numbers = split_config(config, network, windowing)
    init, step = compiled(trainer)
    devices = device_count(trainer.batch_size)
    numbers, data = replicate((numbers, data), devices)
    state = unreplicate(init(numbers))
    history: History = []
    if start is not None:
        state = state.with_network(start)
    if folder is not None:
        state, history = checkpoints.restore(folder, state) or (state, history)
    replicas, saved_at = replicate(state, devices), time.monotonic()

    with Progress(console=Console(stderr=True)) as bar:
        task = bar.add_task(config.method, total=trainer.steps, completed=int(state.step))
        for epoch in range(len(history) + 1, config.train.epochs + 1):
            rows = []
            for _ in range(config.train.steps_per_epoch):
                replicas, terms = step(replicas, numbers, data)
                rows.append(_finite(unreplicate(terms), epoch))
                bar.advance(task)
            state = unreplicate(replicas)
            means = {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}
            history.append({"method": config.method, "epoch": epoch, **means, **observe(state.network_variables())})
            if folder and (epoch == config.train.epochs or time.monotonic() - saved_at >= CHECKPOINT_SECONDS):
                checkpoints.save(folder, state, history)
                saved_at = time.monotonic()
    return state.network_variables(), history


def _finite(terms: dict[str, Any], epoch: int) -> dict[str, Any]:
    if broken := [name for name, value in terms.items() if not math.isfinite(value)]:
        raise InputError(
            f"training diverged in epoch {epoch}: {', '.join(broken)} not finite; "
            "lower optimizer.learning_rate or the weights under loss"
        )
    return terms
