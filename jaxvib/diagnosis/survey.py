"""Every detector on one recording's spectra."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from jaxvib.diagnosis.assessment import Envelope, Evidence
from jaxvib.diagnosis.bearing import bearing_evidence, fits_a_rate, without_comb
from jaxvib.diagnosis.combs import Comb
from jaxvib.diagnosis.gear import gear_evidence, turn_knock
from jaxvib.diagnosis.impacts import Knock, fits_a_supply, slow_knock, strongest_comb, without_knock
from jaxvib.diagnosis.rotation import OrderLines, order_lines
from jaxvib.diagnosis.shaft import shaft_evidence
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.features.front_end import Features
from jaxvib.features.lines import Lines
from jaxvib.machines.machine import Machine
from jaxvib.machines.severity import zone_limits

BAND_HARMONICS = 2  # of the highest rate, that a carrier band must hold
USUAL_BPFI = 5.0  # where no bearing is given
FEWEST_REVOLUTIONS = 3  # for any spectrum by order


class Survey(NamedTuple):
    """`evidence` has the bearings' first, strongest first. The rest is None where impacts could not be sought.

    `knock` is one below the shaft's rate that is no cage's, `turn_knock` one at each turn of a shaft with no gear,
    and `comb` the strongest of any other impacts. `kurtosis` is the highest excess of any band, and `comb_kurtosis`
    that of the comb's.
    """

    lines: OrderLines
    evidence: list[Evidence]
    knock: Knock | None = None
    turn_knock: Evidence | None = None
    comb: Comb | None = None
    kurtosis: float = 0.0
    comb_kurtosis: float = 0.0
    envelope: Envelope | None = None


def survey(features: Features, machine: Machine, thresholds: Thresholds) -> Survey | None:
    """None if the recording has no spectrum by order."""
    if not (mean := features.mean) or mean.revolutions < FEWEST_REVOLUTIONS:
        return None
    least_width = BAND_HARMONICS * (machine.highest_bearing_order or USUAL_BPFI) * features.rpm / 60
    bands = [number for number, (low, high) in enumerate(mean.bands) if high - low >= least_width]
    lines = order_lines(features, bands or [0], machine, thresholds)
    excess = features.velocity and features.velocity / zone_limits(machine.machine_class)[1] - 1
    of_shafts = [each for shaft in machine.shafts for each in shaft_evidence(lines, shaft, machine, excess, thresholds)]
    if not bands or mean.revolutions < thresholds.min_revolutions:
        return Survey(lines, of_shafts)

    knock = _slow_knock(lines, machine, thresholds)
    if knock and _is_a_bearings(knock, lines, machine, thresholds):
        knock = None
    rest = without_knock(lines.asynchronous, knock, thresholds) if knock else lines.asynchronous
    comb = strongest_comb(rest, thresholds)
    comb_kurtosis = float(mean.spectra.kurtosis[bands[comb.band]])
    if comb.margin > 0 and fits_a_supply(comb, thresholds) and comb_kurtosis < thresholds.supply_kurtosis / 2:
        rest = without_comb(rest, comb)
    of_bearings = _of_bearings(rest, comb, machine, thresholds)
    of_gears, of_bare_shafts = _of_gears(lines, knock, of_bearings, machine, excess, thresholds)
    first = of_bearings[0].comb if of_bearings and (of_bearings[0].margin > 0 or comb.margin <= 0) else None
    band = (first or comb).band
    return Survey(
        lines,
        [*of_bearings, *of_gears, *of_shafts],
        knock,
        max(of_bare_shafts, key=lambda each: each.margin, default=None),
        comb,
        float(mean.spectra.kurtosis[bands].max()),
        comb_kurtosis,
        Envelope(*lines.envelopes.outline(band), mean.bands[bands[band]]),
    )


def _slow_knock(lines: OrderLines, machine: Machine, thresholds: Thresholds) -> Knock | None:
    """A declared belt's comes first. Any other at a bearing's rate is left to its detector, unless it is a shaft's."""
    near_belts = np.sort(np.outer(machine.belt_orders, 1 + thresholds.slip * np.linspace(-1, 1, 41)), axis=None)
    if machine.belt_orders and (knock := slow_knock(lines.envelopes, thresholds, near_belts)):
        return knock
    if not (knock := slow_knock(lines.envelopes, thresholds)) or _is_a_shafts(knock, machine):
        return knock
    for rate in (rate for bearing in machine.bearings for rate in bearing.rates):
        lead = thresholds.cage_lead if rate.fault == "cage" else thresholds.slip
        if -thresholds.slip < knock.rate / rate.order - 1 < lead:
            return None
    return knock


def _is_a_bearings(knock: Knock, lines: OrderLines, machine: Machine, thresholds: Thresholds) -> bool:
    """A damaged race's harmonics and sidebands can fill a grid, as a 6205's do at every fifth of an order."""
    comb = strongest_comb(lines.asynchronous, thresholds)
    ratio = thresholds.grid_ratio * (1 if _is_a_shafts(knock, machine) else 1.4)
    return comb.margin > 0 and comb.depth > ratio * knock.depth


def _is_a_shafts(knock: Knock, machine: Machine) -> bool:
    """Of a known shaft, or at a whole fraction of the first one's rate, as a geared shaft's often is."""
    orders = [1 / max(round(1 / knock.rate), 1), *(shaft.order for shaft in machine.shafts)]
    return bool(np.isclose(knock.rate, orders, rtol=0.003).any())


def _of_bearings(lines: Lines, comb: Comb, machine: Machine, thresholds: Thresholds) -> list[Evidence]:
    """Some harmonics of stronger impacts at another rate, as the `comb` may be, can pass for a fault's."""
    evidence = bearing_evidence(lines, machine.bearings, thresholds)
    strongest = max((each.strength_db for each in evidence if each.margin > 0), default=np.inf)
    fits = any(fits_a_rate(comb.rate, bearing, thresholds) for bearing in machine.bearings)
    if comb.margin > 0 and not fits and comb.strength_db > strongest + thresholds.isolation_db:
        return bearing_evidence(without_comb(lines, comb), machine.bearings, thresholds)
    return evidence


def _of_gears(
    lines: OrderLines,
    knock: Knock | None,
    of_bearings: list[Evidence],
    machine: Machine,
    excess: float | None,
    thresholds: Thresholds,
) -> tuple[list[Evidence], list[Evidence]]:
    """Each gear's, and the knock of each shaft that has none. A bearing's sidebands or a belt must not pass for one."""
    envelopes = lines.envelopes
    if knock and not _is_a_shafts(knock, machine):
        envelopes = without_knock(envelopes, knock, thresholds)
    for comb in (combs := [each.comb for each in of_bearings if each.comb and each.margin > 0]):
        envelopes = without_comb(envelopes, comb)
    lines = lines._replace(envelopes=envelopes)
    share = thresholds.tooth_share if combs else 1  # A bearing's fault dilutes a tooth's.
    eased = replace(thresholds, tooth_db=share * thresholds.tooth_db, tooth_depth=share * thresholds.tooth_depth)
    bare = [shaft for shaft in machine.shafts if all(gear.shaft != shaft for gear in machine.gears)]
    return (
        [gear_evidence(lines, gear, machine, excess, eased) for gear in machine.gears],
        [turn_knock(lines, shaft, machine, thresholds) for shaft in bare],
    )
