"""The rates at which a bearing's defects are struck: from its geometry, or from orders that a table gives."""

import math
from typing import NamedTuple

from jaxvib.errors import InputError


class FaultOrders(NamedTuple):
    """A bearing's fault frequencies, as multiples of its shaft's speed.

    Attributes:
        bpfi: The ball pass frequency of the inner race.
        bpfo: That of the outer race.
        bsf: The ball spin frequency. A ball's defect strikes at twice this.
        ftf: The fundamental train frequency: the cage's speed.

    >>> FaultOrders(bpfi=5.415, bpfo=3.585, bsf=2.357, ftf=0.398).bpfo
    3.585
    """

    bpfi: float
    bpfo: float
    bsf: float
    ftf: float


def fault_orders(
    *, balls: int, ball_diameter: float, pitch_diameter: float, contact_degrees: float = 0.0
) -> FaultOrders:
    """Fault orders of a bearing whose outer race stands still. The diameters share any unit.

    >>> round(fault_orders(balls=9, ball_diameter=0.3126, pitch_diameter=1.537).bpfo, 4)
    3.5848
    """
    ratio = ball_diameter / pitch_diameter * math.cos(math.radians(contact_degrees))
    return FaultOrders(
        bpfi=balls / 2 * (1 + ratio),
        bpfo=balls / 2 * (1 - ratio),
        bsf=pitch_diameter / (2 * ball_diameter) * (1 - ratio**2),
        ftf=(1 - ratio) / 2,
    )


def from_geometry(balls: int, ball_diameter: float, pitch_diameter: float, contact_angle: float = 0.0) -> FaultOrders:
    if balls * ball_diameter > 3.2 * pitch_diameter or ball_diameter >= pitch_diameter or contact_angle > 90:
        raise InputError(
            f"no bearing has {balls} balls of {ball_diameter:g} on a pitch diameter of {pitch_diameter:g} "
            f"at {contact_angle:g} degrees; give both diameters in one unit"
        )
    return fault_orders(
        balls=balls, ball_diameter=ball_diameter, pitch_diameter=pitch_diameter, contact_degrees=contact_angle
    )


def from_orders(bpfi: float, bpfo: float, bsf: float | None = None, ftf: float | None = None) -> FaultOrders:
    """Orders checked against one another. The two race orders imply the rest, at a contact angle of 0.

    >>> [round(order, 3) for order in from_orders(5.4152, 3.5848)]
    [5.415, 3.585, 2.357, 0.398]
    """
    if bpfi < bpfo or (bpfi == bpfo and bsf is None):
        raise InputError(f"bpfi {bpfi:g} must exceed bpfo {bpfo:g}; check that they are not swapped")
    balls = bpfi + bpfo
    cage = bpfo / balls
    # Published orders may be measured, or refer to another shaft. Then they need not fit one another so well.
    is_geometric = abs(balls - round(balls)) <= 0.15
    ftf_fits = not ftf or (abs(ftf / cage - 1) <= 0.05 if is_geometric else ftf < 2)
    # The difference is the balls' diameters end to end over the pitch diameter, and so at most about pi.
    if balls > 150 or bpfi - bpfo > 5 or not ftf_fits:
        raise InputError(
            f"no bearing has bpfi {bpfi:g} and bpfo {bpfo:g}{f' with ftf {ftf:g}' if ftf else ''}; "
            "give them as multiples of shaft speed, not in Hz"
        )
    ratio = 1 - 2 * cage
    # A contact angle lowers the spin below this, and nothing raises it.
    fastest_spin = (1 - ratio**2) / (2 * ratio) if ratio else float("inf")
    if bsf and bsf > (1.15 if is_geometric else 1.6) * fastest_spin:
        raise InputError(
            f"bsf {bsf:g} does not fit bpfi and bpfo, which imply a ball spin of up to {fastest_spin:.4g}; "
            "many tables print twice the spin, so halve it, or leave it out"
        )
    return FaultOrders(bpfi, bpfo, bsf or fastest_spin, ftf or cage)
