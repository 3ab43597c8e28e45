"""What the entries share: the data, the scale, and a folder in which equal runs are made once."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from ml_collections import ConfigDict

import jaxvib
from jaxvib.presets import changed
from jaxvib.presets.base import Changes

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Lab:
    """If `synchronous`, every config draws both domains' batches at the same instants."""

    data: Path
    folder: Path
    scale: str
    synchronous: bool = False

    def config(
        self, method: str, presets: str = "", changes: Changes | None = None, cpu: Changes | None = None
    ) -> ConfigDict:
        """`cpu` has further changes for that scale."""
        presets += ",synchronous" * self.synchronous + ",paper" * (self.scale == "paper")
        config = jaxvib.get_config(method, presets)
        config.data.root = str(self.data / config.data.name)
        config.data.target_root = str(self.data / config.data.get("target_name", config.data.name))
        return changed(config, {**(changes or {}), **(cpu if cpu and self.scale == "cpu" else {})})

    def run(self, name: str, config: ConfigDict) -> dict[str, Any]:
        """A run's results, with its `history` and the path of its `report` under the folder."""
        results = jaxvib.train_and_evaluate(config, self.folder / name)
        history = [json.loads(line) for line in (self.folder / name / "metrics.jsonl").read_text().splitlines()]
        own = [row for row in history if row["method"] == config.method]
        return {**results, "history": own, "report": f"{name}/report.html"}

    def compare(
        self, name: str, tasks: Mapping[str, ConfigDict], methods: Mapping[str, ConfigDict], seeds: int = 1
    ) -> Any:
        """`tasks` are configs for their data, and `methods` for the rest."""
        suite = {task: config.data for task, config in tasks.items()}
        bare = {label: ConfigDict({**config.to_dict(), "data": {}}) for label, config in methods.items()}
        return jaxvib.benchmark(suite, self.folder / name, methods=bare, seeds=seeds, root=self.data)

    def save(self, figure: Figure, name: str) -> None:
        figure.savefig(self.folder / f"{name}.png", dpi=110)


def accuracies(results: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "simulated": results["simulated"],
        "source": results["source_accuracy"],
        "source_only": results["source_only_target_accuracy"],
        "adapted": results["target_accuracy"],
    }
