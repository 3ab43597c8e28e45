"""Every suite in one table, from the runs of `jaxvib benchmark`.

    python -m experiments.suites [WORKDIR ...]

The runs of each method in a WORKDIR first replace that method's in experiments/results/suites/.
"""

import csv
import json
import statistics
import sys
from pathlib import Path

from experiments import RESULTS
from jaxvib.presets.suites import SUITES
from jaxvib.reports.tables import markdown

Runs = list[dict[str, str]]


def read(path: Path) -> Runs:
    return list(csv.DictReader(path.read_text().splitlines()))


def keep(workdir: Path) -> None:
    """A file for each method, with the header and that method's lines of runs.csv."""
    folder = RESULTS / "suites" / json.loads((workdir / "config.json").read_bytes())["suite"]
    folder.mkdir(parents=True, exist_ok=True)
    header, *lines = (workdir / "runs.csv").read_text().splitlines(keepends=True)
    methods = [run["method"] for run in read(workdir / "runs.csv")]
    for method in set(methods):
        own = [line for line, its in zip(lines, methods, strict=True) if its == method]
        (folder / f"{method.replace(':', '.')}.csv").write_text("".join([header, *own]))


def mean(runs: Runs, column: str) -> str:
    return f"{100 * statistics.mean(float(run[column] or 0) for run in runs):.0f}"


def main() -> None:
    for workdir in sys.argv[1:]:
        keep(Path(workdir))
    rows: dict[str, dict[str, str]] = {}
    everything = []
    for suite in SUITES:
        for runs in map(read, sorted((RESULTS / "suites" / suite).glob("*.csv"))):
            everything += runs
            row = rows.setdefault(runs[0]["method"], {"method": runs[0]["method"]})
            row[suite] = f"{mean(runs, 'target_accuracy')} ({mean(runs, 'source_only_target_accuracy')})"
            if suite == "label-shift":
                row["its false alarms"] = mean(runs, "false_alarm_rate")
    print(markdown(list(rows.values())), end="\n\n")
    for trusted, verdict in enumerate(("doubtful", "trusted")):
        runs = [run for run in everything if run["trusted"] == str(trusted)]
        low = sum(float(run["target_accuracy"] or 0) < 0.85 for run in runs)
        print(f"{verdict}: {len(runs)} runs, {mean(runs, 'target_accuracy')}% right on average, {low} under 85%")


if __name__ == "__main__":
    main()
