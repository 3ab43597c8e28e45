"""How long a plan will take on this machine."""

import time
from collections.abc import Sequence
from typing import Any

from ml_collections import ConfigDict

from jaxvib.methods.base import method_for
from jaxvib.methods.gradient.method import trainer_for, training_data
from jaxvib.presets import hash_of
from jaxvib.research.plan import Plan, Row
from jaxvib.research.reference import make_reference
from jaxvib.research.task import Task
from jaxvib.training.group import Group, choose_layout, within_memory

TRIAL_STEPS = 20


def time_left(plan: Plan, done: Sequence[Row]) -> list[dict[str, Any]]:
    """For each variant, the runs that `done` lacks, and about how many seconds they take."""
    rows: dict[str, dict[str, Any]] = {name: {"method": name, "runs": 0, "seconds": 0.0} for name in plan.variants}
    trials: dict[str, tuple[float, float]] = {}
    counted: set[str] = set()
    scoring = 0.0
    for job in plan.jobs(done):
        scoring = scoring or _scoring_seconds(job.task)
        row = rows[job.variant]
        row["runs"] += len(job.members)
        row["seconds"] += scoring
        for config in method_for(*job.members).trainings():
            # Methods that align cost about the same: nearly all of a step is the network's.
            work = config.method if config.method in ("source_only", "adabn") else "alignment"
            kind = hash_of(
                [work, config.network.to_dict(), config.windows.to_dict(), config.train.batch_size, len(job.members)]
            )
            compiling, stepping = trials[kind] = trials.get(kind) or _trial(config, len(job.members), job.task)
            program, steps = hash_of(config.to_dict()), config.train.epochs * config.train.steps_per_epoch
            for key, seconds in ((program, compiling), (program + job.task_name, stepping * steps)):
                if key not in counted:
                    row["seconds"] += seconds
                    counted.add(key)
    return list(rows.values())


def _scoring_seconds(task: Task) -> float:
    """To score a run takes about as long as the anchored method does."""
    make_reference(task, "unknown")
    began = time.monotonic()
    make_reference(task, "unknown")
    return time.monotonic() - began


def _trial(config: ConfigDict, runs: int, task: Task) -> tuple[float, float]:
    """The seconds to compile, and those of a step of `runs` seeds."""
    trainer, numbers = trainer_for(config, task.training_source)
    data = training_data(task.training_source, task.training_target)
    trainer = within_memory(trainer, numbers, data)
    layout = choose_layout(trainer, [numbers] * runs, data)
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
