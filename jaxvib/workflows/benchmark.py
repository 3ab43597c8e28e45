"""A suite of tasks, by methods, by seeds."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from jaxvib.errors import InputError
from jaxvib.presets import named_config
from jaxvib.presets.recipes import METHODS
from jaxvib.presets.suites import Suite, located, suite_named
from jaxvib.reports.benchmark import TABLES, Benchmark
from jaxvib.research import plan, run_folder
from jaxvib.research.plan import Plan, Setting

Methods = Sequence[str] | Mapping[str, ConfigDict]


def benchmark(
    suite: str | Suite,
    workdir: str | os.PathLike | None = None,
    *,
    methods: Methods | None = None,
    seeds: int = 3,
    root: str | os.PathLike | None = None,
    overwrite: bool = False,
) -> Benchmark:
    """Compares methods on a suite of tasks. It runs what the folder lacks, and writes the tables there.

    Args:
        suite: A name such as "cross-sensor", or configs' `data` sections by task.
        workdir: The folder; by default a new one under runs/.
        methods: Names or config files, such as "jan" or "uctl:paper,anchor"; or configs by name. By default, all.
        seeds: How many to run, counted from each config's own.
        root: Holds a folder for each data set. Without it, they are downloaded.
        overwrite: Replace another benchmark in the folder.

    Returns:
        Its `runs` have a row for each task, method and seed, and its `rows` one for each method. Accuracies are
        shares of 1. Printed, it is a table.

    >>> (row,) = benchmark("simulated", methods=["anchored"]).rows
    >>> row["method"], row["runs"], row["adapted"] > 0.9
    ('anchored', 2, True)
    """
    planned = _plan(suite, methods, seeds, root)
    workdir = Path(workdir or run_folder.new_workdir(planned.name))
    with run_folder.claim(workdir, planned.identity(), overwrite, (*TABLES, *plan.CONTENTS)) as folder:
        assert folder  # There is one host.
        result = Benchmark(planned.name, plan.without_details(planned.run(folder)), planned.skipped)
        result.write(folder)
    return result


def estimate(
    suite: str | Suite,
    workdir: str | os.PathLike | None = None,
    *,
    methods: Methods | None = None,
    seeds: int = 3,
    root: str | os.PathLike | None = None,
) -> list[dict[str, Any]]:
    """How long `benchmark` would take on this machine. A few steps of each network are timed, and nothing is written.

    Args:
        suite: As for `benchmark`.
        workdir: A benchmark's folder, whose finished runs are not counted.
        methods: As for `benchmark`.
        seeds: As for `benchmark`.
        root: As for `benchmark`.

    Returns:
        For each `method`, the `runs` that are left, and about how many `seconds` they take.

    >>> estimate("simulated", methods=["anchored"])[0]["runs"]
    2
    """
    from jaxvib.research.estimate import time_left

    return time_left(_plan(suite, methods, seeds, root), plan.finished_runs(workdir) if workdir else [])


def method_configs(methods: Methods | None) -> dict[str, ConfigDict]:
    if isinstance(methods, Mapping):
        return dict(methods)
    names = [methods] if isinstance(methods, str) else methods or METHODS
    return {name: named_config(name, with_data=False) for name in names}


def _plan(suite: str | Suite, methods: Methods | None, seeds: int, root: str | os.PathLike | None) -> Plan:
    name, tasks = (suite, suite_named(suite)) if isinstance(suite, str) else ("custom tasks", suite)
    folder, configs = Path(root).expanduser() if root else None, method_configs(methods)
    if any(config.init for config in configs.values()):
        raise InputError("a benchmark starts each run afresh: leave init out")
    return Plan(name, {task: Setting(located(data, folder), {}) for task, data in tasks.items()}, configs, seeds)
