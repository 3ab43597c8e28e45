"""The detector for a rolling bearing: which of its faults' combs stand in the envelope spectra."""

import numpy as np

from jaxvib.diagnosis.assessment import Evidence
from jaxvib.diagnosis.combs import LOWEST_MARGIN, Comb, Pattern, search, search_bands
from jaxvib.diagnosis.rotation import OrderLines
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.features.lines import Lines
from jaxvib.machines.machine import Bearing

SIDEBANDS = 4  # on each side of a harmonic, that a fault accounts for
ANY_RATE = 0.5  # the share by which impacts at no rate of the bearing may lie off the races' mean


def bearing_evidence(lines: OrderLines, bearing: Bearing, thresholds: Thresholds) -> list[Evidence]:
    """Each fault's best comb. The faults found come first, strongest first, and no line serves two."""
    rest, patterns = lines.asynchronous, _patterns(bearing)
    found: dict[str, Comb] = {}
    strongest: list[Comb] = []  # the first fault found, in each band

    def rank(comb: Comb) -> float:
        return comb.rank(thresholds)

    while wanted := [pattern for pattern in patterns if pattern.fault not in found]:
        combs = [comb for pattern in wanted for comb in search_bands(rest, pattern, thresholds)]
        if found:  # The remains of its sidebands would pass for humps.
            combs = [_beside(comb, strongest[comb.band], thresholds) for comb in combs if not comb.pattern.broad]
        if (best := max(combs, key=rank)).margin <= 0:
            break
        found[best.pattern.fault] = best
        strongest = strongest or [comb for comb in combs if comb.pattern == best.pattern]
        rest = _without(rest, best)
    if not found:
        combs.append(_at_cage_rate(rest, patterns[-1], thresholds))
    for comb in sorted(combs, key=rank, reverse=True):
        found.setdefault(comb.pattern.fault, comb)
    return [Evidence(bearing.name, fault, comb.strength_db, comb.margin, comb) for fault, comb in found.items()]


def odd_lines(lines: OrderLines, bearing: Bearing, thresholds: Thresholds) -> str | None:
    """Words for a strong comb that was set aside, or that lies at none of the bearing's rates."""
    inner, outer, ball, *_ = _patterns(bearing)
    for pattern in (inner, outer, ball):
        comb = search(lines.envelopes, pattern, thresholds)
        if comb.margin > thresholds.odd_margin and _isolation_db(lines.envelopes, comb) > thresholds.isolation_db:
            return (
                f"lines at {comb.rate:.3g}x ({comb.strength_db:.0f} dB) may be {pattern.name}, but cannot be "
                "told from shaft or mains harmonics: record longer, or at another speed or load"
            )
    any_rate = Pattern("", "", (inner.rate + outer.rate) / 2, 0.0, slip=ANY_RATE)
    comb = search(lines.asynchronous, any_rate, thresholds)
    if comb.margin > thresholds.odd_margin and comb.significance > thresholds.odd_significance:
        return (
            f"regular impacts at {comb.rate:.3g}x ({comb.strength_db:.0f} dB) fit no rate of this bearing: "
            "check the speed, the geometry and the bearings nearby"
        )
    return None


def _patterns(bearing: Bearing) -> list[Pattern]:
    inner, outer, ball, cage = (Pattern(*rate) for rate in bearing.rates)
    return [
        inner,
        outer,
        ball,
        # As a ball's axis wanders, its defect strikes in bursts, which spread each line into a hump.
        ball._replace(broad=True),
        # The low harmonics are a damaged ball's as well. Only a sharp impact reaches these.
        cage._replace(harmonics=(4, 5, 6, 7)),
    ]


def _isolation_db(lines: Lines, comb: Comb) -> float:
    """How far a comb overtops the lines one and two turns of the shaft from it."""
    orders, db = comb.rate * np.arange(1, 4), lines.db[comb.band]
    return float(db[lines.at(orders)].mean() - db[lines.at(orders[:, None] + [-2, -1, 1, 2])].mean())


def _at_cage_rate(lines: Lines, cage: Pattern, thresholds: Thresholds) -> Comb:
    """The cage rate's lowest harmonics. They are the cage's own if its higher ones are nearly as deep.

    A damaged ball often shows only so: as a modulation each time that the cage carries it through the load.
    """
    low, high = search(lines, cage._replace(harmonics=(1, 2, 3, 4)), thresholds), search(lines, cage, thresholds)
    is_sharp = high.significance > 0 and high.depth > thresholds.cage_share * low.depth
    return low if is_sharp else low._replace(pattern=low.pattern._replace(fault="ball"))


def _beside(comb: Comb, strongest: Comb, thresholds: Thresholds) -> Comb:
    """A comb judged beside a stronger fault, which dilutes it but also makes weak lines at the other rates."""
    depth = max(thresholds.further_depth, thresholds.further_share * strongest.depth)
    margin = min(comb.significance - thresholds.further_significance, comb.depth / depth - 1)
    return comb._replace(margin=max(margin, LOWEST_MARGIN))


def _without(lines: Lines, comb: Comb) -> Lines:
    harmonics = comb.rate * np.arange(1, lines.orders[-1] / comb.rate + 2)[:, None]
    offsets = comb.pattern.spacing * np.arange(-SIDEBANDS, SIDEBANDS + 1)
    tolerances = np.maximum(0.4 * lines.resolution, 0.001 * harmonics) + 0.003 * np.abs(offsets)
    return lines.without(np.abs(harmonics + offsets).ravel(), tolerances.ravel())
