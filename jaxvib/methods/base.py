"""The one interface of all methods: from a labelled source and an unlabelled target to predictors."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
from ml_collections import ConfigDict

from jaxvib.data.labels import Classes
from jaxvib.data.recording import Signal
from jaxvib.features.windows import Windowing
from jaxvib.methods.predictor import Predictor

# From a predictor in training to figures for its curves.
Observer = Callable[[Any], dict[str, Any]]


class Source(NamedTuple):
    """`labels` has the number of each signal's class. Both domains are cut by `windowing`."""

    signals: Sequence[Signal]
    labels: Sequence[int]
    classes: Classes
    windowing: Windowing


class Target(NamedTuple):
    """It has no labels and no names. `pseudo_labels` has the anchored method's class for each signal, or -1."""

    signals: Sequence[Signal]
    pseudo_labels: np.ndarray | None = None


class Fitted(NamedTuple):
    """`adapted` is None after a `failure`, and `source_only` too if that failed. `history` has a row an epoch.

    For synchronous recordings, `copied_labels` is a twin that was trained on the target with its partners' labels.
    """

    adapted: Predictor | None
    source_only: Predictor | None
    history: Sequence[dict[str, Any]] = ()
    failure: str | None = None
    copied_labels: Predictor | None = None


class Method(ABC):
    """A method with its settings. Several `members`, which differ in their numbers alone, are fitted at once."""

    predictor: ClassVar[type[Predictor]]
    # Whether it draws random numbers; and whether the anchored method guides it and checks its answers.
    is_seeded: ClassVar[bool]
    is_guided: ClassVar[bool]

    def __init__(self, *members: ConfigDict) -> None:
        self.members, self.config = members, members[0]

    @abstractmethod
    def fit(
        self,
        source: Source,
        target: Target,
        init: Any = None,
        *,
        checkpoints: Path | None = None,
        observe: Observer = lambda _: {},
    ) -> list[Fitted]:
        """One for each member. `init` is a predictor of this kind to start from."""

    def check(self, source: Source, *, can_be_guided: bool) -> None:
        """Refuses, before any work, what `fit` could not do."""
        return

    def changes_for(self, labels: Sequence[str], *, unknown_mix: bool) -> dict[str, Any]:
        """The settings that suit a source with these labels, and a target whose class mix may be any."""
        return {}

    def trainings(self) -> list[ConfigDict]:
        """The networks that one member trains, for an estimate of the time."""
        return []


def method_for(*members: ConfigDict) -> Method:
    """Each family is imported when it is needed: the anchored method starts sooner without Flax."""
    if "network" in members[0]:
        from jaxvib.methods.gradient.method import GradientMethod

        return GradientMethod(*members)

    from jaxvib.methods.anchored.method import AnchoredMethod

    return AnchoredMethod(*members)
