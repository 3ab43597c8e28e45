"""Our side of the comparison, and the fixture that a twin must match."""

import math
import statistics
import time
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import traverse_util
from ml_collections import ConfigDict

from jaxvib.data.datasets import load_domains
from jaxvib.methods.gradient.method import trainer_for, training_data
from jaxvib.methods.gradient.predictor import NetworkPredictor
from jaxvib.models.layers import normalize
from jaxvib.models.spectral_transform import QUARTERS
from jaxvib.research.task import make_task
from jaxvib.training.devices import SharedBatch
from jaxvib.training.group import Group, choose_layout
from jaxvib.training.step import State


class Ours:
    def __init__(self, config: ConfigDict) -> None:
        self._config = config
        self.task = make_task(*load_domains(config.data.to_dict()), config.windows, config.split)
        self._trainer, self._numbers = trainer_for(config, self.task.training_source)
        self._data = training_data(self.task.training_source, self.task.training_target)
        (state,) = self._group(members=1).initial_states()
        self._state = _settled(state)._replace(step=np.int32(self._trainer.steps - 1))

    def _group(self, members: int) -> Group:
        layout = choose_layout(self._trainer, [self._numbers] * members, self._data)
        return Group(self._trainer, layout, [self._numbers] * layout.runs, self._data)

    def training(self, members: int) -> Callable[[int], None]:
        group = self._group(members)
        group.start(group.initial_states())

        def run(steps: int) -> None:
            end = group.states[0].step + math.ceil(steps / len(group.states))
            while (step := int(group.states[0].step)) < end:
                group.advance(step, at_most=end)

        return run

    def inference(self, windows: np.ndarray) -> Callable[[int], np.ndarray]:
        settings = {**self._config.network.to_dict(), "band_edges": QUARTERS}
        predictor = NetworkPredictor(self.task.classes, self.task.windowing, settings, self._state.network_variables())
        return lambda calls: [predictor.probabilities(windows) for _ in range(calls)][-1]

    def fixture(self, inferred_windows: int = 0) -> dict[str, Any]:
        """Plain arrays: the weights, the data, and what we make of one batch late in training, with every term on."""
        pools = self._data.source, self._data.target
        shared = {
            "config": self._config.to_dict(),
            "classes": len(self.task.classes.names),
            "params": _flat(self._state.params),
            "pools": [[np.array(x[: None if x is pool.samples else pool.signals]) for x in pool[:3]] for pool in pools],
            "signal_labels": np.array(self._data.labels),
        }
        if inferred_windows:
            noise = np.random.default_rng(0).normal(size=(inferred_windows, self.task.windowing.length))
            windows = np.array(normalize(jnp.asarray(noise), standardize=True))
            return shared | {"windows": windows, "probabilities": self.inference(windows)(1)}

        def one_batch(state: State, numbers: Any, data: Any) -> Any:
            batch = self._trainer.batch(state.step, numbers, data)
            return batch, self._trainer.gradients(state, numbers, batch)

        alone = SharedBatch(1)
        arguments = (alone.put([tree]) for tree in (self._state, self._numbers, self._data))
        ((batch, (gradients, (terms, _))),) = alone.get(alone.map(one_batch, own=2)(*arguments))
        windows = np.concatenate([batch.source, batch.target])
        return shared | {
            "windows": windows,
            "labels": batch.labels,
            "loss": terms["loss"],
            "gradients": _flat(gradients),
        }


def _flat(params: Any) -> dict[str, np.ndarray]:
    return traverse_util.flatten_dict(params["network"], sep=".")


def _settled(state: State) -> State:
    """With each spectral norm's power iteration at its end."""
    params, collections = traverse_util.flatten_dict(state.params), traverse_util.flatten_dict(state.collections)
    for path in (path for path in collections if path[-1].endswith("/u")):
        collections[path] = np.linalg.svd(params[*path[1:-2], *path[-1].split("/")[:-1]], full_matrices=False)[2][:1]
    return state._replace(collections=traverse_util.unflatten_dict(collections))


def matmul_peak() -> float:
    """The machine's float32 operations a second, on a large product."""
    size = 2048 if jax.default_backend() == "cpu" else 8192
    matrix, square, seconds = jnp.ones((size, size)), jax.jit(lambda x: jnp.matmul(x, x, precision="float32")), []
    for _ in range(9):
        began = time.perf_counter()
        square(matrix).block_until_ready()
        seconds.append(time.perf_counter() - began)
    return 2 * size**3 / statistics.median(seconds)
