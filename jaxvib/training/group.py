"""Runs that train at once: one compiled program, and as many runs as the devices hold."""

import functools
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import jax
import numpy as np

from jaxvib.models.operations import on_cpu
from jaxvib.training import hosts
from jaxvib.training.devices import DealtRuns, Layout, SharedBatch
from jaxvib.training.step import Data, Numbers, State, Trainer

# A call to the devices lasts at most about this long: Ctrl-C waits for it, but each call maps its memory afresh.
CALL_SECONDS = 6.0
MEMORY_SHARE = 0.6
MOST_MEMORY_MAPS = 45_000  # Of 65,530.


@functools.lru_cache(maxsize=32)
def compiled(trainer: Trainer, layout: Layout) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return layout.map(trainer.init, own=1), layout.map(trainer.advance, own=2)


def _make_room_for_programs() -> None:
    """A CPU program takes thousands of memory maps, and JAX keeps every one. At Linux's limit it would crash."""
    if (maps := Path("/proc/self/maps")).exists() and maps.read_bytes().count(b"\n") > MOST_MEMORY_MAPS:
        jax.clear_caches()


def within_memory(trainer: Trainer, numbers: Numbers, data: Data) -> Trainer:
    """If one run would overfill an accelerator, a backbone that can recomputes its blocks in the backward pass."""
    backbone = trainer.network.backbone
    if on_cpu() or not hasattr(backbone, "recompute") or _runs_that_fit(trainer, numbers, data):
        return trainer
    return replace(trainer, network=trainer.network.clone(backbone=backbone.clone(recompute=True)))


def _runs_that_fit(trainer: Trainer, numbers: Numbers, data: Data) -> int:
    limit = (jax.local_devices()[0].memory_stats() or {}).get("bytes_limit", 0)
    return hosts.from_writer(int(MEMORY_SHARE * limit / bytes_per_run(trainer, numbers, data)))


def choose_layout(trainer: Trainer, numbers: Sequence[Numbers], data: Data) -> Layout:
    """A CPU takes one run a device, since more only spill its cache. An accelerator takes what its memory holds."""
    if len(numbers) == 1:
        return SharedBatch.of(trainer.batch_size)
    # What a recomputed block needs for itself is not counted, so such a run gets a whole device.
    alone = on_cpu() or getattr(trainer.network.backbone, "recompute", False)
    most = 1 if alone else max(_runs_that_fit(trainer, numbers[0], data), 1)
    groups = math.ceil(len(numbers) / (jax.device_count() * most))
    devices = jax.local_device_count() if jax.process_count() > 1 else min(jax.device_count(), len(numbers))
    return DealtRuns(devices, math.ceil(len(numbers) / (groups * jax.device_count())))


def bytes_per_run(trainer: Trainer, numbers: Numbers, data: Data) -> int:
    """Three copies of the state, and all that the forward pass keeps for the backward one. Nothing is compiled."""

    def held(_: Any, data: Data) -> Any:
        state = trainer.init(numbers)
        batch = trainer.batch(state.step, numbers, data)
        _, backward = jax.vjp(lambda params: trainer.loss(params, state, numbers, batch)[0], state.params)
        return [state] * 3, backward

    shapes = jax.eval_shape(DealtRuns(1, 1).map(held, own=1), np.zeros((1, 1)), jax.tree.map(lambda x: x[None], data))
    return sum(x.size * x.dtype.itemsize for x in jax.tree.leaves(shapes))


class Group:
    """`states` are the runs' latest, in host memory."""

    def __init__(self, trainer: Trainer, layout: Layout, numbers: Sequence[Numbers], data: Data) -> None:
        _make_room_for_programs()
        self._layout, self._count = layout, len(numbers)
        self._init, self._advance = compiled(trainer, layout)
        self._numbers, self._data = layout.put(numbers), layout.replicate(data)
        self._steps_a_call = 1
        self.states: list[State] = []

    def initial_states(self) -> list[State]:
        return self._layout.get(self._init(self._numbers))[: self._count]

    def start(self, states: Sequence[State]) -> None:
        self.states, self._on_devices = list(states), self._layout.put(states)

    def advance(self, step: int, at_most: int) -> None:
        """One call, from `step` towards step `at_most`. Runs that are ahead wait."""
        began, until = time.monotonic(), min(step + self._steps_a_call, at_most)
        arguments = self._numbers, self._data, np.full(self._layout.devices, until, np.int32)
        self._on_devices = self._advance(self._on_devices, *arguments)
        self.states = self._layout.get(self._on_devices)[: self._count]
        self._steps_a_call = hosts.from_writer(math.ceil(CALL_SECONDS * (until - step) / (time.monotonic() - began)))
