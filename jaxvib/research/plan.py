"""Tasks by variants by seeds: checked first, run in a folder that resumes, and told as a row each."""

import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
from ml_collections import ConfigDict

from jaxvib.data.datasets import load_domains
from jaxvib.errors import InputError
from jaxvib.files import remove
from jaxvib.methods.base import method_for
from jaxvib.methods.predictor import Predictor
from jaxvib.presets import Changes, changed, hash_of, identity
from jaxvib.presets.checks import check_config
from jaxvib.research import run_folder
from jaxvib.research.runner import Outcome, check_members, run_members, starting_point
from jaxvib.research.task import Task, fingerprint, make_task

CONTENTS = ("runs.csv", "progress.json", "checkpoints", "config.json")

Row = dict[str, Any]


class Setting(NamedTuple):
    """What makes a task: its `data` section, unless the variants bring their own, and changes to every config."""

    data: Mapping[str, Any] | None
    changes: Changes


class Job(NamedTuple):
    """One variant on one task, with a config for each seed. Jobs with one `place` share their checkpoints."""

    task_name: str
    variant: str
    task: Task
    members: list[ConfigDict]
    init: Predictor | None
    place: str


class Plan:
    """The data is loaded, and every job checked. A task whose files cannot be had is skipped."""

    def __init__(self, name: str, tasks: Mapping[str, Setting], variants: Mapping[str, ConfigDict], seeds: int) -> None:
        if seeds < 1 or jax.process_count() > 1:
            raise InputError("a study or a benchmark needs at least 1 seed, and runs on one host")
        self.name, self.variants = name, {label: check_config(config) for label, config in variants.items()}
        self.skipped: dict[str, str] = {}
        self._jobs: list[Job] = []
        self._hashes: dict[str, str] = {}
        self._domains: dict[str, Any] = {}
        self._tasks: dict[str, Task] = {}
        for task_name, setting in tasks.items():
            try:
                loaded = [self._load(setting.data or config.data.to_dict()) for config in variants.values()]
            except InputError as error:
                self.skipped[task_name] = str(error)
                continue
            for variant, data in zip(variants, loaded, strict=True):
                self._jobs.append(self._job(task_name, setting, variant, data, seeds))
        if not self._jobs:
            raise InputError(f"no task of {name} has its data: {next(iter(self.skipped.values()))}")
        for task_name, reason in self.skipped.items():
            print(f"Skipping {task_name}: {reason}", file=sys.stderr)

    def identity(self) -> dict[str, Any]:
        """Variants, seeds and tasks may join a folder. A task's data and a variant's config may not change."""
        data = {name: {"data_sha256": sha256} for name, sha256 in self._hashes.items()}
        return {"suite": self.name, "parts": data | {name: identity(config) for name, config in self.variants.items()}}

    def jobs(self, done: Sequence[Row]) -> Iterator[Job]:
        """Those that `done` lacks, a task at a time."""
        finished = {(row["task"], row["method"], row["seed"]) for row in done}
        for job in self._jobs:
            if members := [each for each in job.members if (job.task_name, job.variant, each.seed) not in finished]:
                yield job._replace(members=members)

    def run(self, folder: Path) -> list[Row]:
        """Runs what a claimed folder lacks, and gives its runs of each variant and seed that has all the tasks."""
        done = finished_runs(folder)
        for job in self.jobs(done):
            print(f"{job.task_name}: {job.variant}", file=sys.stderr)
            outcomes = run_members(job.members, job.task, job.init, folder / "checkpoints" / job.place)
            done += [_row(job, outcome) for outcome in outcomes]
            run_folder.write_json(folder / "progress.json", done)
        rows = {(row["task"], row["method"], row["seed"]): row for row in done}
        tasks, variants = (
            dict.fromkeys(job.task_name for job in self._jobs),
            list(dict.fromkeys(key[1] for key in rows)),
        )
        pairs = sorted({key[1:] for key in rows}, key=lambda pair: (variants.index(pair[0]), pair[1]))
        whole = [pair for pair in pairs if all((task, *pair) in rows for task in tasks)]
        begun = {name for name, part in run_folder.stored_identity(folder)["parts"].items() if "method" in part}
        if begun <= {variant for variant, _ in whole}:
            remove(folder / "checkpoints")
        return [rows[task, *pair] for task in tasks for pair in whole]

    def _load(self, data: Mapping[str, Any]) -> str:
        """The key of its domains, and of their hash."""
        if (key := hash_of(data)) not in self._domains:
            domains = load_domains(data)
            self._domains[key] = domains, fingerprint(*domains)
        return key

    def _job(self, task_name: str, setting: Setting, variant: str, data: str, seeds: int) -> Job:
        config, (domains, sha256) = changed(self.variants[variant], setting.changes), self._domains[data]
        init, init_sha256 = starting_point(config)
        part = f"task {task_name}" if setting.data else f"task {task_name}, {variant}"
        self._hashes[part if not init else f"{part}, from {variant}'s model"] = sha256 + init_sha256
        synchronous = config.get("synchronous", False)
        if (key := hash_of([data, config.windows.to_dict(), config.split.to_dict(), synchronous])) not in self._tasks:
            self._tasks[key] = make_task(domains[0], domains[1], config.windows, config.split, synchronous)
        task, method = self._tasks[key], method_for(config)
        if setting.data:  # The variant was not written for these labels.
            config = changed(config, method.changes_for(task.classes.names, unknown_mix=False))
        check_members(config, task, init)
        members = [changed(config, {"seed": config.seed + n}) for n in range(seeds if method.is_seeded else 1)]
        return Job(task_name, variant, task, members, init, hash_of(task_name if setting.data else [task_name, sha256]))


def finished_runs(folder: str | os.PathLike) -> list[Row]:
    return json.loads(path.read_bytes()) if (path := Path(folder, "progress.json")).exists() else []


def without_details(runs: Sequence[Row]) -> list[Row]:
    """For runs.csv."""
    return [{name: value for name, value in run.items() if name != "target_scores"} for run in runs]


def _row(job: Job, outcome: Outcome) -> Row:
    results, task = outcome.results, job.task
    target = results["scores"].get("target", {})
    return {
        "task": job.task_name,
        "method": job.variant,
        "seed": outcome.config.seed,
        **{f"{name}_accuracy": results[f"{name}_accuracy"] for name in ("source", "source_only_target", "target")},
        "copied_labels_accuracy": results.get("copied_labels_accuracy"),
        **{name: target.get(name) for name in ("macro_f1", "kappa", "mcc", "false_alarm_rate")},
        "trusted": int(bool(results["trust"]) and results["trust"]["verdict"] == "trusted"),
        "window_seconds": task.windowing.seconds,
        "split": f"by {' and '.join(dict.fromkeys([task.source.by, task.target.by]))}",
        "test_set": hash_of(sorted(recording.digest for recording in task.target.test)),
        "same_bearing": task.same_specimens,
        "simulated": task.simulated,
        "synchronous": task.synchronous,
        "failure": outcome.fitted.failure,
        "target_scores": target,
    }
