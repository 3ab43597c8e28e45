"""What a recording gives cause to act on or to watch, in an analyst's words."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from jaxvib.diagnosis.assessment import ALERT, WATCH, Evidence
from jaxvib.diagnosis.bearing import hidden_lines, miscounted_race
from jaxvib.diagnosis.combs import Comb, is_nearly_whole, search_bands
from jaxvib.diagnosis.impacts import ANY_RATES, fits_a_supply
from jaxvib.diagnosis.survey import Survey
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.features.front_end import Features
from jaxvib.machines.machine import SHAFT_FAULTS, Machine
from jaxvib.machines.severity import ASSUMED_CLASS, zone

ZONE_STATES = {"C": WATCH, "D": ALERT}


class Concern(NamedTuple):
    """With `named`, the fault's name is sure. `rate` is that of impacts that nothing explains, in orders."""

    state: str
    words: str
    named: Evidence | None = None
    rate: float | None = None


def level_concern(features: Features, found: Survey | None, machine: Machine, thresholds: Thresholds) -> Concern | None:
    if not features.velocity or (letter := zone(features.velocity, machine.machine_class)) not in ZONE_STATES:
        return None
    words = f"{features.velocity:.3g} mm/s is in zone {letter} of ISO 20816-3, {class_words(machine)}"
    # Integration blows up a sensor's own slow noise.
    if found and found.lines.velocity.drift_share > thresholds.drift_share:
        return Concern(WATCH, f"{words}, but mostly as noise at the band's low edge: check the sensor and its mounting")
    return Concern(ZONE_STATES[letter], words)


def class_words(machine: Machine) -> str:
    return f"for a {machine.machine_class or ASSUMED_CLASS} machine" + " (assumed)" * (not machine.machine_class)


def fault_concerns(found: Survey, machine: Machine, level: Concern | None, thresholds: Thresholds) -> Iterator[Concern]:
    """One for each fault whose margin is above 0. A shaft's is as grave as the `level`."""
    bearings = {bearing.name: bearing for bearing in machine.bearings}
    has_bearing_fault = any(each.comb and each.margin > 0 for each in found.evidence)
    for each in (each for each in found.evidence if each.margin > 0):
        if each.comb and (doubt := miscounted_race(each.comb, bearings[each.component], thresholds)):
            yield Concern(ALERT, f"{each.words}; but {doubt}", rate=each.comb.rate)
        elif each.comb:
            place = f"{each.component}, " * (len(bearings) > 1)
            yield Concern(ALERT, place + each.words, each)
        elif each.fault == "gear" and not has_bearing_fault and (doubt := _hidden(found, each, machine, thresholds)):
            yield Concern(ALERT, f"{each.words}; but {doubt}")
        else:
            state = level.state if level and each.fault in SHAFT_FAULTS else ALERT
            place = f" of {each.component}" * (len(machine.shafts) > 1)
            yield Concern(state, f"{each.fault}{place}: {each.words}", each)


def impact_concerns(found: Survey, features: Features, machine: Machine, thresholds: Thresholds) -> Iterator[Concern]:
    """Impacts and lines that name no fault."""
    if not found.comb:
        return
    suspects = [each for each in found.evidence if each.comb and _is_suspect(each.comb, found, thresholds)]
    yield from (Concern(WATCH, f"suspected {each.words}") for each in suspects[:1])
    if not any(each.comb and math.isclose(each.comb.rate, found.comb.rate, rel_tol=0.01) for each in suspects):
        yield from _unexplained_comb(found.comb, found, features, machine, thresholds)
    for bearing in machine.bearings if not found.knock else ():
        if hidden := hidden_lines(found.lines, bearing, thresholds.isolation_db, thresholds):
            yield Concern(WATCH, hidden)
    yield from _knocks(found, features, machine, thresholds)
    if not found.knock and found.kurtosis > thresholds.impulsive_kurtosis:
        yield Concern(WATCH, f"there are impacts (excess kurtosis {found.kurtosis:.0f}), but at no bearing rate")


def _is_suspect(comb: Comb, found: Survey, thresholds: Thresholds) -> bool:
    is_deep = comb.height_db > thresholds.watch_db and comb.depth > thresholds.watch_depth
    is_sharp = found.kurtosis > thresholds.sparse_kurtosis and not found.knock
    return comb.significance > 0 and (is_deep or is_sharp or comb.height_db > thresholds.watch_tall_db)


def _unexplained_comb(
    comb: Comb, found: Survey, features: Features, machine: Machine, thresholds: Thresholds
) -> Iterator[Concern]:
    if knock := found.knock:  # What is left of its harmonics is no news.
        is_its_own = is_nearly_whole(comb.rate / knock.rate, 0.004) and comb.depth < thresholds.grid_ratio * knock.depth
        is_notable = comb.margin > 0 and not is_its_own
    else:
        is_notable = comb.margin > 0 or _is_suspect(comb, found, thresholds)
    if not is_notable or comb.significance <= thresholds.odd_significance:
        return
    words = (
        f"regular impacts at {_rate_words(comb.rate, found, features)} stand {comb.strength_db:.0f} dB over the "
        f"noise floor, with {comb.depth:.0%} modulation"
    )
    if fits_a_supply(comb, thresholds) and found.comb_kurtosis < thresholds.supply_kurtosis:
        yield Concern(WATCH, f"{words}, and may be an inverter's", rate=comb.rate)
        return
    unfitting = "fit no rate of this bearing: check the speed, the geometry and the bearings nearby"
    state = ALERT if comb.margin > thresholds.odd_margin else WATCH
    yield Concern(state, f"{words}, and " + (unfitting if machine.bearings else "may be a bearing's"), rate=comb.rate)


def _knocks(found: Survey, features: Features, machine: Machine, thresholds: Thresholds) -> Iterator[Concern]:
    """Once a turn, or slower."""
    least = thresholds.tooth_share - 1
    for each in found.evidence:
        if each.fault == "gear" and each.words and each.margin > least:
            yield Concern(WATCH, f"suspected gear: {each.words}")
    if (turn := found.turn_knock) and turn.words and turn.margin > least:
        yield Concern(WATCH, f"{turn.words}, as of a rub or a damaged tooth: give teeth if there is a gear")
    least_depth = thresholds.knock_depth * (2 if machine.gears else 1)  # A sound gearbox's other shafts knock too.
    knock = found.knock
    is_hard = knock and (knock.depth > least_depth or found.kurtosis > thresholds.sparse_kurtosis)
    if knock and is_hard and not np.isclose(knock.rate, machine.belt_orders, rtol=thresholds.slip).any():
        rate = _rate_words(knock.rate, found, features)
        yield Concern(
            WATCH, f"knocks repeat at {rate}, below the shaft's rate, as of a belt or valves", rate=knock.rate
        )


def _rate_words(order: float, found: Survey, features: Features) -> str:
    return f"{order * features.rpm * found.lines.speed / 60:.3g} Hz" + f" ({order:.3g}x)" * features.has_speed


def ungraded_notes(found: Survey, thresholds: Thresholds) -> Iterator[str]:
    """Where the level is not known, a shaft's lines can only be suspected."""
    for each in found.evidence:
        if each.fault in SHAFT_FAULTS and each.strength_db > thresholds.strong_db and each.margin > -0.1:
            yield f"{each.words} ({each.strength_db:.0f} dB): give unit, to check for {each.fault}"


def blind_concerns(found: Survey, features: Features, thresholds: Thresholds) -> Iterator[Concern]:
    """With no speed, what passed for the shaft's harmonics may be a fault's."""
    combs = [comb for rates in ANY_RATES for comb in search_bands(found.lines.envelopes, rates, thresholds)]
    least_depth = thresholds.blind_depth * (1.7 if found.knock else 1)
    strong = [comb for comb in combs if comb.height_db > thresholds.blind_db and comb.depth > least_depth]
    if found.comb and strong:
        comb = max(strong, key=lambda comb: comb.depth)
        rate = _rate_words(comb.rate, found, features)
        yield Concern(ALERT, f"strong, regular impacts repeat at {rate}, with {comb.depth:.0%} modulation")


def _hidden(found: Survey, tooth: Evidence, machine: Machine, thresholds: Thresholds) -> str | None:
    """An inner race whose rate has slipped onto a shaft harmonic has sidebands on all the others, as a tooth has."""
    shafts = [gear.shaft for gear in machine.gears if gear.name == tooth.component]
    near = [x for x in machine.bearings if x.shaft in shafts and is_nearly_whole(x.orders.bpfi, thresholds.slip)]
    doubts = (hidden_lines(found.lines, bearing, thresholds.tooth_isolation_db, thresholds) for bearing in near)
    return next(filter(None, doubts), None)
