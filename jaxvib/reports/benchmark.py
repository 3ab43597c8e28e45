"""A benchmark's table, as CSV, Markdown and LaTeX."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from jaxvib.evaluation.comparison import compare
from jaxvib.files import write_text
from jaxvib.reports.tables import Rows, latex, markdown, write_table

TABLES = ("table.csv", "table.md", "table.tex")


class Benchmark(NamedTuple):
    """`runs` has a row for each task, method and seed. `skipped` says why a task could not be run."""

    suite: str
    runs: Rows
    skipped: Mapping[str, str]

    @property
    def rows(self) -> list[dict[str, Any]]:
        return compare(self.runs)

    @property
    def caption(self) -> str:
        seeds = len({run["seed"] for run in self.runs})
        data = "SIMULATED" if any(run["simulated"] for run in self.runs) else "recorded"
        paired = dict.fromkeys(run["method"] for run in self.runs if run.get("synchronous"))
        return (
            f"{self.suite}, on {data} data: target accuracy in per cent, by window, at the last step, with "
            f"{seeds} seed{'s' * (seeds > 1)}. Split: {self._all('split')}. "
            f"Same bearing on both sides: {self._all('same_bearing')}. "
            "Spreads are standard deviations, and p-values are of two-sided t-tests, paired by task."
            + (f" With SYNCHRONOUS batches, which carry the labels across: {', '.join(paired)}." if paired else "")
            + (f" Not run: {'; '.join(self.skipped)}." if self.skipped else "")
        )

    def __str__(self) -> str:
        return f"{self.caption}\n\n{markdown(self._shown())}\n"

    @property
    def table(self) -> list[dict[str, Any]]:
        """`rows`, with a column for each task."""
        about = {name: self._all(name) for name in ("split", "same_bearing", "simulated")}
        return [{"method": row["method"], **row.pop("tasks"), **row, **about} for row in self.rows]

    def write(self, folder: Path) -> None:
        write_table(folder / "runs.csv", self.runs)
        write_table(folder / "table.csv", self.table)
        write_text(folder / "table.md", str(self))
        write_text(folder / "table.tex", latex(self._shown(), self.caption))

    def _all(self, column: str) -> str:
        return " or ".join(dict.fromkeys(str(run[column]) for run in self.runs))

    def _shown(self) -> Rows:
        return [
            {
                "method": row["method"],
                "window, ms": round(1e3 * row["window_seconds"]),
                **{task: _points(accuracy) for task, accuracy in row["tasks"].items()},
                "source-only": _points(row["source_only"]),
                "adapted": _points(row["adapted"]),
                "spread over tasks": _points(row["deviation_over_tasks"]),
                "spread over seeds": _points(row["deviation_over_seeds"]),
                "false alarms": _points(row["false_alarm_rate"]),
                "p, source-only": row["p_source_only"],
                "p, best": row["p_best"],
                "trusted": f"{row['trusted']} of {row['runs']}",
                "diverged": row["diverged"] or None,
            }
            for row in self.rows
        ]


def _points(share: float | None) -> str | None:
    return None if share is None else f"{100 * share:.1f}"
