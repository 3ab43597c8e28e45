"""The anchors that a labelled source gives."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from jaxvib.data.labels import UNKNOWN, Classes, faults
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.machines.machine import FAULTS, SHAFT_FAULTS
from jaxvib.methods.anchored.anchors import Anchors, Rows, presence
from jaxvib.methods.anchored.fingerprints import Fingerprints, WindowSpectra, fingerprints
from jaxvib.methods.anchored.segments import Segment, stacked

MOST_PER_CLASS = 32
_PHYSICAL = set(FAULTS)
_OFTEN_HIDDEN = ("ball", "cage", "gear", *SHAFT_FAULTS)


def source_anchors(
    segments: Sequence[Segment], labels: Sequence[int], classes: Classes, thresholds: Thresholds
) -> Anchors:
    """An anchor for each segment, and one for each compound that the source's classes add up to."""
    members = [[s for s in segments if labels[s.signal] == number] for number in range(len(classes.names))]
    members = [group[:: -(-len(group) // MOST_PER_CLASS)] for group in members]
    kept = [segment for group in members for segment in group]
    names = np.repeat(np.arange(len(members)), [len(group) for group in members])
    by_class = [_expected(name, group, thresholds) for name, group in zip(classes.names, members, strict=True)]
    scatter = np.array([segment.scatter for segment in kept])
    recorded = Rows(*fingerprints(stacked(kept)), names, np.concatenate(by_class), scatter, np.ones(len(kept)))

    compounds = _compounds(classes)
    anchors = Anchors(classes, (*classes.names, *compounds, UNKNOWN), FAULTS, recorded, thresholds)
    for number, parts in enumerate(compounds.values(), len(members)):
        blend = _blend([stacked(members[part]).mean() for part in parts])
        lines = np.max([by_class[part].mean(axis=0) for part in parts], axis=0, keepdims=True)
        anchors = anchors.extended(Rows(*fingerprints(blend), np.array([number]), lines, np.zeros(1), np.ones(1)))
    return anchors


def spacing(anchors: Anchors) -> float:
    """The typical cost between a class and the nearest other one."""
    is_class = anchors.rows.name < len(anchors.classes.names)
    prints, names = Fingerprints(*(view[is_class] for view in anchors.rows.fingerprints)), anchors.rows.name[is_class]
    between = np.where(names[:, None] == names, np.inf, anchors.spectral_costs(prints)[:, is_class])
    return float(np.median(between.min(axis=1)))


def _expected(name: str, group: Sequence[Segment], thresholds: Thresholds) -> np.ndarray:
    """The lines that each segment showed, corrected by what the class's name means, if it means anything."""
    seen, parts = presence([segment.physics for segment in group], FAULTS, thresholds), faults(name)
    if not parts or not parts <= _PHYSICAL:
        # A name such as `outer@6` only hints at lines, which another sensor may show.
        hinted = [fault in map(_first_word, parts) for fault in FAULTS]
        return np.maximum(seen, thresholds.hidden_presence * np.array(hinted))
    least = [thresholds.hidden_presence if x in _OFTEN_HIDDEN else thresholds.shown_presence for x in FAULTS]
    is_named = np.array([fault in parts for fault in FAULTS])
    return np.where(is_named, np.maximum(seen, least), np.minimum(seen, thresholds.other_presence))


def _first_word(fault: str) -> str:
    return re.split(r"[\W\d_]", fault)[0]


def _compounds(classes: Classes) -> dict[str, tuple[int, ...]]:
    """Unseen sums of classes that can occur together: physical faults, and parts of the source's compounds."""
    sets = [faults(name) for name in classes.names]
    free = _PHYSICAL.union(*(parts for parts in sets if len(parts) > 1))

    def place_in_a_label(number: int) -> int:
        (fault,) = sets[number]
        return FAULTS.index(fault) if fault in FAULTS else len(FAULTS)

    singles = sorted((n for n, parts in enumerate(sets) if len(parts) == 1 and parts <= free), key=place_in_a_label)
    groups = [*combinations(singles, 2), *(combinations(singles, 3) if len(singles) <= 5 else ())]
    sums = {"+".join(classes.names[number] for number in group): group for group in groups}
    return {name: group for name, group in sums.items() if faults(name) not in sets}


def _blend(parts: Sequence[WindowSpectra]) -> WindowSpectra:
    """The spectra of the sum of equally loud signals: powers add."""
    logs, envelopes, powers = map(np.array, zip(*parts, strict=True))
    return WindowSpectra(np.log(np.exp(logs).mean(axis=0)), envelopes.mean(axis=0), powers.mean(axis=0))
