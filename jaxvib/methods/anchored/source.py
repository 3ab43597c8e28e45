"""The anchors that a labelled source gives."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from jaxvib.data.labels import UNKNOWN, Classes, faults
from jaxvib.data.windows import Windowing
from jaxvib.diagnosis.finding import FAULTS
from jaxvib.methods.anchored import matching
from jaxvib.methods.anchored.anchors import SHOWN, Anchors, Rows, presence
from jaxvib.methods.anchored.stretches import Stretch, stacked
from jaxvib.methods.anchored.views import Fingerprints, Spectra, fingerprints

MOST_PER_CLASS = 32
# How far a physical label is believed when its recording shows otherwise. Ball and cage defects often hide.
_AT_LEAST = dict(zip(FAULTS, (SHOWN, SHOWN, 0.3, 0.3), strict=True))
_AT_MOST = 0.2
_PHYSICAL = {*FAULTS, "gear"}


def source_anchors(
    stretches: Sequence[Stretch], labels: Sequence[int], classes: Classes, windowing: Windowing
) -> Anchors:
    """An anchor for each stretch, and one for each compound that the source's classes add up to."""
    members = [[s for s in stretches if labels[s.signal] == number] for number in range(len(classes.names))]
    members = [group[:: -(-len(group) // MOST_PER_CLASS)] for group in members]
    kept = [stretch for group in members for stretch in group]
    names = np.repeat(np.arange(len(members)), [len(group) for group in members])
    lines = np.concatenate([_expected(name, group) for name, group in zip(classes.names, members, strict=True)])
    heard = Rows(*fingerprints(stacked(kept)), names, lines, np.array([s.scatter for s in kept]), np.ones(len(kept)))

    compounds = _compounds(classes)
    anchors = Anchors(classes, (*classes.names, *compounds, UNKNOWN), windowing, heard)
    for number, parts in enumerate(compounds.values(), len(members)):
        blend = _blend([stacked(members[part]).mean() for part in parts])
        both = np.max([lines[names == part].mean(axis=0) for part in parts], axis=0, keepdims=True)
        anchors = anchors.extended(Rows(*fingerprints(blend), np.array([number]), both, np.zeros(1), np.ones(1)))
    return anchors


def spacing(anchors: Anchors) -> float:
    """The typical cost between a class and the nearest other one."""
    real = anchors.rows.name < len(anchors.classes.names)
    prints, names = Fingerprints(*(view[real] for view in anchors.rows.fingerprints)), anchors.rows.name[real]
    between = np.where(names[:, None] == names, np.inf, matching.costs(matching.distances(prints, prints)))
    return float(np.median(between.min(axis=1)))


def _expected(name: str, group: Sequence[Stretch]) -> np.ndarray:
    """The lines that each stretch showed, corrected by what the class's name means, if it means anything."""
    seen, parts = presence([stretch.finding for stretch in group]), faults(name)
    if not parts <= _PHYSICAL:
        return seen
    named = np.array([fault in parts for fault in FAULTS])
    return np.where(named, np.maximum(seen, list(_AT_LEAST.values())), np.minimum(seen, _AT_MOST if parts else 1))


def _compounds(classes: Classes) -> dict[str, tuple[int, ...]]:
    """Unseen sums of classes that can occur together: physical faults, and parts of the source's compounds."""
    sets = [faults(name) for name in classes.names]
    free = _PHYSICAL.union(*(parts for parts in sets if len(parts) > 1))
    singles = [number for number, parts in enumerate(sets) if len(parts) == 1 and parts <= free]
    singles.sort(key=lambda number: [*FAULTS, *sets[number]].index(min(sets[number])))
    groups = [*combinations(singles, 2), *(combinations(singles, 3) if len(singles) <= 5 else ())]
    sums = {"+".join(classes.names[number] for number in group): group for group in groups}
    return {name: group for name, group in sums.items() if faults(name) not in sets}


def _blend(parts: Sequence[Spectra]) -> Spectra:
    """The spectra of equally loud signals heard together: powers add."""
    timbres, envelopes, powers = map(np.array, zip(*parts, strict=True))
    return Spectra(np.log(np.exp(timbres).mean(axis=0)), envelopes.mean(axis=0), powers.mean(axis=0))
