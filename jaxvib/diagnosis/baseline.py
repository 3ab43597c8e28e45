"""An assessment against the same asset's known-good records, which tell more than any fixed threshold."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from jaxvib.data.labels import HEALTHY, UNKNOWN
from jaxvib.diagnosis.assessment import ALERT, OK, STATES, STOPPED, UNJUDGED, Assessment, Evidence
from jaxvib.diagnosis.concerns import ZONE_STATES
from jaxvib.diagnosis.rule import label_of
from jaxvib.diagnosis.thresholds import Thresholds

_JUST_PAST = 0.1  # the size of the margin of a fault that the baseline named or cleared


def against_baseline(now: Assessment, known_good: Sequence[Assessment], thresholds: Thresholds) -> Assessment:
    """Lines that the asset has always had are no fault, and faint ones that have risen are."""
    own = [good for good in known_good if good.asset == now.asset and good.has_bearing_evidence]
    own = [good for good in own if good.point == now.point] or own
    if not now.has_bearing_evidence or now.state == STOPPED:
        return now
    if not own:
        return now.noted("this asset has no usable baseline")

    rise_db = {fault: db - max(good.strength_db[fault] for good in own) for fault, db in now.strength_db.items()}
    combs = [each for each in now.evidence if each.comb]
    found = [each for each in combs if each.margin > 0]
    usual = [each for each in found if any(_is_unchanged(each, good.by_fault[each.fault], thresholds) for good in own)]
    risen = [each for each in combs if _has_risen(each, rise_db[each.fault], thresholds)]
    named = [each for each in found if each not in usual] if found else risen[:1]
    if named != found:
        now = _renamed(now, named, thresholds)
    notes = [f"the {each.fault} lines are as in the baseline" for each in usual]
    notes += [f"{fault} is {rise_db[fault]:+.0f} dB on the baseline" for fault in now.bearing_faults]

    velocities = [good.velocity for good in own if good.velocity]
    if now.velocity and velocities:
        ratio = now.velocity / median(velocities)
        rise_db["velocity"] = 20 * math.log10(ratio)
        if rise_db["velocity"] >= thresholds.risen_db:
            notes.append(f"velocity is {ratio:.1f} times the baseline's")
    return replace(now.noted(*notes), rise_db=rise_db)


def _is_unchanged(now: Evidence, good: Evidence, thresholds: Thresholds) -> bool:
    """In depth too, since a strong fault raises its own noise floor as it grows."""
    assert now.comb and good.comb
    is_as_deep = now.comb.depth < good.comb.depth * 10 ** (thresholds.unchanged_db / 20)
    return now.strength_db - good.strength_db < thresholds.unchanged_db and is_as_deep


def _has_risen(now: Evidence, rise_db: float, thresholds: Thresholds) -> bool:
    assert now.comb
    return rise_db >= thresholds.risen_db and now.comb.significance > thresholds.risen_significance


def _renamed(assessment: Assessment, named: list[Evidence], thresholds: Thresholds) -> Assessment:
    """With just these of the bearings' faults. The others', and a high level, hold as they were."""

    def agreeing(each: Evidence) -> Evidence:
        if not each.comb or (each.margin > 0) == (each in named):
            return each
        return each._replace(margin=_JUST_PAST if each in named else -_JUST_PAST)

    evidence = tuple(map(agreeing, assessment.evidence))
    faults = [each for each in evidence if each.margin > 0]
    states = [ALERT if named or any(each.fault == "gear" for each in faults) else UNJUDGED if assessment.doubt else OK]
    state = max([*states, ZONE_STATES.get(assessment.zone or "", OK)], key=STATES.index)
    label = label_of(faults) or (HEALTHY if state == OK else UNKNOWN)
    level = [f"{assessment.velocity:.3g} mm/s is in zone {assessment.zone}"] if assessment.zone in ZONE_STATES else []
    reasons = [each.words for each in faults] + level or [assessment.doubt or "no new bearing fault"]
    return replace(
        assessment,
        label=label,
        state=state,
        component=faults[0].component if faults else None,
        confidence=0.0 if label == UNKNOWN else thresholds.baseline_confidence,
        reason="; ".join([*reasons, *assessment.measurement_faults, *assessment.notes]),
        evidence=evidence,
    )
