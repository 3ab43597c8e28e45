"""A grid over a config's numbers, trained at once. One member is chosen without the target's labels."""

import os
import time
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from jaxvib.data.datasets import load_domains
from jaxvib.errors import InputError, choose
from jaxvib.evaluation import selection
from jaxvib.methods.base import Fitted
from jaxvib.methods.predictor import Predictor
from jaxvib.presets import changed
from jaxvib.presets.checks import check_config
from jaxvib.presets.grids import Grid, checked_grid, members
from jaxvib.research.label_free import label_free_scores
from jaxvib.research.run_folder import new_workdir
from jaxvib.research.runner import run_members
from jaxvib.research.task import Task
from jaxvib.workflows.train import run


def sweep(
    config: ConfigDict,
    workdir: str | os.PathLike | None = None,
    *,
    grid: Grid | None = None,
    select: str | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Trains a grid with one compile. The folder is an ordinary run's, for the member that is chosen.

    Args:
        config: That of a gradient method.
        workdir: The folder; by default a new one under runs/.
        grid: Values by dotted key, for `seed` and any number under `loss` or `optimizer`. By default UCTL's
            5 x 5, or five of the alignment's weight.
        select: The rule that chooses, without the target's labels; by default "anchored_agreement".
        overwrite: Replace another run in the folder.

    Returns:
        The chosen member's results.json, with its settings under `selected` and the rows of sweep.csv under `members`.

    >>> import jaxvib
    >>> config = jaxvib.get_config("coral")
    >>> config.data.seconds, config.windows.length, config.network.cnn.widths, config.train.epochs = 1.0, 64, (4,), 1
    >>> [member["loss.weight"] for member in sweep(config, grid={"loss.weight": [10, 100]})["members"]]
    [10.0, 100.0]
    """
    began = time.monotonic()
    choose("the selection rule", select := select or selection.DEFAULT_RULE, selection.RULES)
    grid = checked_grid(config, grid)
    for key, values in grid.items():
        for value in values:
            check_config(changed(config, {key: value}))
    config = ConfigDict({**config.to_dict(), "sweep": {"grid": tuple(grid.items()), "select": select}})
    folder = Path(workdir or new_workdir(f"{config.method}-sweep"))
    domains = load_domains(config.data.to_dict())
    return run(config, *domains, folder, overwrite=overwrite, began=began, fit=_fit_grid).results


def _fit_grid(
    config: ConfigDict, task: Task, init: Predictor | None, checkpoints: Path | None
) -> tuple[Fitted, dict[str, Any]]:
    settings = members(dict(config.sweep.grid))
    outcomes = run_members([changed(config, changes) for changes in settings], task, init, checkpoints)
    if not (whole := [number for number, outcome in enumerate(outcomes) if outcome.fitted.adapted]):
        raise InputError(f"in every member, {outcomes[0].fitted.failure}")
    scores = label_free_scores(outcomes, task)
    best = whole[selection.select(config.sweep.select, [scores[number] for number in whole])]
    rows = [
        {
            **settings[number],
            **{name: outcome.results[name] for name in ("target_accuracy", "source_only_target_accuracy")},
            **scores[number],
            "selected": int(number == best),
            "failure": outcome.fitted.failure,
        }
        for number, outcome in enumerate(outcomes)
    ]
    rule = config.sweep.select if scores[best][config.sweep.select] is not None else "information"
    chosen = {"selected": settings[best], "selected_by": rule, "members": rows}
    return outcomes[best].fitted, outcomes[best].results | chosen
