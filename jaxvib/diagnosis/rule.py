"""The one rule from evidence to an assessment, with its reason in an analyst's words."""

import math
from collections.abc import Sequence
from dataclasses import replace

from jaxvib.data.labels import HEALTHY
from jaxvib.diagnosis.assessment import Assessment, Envelope, Evidence
from jaxvib.diagnosis.bearing import bearing_evidence, odd_lines
from jaxvib.diagnosis.combs import Comb
from jaxvib.diagnosis.rotation import OrderLines, order_lines
from jaxvib.diagnosis.shaft import shaft_evidence
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.features.front_end import Features
from jaxvib.machines.machine import BEARING_FAULTS, Machine

BAND_HARMONICS = 3  # of the highest rate, that a carrier band must hold
PLACES = {"inner": "inner race", "outer": "outer race", "ball": "rolling element", "cage": "cage"}
SHAFT_LINES = {"imbalance": "1x", "misalignment": "2x"}
_NOT_FOUND = -0.1  # the most margin of a comb in a machine that seems stopped


def assess(features: Features, machine: Machine, thresholds: Thresholds) -> Assessment:
    """For a machine with at least one bearing."""
    least_width = BAND_HARMONICS * machine.highest_bearing_order * features.rpm / 60
    bands = [number for number, (low, high) in enumerate(features.bands) if high - low >= least_width]
    revolutions = features.seconds * features.rpm / 60
    if not bands:
        return Assessment.unknown(_too_narrow(features.sample_rate / 2, features.rpm, machine, thresholds))
    if revolutions < thresholds.min_revolutions:
        return Assessment.unknown(_too_short(revolutions, features.rpm, thresholds))
    if features.spectra is None:
        return Assessment.unknown("the signal is flat")

    lines = order_lines(features, bands, machine, thresholds)
    by_bearing = [bearing_evidence(lines, bearing, thresholds) for bearing in machine.bearings]
    evidence = [each for own in sorted(by_bearing, key=lambda own: -own[0].margin) for each in own]
    first = evidence[0].comb
    assert first
    turns = lines.shows_rotation or first.significance > thresholds.rotation_significance
    if not turns:
        evidence = [each._replace(margin=min(each.margin, _NOT_FOUND)) for each in evidence]
    bandwidth = float(features.spectra.bandwidth) * features.sample_rate / 2
    kurtosis = float(features.spectra.kurtosis[bands].max())

    doubt = _poor_recording(features, bandwidth, turns, machine, thresholds)
    if found := [each for each in evidence if each.margin > 0]:
        answer = Assessment(label_of(found), _confidence_in_faults(evidence, thresholds), described(found), doubt=doubt)
    elif doubt := doubt or _unexplained(lines, evidence, kurtosis, machine, thresholds):
        answer = Assessment.unknown(doubt)
    else:
        answer = _all_clear(first, kurtosis, thresholds)
    evidence += [each for shaft in machine.shafts for each in shaft_evidence(lines, shaft, thresholds)]
    return replace(
        answer.noted(*shaft_notes(evidence)),
        evidence=tuple(evidence),
        rpm=features.rpm * (lines.speed if turns else 1),
        envelope=Envelope(*lines.envelopes.outline(first.band), features.bands[bands[first.band]]),
    )


def label_of(found: Sequence[Evidence]) -> str:
    return "+".join(fault for fault in BEARING_FAULTS if any(each.fault == fault for each in found))


def described(found: Sequence[Evidence]) -> str:
    return "; ".join(
        f"{PLACES[each.fault]}: harmonics of {comb.pattern.name} ({comb.rate:.3g}x) stand "
        f"{comb.strength_db:.0f} dB over the noise floor, with {comb.depth:.0%} modulation"
        for each in sorted(found, key=lambda each: BEARING_FAULTS.index(each.fault))
        if (comb := each.comb)
    )


def shaft_notes(evidence: Sequence[Evidence]) -> list[str]:
    return [
        f"strong {SHAFT_LINES[each.fault]} line ({each.strength_db:.0f} dB): check for {each.fault}"
        for each in evidence
        if each.fault in SHAFT_LINES and each.margin > 0
    ]


def _too_short(revolutions: float, rpm: float, thresholds: Thresholds) -> str:
    needed = thresholds.revolutions_to_clear
    return (
        f"too few revolutions ({math.floor(revolutions)}) to rule out a fault: "
        f"record {needed:g} or more, which take {60 * needed / rpm:.2g} s"
    )


def _too_narrow(bandwidth: float, rpm: float, machine: Machine, thresholds: Thresholds) -> str:
    return (
        f"too little bandwidth ({bandwidth:.0f} Hz) to rule out a fault: "
        f"record up to {_bandwidth_to_clear(rpm, machine, thresholds):.0f} Hz or more"
    )


def _bandwidth_to_clear(rpm: float, machine: Machine, thresholds: Thresholds) -> float:
    inner_hz = max(bearing.orders.bpfi * bearing.shaft.order for bearing in machine.bearings) * rpm / 60
    return max(thresholds.bandwidth_to_clear_hz, thresholds.bandwidth_to_clear_bpfi * inner_hz)


def _poor_recording(
    features: Features, bandwidth: float, turns: bool, machine: Machine, thresholds: Thresholds
) -> str | None:
    """Why a fault could have left no trace."""
    if features.revolutions < thresholds.revolutions_to_clear - 0.01:
        return _too_short(features.revolutions, features.rpm, thresholds)
    if bandwidth < _bandwidth_to_clear(features.rpm, machine, thresholds):
        return _too_narrow(bandwidth, features.rpm, machine, thresholds)
    if not turns:
        return (
            f"no rotation shows within {thresholds.speed_error:.0%} of {features.rpm:.0f} rpm: "
            "the machine is stopped, or the speed is wrong"
        )
    return None


def _unexplained(
    lines: OrderLines, evidence: Sequence[Evidence], kurtosis: float, machine: Machine, thresholds: Thresholds
) -> str | None:
    """What names no fault, and yet forbids `healthy`."""
    for bearing in machine.bearings:
        if words := odd_lines(lines, bearing, thresholds):
            return words
    # The brief impacts of a slow machine modulate little, however hard they are.
    faint = [each.comb for each in evidence if each.comb and each.comb.significance > 0]
    if faint and kurtosis > thresholds.sparse_kurtosis:
        return f"sharp impacts, with {_faint_lines(faint[0])}: inspect or record longer"
    return None


def _all_clear(first: Comb, kurtosis: float, thresholds: Thresholds) -> Assessment:
    confidence, reasons = _logistic(-first.margin, thresholds), ["no bearing fault found"]
    if first.significance > 0:
        reasons.append(f"{_faint_lines(first)} are worth trending")
    if kurtosis > thresholds.impulsive_kurtosis:
        confidence = min(confidence, thresholds.impulsive_confidence)
        reasons.append("there are impacts, but at no bearing rate")
    return Assessment(HEALTHY, confidence, "; ".join(reasons))


def _faint_lines(comb: Comb) -> str:
    return f"faint {comb.pattern.name} lines ({comb.strength_db:.0f} dB, {comb.depth:.0%} modulation)"


def _confidence_in_faults(evidence: Sequence[Evidence], thresholds: Thresholds) -> float:
    """Set by the fault that is nearest to being wrongly named or wrongly left out."""
    return _logistic(min(each.margin if each.margin > 0 else 0.5 - each.margin for each in evidence), thresholds)


def _logistic(clearance: float, thresholds: Thresholds) -> float:
    return 0.99 / (1 + math.exp(-thresholds.confidence_offset - thresholds.confidence_slope * clearance))
