"""How runs are laid over devices. The only module that knows about `pmap`.

A layout changes speed and rounding, never the objective. Each of its functions takes or gives a tree for each run.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import jax
import numpy as np

from jaxvib.errors import InputError
from jaxvib.models.layers import DEVICE_AXIS
from jaxvib.training import hosts


@dataclass(frozen=True)
class Layout:
    """`devices` counts those of one host."""

    devices: int
    axis: ClassVar[str]

    @property
    def runs(self) -> int:
        raise NotImplementedError

    def map(self, function: Callable[..., Any], own: int) -> Callable[..., Any]:
        """`function` on all devices. Its first `own` arguments come from `put`, and the rest from `replicate`."""
        raise NotImplementedError

    def put(self, trees: Sequence[Any]) -> Any:
        raise NotImplementedError

    def get(self, tree: Any) -> list[Any]:
        raise NotImplementedError

    def replicate(self, tree: Any) -> Any:
        return _spread(self.axis)(jax.tree.map(lambda x: np.broadcast_to(x, (self.devices, *np.shape(x))), tree))


@dataclass(frozen=True)
class SharedBatch(Layout):
    """One run, whose batch is divided among the devices."""

    axis = DEVICE_AXIS
    runs = 1

    @classmethod
    def of(cls, batch_size: int) -> "SharedBatch":
        """As many devices as share the batch evenly."""
        if jax.process_count() > 1 and batch_size % jax.device_count():
            raise InputError(f"train.batch_size must be a multiple of the hosts' {jax.device_count()} devices")
        return cls(max(count for count in range(1, jax.local_device_count() + 1) if batch_size % count == 0))

    def map(self, function: Callable[..., Any], own: int) -> Callable[..., Any]:
        return jax.pmap(function, axis_name=self.axis)

    def put(self, trees: Sequence[Any]) -> Any:
        return self.replicate(trees[0])

    def get(self, tree: Any) -> list[Any]:
        return [jax.tree.map(lambda x: np.array(x.addressable_data(0)).reshape(x.shape[1:]), tree)]


@dataclass(frozen=True)
class DealtRuns(Layout):
    """Every device trains `each` runs under `vmap`, on whole batches. None waits for another."""

    each: int
    axis = "runs"

    @property
    def runs(self) -> int:
        return jax.process_count() * self.devices * self.each

    def map(self, function: Callable[..., Any], own: int) -> Callable[..., Any]:
        alone = jax.vmap(lambda _, arguments: function(*arguments), (0, None), axis_name=DEVICE_AXIS)

        def on_device(*arguments: Any) -> Any:
            def run(*mine: Any) -> Any:
                return jax.tree.map(lambda x: x[0], alone(np.zeros(1), (*mine, *arguments[own:])))

            return jax.vmap(run)(*arguments[:own])

        return jax.pmap(on_device, axis_name=self.axis)

    def put(self, trees: Sequence[Any]) -> Any:
        """The last run fills any spare places."""

        def deal(*leaves: Any) -> np.ndarray:
            stack = np.stack(leaves + leaves[-1:] * (self.runs - len(leaves)))
            return stack.reshape(-1, self.devices, self.each, *stack.shape[1:])[jax.process_index()]

        return _spread(self.axis)(jax.tree.map(deal, *trees))

    def get(self, tree: Any) -> list[Any]:
        leaves, structure = jax.tree.flatten(jax.device_get(tree))
        places = list(np.ndindex(self.devices, self.each))
        runs = ([x[place] for x in host] for host in hosts.from_all(leaves) for place in places)
        return [jax.tree.unflatten(structure, run) for run in runs]


@functools.cache
def _spread(axis: str) -> Callable[[Any], Any]:
    """Under another name for the axis, a function would be compiled again for its own results."""
    return jax.pmap(lambda x: x, axis_name=axis)


def own_share(rows: jax.Array) -> jax.Array:
    """Inside a layout's `map`: this device's part of the leading axis."""
    return rows.reshape(jax.lax.psum(1, DEVICE_AXIS), -1, *rows.shape[1:])[jax.lax.axis_index(DEVICE_AXIS)]
