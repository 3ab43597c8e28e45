"""Training a gradient method on a task, beside its source-only twin."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from ml_collections import ConfigDict

from jaxvib.data.labels import faults
from jaxvib.data.task import Task
from jaxvib.data.windows import Pool, padded
from jaxvib.errors import InputError, choose
from jaxvib.inference.network_scorer import NetworkScorer
from jaxvib.methods.registry import METHODS
from jaxvib.models.network import Network, build_network
from jaxvib.models.spectral_transform import QUARTERS
from jaxvib.training.loop import Run, Variables, fit
from jaxvib.training.step import Data
from jaxvib.workflows.anchoring import anchored_windowing
from jaxvib.workflows.run_folder import hash_of
from jaxvib.workflows.scoring import Fitted, Sample, sample_windows


def fit_networks(
    configs: Sequence[ConfigDict],
    task: Task,
    initial: NetworkScorer | None,
    anchors: np.ndarray | None,
    checkpoints: Path | None,
) -> list[Fitted]:
    """For configs that differ in their numbers alone. A twin has its run's network, steps and seed.

    With `train.warm_start`, a run goes on from its twin. Runs that would have equal twins share one.
    """
    settings = initial.settings if initial else _resolved(configs[0].network.to_dict(), task)
    network = build_network(settings, task.classes)
    data = training_data(task)
    watched = {side: sample_windows(getattr(task, side).test, task.windowing) for side in ("source", "target")}

    def scorer(variables: Variables | None) -> NetworkScorer:
        return NetworkScorer(task.classes, task.windowing, settings, variables or {})

    def observe(variables: Variables) -> dict[str, float | None]:
        return {f"{side}_accuracy": accuracy(scorer(variables), sample) for side, sample in watched.items()}

    def new_run(config: ConfigDict, start: Variables | None) -> Run:
        return Run(config, checkpoints and checkpoints / _name(config), start)

    def fitted(run: Run, twin: Run, history: list[dict[str, Any]]) -> Fitted:
        return Fitted(
            scorer(run.variables), scorer(twin.variables), history, twin.failure or run.failure, bool(twin.failure)
        )

    start = initial.variables if initial else None
    twins = {_name(config): new_run(config, start) for config in map(twin_config, configs)}
    fit(list(twins.values()), network, task.windowing, data, observe)
    pairs = [twins[_name(twin_config(config))] for config in configs]
    if configs[0].method == "source_only":
        return [fitted(run, run, run.history) for run in pairs]

    warm = configs[0].train.warm_start
    runs = [new_run(config, twin.variables if warm else start) for config, twin in zip(configs, pairs, strict=True)]
    if configs[0].anchor and anchors is not None:
        data = data._replace(anchors=padded(anchors))
    fit(runs, network, task.windowing, data, observe)
    return [fitted(run, twin, twin.history + run.history) for run, twin in zip(runs, pairs, strict=True)]


def twin_config(config: ConfigDict) -> ConfigDict:
    train = {**config.train, "warm_start": False}
    return ConfigDict({**config.to_dict(), "method": "source_only", "loss": {}, "anchor": False, "train": train})


def _name(config: ConfigDict) -> str:
    """The same for runs that would come out the same on one task."""
    return f"{config.method}-{hash_of({key: value for key, value in config.to_dict().items() if key != 'data'})}"


def check_trainable(config: ConfigDict, task: Task) -> None:
    method = choose("method", config.method, METHODS)
    task_network(config, task)
    remedy = "if the target's classes are mixed like the source's, say so with --target-mix source"
    if config.anchor and not method.takes_anchors:
        raise InputError(f"{config.method} would invent faults in a mostly healthy target: choose another, or {remedy}")
    if config.anchor and not anchored_windowing(task):
        raise InputError(f"the recordings span too few revolutions to be anchored: give longer ones, or {remedy}")


def task_network(config: ConfigDict, task: Task) -> Network:
    return build_network(_resolved(config.network.to_dict(), task), task.classes)


def training_data(task: Task) -> Data:
    source, target = (Pool.of([r.signal for r in side.train], task.windowing) for side in (task.source, task.target))
    return Data(source, padded([task.classes.index(r.label or "") for r in task.source.train]), target)


def _resolved(settings: Mapping[str, Any], task: Task) -> dict[str, Any]:
    """The `network` section, with its band edges as fractions of the Nyquist rate."""
    return {**settings, "band_edges": _fault_edges(task) if settings["band_edges"] == "faults" else QUARTERS}


def _fault_edges(task: Task) -> tuple[float, ...]:
    """Midway between the frequencies of the four bearing faults."""
    known = [(s.bearing, s.rpm) for r in task.source.train if (s := r.signal).bearing and s.rpm]
    if not known:
        raise InputError("network.band_edges='faults' needs the source's rpm and bearing")
    hertz = np.median([np.array([b.ftf, b.bpfo, 2 * b.bsf, b.bpfi]) * rpm / 60 for b, rpm in known], axis=0)
    return tuple(float(low + high) / task.windowing.sample_rate for low, high in pairwise(sorted(hertz)))


def accuracy(scorer: NetworkScorer, sample: Sample) -> float | None:
    labelled = [(recording, rows) for recording, rows in sample if recording.label]
    if not labelled:
        return None
    best = scorer.probabilities(np.concatenate([rows for _, rows in labelled])).argmax(axis=1)
    right = np.array([[faults(name) == faults(r.label or "") for name in scorer.labels] for r, _ in labelled])
    return float(right[np.repeat(np.arange(len(labelled)), [len(rows) for _, rows in labelled]), best].mean())
