"""A labelled source and a target, checked and split: what every way into training comes to."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from jaxvib.data.labels import Classes
from jaxvib.data.recording import Recording
from jaxvib.errors import InputError, Problem, raise_problems
from jaxvib.features.speed import steadied
from jaxvib.features.windows import Windowing, choose_windowing
from jaxvib.methods.base import Source, Target
from jaxvib.research.pairing import paired
from jaxvib.research.splits import Split, split, split_like


@dataclass(frozen=True, eq=False)
class Task:
    classes: Classes
    windowing: Windowing
    source: Split
    target: Split
    simulated: bool
    # Whether each of the target's training pieces was recorded together with the source's of the same number.
    synchronous: bool = False

    @property
    def training_source(self) -> Source:
        labels = [self.classes.index(recording.label or "") for recording in self.source.train]
        return Source([recording.signal for recording in self.source.train], labels, self.classes, self.windowing)

    @property
    def training_target(self) -> Target:
        return Target([recording.signal for recording in self.target.train])

    @property
    def same_specimens(self) -> str:
        """Whether the source's training part and the target's held-out part share a physical specimen."""
        trained, tested = ({r.asset for r in side} for side in (self.source.train, self.target.shown))
        if None in trained | tested:
            return "not known"
        shared = [r for r in self.source.train if r.asset in tested]
        if not shared or tested <= trained:
            return "yes" if shared else "no"
        return "only " + ", ".join(sorted({r.label or "" for r in shared}))


def make_task(
    source: Sequence[Recording],
    target: Sequence[Recording],
    windows: Mapping[str, Any],
    splitting: Mapping[str, Any],
    synchronous: bool = False,
) -> Task:
    """`windows` and `splitting` are a config's sections."""
    if not source or not target:
        raise InputError(f"the {'target' if source else 'source'} has no recordings")
    source, target = list(map(steadied, source)), list(map(steadied, target))
    if synchronous:
        source, target = paired(source, target)
    everything = [*source, *target]
    windowing = choose_windowing(
        windows, [[r.signal for r in side] for side in (source, target)], max(splitting["folds"], 1)
    )
    problems = [Problem(r.path, "the source needs a label for it") for r in source if not r.label]
    problems += [
        Problem(r.path, problem)
        for r in sorted(everything, key=lambda r: r.signal.sample_rate)  # The slowest sets the rate of all.
        if (problem := windowing.at(r.signal).problem(r.signal.sample_rate, r.signal.seconds))
    ]
    classes = Classes.of(r.label for r in source if r.label)
    if len(classes.names) == 1:
        problems.append(Problem("", f"the source has only the class {classes.names[0]!r}: give at least two"))
    raise_problems(problems)

    options = {**splitting, "windowing": windowing, "classes": len(classes.names)}
    sides = [first := split(source, labelled=True, **options), split_like(first, source, target, **options)]
    if synchronous:
        sides = [side._replace(train=sorted(side.train, key=lambda r: (r.provenance, r.start))) for side in sides]
        if len(sides[0].train) != len(sides[1].train):
            raise InputError("partners are too short to be parted alike: give longer recordings")
    return Task(classes, windowing, sides[0], sides[1], any(r.simulated for r in everything), synchronous)


def fingerprint(*domains: Sequence[Recording]) -> str:
    """A hash of all that can change a result. Names and order are no part of it."""

    def describe(r: Recording) -> str:
        signal, machine = r.signal, r.signal.machine
        parts: list[Any] = [machine]
        if len(machine.shafts) == 1:  # Run folders hold the hashes that this form gives.
            parts = [bearing.orders for bearing in machine.bearings] or [None]
            parts += [gear.teeth for gear in machine.gears] or [None]
        return str((steadied(r).digest, r.label, r.asset, signal.sample_rate, signal.rpm, *parts))

    return hashlib.sha256(str([sorted(map(describe, domain)) for domain in domains]).encode()).hexdigest()
