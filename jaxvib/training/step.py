"""The training state and the pure step that advances it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array

from jaxvib.data.windows import Pool, Windowing
from jaxvib.methods.base import Batch, Method, Terms
from jaxvib.models.layers import DEVICE_AXIS
from jaxvib.models.network import Network
from jaxvib.training.devices import own_share

# The traced part of a config: {"seed": n, "loss": {...}, "optimizer": {...}}. `vmap` can sweep any of it.
Numbers = dict[str, Any]


class Data(NamedTuple):
    """All that training sees. `labels` has a class for each source signal; the target has none.

    `anchors` is the anchored method's class for each target signal, or -1.
    """

    source: Pool
    labels: Array
    target: Pool
    anchors: Array | None = None


class State(NamedTuple):
    """`params` holds the network's and the method's own; `collections` the mutable ones, such as statistics."""

    step: Array
    params: Any
    collections: Any
    optimizer: Any

    def network_variables(self) -> dict[str, Any]:
        return {name: tree["network"] for name, tree in {"params": self.params, **self.collections}.items()}

    def with_network(self, variables: Mapping[str, Any]) -> "State":
        trees = {"params": self.params, **self.collections}
        trees = {name: {**tree, "network": variables[name]} for name, tree in trees.items()}
        return self._replace(params=trees.pop("params"), collections=trees)


@dataclass(frozen=True)
class Trainer:
    """The static part of a config. Equal trainers share one compiled step.

    `init` and `step` run under a mapped axis named `DEVICE_AXIS`. `options` are the method's fields
    that are not numbers, and `batch_size` counts one domain's windows over all devices.
    """

    method: type[Method]
    options: tuple[tuple[str, Any], ...]
    network: Network
    windowing: Windowing
    batch_size: int
    steps: int

    def init(self, numbers: Numbers) -> State:
        windows = own_share(jnp.zeros((self.batch_size, self.windowing.length)))
        batch = Batch(windows, windows, jnp.zeros(self.batch_size, int), jnp.zeros(()))
        collections = dict(self._method(numbers).init(jax.random.key(numbers["seed"]), batch))
        params = collections.pop("params")
        return State(jnp.zeros((), int), params, collections, self._optimizer(numbers, batch.progress).init(params))

    def step(self, state: State, numbers: Numbers, data: Data) -> tuple[State, Terms]:
        batch = self.batch(state.step, numbers, data)
        gradients, (terms, collections) = self.gradients(state, numbers, batch)
        updates, optimizer = self._optimizer(numbers, batch.progress).update(gradients, state.optimizer, state.params)
        return State(state.step + 1, optax.apply_updates(state.params, updates), collections, optimizer), terms

    def gradients(self, state: State, numbers: Numbers, batch: Batch) -> tuple[Any, tuple[Terms, Any]]:
        def objective(params: Any) -> tuple[Array, Any]:
            variables = {"params": params, **state.collections}
            terms, collections = self._method(numbers).apply(variables, batch, mutable=list(state.collections))
            return terms["loss"], (terms, collections)

        gradients, rest = jax.grad(objective, has_aux=True)(state.params)
        return jax.lax.pmean(gradients, DEVICE_AXIS), rest

    def batch(self, step: Array, numbers: Numbers, data: Data) -> Batch:
        """Every device draws the global batch from the seed and the step alone, and cuts its own share."""
        source_key, target_key = jax.random.split(jax.random.fold_in(jax.random.key(numbers["seed"]), step))
        signals, source_starts = data.source.draw(source_key, self.batch_size)
        targets, target_starts = data.target.draw(target_key, self.batch_size)
        source, target = (
            self.windowing.normalize(pool.windows(own_share(starts), self.windowing.length))
            for pool, starts in ((data.source, source_starts), (data.target, target_starts))
        )
        anchors = None if data.anchors is None else data.anchors[targets]
        return Batch(source, target, data.labels[signals], step / self.steps, anchors)

    def _method(self, numbers: Numbers) -> Method:
        return self.method(self.network, **numbers["loss"], **dict(self.options))

    def _optimizer(self, numbers: Numbers, progress: Array) -> optax.GradientTransformation:
        """AdamW. Its rate rises over the share `warmup` of training, and falls by a cosine to `final_share`."""
        settings = numbers["optimizer"]
        rise = jnp.minimum((progress + 1 / self.steps) / jnp.maximum(settings["warmup"], 1e-9), 1)
        fall = 1 - (1 - settings["final_share"]) * (1 - jnp.cos(jnp.pi * progress)) / 2
        return optax.chain(
            optax.clip_by_global_norm(settings["clip_norm"]),
            optax.adamw(settings["learning_rate"] * rise * fall, weight_decay=settings["weight_decay"]),
        )
