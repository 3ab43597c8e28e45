"""A study: variants of a config, each over seeds and folds, in one table."""

import os
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from ml_collections import ConfigDict

from jaxvib.errors import InputError, choose
from jaxvib.evaluation import metrics
from jaxvib.presets import changed
from jaxvib.presets.base import Changes
from jaxvib.presets.studies import STUDIES
from jaxvib.reports.tables import write_table
from jaxvib.workflows.outputs import check_outputs
from jaxvib.workflows.run_folder import new_workdir
from jaxvib.workflows.train import train_and_evaluate

Results = dict[str, Any]


def study(
    variants: str | Mapping[str, Changes],
    config: ConfigDict,
    workdir: str | os.PathLike | None = None,
    *,
    seeds: int = 1,
    folds: int | None = None,
    overwrite: bool = False,
) -> list[dict[str, Any]]:
    """A row for each variant, also written to study.csv. Each run has its own folder, so a study resumes.

    `variants` is a study's name, or changes to the config by variant name. With `folds`, each variant is
    cross-validated. The p-values are paired t-tests over the runs.
    """
    if isinstance(variants, str):
        variants = choose("the study", variants, STUDIES)(config)
    if seeds < 1 or (folds is not None and folds < 2):
        raise InputError("a study needs at least 1 seed, and cross-validation at least 2 folds")
    seeds = 1 if config.method == "anchored" else seeds  # It draws no random numbers.
    folder = Path(workdir or new_workdir("study"))
    check_outputs([folder / "study.csv"])
    splits = [{"split.folds": folds, "split.fold": fold} for fold in range(folds)] if folds else [{}]
    runs: dict[str, list[Results]] = {name: [] for name in variants}
    for name, seed, split in product(variants, range(config.seed, config.seed + seeds), splits):
        member = changed(config, {**variants[name], **split, "seed": seed})
        place = folder / name / f"seed{seed}-fold{member.split.fold}"
        runs[name].append(train_and_evaluate(member, place, overwrite=overwrite))
    first = next(iter(runs.values()))
    rows = [{"variant": name, **_row(runs[name], first), **_withheld(name, variants, runs)} for name in runs]
    write_table(folder / "study.csv", rows)
    return rows


def _mean(values: Sequence[float | None]) -> float | None:
    return None if None in values else float(np.mean(np.array(values)))


def _row(runs: list[Results], first: list[Results]) -> dict[str, Any]:
    adapted, source_only = ([run[f"{name}_accuracy"] for run in runs] for name in ("target", "source_only_target"))
    tables = [run["scores"]["target"] for run in runs]
    return {
        "simulated": runs[0]["simulated"],
        "runs": len(runs),
        "source": _mean([run["source_accuracy"] for run in runs]),
        "source_only": _mean(source_only),
        "adapted": _mean(adapted),
        "lowest": min(adapted),
        "highest": max(adapted),
        "deviation": float(np.std(adapted, ddof=1)) if len(runs) > 1 else None,
        **{name: _mean([table[name] for table in tables]) for name in ("macro_f1", "kappa", "mcc", "false_alarm_rate")},
        "trusted": sum(run["trust"]["verdict"] == "trusted" for run in runs),
        "p_source_only": metrics.paired_t_test(adapted, source_only),
        "p_first_variant": metrics.paired_t_test(adapted, [run["target_accuracy"] for run in first]),
    }


def _withheld(name: str, variants: Mapping[str, Changes], runs: dict[str, list[Results]]) -> dict[str, Any]:
    """For a class that only the target has: how often it is detected and named, and what it costs the others."""
    label = variants[name].get("data.withhold")
    twin = next((n for n, v in variants.items() if v == {**variants[name], "data.target_withhold": label}), name)
    if not label or twin == name:
        return {}
    tables = [run["scores"]["target"] for run in runs[name]]
    gaps = [
        run["target_accuracy"] - metrics.recall(t, label, others=True)
        for run, t in zip(runs[twin], tables, strict=True)
    ]
    return {
        "detected": _mean([metrics.alarm_rate(table, label) for table in tables]),
        "named": _mean([metrics.recall(table, label) for table in tables]),
        "negative_transfer_gap": _mean(gaps),
    }
