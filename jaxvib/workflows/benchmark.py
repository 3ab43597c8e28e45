"""A suite of tasks, by methods, by seeds."""

import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
from ml_collections import ConfigDict

from jaxvib.data.datasets import load_domains
from jaxvib.data.labels import has_compounds
from jaxvib.data.recording import Recording
from jaxvib.data.task import Task, fingerprint, make_task
from jaxvib.errors import InputError
from jaxvib.files import remove
from jaxvib.presets import RECIPES, changed, method_defaults
from jaxvib.presets.checks import check_config
from jaxvib.presets.suites import Suite, located, suite_named
from jaxvib.reports.benchmark import FILES, Benchmark
from jaxvib.workflows import run_folder
from jaxvib.workflows.anchoring import Anchored, fit_anchored, referee
from jaxvib.workflows.networks import check_trainable, fit_networks
from jaxvib.workflows.scoring import score

CONTENTS = (*FILES, "progress.json", "checkpoints", "config.json")

Methods = Sequence[str] | Mapping[str, ConfigDict]
Domains = tuple[list[Recording], list[Recording]]
Row = dict[str, Any]


class Job(NamedTuple):
    """One method on one task, with a config for each seed."""

    task_name: str
    method: str
    task: Task
    configs: list[ConfigDict]


class Plan:
    """A benchmark's data, loaded and checked. A task whose files cannot be had is skipped."""

    def __init__(self, suite: str | Suite, methods: Methods | None, seeds: int, root: str | os.PathLike | None) -> None:
        if seeds < 1 or jax.process_count() > 1:
            raise InputError("a benchmark needs at least 1 seed, and runs on one host")
        self.name, tasks = (suite, suite_named(suite)) if isinstance(suite, str) else ("custom tasks", suite)
        self.configs = {name: check_config(config) for name, config in method_configs(methods).items()}
        self._seeds = seeds
        self.domains: dict[str, Domains] = {}
        self.skipped: dict[str, str] = {}
        for name, data in tasks.items():
            try:
                self.domains[name] = load_domains(located(data, Path(root).expanduser() if root else None))
            except InputError as error:
                self.skipped[name] = str(error)
        if not self.domains:
            raise InputError(f"no task of {self.name} has its data: {next(iter(self.skipped.values()))}")
        for job in self.jobs(done=[]):
            if job.configs[0].init:
                raise InputError("a benchmark starts each run afresh: leave init out")
            if "network" in job.configs[0]:
                check_trainable(job.configs[0], job.task)
        for name, reason in self.skipped.items():
            print(f"Skipping {name}: {reason}", file=sys.stderr)

    def seeds(self, method: str) -> range:
        """The anchored method draws no random numbers."""
        config = self.configs[method]
        return range(config.seed, config.seed + (1 if config.method == "anchored" else self._seeds))

    def jobs(self, done: Sequence[Row]) -> Iterator[Job]:
        """Those that `done` lacks, a task at a time."""
        finished = {(row["task"], row["method"], row["seed"]) for row in done}
        for name, (source, target) in self.domains.items():
            for method, config in self.configs.items():
                if seeds := [seed for seed in self.seeds(method) if (name, method, seed) not in finished]:
                    task = make_task(source, target, config.windows, config.split)
                    compounds = "network" in config and has_compounds(task.classes.names)
                    changes = {"network.compounds": True} if compounds else {}
                    yield Job(name, method, task, [changed(config, {**changes, "seed": seed}) for seed in seeds])

    def identity(self) -> dict[str, Any]:
        """Methods, seeds and tasks may join a folder. A task's data and a method's config may not change."""
        data = {f"task {name}": {"data_sha256": fingerprint(*domains)} for name, domains in self.domains.items()}
        return {"suite": self.name, "parts": data | {name: config.to_dict() for name, config in self.configs.items()}}

    def complete(self, done: Sequence[Row]) -> list[Row]:
        """The runs of each method and seed that has all the tasks, whether planned now or earlier."""
        rows = {(row["task"], row["method"], row["seed"]): row for row in done}
        methods = list(dict.fromkeys(method for _, method, _ in rows))
        pairs = sorted({key[1:] for key in rows}, key=lambda pair: (methods.index(pair[0]), pair[1]))
        whole = [pair for pair in pairs if all((task, *pair) in rows for task in self.domains)]
        return [rows[task, *pair] for task in self.domains for pair in whole]


def method_configs(methods: Methods | None) -> dict[str, ConfigDict]:
    if isinstance(methods, Mapping):
        return dict(methods)
    names = [methods] if isinstance(methods, str) else methods or RECIPES
    return {name: method_defaults(name) for name in names}


def finished_runs(folder: Path) -> list[Row]:
    return json.loads(path.read_bytes()) if (path := folder / "progress.json").exists() else []


def benchmark(
    suite: str | Suite,
    workdir: str | os.PathLike | None = None,
    *,
    methods: Methods | None = None,
    seeds: int = 3,
    root: str | os.PathLike | None = None,
    overwrite: bool = False,
) -> Benchmark:
    """Runs what `workdir` lacks, and writes the tables there.

    `suite` is a name, or configs' `data` sections by task. `methods` are names such as "jan" or "uctl:anchor"
    (by default all), or configs by name. `root` holds a folder for each data set; without it they are downloaded.
    """
    plan = Plan(suite, methods, seeds, root)
    workdir = Path(workdir or run_folder.new_workdir(plan.name))
    with run_folder.claim(workdir, plan.identity(), overwrite, CONTENTS) as folder:
        assert folder  # There is one host.
        done, referees = finished_runs(folder), dict[str, Anchored | None]()
        for job in plan.jobs(done):
            print(f"{job.task_name}: {job.method}", file=sys.stderr)
            done += _run(job, folder / "checkpoints" / run_folder.hash_of(job.task_name), referees)
            run_folder.write_json(folder / "progress.json", done)
        (result := Benchmark(plan.name, plan.complete(done), plan.skipped)).write(folder)
        begun = {name for name, part in run_folder.stored_identity(folder)["parts"].items() if "method" in part}
        if begun <= {run["method"] for run in result.runs}:
            remove(folder / "checkpoints")
    return result


def _run(job: Job, checkpoints: Path, referees: dict[str, Anchored | None]) -> list[Row]:
    """Methods with equal source-only twins find them in the `checkpoints`."""
    task, config = job.task, job.configs[0]
    if config.method == "anchored":
        anchored: Anchored | None = (own := fit_anchored(task, task.windowing, config.target_mix))
        fits = [own.fitted]
    else:
        key = run_folder.hash_of([job.task_name, config.windows.to_dict(), config.split.to_dict(), config.target_mix])
        anchored = referees[key] = referees.get(key) or referee(task, config.target_mix)
        fits = fit_networks(job.configs, task, None, anchored and anchored.classes, checkpoints)
    rows = []
    for member, fitted in zip(job.configs, fits, strict=True):
        results = {} if fitted.failure else score(fitted, task, anchored and anchored.opinions)
        if fitted.failure and not fitted.failed_too:
            twin = score(fitted._replace(adapted=fitted.source_only), task, None)
            results = {"source_only_target_accuracy": twin["target_accuracy"]}
        target = results.get("scores", {}).get("target", {})
        rows.append(
            {
                "task": job.task_name,
                "method": job.method,
                "seed": member.seed,
                **{f"{x}_accuracy": results.get(f"{x}_accuracy") for x in ("source", "source_only_target", "target")},
                **{name: target.get(name) for name in ("macro_f1", "false_alarm_rate")},
                "trusted": int(results.get("trust", {}).get("verdict") == "trusted"),
                "window_seconds": task.windowing.seconds,
                "split": f"by {' and '.join(dict.fromkeys([task.source.by, task.target.by]))}",
                "same_bearing": task.same_specimens,
                "simulated": task.simulated,
                "failure": fitted.failure,
            }
        )
    return rows
