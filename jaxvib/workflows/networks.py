"""Training a gradient method on a task, beside its source-only twin."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import jax.numpy as jnp
import numpy as np
from ml_collections import ConfigDict

from jaxvib.data.labels import faults
from jaxvib.data.recording import Recording
from jaxvib.data.task import Task
from jaxvib.data.windows import Pool
from jaxvib.errors import InputError
from jaxvib.inference.network_scorer import NetworkScorer
from jaxvib.models.network import Network, build_network
from jaxvib.models.spectral_transform import QUARTERS
from jaxvib.training.loop import Variables, fit
from jaxvib.training.step import Data
from jaxvib.workflows.scoring import Fitted, sample_windows


def fit_networks(
    config: ConfigDict, task: Task, initial: NetworkScorer | None, anchors: np.ndarray | None, checkpoints: Path | None
) -> Fitted:
    """Both get the same network, steps and seed. With `train.warm_start`, the adapted one goes on from its twin."""
    settings = initial.settings if initial else _resolved(config.network.to_dict(), task)
    network = build_network(settings, task.classes)
    data = training_data(task)._replace(anchors=None if anchors is None else jnp.asarray(anchors))
    watched = {
        "source": sample_windows(task.source.test, task.windowing),
        "target": sample_windows(task.target.test, task.windowing),
    }

    def scorer(variables: Variables) -> NetworkScorer:
        return NetworkScorer(task.classes, task.windowing, settings, variables)

    def observe(variables: Variables) -> dict[str, float | None]:
        return {f"{side}_accuracy": _accuracy(scorer(variables), windows) for side, windows in watched.items()}

    def train(config: ConfigDict, start: Variables | None) -> tuple[Variables, list[dict[str, Any]]]:
        folder = checkpoints / config.method if checkpoints else None
        return fit(config, network, task.windowing, data, folder=folder, start=start, observe=observe)

    start = initial.variables if initial else None
    twin, twin_history = train(ConfigDict({**config.to_dict(), "method": "source_only", "loss": {}}), start)
    if config.method == "source_only":
        return Fitted(scorer(twin), scorer(twin), twin_history)
    adapted, history = train(config, twin if config.train.warm_start else start)
    return Fitted(scorer(adapted), scorer(twin), twin_history + history)


def task_network(config: ConfigDict, task: Task) -> Network:
    return build_network(_resolved(config.network.to_dict(), task), task.classes)


def training_data(task: Task) -> Data:
    source, target = (Pool.of([r.signal for r in side.train], task.windowing) for side in (task.source, task.target))
    return Data(source, jnp.array([task.classes.index(r.label or "") for r in task.source.train]), target)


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


def _accuracy(scorer: NetworkScorer, windows: Sequence[tuple[Recording, np.ndarray]]) -> float | None:
    labelled = [(recording, rows) for recording, rows in windows if recording.label]
    if not labelled:
        return None
    best = scorer.probabilities(np.concatenate([rows for _, rows in labelled])).argmax(axis=1)
    truth = [faults(recording.label or "") for recording, rows in labelled for _ in rows]
    return float(np.mean([faults(scorer.labels[i]) == label for i, label in zip(best, truth, strict=True)]))
