"""Every suite in one table, from the runs of `jaxvib benchmark`.

    python -m experiments.suites [WORKDIR ...]

Each WORKDIR's runs.csv, named after its suite, first replaces the copy in experiments/results/suites/.
"""

import csv
import json
import shutil
import statistics
import sys
from pathlib import Path

from experiments import RESULTS
from jaxvib.presets.suites import SUITES
from jaxvib.reports.tables import markdown


def mean(runs: list[dict[str, str]], column: str) -> str:
    return f"{100 * statistics.mean(float(run[column] or 0) for run in runs):.0f}"


def main() -> None:
    (folder := RESULTS / "suites").mkdir(exist_ok=True)
    for workdir in map(Path, sys.argv[1:]):
        suite = json.loads((workdir / "config.json").read_bytes())["suite"]
        shutil.copyfile(workdir / "runs.csv", folder / f"{suite}.csv")
    rows: dict[str, dict[str, str]] = {}
    everything = []
    for suite in (suite for suite in SUITES if (folder / f"{suite}.csv").exists()):
        everything += (runs := list(csv.DictReader((folder / f"{suite}.csv").read_text().splitlines())))
        for method in dict.fromkeys(run["method"] for run in runs):
            own, row = [run for run in runs if run["method"] == method], rows.setdefault(method, {"method": method})
            row[suite] = f"{mean(own, 'target_accuracy')} ({mean(own, 'source_only_target_accuracy')})"
            if suite == "label-shift":
                row["its false alarms"] = mean(own, "false_alarm_rate")
    print(markdown(list(rows.values())), end="\n\n")
    for trusted, verdict in enumerate(("doubtful", "trusted")):
        runs = [run for run in everything if run["trusted"] == str(trusted)]
        low = sum(float(run["target_accuracy"] or 0) < 0.7 for run in runs)
        print(f"{verdict}: {len(runs)} runs, {mean(runs, 'target_accuracy')}% right on average, {low} under 70%")


if __name__ == "__main__":
    main()
