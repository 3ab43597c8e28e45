"""A study: variants of a config, each over seeds and folds, in one table."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from jaxvib.errors import InputError, choose
from jaxvib.evaluation.comparison import compare
from jaxvib.presets import Changes, changed
from jaxvib.presets.studies import STUDIES
from jaxvib.reports.tables import write_table
from jaxvib.research import plan, run_folder
from jaxvib.research.plan import Plan, Setting
from jaxvib.research.withheld import withheld_scores

COLUMNS = (
    *("runs", "source", "source_only", "adapted", "lowest", "highest", "deviation", "macro_f1", "kappa", "mcc"),
    *("false_alarm_rate", "trusted", "diverged", "p_source_only", "p_first_variant"),
)


def study(
    variants: str | Mapping[str, Changes],
    config: ConfigDict,
    workdir: str | os.PathLike | None = None,
    *,
    seeds: int = 1,
    folds: int | None = None,
    overwrite: bool = False,
) -> list[dict[str, Any]]:
    """Runs variants of a config, and writes study.csv and runs.csv. The same call resumes.

    Args:
        variants: A study's name such as "noise", or changes to the config by dotted key, by variant.
        config: What all variants start from.
        workdir: The folder; by default a new one under runs/.
        seeds: How many to run, counted from the config's own.
        folds: Cross-validate each variant over this many. The t-tests pair folds, and so need them.
        overwrite: Replace another study in the folder.

    Returns:
        A row for each variant. Accuracies are shares of 1.

    >>> import jaxvib
    >>> config = jaxvib.get_config("anchored")
    >>> config.data.seconds = 3.0
    >>> [row["variant"] for row in study({"clean": {}, "noisy": {"data.target_snr_db": 0.0}}, config)]
    ['clean', 'noisy']
    """
    if isinstance(variants, str):
        variants = choose("the study", variants, STUDIES)(config)
    if folds is not None and folds < 2:
        raise InputError("cross-validation needs at least 2 folds")
    tasks = {
        f"fold {n + 1} of {folds}": Setting(None, {"split.folds": folds, "split.fold": n}) for n in range(folds or 0)
    }
    configs = {name: changed(config, changes) for name, changes in variants.items()}
    planned = Plan("the study", tasks or {"held out": Setting(None, {})}, configs, seeds)
    workdir = Path(workdir or run_folder.new_workdir("study"))
    with run_folder.claim(workdir, planned.identity(), overwrite, ("study.csv", *plan.CONTENTS)) as folder:
        assert folder  # There is one host.
        done = planned.run(folder)
        runs = [
            run
            for name in configs
            for run in done
            if run["method"] == name and run["seed"] < configs[name].seed + seeds
        ]
        rows = [
            {
                "variant": row["method"],
                "simulated": any(run["simulated"] for run in runs if run["method"] == row["method"]),
                **{column: row[column] for column in COLUMNS},
                **withheld_scores(row["method"], variants, runs),
            }
            for row in compare(runs)
        ]
        write_table(folder / "runs.csv", plan.without_details(runs))
        write_table(folder / "study.csv", rows)
    return rows
