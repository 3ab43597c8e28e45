"""How long a benchmark will take on this machine."""

import os
import time
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from jaxvib.data.task import Task
from jaxvib.presets.suites import Suite
from jaxvib.training.group import Group, choose_layout
from jaxvib.training.step import split_config
from jaxvib.workflows.anchoring import referee
from jaxvib.workflows.benchmark import Methods, Plan, finished_runs
from jaxvib.workflows.networks import task_network, training_data, twin_config
from jaxvib.workflows.run_folder import hash_of

TRIAL_STEPS = 20


def estimate(
    suite: str | Suite,
    workdir: str | os.PathLike | None = None,
    *,
    methods: Methods | None = None,
    seeds: int = 3,
    root: str | os.PathLike | None = None,
) -> list[dict[str, Any]]:
    """For each method, the runs that `benchmark` has still to do, and about how many seconds they take.

    A few steps of each network are timed, and nothing is written.
    """
    plan = Plan(suite, methods, seeds, root)
    rows: dict[str, dict[str, Any]] = {name: {"method": name, "runs": 0, "seconds": 0.0} for name in plan.configs}
    trials: dict[str, tuple[float, float]] = {}
    counted: set[str] = set()
    scoring = 0.0
    for job in plan.jobs(finished_runs(Path(workdir)) if workdir else []):
        scoring = scoring or _scoring_seconds(job.task)
        row = rows[job.method]
        row["runs"] += len(job.configs)
        row["seconds"] += scoring
        for config in (twin_config(job.configs[0]), job.configs[0]) if "network" in job.configs[0] else ():
            # Methods that align cost about the same: nearly all of a step is the network's.
            work = config.method if config.method in ("source_only", "adabn") else "alignment"
            kind = hash_of(
                [work, config.network.to_dict(), config.windows.length, config.train.batch_size, len(job.configs)]
            )
            compiling, stepping = trials[kind] = trials.get(kind) or _trial(config, len(job.configs), job.task)
            program, steps = hash_of(config.to_dict()), config.train.epochs * config.train.steps_per_epoch
            for key, seconds in ((program, compiling), (program + job.task_name, stepping * steps)):
                row["seconds"] += seconds * (key not in counted)
                counted.add(key)
    return list(rows.values())


def _scoring_seconds(task: Task) -> float:
    """To score a run takes about as long as the anchored method does."""
    referee(task, "unknown")
    began = time.monotonic()
    referee(task, "unknown")
    return time.monotonic() - began


def _trial(config: ConfigDict, runs: int, task: Task) -> tuple[float, float]:
    """The seconds to compile, and those of a step of `runs` seeds."""
    trainer, numbers = split_config(config, task_network(config, task), task.windowing)
    layout = choose_layout(trainer, [numbers] * runs, data := training_data(task))
    began = time.monotonic()
    group = Group(trainer, layout, [numbers], data)
    group.start(group.initial_states())
    group.advance(0, at_most=1)
    compiled = time.monotonic()
    group.advance(1, at_most=2)  # From this step's time, the next call takes its length.
    timed = time.monotonic()
    group.advance(2, at_most=2 + TRIAL_STEPS)
    pace = (time.monotonic() - timed) / (int(group.states[0].step) - 2)
    return compiled - began, pace * -(-runs // layout.runs)
