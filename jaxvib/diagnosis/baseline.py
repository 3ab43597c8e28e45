"""A diagnosis against the same asset's known-good records, which tell more than any fixed threshold."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from jaxvib.data.labels import HEALTHY, UNKNOWN
from jaxvib.diagnosis.combs import FAULTS, Comb
from jaxvib.diagnosis.recordings import Diagnosis
from jaxvib.diagnosis.verdict import Finding, describe, shaft_notes

UNCHANGED_DB, RISEN_DB = 3.0, 6.0
RISEN_SIGNIFICANCE = 0.5
CONFIDENCE = 0.8  # in a label that the baseline changed


def against_baseline(diagnosis: Diagnosis, known_good: Sequence[Diagnosis]) -> Diagnosis:
    """Lines that the asset has always had are no fault, and faint ones that have risen are."""
    finding = diagnosis.finding
    own = [good for good in known_good if good.asset == diagnosis.asset and good.finding.combs]
    own = [good for good in own if good.channel == diagnosis.channel] or own
    if not finding.combs:
        return diagnosis
    if not own:
        return replace(diagnosis, finding=_noted(finding, "this asset has no usable baseline"))

    rise_db = {
        fault: strength - max(good.finding.strength_db[fault] for good in own)
        for fault, strength in finding.strength_db.items()
    }
    usual = [
        fault
        for fault in finding.faults
        if any(_unchanged(finding.combs[fault], good.finding.combs[fault]) for good in own)
    ]
    risen = [
        fault
        for fault, comb in finding.combs.items()
        if rise_db[fault] >= RISEN_DB and comb.significance > RISEN_SIGNIFICANCE
    ]
    named = set(finding.faults) - set(usual) if finding.faults else set(risen[:1])
    if named != set(finding.faults):
        finding = _renamed(finding, tuple(fault for fault in FAULTS if fault in named))
    notes = [f"the {fault} lines are as in the baseline" for fault in usual]
    notes += [f"{fault} is {rise_db[fault]:+.0f} dB on the baseline" for fault in finding.faults]

    velocities = [good.velocity for good in own if good.velocity]
    if diagnosis.velocity and velocities:
        ratio = diagnosis.velocity / median(velocities)
        rise_db["velocity"] = 20 * math.log10(ratio)
        notes += [f"velocity is {ratio:.1f} times the baseline's"] * (rise_db["velocity"] >= RISEN_DB)
    return replace(diagnosis, finding=_noted(finding, *notes), rise_db=rise_db)


def _unchanged(comb: Comb, good: Comb) -> bool:
    """In depth too, since a strong fault raises its own noise floor as it grows."""
    return comb.strength_db - good.strength_db < UNCHANGED_DB and comb.depth < good.depth * 10 ** (UNCHANGED_DB / 20)


def _renamed(finding: Finding, faults: tuple[str, ...]) -> Finding:
    label = "+".join(faults) or (UNKNOWN if finding.doubt else HEALTHY)
    reason = "; ".join(describe(finding.combs[fault]) for fault in faults) or finding.doubt or "no new bearing fault"
    return replace(
        finding,
        label=label,
        confidence=0.0 if label == UNKNOWN else CONFIDENCE,
        reason=reason + shaft_notes(finding.strong_lines, finding.shaft_db),
        faults=faults,
        margin={
            fault: margin if (margin > 0) == (fault in faults) else math.copysign(0.1, -margin)
            for fault, margin in finding.margin.items()
        },
    )


def _noted(finding: Finding, *notes: str) -> Finding:
    return replace(finding, reason="; ".join([finding.reason, *notes]))
