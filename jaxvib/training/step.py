"""The training state and the pure step that advances it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import chex
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.flatten_util import ravel_pytree
from jaxtyping import Array
from ml_collections import ConfigDict

from jaxvib.features.windows import Windowing
from jaxvib.models.layers import DEVICE_AXIS, normalize
from jaxvib.models.network import Network
from jaxvib.models.operations import in_float32
from jaxvib.training.devices import own_share
from jaxvib.training.objective import Batch, Objective, Terms
from jaxvib.training.pool import Pool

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
    """`params` holds the network's and the method's own; `collections` the mutable ones, such as statistics.

    `sums` adds up the terms of the loss since the epoch began.
    """

    step: Array
    params: Any
    collections: Any
    optimizer: Any
    sums: Terms

    def network_variables(self) -> dict[str, Any]:
        return {name: tree["network"] for name, tree in {"params": self.params, **self.collections}.items()}

    def with_network(self, variables: Mapping[str, Any]) -> "State":
        trees = {"params": self.params, **self.collections}
        trees = {name: {**tree, "network": variables[name]} for name, tree in trees.items()}
        return self._replace(params=trees.pop("params"), collections=trees)


@dataclass(frozen=True)
class Trainer:
    """The static part of a config. Equal trainers share one compiled step.

    Its methods run under a mapped axis named `DEVICE_AXIS`. `options` are the objective's fields
    that are not numbers, and `batch_size` counts one domain's windows over all devices. If `synchronous`,
    each target window is cut at the same instant as its source window, from the signal of the same number.
    An input has `width` numbers, to which `noise` of this deviation is added.
    """

    objective: type[Objective]
    options: tuple[tuple[str, Any], ...]
    network: Network
    width: int
    standardize: bool
    batch_size: int
    epochs: int
    steps_per_epoch: int
    synchronous: bool = False
    noise: float = 0.0

    @property
    def steps(self) -> int:
        return self.epochs * self.steps_per_epoch

    @in_float32
    def init(self, numbers: Numbers) -> State:
        windows = own_share(jnp.zeros((self.batch_size, self.width)))
        batch = Batch(windows, windows, jnp.zeros(self.batch_size, int), jnp.zeros(()))
        terms, variables = self._module(numbers).init_with_output(jax.random.key(numbers["seed"]), batch)
        chex.assert_rank(list(terms.values()), 0, custom_message="each term of an objective must be a scalar")
        collections = dict(variables)
        params = collections.pop("params")
        optimizer = self._optimizer(numbers, batch.progress).init(params)
        return State(jnp.zeros((), int), params, collections, optimizer, jax.tree.map(jnp.zeros_like, terms))

    def advance(self, state: State, numbers: Numbers, data: Data, until: Array) -> State:
        """Many steps in one program. On a CPU, to map its working memory afresh can cost as much as a step."""
        return jax.lax.while_loop(lambda now: now.step < until, lambda now: self.step(now, numbers, data), state)

    def step(self, state: State, numbers: Numbers, data: Data) -> State:
        batch = self.batch(state.step, numbers, data)
        gradients, (terms, collections) = self.gradients(state, numbers, batch)
        updates, optimizer = self._optimizer(numbers, batch.progress).update(gradients, state.optimizer, state.params)
        epoch_goes_on = state.step % self.steps_per_epoch > 0
        sums = jax.tree.map(lambda total, term: total * epoch_goes_on + term, state.sums, terms)
        return State(state.step + 1, optax.apply_updates(state.params, updates), collections, optimizer, sums)

    @in_float32
    def loss(self, params: Any, state: State, numbers: Numbers, batch: Batch) -> tuple[Array, tuple[Terms, Any]]:
        variables = {"params": params, **state.collections}
        terms, collections = self._module(numbers).apply(variables, batch, mutable=list(state.collections))
        return terms["loss"], (terms, collections)

    def gradients(self, state: State, numbers: Numbers, batch: Batch) -> tuple[Any, tuple[Terms, Any]]:
        gradients, rest = jax.grad(self.loss, has_aux=True)(state.params, state, numbers, batch)
        flat, unflatten = ravel_pytree(gradients)  # CPU devices would wait for one another at each array.
        return unflatten(jax.lax.pmean(flat, DEVICE_AXIS)), rest

    def batch(self, step: Array, numbers: Numbers, data: Data) -> Batch:
        """Every device draws the global batch from the seed and the step alone, and cuts its own share."""
        key = jax.random.fold_in(jax.random.key(numbers["seed"]), step)
        bits = jax.random.bits(key, (2, 2, self.batch_size))
        signals, offsets = data.source.draw(bits[0])
        targets, target_offsets = (signals, offsets) if self.synchronous else data.target.draw(bits[1])

        def cut(pool: Pool, signals: Array, offsets: Array) -> Array:
            windows = pool.windows(own_share(signals), own_share(offsets), self.width)
            return normalize(windows, self.standardize)

        source, target = cut(data.source, signals, offsets), cut(data.target, targets, target_offsets)
        if self.noise:
            noise = self.noise * jax.random.normal(jax.random.fold_in(key, 1), (2, self.batch_size, self.width))
            source, target = source + own_share(noise[0]), target + own_share(noise[1])
        anchors = None if data.anchors is None else data.anchors[targets]
        return Batch(source, target, data.labels[signals], step / self.steps, anchors)

    def _module(self, numbers: Numbers) -> Objective:
        return self.objective(self.network, **numbers["loss"], **dict(self.options))

    def _optimizer(self, numbers: Numbers, progress: Array) -> optax.GradientTransformation:
        """AdamW. Its rate rises over the share `warmup` of training, and falls by a cosine to `final_share`."""
        settings = numbers["optimizer"]
        rise = jnp.minimum((progress + 1 / self.steps) / jnp.maximum(settings["warmup"], 1e-9), 1)
        fall = 1 - (1 - settings["final_share"]) * (1 - jnp.cos(jnp.pi * progress)) / 2
        return optax.chain(
            optax.clip_by_global_norm(settings["clip_norm"]),
            optax.adamw(settings["learning_rate"] * rise * fall, weight_decay=settings["weight_decay"]),
        )


def split_config(
    config: ConfigDict, objective: type[Objective], network: Network, windowing: Windowing
) -> tuple[Trainer, Numbers]:
    """A config's static structure, and its numbers."""
    trainer = Trainer(
        objective=objective,
        options=tuple((key, value) for key, value in config.loss.items() if not isinstance(value, float)),
        network=network,
        width=windowing.width,
        standardize=windowing.standardize,
        batch_size=config.train.batch_size,
        epochs=config.train.epochs,
        steps_per_epoch=config.train.steps_per_epoch,
        synchronous=config.synchronous,
        noise=config.train.noise,
    )
    return trainer, numbers_of(config)


def numbers_of(config: ConfigDict) -> Numbers:
    loss = {key: value for key, value in config.loss.items() if isinstance(value, float)}
    floats = jax.tree.map(np.float32, {"loss": loss, "optimizer": config.optimizer.to_dict()})
    return {"seed": np.uint32(config.seed), **floats}
