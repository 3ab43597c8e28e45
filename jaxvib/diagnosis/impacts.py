"""Regular impacts at rates that no geometry gives: slow knocks, and any other comb."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from jaxvib.diagnosis.combs import Comb, Pattern, search
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.features.lines import Lines

KNOCK_ORDERS = np.exp(np.arange(np.log(0.1), np.log(0.975), 0.0015))
KNOCK_HARMONICS = np.arange(1, 13)
NEIGHBOURS = 7  # harmonics, whose median is a knock's height there
FAST_RATES = Pattern("", "", 5.8, 0.0, slip=0.8)  # from 1.16 to 10.4 orders
ANY_RATES = FAST_RATES, Pattern("", "", 0.7, 0.0, slip=0.7)  # and from 0.21 to 1.19


class Knock(NamedTuple):
    """Impacts that repeat `rate` times a revolution. Most of their harmonics are as deep as `depth`."""

    rate: float
    depth: float


def slow_knock(lines: Lines, thresholds: Thresholds, orders: np.ndarray = KNOCK_ORDERS) -> Knock | None:
    """One at any of these rising `orders`, as of a belt's joint or a compressor's valves.

    It has so many harmonics that some lie near any fault rate.
    """
    rates = orders[4 * lines.resolution <= orders]
    db = lines.db.max(axis=0)
    heights = np.sort(ndimage.maximum_filter1d(db, 3)[lines.at(np.outer(rates, KNOCK_HARMONICS))])[:, 4]
    if not len(rates) or heights.max() < thresholds.knock_significance * lines.chance_db + 2:
        return None
    # Each multiple of the true rate does as well as that, so the lowest of the best is taken.
    rate = rates[np.argmax(heights > 0.75 * heights.max())]
    near = rate * (1 + np.linspace(-0.01, 0.02, 301))
    harmonics = np.arange(1, min(lines.orders[-1], 16) / rate)
    rate = near[db[lines.at(np.outer(near, harmonics))].sum(axis=1).argmax()]
    excess = np.maximum(lines.power - lines.floor, 0)[:, lines.at(rate * KNOCK_HARMONICS)]
    return Knock(float(rate), float(np.sqrt(np.median(excess, axis=1).max())))


def without_knock(lines: Lines, knock: Knock, thresholds: Thresholds) -> Lines:
    """A harmonic that far overtops its neighbours stays: it is another source's."""
    orders = knock.rate * np.arange(1, lines.orders[-1] / knock.rate)
    heights = lines.db.max(axis=0)[lines.at(orders)]
    orders = orders[heights < ndimage.median_filter(heights, NEIGHBOURS) + thresholds.knock_scatter_db]
    return lines.without(orders, np.maximum(0.5 * lines.resolution, 0.0005 * orders))


def strongest_comb(lines: Lines, thresholds: Thresholds) -> Comb:
    """At any rate above the shaft's, taken at its fundamental."""
    comb = search(lines, FAST_RATES, thresholds)
    db = ndimage.maximum_filter1d(lines.db[comb.band], 5)

    def stands(*multiples: float) -> bool:
        return bool(db[lines.at(comb.rate * np.array(multiples))].mean() > 0.6 * comb.strength_db)

    for divisor in (3, 2):
        if stands(1 / divisor, 1 + 1 / divisor) and comb.rate > 1.16 * divisor:
            return comb._replace(rate=comb.rate / divisor)
    return comb._replace(rate=2 * comb.rate) if stands(2, 4) and not stands(1) and not stands(3) else comb


def fits_a_supply(comb: Comb, thresholds: Thresholds) -> bool:
    """Whether it lies just above an even order, where an inverter's sidebands beat as an induction motor slips."""
    return 0 < comb.rate / (2 * max(round(comb.rate / 2), 1)) - 1 < thresholds.supply_slip
