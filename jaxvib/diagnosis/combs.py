"""The comb of lines that each bearing fault leaves in an envelope spectrum, and the search for it.

A comb must be significant, and either deep or very tall. Sound bearings have real lines at the ball-pass rates
too, but those modulate the vibration only slightly. The brief impacts of a slow machine modulate little either,
but stand far higher.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.features.lines import Lines

SLIP_STEP = 0.0004
HUMP_ORDERS = 0.2
LOWEST_MARGIN = -1.5
EVEN_EXCESS = 2.0


class Pattern(NamedTuple):
    """Lines at four `harmonics` of `rate`, with sidebands `spacing` apart. `name` is for the reader."""

    fault: str
    name: str
    rate: float
    spacing: float
    harmonics: tuple[int, ...] = (1, 2, 3, 4)
    broad: bool = False
    slip: float | None = None  # in place of the usual one
    component: str = ""
    turn: float = 1.0  # its shaft's order


class Comb(NamedTuple):
    """A pattern as found, at `rate` in the band numbered `band`.

    `strength_db` is the mean height of its best three lines. `height_db` leaves out the tallest, so that one
    stray line is no comb. `significance` and `margin` are above 0 where the comb is real, and is a fault.
    """

    pattern: Pattern
    rate: float
    band: int
    strength_db: float
    height_db: float
    depth: float
    significance: float
    margin: float

    def rank(self, thresholds: Thresholds) -> float:
        """Faults go by depth times height, and all else by margin."""
        if self.margin <= 0:
            return self.margin
        return self.depth * self.height_db * (thresholds.cage_preference if self.pattern.fault == "cage" else 1)


def search(lines: Lines, pattern: Pattern, thresholds: Thresholds) -> Comb:
    """The pattern's best comb, over all bands and slips."""
    return max(search_bands(lines, pattern, thresholds), key=lambda comb: comb.rank(thresholds))


def search_bands(lines: Lines, pattern: Pattern, thresholds: Thresholds) -> Iterator[Comb]:
    lines = lines.blurred(HUMP_ORDERS) if pattern.broad else lines
    slip = pattern.slip or thresholds.slip
    slips = np.linspace(-1, 1, 2 * round(slip / SLIP_STEP) + 1)
    rates = pattern.rate * (1 + slip * slips)
    points = lines.at(np.outer(rates, pattern.harmonics))
    for band, db in enumerate(lines.db):
        heights = np.sort(db[points])
        best = np.argmax(heights[:, 1:].mean(1) - slips**2)  # The utmost slip costs 1 dB.
        _, third, second, first = heights[best].tolist()
        # With only its even harmonics, the comb is another's, of twice the rate.
        height = min((2 * second + third) / 3, EVEN_EXCESS * float(db[points[best, ::2]].max()))
        excess = np.maximum(lines.power[band, points[best]] - lines.floor[band, points[best]], 0)
        depth = float(np.prod(np.sort(excess[:3])[1:]) ** 0.25)  # the geometric mean of the best two
        significance = (height / lines.chance_db - thresholds.significance) / (thresholds.significance - 1)
        tall = min(2 * (height / thresholds.tall_db - 1), depth / thresholds.tall_depth - 1)
        firm = min(2 * (height / thresholds.firm_db - 1), depth / thresholds.firm_depth - 1)
        if firm > 0 and not _stands_alone(lines, band, rates[best], pattern.turn, thresholds):
            firm = LOWEST_MARGIN
        margin = max(min(significance, max(depth / thresholds.min_depth - 1, tall, firm)), LOWEST_MARGIN)
        strength = (first + second + third) / 3
        yield Comb(pattern, float(rates[best]), band, strength, height, depth, significance, margin)


def isolation_db(lines: Lines, band: int, rate: float, turn: float) -> float:
    """How far a comb overtops the lines one and two turns of the shaft from it."""
    orders, db = rate * np.arange(1, 4), lines.db[band]
    return float(db[lines.at(orders)].mean() - db[lines.at(orders[:, None] + turn * np.array([-2, -1, 1, 2]))].mean())


def is_nearly_whole(ratio: float, tolerance: float) -> bool:
    """Whether one rate is a harmonic of another, to within this share."""
    return abs(round(ratio) / ratio - 1) < tolerance


def _stands_alone(lines: Lines, band: int, rate: float, turn: float, thresholds: Thresholds) -> bool:
    """Whether it can be neither a shaft harmonic at a misjudged speed, nor one line among many."""
    is_near_a_harmonic = is_nearly_whole(rate / turn, thresholds.slip)
    return not is_near_a_harmonic and isolation_db(lines, band, rate, turn) > thresholds.firm_isolation_db
