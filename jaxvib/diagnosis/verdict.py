"""Spectra weighed into a verdict, with its reason in an analyst's words."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from jaxvib.data.labels import HEALTHY, UNKNOWN
from jaxvib.diagnosis.combs import FAULTS, Comb, Pattern, find_combs, patterns, search, stands_alone
from jaxvib.diagnosis.lines import Lines
from jaxvib.diagnosis.shaft import SPEED_ERROR, find_shaft, without_mains, without_shaft
from jaxvib.diagnosis.spectra import Band, Spectra
from jaxvib.dsp.kinematics import FaultOrders

# A fault may be named from less than it takes to rule one out.
MIN_REVOLUTIONS, REVOLUTIONS_TO_CLEAR = 10, 16
# Impacts ring in a structure's resonances, which seldom lie lower.
BANDWIDTH_TO_CLEAR_HZ, BANDWIDTH_TO_CLEAR_BPFI = 2000.0, 6
ODD_MARGIN = 0.5  # of lines that name no fault, but forbid `healthy`
IMPULSIVE_KURTOSIS, SPARSE_KURTOSIS = 5.0, 20.0
PLACES = {"inner": "inner race", "outer": "outer race", "ball": "rolling element", "cage": "cage"}
SUSPECTS = {"1x": "imbalance", "2x": "misalignment"}


class Envelope(NamedTuple):
    """A band's envelope spectrum in dB over its noise floor, against orders of the refined speed."""

    orders: np.ndarray
    db: np.ndarray
    band: Band


@dataclass(frozen=True, eq=False)
class Finding:
    """A bearing's condition, and the evidence for it.

    `margin` is above 0 exactly for the `faults` found: about -1 for noise, and 1 or more for a clear fault.
    `strength_db` is the height of each fault's lines over the noise floor, and `shaft_db` that of the lines at
    1x and 2x, of which `strong_lines` stand out. `combs` has each fault's best lines, strongest first, and
    `envelope` is the spectrum that holds the first; both are empty if the signal could not be analysed.
    `doubt` says why this signal could not have been called healthy.
    """

    label: str
    confidence: float
    reason: str
    faults: tuple[str, ...] = ()
    strength_db: dict[str, float] = field(default_factory=lambda: dict.fromkeys(FAULTS, 0.0))
    margin: dict[str, float] = field(default_factory=lambda: dict.fromkeys(FAULTS, -1.0))
    rpm: float | None = None
    envelope: Envelope | None = None
    combs: dict[str, Comb] = field(default_factory=dict)
    shaft_db: dict[str, float] = field(default_factory=dict)
    strong_lines: tuple[str, ...] = ()
    doubt: str | None = None


def unknown(reason: str, rpm: float | None = None) -> Finding:
    return Finding(UNKNOWN, 0.0, reason, rpm=rpm, doubt=reason)


def judge(spectra: Spectra, stated_rpm: float, bearing: FaultOrders, teeth: int | None, is_velocity: bool) -> Finding:
    shaft = find_shaft(spectra, stated_rpm / 60, teeth, is_velocity)
    rpm = stated_rpm * shaft.speed
    lines = Lines.of(spectra.envelopes, 1 / spectra.revolutions, spectra.frames, shaft.speed)
    asynchronous = without_mains(without_shaft(lines), rpm / 60, 2)
    combs = find_combs(asynchronous, bearing)
    first = next(iter(combs.values()))
    # A clear comb shows rotation by itself. A doubtful one in a machine that seems stopped is chance.
    turns = shaft.turns or first.significance > 1
    if not turns:
        combs = {fault: comb._replace(margin=min(comb.margin, -0.1)) for fault, comb in combs.items()}
    faults = tuple(fault for fault in FAULTS if combs[fault].margin > 0)
    doubt = _poor_recording(spectra, turns, stated_rpm, bearing)
    if faults:
        label, confidence = "+".join(faults), _confidence_in_faults(list(combs.values()))
        reason = "; ".join(describe(combs[fault]) for fault in faults)
    elif doubt := doubt or _odd_lines(lines, asynchronous, bearing):
        label, confidence, reason = UNKNOWN, 0.0, doubt
    elif first.significance > 0 and spectra.kurtosis.max() > SPARSE_KURTOSIS:
        # The brief impacts of a slow machine modulate little, however hard they are.
        label, confidence, reason = UNKNOWN, 0.0, f"sharp impacts, with {_faint_lines(first)}: inspect or record longer"
    else:
        label, (confidence, reason) = HEALTHY, _all_clear(first, spectra.kurtosis.max() > IMPULSIVE_KURTOSIS)
    return Finding(
        label,
        confidence,
        reason + shaft_notes(shaft.strong, shaft.db),
        faults,
        {fault: combs[fault].strength_db for fault in FAULTS},
        {fault: combs[fault].margin for fault in FAULTS},
        rpm if turns else stated_rpm,
        _for_plotting(lines, first.band, spectra.bands),
        combs,
        shaft.db,
        shaft.strong,
        doubt,
    )


def describe(comb: Comb) -> str:
    return (
        f"{PLACES[comb.pattern.fault]}: harmonics of {comb.pattern.name} ({comb.rate:.3g}x) stand "
        f"{comb.strength_db:.0f} dB over the noise floor, with {comb.depth:.0%} modulation"
    )


def shaft_notes(strong: tuple[str, ...], db: dict[str, float]) -> str:
    return "".join(f"; strong {line} line ({db[line]:.0f} dB): check for {SUSPECTS[line]}" for line in strong)


def too_few_revolutions(revolutions: float, rpm: float) -> str:
    return (
        f"too few revolutions ({math.floor(revolutions)}) to rule out a fault: "
        f"record {REVOLUTIONS_TO_CLEAR} or more, which take {60 * REVOLUTIONS_TO_CLEAR / rpm:.2g} s"
    )


def too_narrow(bandwidth: float, rpm: float, bearing: FaultOrders) -> str:
    return (
        f"too little bandwidth ({bandwidth:.0f} Hz) to rule out a fault: "
        f"record up to {_bandwidth_to_clear(rpm, bearing):.0f} Hz or more"
    )


def _bandwidth_to_clear(rpm: float, bearing: FaultOrders) -> float:
    return max(BANDWIDTH_TO_CLEAR_HZ, BANDWIDTH_TO_CLEAR_BPFI * bearing.bpfi * rpm / 60)


def _poor_recording(spectra: Spectra, turns: bool, rpm: float, bearing: FaultOrders) -> str | None:
    """Why a fault could have left no trace."""
    if spectra.revolutions < REVOLUTIONS_TO_CLEAR - 0.01:
        return too_few_revolutions(spectra.revolutions, rpm)
    if spectra.bandwidth < _bandwidth_to_clear(rpm, bearing):
        return too_narrow(spectra.bandwidth, rpm, bearing)
    if not turns:
        return (
            f"no rotation shows within {SPEED_ERROR:.0%} of {rpm:.0f} rpm: "
            "the machine is stopped, or the speed is wrong"
        )
    return None


def _odd_lines(lines: Lines, asynchronous: Lines, bearing: FaultOrders) -> str | None:
    """A strong comb that was set aside, or that lies at none of the bearing's rates."""
    for pattern in patterns(bearing)[:3]:
        if (comb := search(lines, pattern)).margin > ODD_MARGIN and stands_alone(lines, comb):
            return (
                f"lines at {comb.rate:.3g}x ({comb.strength_db:.0f} dB) may be {pattern.name}, but cannot be "
                "told from shaft or mains harmonics: record longer, or at another speed or load"
            )
    any_rate = Pattern(UNKNOWN, "", (bearing.bpfi + bearing.bpfo) / 2, 0.0, slip=0.5)
    if (comb := search(asynchronous, any_rate)).margin > ODD_MARGIN and comb.significance > 1.5:
        return (
            f"regular impacts at {comb.rate:.3g}x ({comb.strength_db:.0f} dB) fit no rate of this bearing: "
            "check the speed, the geometry and the bearings nearby"
        )
    return None


def _all_clear(first: Comb, impulsive: bool) -> tuple[float, str]:
    """The confidence in `healthy`, and its reason."""
    confidence, reason = _logistic(-first.margin), "no bearing fault found"
    if first.significance > 0:
        reason += f"; {_faint_lines(first)} are worth trending"
    if impulsive:
        confidence, reason = min(confidence, 0.7), reason + "; there are impacts, but at no bearing rate"
    return confidence, reason


def _faint_lines(comb: Comb) -> str:
    return f"faint {comb.pattern.name} lines ({comb.strength_db:.0f} dB, {comb.depth:.0%} modulation)"


def _confidence_in_faults(combs: list[Comb]) -> float:
    """Set by the fault that is nearest to being wrongly named or wrongly left out."""
    return _logistic(min(comb.margin if comb.margin > 0 else 0.5 - comb.margin for comb in combs))


def _logistic(clearance: float) -> float:
    return 0.99 / (1 + math.exp(-0.5 - 3 * clearance))


def _for_plotting(lines: Lines, band: int, bands: list[Band], stride: int = 4) -> Envelope:
    starts = np.arange(0, len(lines.orders) - stride, stride)
    db = np.maximum.reduceat(lines.db[band], starts)
    return Envelope(lines.orders[starts + stride // 2].astype(np.float32), db.astype(np.float32), bands[band])
