"""The detector for a rolling bearing: which of its faults' combs stand in the envelope spectra."""

from collections.abc import Sequence

import numpy as np

from jaxvib.diagnosis.assessment import Evidence
from jaxvib.diagnosis.combs import LOWEST_MARGIN, Comb, Pattern, isolation_db, search, search_bands
from jaxvib.diagnosis.rotation import OrderLines
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.features.lines import Lines
from jaxvib.machines.machine import Bearing

SIDEBANDS = 4  # on each side of a harmonic, that a fault accounts for
PLACES = {"inner": "inner race", "outer": "outer race", "ball": "rolling element", "cage": "cage"}


def bearing_evidence(lines: Lines, bearings: Sequence[Bearing], thresholds: Thresholds) -> list[Evidence]:
    """Each fault's best comb in each bearing. The faults found come first, strongest first, and no line serves two."""
    rest, patterns = lines, [pattern for bearing in bearings for pattern in _patterns(bearing)]
    found: dict[tuple[str, str], Comb] = {}
    strongest: list[Comb] = []  # the first fault found, in each band
    combs: list[Comb] = []

    def rank(comb: Comb) -> float:
        return comb.rank(thresholds)

    while wanted := [pattern for pattern in patterns if (pattern.component, pattern.fault) not in found]:
        combs = [comb for pattern in wanted for comb in search_bands(rest, pattern, thresholds)]
        if found:  # The remains of its sidebands would pass for humps.
            combs = [_beside(comb, strongest[comb.band], thresholds) for comb in combs if not comb.pattern.broad]
        if (best := max(combs, key=rank)).margin <= 0:
            break
        found[best.pattern.component, best.pattern.fault] = best
        strongest = strongest or [comb for comb in combs if comb.pattern == best.pattern]
        rest = without_comb(rest, best)
    if not found:
        combs += [_at_cage_rate(rest, pattern, thresholds) for pattern in patterns if pattern.fault == "cage"]
    for comb in sorted(combs, key=rank, reverse=True):
        found.setdefault((comb.pattern.component, comb.pattern.fault), comb)
    return [Evidence(*key, comb.strength_db, comb.margin, comb, _described(comb)) for key, comb in found.items()]


def hidden_lines(lines: OrderLines, bearing: Bearing, least_isolation_db: float, thresholds: Thresholds) -> str | None:
    """Words for a strong comb that was set aside."""
    inner, outer, ball, *_ = _patterns(bearing)
    for pattern in (inner, outer, ball):
        comb = search(lines.envelopes, pattern, thresholds)
        if (
            comb.margin > thresholds.hidden_margin
            and isolation_db(lines.envelopes, comb.band, comb.rate, pattern.turn) > least_isolation_db
        ):
            return (
                f"lines at {comb.rate:.3g}x ({comb.strength_db:.0f} dB) may be {pattern.name}, but cannot be "
                "told from shaft or mains harmonics: record longer, or at another speed or load"
            )
    return None


def fits_a_rate(order: float, bearing: Bearing, thresholds: Thresholds) -> bool:
    """Whether it is a low harmonic of a race's or a ball's rate, or any of the cage's."""
    *struck, cage = (order / rate.order for rate in bearing.rates)
    return any(abs(x / k - 1) < thresholds.slip for x in struck for k in (1, 2, 3)) or abs(cage - round(cage)) < 0.03


def miscounted_race(comb: Comb, bearing: Bearing, thresholds: Thresholds) -> str | None:
    """Words for the race whose rate fits a ball's comb better, were there one rolling element more or fewer.

    A catalogue's name does not fix their number, and a ball's rate hardly depends on it.
    """
    bpfi, bpfo, *_ = bearing.orders
    count = round(bpfi + bpfo)
    for other in (count - 1, count + 1) if comb.pattern.name == "2 x BSF" and not comb.pattern.broad else ():
        for race, order in (("inner", bpfi), ("outer", bpfo)):
            error = abs(comb.rate / (order * bearing.shaft.order * other / count) - 1)
            if error < min(abs(comb.rate / comb.pattern.rate - 1), thresholds.slip):
                return f"they fit the {race} race as well, if the bearing has {other} rolling elements and not {count}"
    return None


def _described(comb: Comb) -> str:
    return (
        f"{PLACES[comb.pattern.fault]}: harmonics of {comb.pattern.name} ({comb.rate:.3g}x) stand "
        f"{comb.strength_db:.0f} dB over the noise floor, with {comb.depth:.0%} modulation"
    )


def _patterns(bearing: Bearing) -> list[Pattern]:
    inner, outer, ball, cage = (
        Pattern(*rate, component=bearing.name, turn=bearing.shaft.order) for rate in bearing.rates
    )
    return [
        inner,
        outer,
        ball,
        # As a ball's axis wanders, its defect strikes in bursts, which spread each line into a hump.
        ball._replace(broad=True),
        # The low harmonics are a damaged ball's as well. Only a sharp impact reaches these.
        cage._replace(harmonics=(4, 5, 6, 7)),
    ]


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


def without_comb(lines: Lines, comb: Comb) -> Lines:
    harmonics = comb.rate * np.arange(1, lines.orders[-1] / comb.rate + 2)[:, None]
    offsets = comb.pattern.spacing * np.arange(-SIDEBANDS, SIDEBANDS + 1)
    tolerances = np.maximum(0.4 * lines.resolution, 0.001 * harmonics) + 0.003 * np.abs(offsets)
    return lines.without(np.abs(harmonics + offsets).ravel(), tolerances.ravel())
