"""Recordings that the user declared simultaneous: which belongs to which. No label decides that."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from jaxvib.data.recording import Recording
from jaxvib.errors import InputError, Problem, raise_problems

LENGTH_TOLERANCE = 0.01  # the share by which partners' lengths may differ


def paired(source: Sequence[Recording], target: Sequence[Recording]) -> tuple[list[Recording], list[Recording]]:
    """Both domains, with each pair cut to one length and given one provenance.

    Partners have the same `time` and `asset`. With no `time`, they have the same `path` and `start`.
    """
    if any(recording.simulated for recording in (*source, *target)):
        raise InputError("the simulated sensors do not record together: leave out synchronous")
    instants: dict[Hashable, tuple[list[Recording], list[Recording]]] = defaultdict(lambda: ([], []))
    for side, recordings in enumerate((source, target)):
        for recording in recordings:
            instants[_instant(recording)][side].append(recording)
    raise_problems([problem for sides in instants.values() if (problem := _problem(*sides))])
    pairs = [_joined(first, second) for (first,), (second,) in instants.values()]
    return [first for first, _ in pairs], [second for _, second in pairs]


def _instant(recording: Recording) -> Hashable:
    if recording.time:
        return recording.time, recording.asset
    if f"[{recording.label!r}]" in recording.path:  # An array of a dictionary is named by its label.
        return id(recording)
    return recording.path, recording.start


def _problem(source: Sequence[Recording], target: Sequence[Recording]) -> Problem | None:
    name = [*source, *target][0].path
    if not len(source) == len(target) == 1:
        return Problem(
            name, "synchronous needs one partner in the other domain: a channel of its file, or a row with its time"
        )
    shorter, longer = sorted(each.signal.seconds for each in (*source, *target))
    if shorter < (1 - LENGTH_TOLERANCE) * longer:
        return Problem(name, f"its partner's length differs ({shorter:.4g} and {longer:.4g} s): give start and stop")
    return None


def _joined(first: Recording, second: Recording) -> tuple[Recording, Recording]:
    seconds, provenance = min(first.signal.seconds, second.signal.seconds), first.provenance or first.digest

    def cut(recording: Recording) -> Recording:
        return replace(recording.span(0, round(seconds * recording.signal.sample_rate)), provenance=provenance)

    return cut(first), cut(second)
