"""The detector for a gear: a damaged tooth knocks once a turn, and worn ones mesh loudly."""

import numpy as np
from scipy import ndimage

from jaxvib.diagnosis.assessment import Evidence
from jaxvib.diagnosis.rotation import OrderLines
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.machines.machine import Gear, Machine, Shaft

# The lowest harmonics are left out: a damaged inner race, or a bent shaft, has those as well.
HARMONICS = np.arange(3, 11)
SIDEBANDS = np.array([-4, -3, -2, -1, 1, 2, 3, 4])
SPEEDS = 1 + np.linspace(-0.002, 0.002, 9)


def gear_evidence(
    lines: OrderLines, gear: Gear, machine: Machine, excess: float | None, thresholds: Thresholds
) -> Evidence:
    """`excess` is as for a shaft. Every gear shows its mesh, so that is a fault only at such a level."""
    knock = turn_knock(lines, gear.shaft, machine, thresholds)._replace(component=gear.name)
    mesh, turn = gear.rates[0].order, gear.shaft.order
    share = sum(lines.velocity.share(k * mesh + side * turn) for k in (1, 2) for side in (0, *SIDEBANDS))
    margin = -1.0 if excess is None else 3 * min(excess, share / thresholds.mesh_share - 1)
    if margin <= max(knock.margin, 0):
        return knock
    words = f"the mesh ({mesh:.3g}x) and its sidebands hold {min(share, 1):.0%} of the velocity's power"
    return knock._replace(margin=min(margin, 1.0), words=words)


def turn_knock(lines: OrderLines, shaft: Shaft, machine: Machine, thresholds: Thresholds) -> Evidence:
    """A knock at each turn of this shaft, and not of another whose harmonics it shares."""
    envelopes = lines.envelopes
    faster = np.array([other.order for other in machine.shafts if other.order > shaft.order * 1.01])
    orders = shaft.order * HARMONICS
    turns = orders[:, None] / faster
    orders = orders[~(np.abs(turns - turns.round()) * faster < envelopes.resolution).any(axis=1)]
    if len(orders) < 3 or shaft.order < 3 * envelopes.resolution:
        return Evidence(shaft.name, "gear", 0.0, -0.01)
    points = envelopes.at(np.outer(SPEEDS, orders))
    heights = np.median(ndimage.maximum_filter1d(envelopes.db, 3)[:, points], axis=-1)
    excess = np.maximum(envelopes.power - envelopes.floor, 0)
    depths = np.sqrt(np.median(excess[:, points], axis=-1))
    margins = np.minimum(heights / thresholds.tooth_db, depths / thresholds.tooth_depth) - 1
    best = np.unravel_index(margins.argmax(), margins.shape)
    words = (
        f"a knock at each turn of {shaft.name} stands {heights[best]:.0f} dB over the noise floor, "
        f"with {depths[best]:.0%} modulation"
    )
    return Evidence(shaft.name, "gear", float(heights[best]), float(margins[best]), words=words)
