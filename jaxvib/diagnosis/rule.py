"""The one rule from evidence to an assessment."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from jaxvib.data.labels import HEALTHY, UNKNOWN
from jaxvib.diagnosis.assessment import ALERT, OK, SPOILT, STOPPED, WATCH, Assessment, Evidence
from jaxvib.diagnosis.concerns import (
    Concern,
    blind_concerns,
    class_words,
    fault_concerns,
    impact_concerns,
    level_concern,
    ungraded_notes,
)
from jaxvib.diagnosis.survey import USUAL_BPFI, Survey, survey
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.features.front_end import Features
from jaxvib.features.measurement import SEVERE_CLIPPING, SEVERE_DROPOUT
from jaxvib.features.velocity import HIGH_HZ
from jaxvib.machines.machine import FAULTS, SHAFT_FAULTS, Machine
from jaxvib.machines.severity import zone

_NOT_FOUND = -0.1  # the most margin of a fault that is not named


def assess(features: Features, machine: Machine, thresholds: Thresholds) -> Assessment:
    has_speed = features.has_speed
    if not has_speed:  # A wrong guess at the speed would give a wrong name.
        machine = Machine(machine_class=machine.machine_class)
    found = survey(features, machine, thresholds)
    doubt = _poor_recording(features, found, machine, thresholds)
    concerns: list[Concern] = []
    if at_rest := _at_rest(features, found, thresholds):
        answer = Assessment(UNKNOWN, 0.0, at_rest, state=STOPPED, doubt=at_rest)
    elif concerns := _concerns(features, found, machine, thresholds):
        concerns = concerns if has_speed else [concern._replace(named=None) for concern in concerns]
        answer = _concerned(concerns, found.evidence if found else [], doubt, thresholds)
    elif doubt or not found:
        answer = Assessment.unknown(doubt or "")
    else:
        answer = _all_clear(features, found, machine, thresholds)

    named = [concern.named for concern in concerns]
    evidence = [
        x if x in named else x._replace(margin=min(x.margin, _NOT_FOUND)) for x in (found.evidence if found else [])
    ]
    is_refined = found and answer.state != STOPPED and (found.lines.shows_rotation or any(named))
    ungraded = ungraded_notes(found, thresholds) if found and has_speed and features.velocity is None else ()
    measurement = features.measurement.words
    return replace(
        answer.noted(*ungraded, *measurement.values(), *_speed_notes(features)),
        evidence=tuple(evidence) if has_speed else (),
        rpm=features.rpm * (found.lines.speed if found and is_refined else 1) if has_speed else None,
        velocity=features.velocity,
        zone=zone(features.velocity, machine.machine_class) if features.velocity else None,
        levels=features.levels,
        measurement_faults=tuple(measurement),
        envelope=found.envelope if found and has_speed else None,
        velocity_spectrum=found.lines.velocity if found and has_speed else None,
        waveform=features.waveform,
        stop=features.seconds,
    )


def label_of(named: Iterable[Evidence]) -> str:
    faults = {each.fault for each in named}
    return "+".join(fault for fault in FAULTS if fault in faults)


def _concerns(features: Features, found: Survey | None, machine: Machine, thresholds: Thresholds) -> list[Concern]:
    level = level_concern(features, found, machine, thresholds)
    concerns = list(fault_concerns(found, machine, level, thresholds)) if found else []
    # A fault's own impacts would be told again.
    if found and all(concern.named and concern.named.fault in SHAFT_FAULTS for concern in concerns):
        concerns += impact_concerns(found, features, machine, thresholds)
        if not features.has_speed and all(concern.state != ALERT for concern in concerns):
            concerns += blind_concerns(found, features, thresholds)
    return concerns + ([level] if level else [])


def _concerned(
    concerns: Sequence[Concern], evidence: Sequence[Evidence], doubt: str | None, thresholds: Thresholds
) -> Assessment:
    concerns = sorted(concerns, key=lambda concern: concern.state != ALERT)
    named = [concern.named for concern in concerns if concern.named]
    unnamed = [concern for concern in concerns if not concern.named]
    # It is set by the fault that is nearest to being wrongly named or wrongly left out.
    clearance = min((each.margin if each in named else 0.5 - each.margin for each in evidence), default=0)
    return Assessment(
        label_of(named) or UNKNOWN,
        _confidence(clearance, thresholds) if named else 0.0,
        "; ".join([concern.words for concern in concerns] + ([doubt] if doubt and not named else [])),
        state=ALERT if concerns[0].state == ALERT else WATCH,
        component=named[0].component if named else None,
        impact_order=next((concern.rate for concern in unnamed if concern.rate), None),
        doubt=doubt or next((concern.words for concern in unnamed if concern.state == ALERT), None),
    )


def _all_clear(features: Features, found: Survey, machine: Machine, thresholds: Thresholds) -> Assessment:
    combs = [each.comb for each in found.evidence if each.comb] or [comb for comb in [found.comb] if comb]
    nearest = max(combs, key=lambda comb: comb.margin)
    reasons = [
        "no fault found" if machine.bearings else "no regular impacts found; give the bearing for a closer search"
    ]
    if machine.bearings and nearest.significance > 0:
        reasons.append(
            f"faint {nearest.pattern.name} lines ({nearest.strength_db:.0f} dB, {nearest.depth:.0%} modulation) "
            "are worth trending"
        )
    if features.velocity:
        letter = zone(features.velocity, machine.machine_class)
        reasons.append(f"{features.velocity:.2g} mm/s is in zone {letter}, {class_words(machine)}")
        reasons += [
            f"the rate of {shaft.name} lies outside that band, so its balance is not judged"
            for shaft in machine.shafts
            if not 0.9 * features.velocity_low_hz < shaft.order * features.rpm / 60 < HIGH_HZ
        ]
    else:
        reasons.append("the level is not graded")
    if not found.lines.shows_rotation:
        reasons.append("no shaft line confirms the speed")
    return Assessment(HEALTHY, _confidence(-nearest.margin, thresholds), "; ".join(reasons), state=OK)


def _at_rest(features: Features, found: Survey | None, thresholds: Thresholds) -> str | None:
    """Why the machine seems to stand still, if it does."""
    if not features.levels or (found and found.kurtosis > thresholds.impulsive_kurtosis):
        return None
    if found and any(each.comb and each.margin > 1 for each in found.evidence):
        return None
    acceleration, velocity = features.acceleration, features.velocity or 0
    resting_g = thresholds.resting_g * min(features.rpm / 1000, 1)  # A slow machine vibrates little even as it runs.
    if acceleration and acceleration < resting_g and velocity < thresholds.resting_mm_s:
        return f"at {acceleration:.2g} g RMS the machine is at rest, or the sensor is off it"
    if not (found and found.comb):
        return None
    combs = [found.comb, *(each.comb for each in found.evidence if each.comb)]
    signs_of_running = (
        found.lines.shows_rotation,
        found.knock,
        any(comb.significance > thresholds.rotation_significance for comb in combs),
        features.resonance_db > thresholds.resonance_db,
        (acceleration or 0) > 10 * thresholds.resting_g,
    )
    if any(signs_of_running):
        return None
    return "no rotation and no resonance shows: the machine is at rest, or the sensor is off it"


def _poor_recording(features: Features, found: Survey | None, machine: Machine, thresholds: Thresholds) -> str | None:
    """Why a fault could have left no trace."""
    if not features.levels and features.seconds:
        return "the signal is flat"
    if features.measurement.clipped > SEVERE_CLIPPING or features.measurement.flat > SEVERE_DROPOUT:
        return SPOILT
    if not features.has_speed:
        return "with no speed, a fault can be neither named nor ruled out: give rpm, or a range for it"
    revolutions, needed = features.seconds * features.rpm / 60, thresholds.revolutions_to_clear
    if features.mean:
        revolutions = min(revolutions, features.mean.revolutions)
    if revolutions < needed - 0.01:
        return (
            f"too few revolutions ({math.floor(revolutions)}) to rule out a fault: "
            f"record {needed:g} or more, which take {60 * needed / features.rpm:.2g} s"
        )
    inner_order = max((bearing.rates[0].order for bearing in machine.bearings), default=USUAL_BPFI)
    least = max(thresholds.bandwidth_to_clear_hz, thresholds.bandwidth_to_clear_bpfi * inner_order * features.rpm / 60)
    bandwidth = features.sample_rate / 2 * (float(features.mean.spectra.bandwidth) if features.mean else 1)
    if bandwidth < least or not (found and found.comb):
        return f"too little bandwidth ({bandwidth:.0f} Hz) to rule out a fault: record up to {least:.0f} Hz or more"
    slowest = min(machine.bearings, key=lambda bearing: bearing.shaft.order, default=None)
    if slowest and revolutions * slowest.shaft.order < needed - 0.01:
        return (
            f"too few revolutions of {slowest.shaft.name} ({math.floor(revolutions * slowest.shaft.order)}) to rule "
            f"out a fault in {slowest.name}: record {needed:g} or more, or judge it in a row with its own rpm"
        )
    return None


def _speed_notes(features: Features) -> list[str]:
    notes = {"range": "the speed was found within its range", "search": f"the speed may be {features.rpm:.0f} rpm"}
    return [notes[features.speed_from]] if features.speed_from in notes else []


def _confidence(clearance: float, thresholds: Thresholds) -> float:
    return 0.99 / (1 + math.exp(-thresholds.confidence_offset - thresholds.confidence_slope * clearance))
