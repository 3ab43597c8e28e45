"""The training step on this device, with the plain forms of `jaxvib.models.operations` and with the CPU's.

python -m experiments.speed.forms      # writes experiments/results/speed/<cpu or gpu>/forms.csv
"""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any
from unittest import mock

import jax
import numpy as np
from ml_collections import ConfigDict

from experiments import RESULTS
from jaxvib.data.datasets import load_domains
from jaxvib.methods.gradient.method import trainer_for, training_data
from jaxvib.models import operations
from jaxvib.presets import changed, get_config
from jaxvib.reports.tables import markdown, write_table
from jaxvib.research.task import make_task
from jaxvib.training.devices import SharedBatch

STEPS, ROUNDS = 5, 5
PAPER = get_config("uctl", "paper")
CONFIGS = {
    "uctl": get_config("uctl"),
    "jan": get_config("jan"),
    "pgast": get_config("pgast"),
    "paper": PAPER,
    "paper, bfloat16": changed(PAPER, {"network.swin.precision": "bfloat16"}),
}
CASES = [(name, form) for name in CONFIGS for form in ("plain", "cpu")] + [("paper", "plain, recomputed")]


def lowered(config: ConfigDict, form: str) -> tuple[Any, list[Any]]:
    """Some steps from small random weights, and their arguments."""
    task = make_task(*load_domains(config.data.to_dict()), config.windows, config.split)
    trainer, numbers = trainer_for(config, task.training_source)
    network, data = trainer.network, training_data(task.training_source, task.training_target)
    if "recomputed" in form:
        trainer = replace(trainer, network=network.clone(backbone=network.backbone.clone(recompute=True)))
    layout, random = SharedBatch(1), np.random.default_rng(0)
    with mock.patch.object(operations, "on_cpu", lambda: form == "cpu"):
        shapes = jax.eval_shape(layout.map(trainer.init, own=1), layout.put([numbers]))
        state = jax.tree.map(lambda x: np.zeros(x.shape[1:], x.dtype), shapes)
        weights = jax.tree.map(lambda x: random.normal(0, 0.05, x.shape).astype(x.dtype), state.network_variables())
        trees = state.with_network(weights), numbers, data, np.int32(STEPS)
        arguments = [layout.put([tree]) for tree in trees]
        return layout.map(trainer.advance, own=2).lower(*arguments), arguments


def main() -> None:
    programs, arguments = zip(*(lowered(CONFIGS[name], form) for name, form in CASES), strict=True)
    with ThreadPoolExecutor() as threads:
        programs = tuple(threads.map(lambda program: program.compile(), programs))
    rows = []
    for (name, form), program, given in zip(CASES, programs, arguments, strict=True):
        seconds = []
        for _ in range(ROUNDS + 1):
            began = time.perf_counter()
            jax.block_until_ready(program(*given))
            seconds.append((time.perf_counter() - began) / STEPS)
        megabytes = program.memory_analysis().temp_size_in_bytes // 10**6
        rows.append({"case": name, "form": form, "ms": 1e3 * statistics.median(seconds[1:]), "working MB": megabytes})
    write_table(RESULTS / "speed" / jax.default_backend() / "forms.csv", rows)
    print(markdown(rows))


if __name__ == "__main__":
    main()
