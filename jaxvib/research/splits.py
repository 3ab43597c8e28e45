"""Training and held-out data, told apart before any window is cut."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from jaxvib.data.labels import faults
from jaxvib.data.recording import Recording
from jaxvib.errors import InputError, choose
from jaxvib.features.windows import Windowing


class Split(NamedTuple):
    by: str
    train: list[Recording]
    test: list[Recording]

    @property
    def shown(self) -> list[Recording]:
        """What plots and label-free checks look at: the held-out part, if there is one."""
        return self.test or self.train


def provenance(recording: Recording) -> str:
    return recording.provenance or recording.digest


def split(
    recordings: Sequence[Recording],
    *,
    by: str,
    folds: int,
    fold: int,
    windowing: Windowing,
    classes: int,
    labelled: bool,
) -> Split:
    """Hold out part number `fold` of `folds`. Every piece holds a window.

    `by` is "time" (a span of each recording), "asset" (whole specimens), "recording" (whole recordings)
    or "auto": by asset if there are two for each class, else in time if the recordings are long enough.
    Labels are read only if `labelled`, and then keep every class in training.
    """
    if not 0 <= fold < folds or folds < 2:
        raise InputError(f"split.fold must be under split.folds, and that at least 2: got {fold} of {folds}")
    ordered = _ordered(recordings)
    attempts = {
        "asset": lambda: _by_group(ordered, [r.asset for r in ordered], folds, fold, classes, labelled),
        "time": lambda: _in_time(ordered, folds, fold, windowing),
        "recording": lambda: _by_group(ordered, list(map(provenance, ordered)), folds, fold, classes, labelled),
    }
    ways = choose("split.by", by, {"auto": list(attempts)} | {way: [way] for way in attempts})
    for way in ways:
        if sides := attempts[way]():
            return Split(way, *sides)
    if by == "auto" and not labelled:
        return Split("nothing", ordered, [])  # Too little to part: it can be adapted to, but not scored.
    needs = {
        "asset": "an asset on every row and two assets a class",
        "time": f"recordings of {folds} windows ({folds * windowing.seconds:.3g} s)",
        "recording": "two recordings a class",
    }
    side = "source" if labelled else "target"
    raise InputError(f"the {side} is too small to hold a part out: give {', or '.join(needs[way] for way in ways)}")


def split_like(source: Split, whole: Sequence[Recording], target: Sequence[Recording], **options: Any) -> Split:
    """The target's split, where `source` is that of `whole`.

    A target recording with the provenance of a source's is parted as that is, lest a copy of training data be scored.
    """
    known, own = set(map(provenance, whole)), {r: provenance(r) for r in target}
    copies, others = [r for r in target if own[r] in known], [r for r in target if own[r] not in known]
    if not copies:
        return split(target, labelled=False, **options)
    if source.by == "time":
        sides = _in_time(_ordered(target), options["folds"], options["fold"], options["windowing"])
        return Split("time", *sides) if sides else Split("nothing", _ordered(target), [])
    held_out = set(map(provenance, source.test))
    options.update(by="auto", classes=1)
    rest = split(others, labelled=False, **options)
    train, test = ([r for r in copies if (own[r] in held_out) == is_test] for is_test in (False, True))
    if not train + rest.train:
        return Split("nothing", _ordered(target), [])
    return Split(source.by, _ordered(train + rest.train), _ordered(test + rest.test))


def _ordered(recordings: Sequence[Recording]) -> list[Recording]:
    return sorted(recordings, key=lambda recording: recording.digest)


Sides = tuple[list[Recording], list[Recording]]


def _in_time(recordings: list[Recording], folds: int, fold: int, windowing: Windowing) -> Sides | None:
    """Up to half the recordings may be too short to part. They serve training alone."""
    train, test = [], []
    for recording in recordings:
        signal, count = recording.signal, len(recording.signal.samples)
        if count // folds / signal.sample_rate < windowing.at(signal).seconds:
            train.append(recording)
            continue
        first, stop = count * fold // folds, count * (fold + 1) // folds
        test.append(recording.span(first, stop))
        train += [recording.span(*ends) for ends in ((0, first), (stop, count)) if ends[0] < ends[1]]
    return (train, test) if 2 * len(test) >= len(recordings) else None


def _by_group(
    recordings: list[Recording],
    groups: Sequence[str | None],
    folds: int,
    fold: int,
    classes: int,
    labelled: bool,
) -> Sides | None:
    """Groups are dealt to the folds in turn, those with the same labels among themselves."""
    if None in groups or (not labelled and len(set(groups)) < 2 * classes):
        return None
    held: dict[str | None, set[frozenset[str]]] = defaultdict(set)
    for recording, group in zip(recordings, groups, strict=True):
        held[group].add(faults(recording.label or "") if labelled else frozenset())
    strata = defaultdict(list)
    for group, labels in held.items():
        strata[frozenset(labels)].append(group)
    tested = {group for alike in strata.values() for group in alike[fold % len(alike) :: folds] if len(alike) > 1}
    if set().union(*(held[group] for group in tested)) != set().union(*held.values()):
        return None
    pairs = list(zip(recordings, groups, strict=True))
    return [r for r, group in pairs if group not in tested], [r for r, group in pairs if group in tested]
