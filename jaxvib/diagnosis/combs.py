"""The comb of lines that each bearing fault leaves in an envelope spectrum, and the search for it.

A comb must be both significant and deep. Sound bearings have real lines at the ball-pass rates too, which a
long or clean recording lifts far out of the noise, but those modulate the vibration only slightly.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from jaxvib.diagnosis.lines import Lines
from jaxvib.dsp.kinematics import FaultOrders

FAULTS = ("inner", "outer", "ball", "cage")
SLIP = 0.02  # the most by which a rate may differ from the geometry's
SLIP_STEP = 0.0004
SIGNIFICANCE = 1.55  # times the height in dB that chance gives
MIN_DEPTH = 0.125  # of modulation
# What a second fault needs: a depth, a share of the first one's depth in the same band, and a significance.
FURTHER_DEPTH, FURTHER_SHARE, FURTHER_SIGNIFICANCE = 0.1, 0.3, 0.5
SIDEBANDS = 4  # on each side of a harmonic, that a fault accounts for
HUMP_ORDERS = 0.2
KNOCK_SHARE = 0.65
LOWEST_MARGIN = -1.5


class Pattern(NamedTuple):
    """Lines at four `harmonics` of `rate`, with sidebands `spacing` apart. `name` is for the reader."""

    fault: str
    name: str
    rate: float
    spacing: float
    harmonics: tuple[int, ...] = (1, 2, 3, 4)
    broad: bool = False
    slip: float = SLIP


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


def patterns(bearing: FaultOrders) -> list[Pattern]:
    ball = Pattern("ball", "2 x BSF", 2 * bearing.bsf, bearing.ftf)
    return [
        Pattern("inner", "BPFI", bearing.bpfi, 1.0),
        Pattern("outer", "BPFO", bearing.bpfo, 1.0),  # Imbalance and looseness give it sidebands too.
        ball,
        # As a ball's axis wanders, its defect strikes in bursts, which spread each line into a hump.
        ball._replace(broad=True),
        # The low harmonics are a damaged ball's as well. Only a sharp knock reaches these.
        Pattern("cage", "FTF", bearing.ftf, 0.0, (4, 5, 6, 7)),
    ]


def find_combs(lines: Lines, bearing: FaultOrders) -> dict[str, Comb]:
    """Each fault's best comb. The faults found come first, strongest first, and no line serves two."""
    found: dict[str, Comb] = {}
    strongest: list[Comb] = []  # the first fault found, in each band
    while len(found) < len(FAULTS):
        wanted = [pattern for pattern in patterns(bearing) if pattern.fault not in found]
        combs = [comb for pattern in wanted for comb in _search_bands(lines, pattern)]
        if found:  # The remains of its sidebands would pass for humps.
            combs = [_beside(comb, strongest[comb.band]) for comb in combs if not comb.pattern.broad]
        if (best := max(combs, key=_rank)).margin <= 0:
            break
        found[best.pattern.fault] = best
        strongest = strongest or [comb for comb in combs if comb.pattern == best.pattern]
        lines = _without(lines, best)
    if not found:
        combs.append(_at_cage_rate(lines, bearing))
    for comb in sorted(combs, key=_rank, reverse=True):
        found.setdefault(comb.pattern.fault, comb)
    return found


def search(lines: Lines, pattern: Pattern) -> Comb:
    """The pattern's best comb, over all bands and slips."""
    return max(_search_bands(lines, pattern), key=_rank)


def _search_bands(lines: Lines, pattern: Pattern) -> Iterator[Comb]:
    lines = lines.blurred(HUMP_ORDERS) if pattern.broad else lines
    slips = np.linspace(-1, 1, 2 * round(pattern.slip / SLIP_STEP) + 1)
    rates = pattern.rate * (1 + pattern.slip * slips)
    points = lines.at(np.outer(rates, pattern.harmonics))
    for band, db in enumerate(lines.db):
        heights = np.sort(db[points])
        best = np.argmax(heights[:, 1:].mean(1) - slips**2)  # The utmost slip costs 1 dB.
        _, third, second, first = heights[best].tolist()
        height = (2 * second + third) / 3
        excess = np.maximum(lines.power[band, points[best]] - lines.floor[band, points[best]], 0)
        depth = float(np.prod(np.sort(excess[:3])[1:]) ** 0.25)  # the geometric mean of the best two
        significance = (height / lines.chance_db - SIGNIFICANCE) / (SIGNIFICANCE - 1)
        margin = max(min(significance, depth / MIN_DEPTH - 1), LOWEST_MARGIN)
        strength = (first + second + third) / 3
        yield Comb(pattern, float(rates[best]), band, strength, height, depth, significance, margin)


def stands_alone(lines: Lines, comb: Comb) -> bool:
    """Whether a comb overtops the lines one and two orders from it, as a knock once a turn would not."""
    orders = comb.rate * np.arange(1, 4)
    db = lines.db[comb.band]
    return bool(db[lines.at(orders)].mean() - db[lines.at(orders[:, None] + [-2, -1, 1, 2])].mean() > 4)


def _at_cage_rate(lines: Lines, bearing: FaultOrders) -> Comb:
    """The cage rate's lowest harmonics. They are the cage's own if its higher ones are nearly as deep.

    A damaged ball is often heard only so: as a swell each time that the cage carries it through the load.
    """
    low, high = search(lines, Pattern("cage", "FTF", bearing.ftf, 0.0)), search(lines, patterns(bearing)[-1])
    is_knock = high.significance > 0 and high.depth > KNOCK_SHARE * low.depth
    return low if is_knock else low._replace(pattern=low.pattern._replace(fault="ball"))


def _rank(comb: Comb) -> float:
    """A cage's harmonics include the outer race's, and not the reverse, so it wins where the two are close."""
    if comb.margin <= 0:
        return comb.margin
    return comb.depth * comb.height_db * (1.3 if comb.pattern.fault == "cage" else 1)


def _beside(comb: Comb, strongest: Comb) -> Comb:
    """A comb judged beside a stronger fault, which dilutes it but also makes weak lines at the other rates."""
    depth = max(FURTHER_DEPTH, FURTHER_SHARE * strongest.depth)
    margin = min(comb.significance - FURTHER_SIGNIFICANCE, comb.depth / depth - 1)
    return comb._replace(margin=max(margin, LOWEST_MARGIN))


def _without(lines: Lines, comb: Comb) -> Lines:
    harmonics = comb.rate * np.arange(1, lines.orders[-1] / comb.rate + 2)[:, None]
    offsets = comb.pattern.spacing * np.arange(-SIDEBANDS, SIDEBANDS + 1)
    tolerances = np.maximum(0.4 * lines.resolution, 0.001 * harmonics) + 0.003 * np.abs(offsets)
    return lines.without(np.abs(harmonics + offsets).ravel(), tolerances.ravel())
