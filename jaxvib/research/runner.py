"""The one runner. A run, a sweep, a study and a benchmark all fit and score their members here."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from jaxvib.errors import InputError
from jaxvib.methods import storage
from jaxvib.methods.base import Fitted, Target, method_for
from jaxvib.methods.model import load
from jaxvib.methods.predictor import Predictor
from jaxvib.research.reference import Reference, opinions_of, reference_for, reference_windowing
from jaxvib.research.scoring import Scorer
from jaxvib.research.task import Task


class Outcome:
    """One member, fitted. It is scored when its `results` are first asked for."""

    def __init__(self, config: ConfigDict, fitted: Fitted, scorer: Scorer, reference: Reference | None) -> None:
        self.config, self.fitted, self.reference, self._scorer = config, fitted, reference, scorer

    @cached_property
    def results(self) -> dict[str, Any]:
        """The measured part of results.json. What failed has no score."""
        opinions = self.reference and self.reference.opinions
        if self.fitted.adapted and not method_for(self.config).is_guided:
            opinions = opinions_of(self.fitted.adapted, self._scorer.task)
        return self._scorer.results(self.fitted, opinions)


def starting_point(config: ConfigDict) -> tuple[Predictor | None, str]:
    """The saved predictor that `init` names, and what it adds to the data's hash.

    Its windows replace those of `config`, as its network will.
    """
    if not config.init:
        return None, ""
    model = load(config.init)
    if not isinstance(model.predictor, method_for(config).predictor):
        trained_by = model.results.get("method")
        raise InputError(f"{config.init} was trained by {trained_by}, and cannot start {config.method}")
    config.windows.update({key: x for key, x in vars(model.predictor.windowing).items() if key in config.windows})
    return model.predictor, f"+{storage.checksum(Path(config.init))}"


def check_members(config: ConfigDict, task: Task, init: Predictor | None = None) -> None:
    """Refuses, before anything is written, what could not be run."""
    if init and not init.classes.matches(task.classes):
        raise InputError(
            f"{config.init} knows {', '.join(init.classes.names)}, but the source has "
            f"{', '.join(task.classes.names)}: give a source with the model's labels"
        )
    method_for(config).check(task.training_source, can_be_guided=reference_windowing(task) is not None)


def run_members(
    members: Sequence[ConfigDict], task: Task, init: Predictor | None = None, checkpoints: Path | None = None
) -> list[Outcome]:
    """For configs that differ in their numbers alone."""
    method, scorer = method_for(*members), Scorer(task)
    reference = reference_for(task, members[0].target_mix) if method.is_guided else None
    target = Target(task.training_target.signals, reference.pseudo_labels if reference else None)
    fits = method.fit(task.training_source, target, init, checkpoints=checkpoints, observe=scorer.curve_point)
    return [Outcome(member, fitted, scorer, reference) for member, fitted in zip(members, fits, strict=True)]
