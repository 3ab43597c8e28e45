"""The rates at which a bearing's defects are struck."""

import math
from typing import NamedTuple


class FaultOrders(NamedTuple):
    """Fault frequencies as multiples of shaft speed. A ball defect strikes at twice `bsf`."""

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
