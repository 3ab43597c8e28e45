"""Common bearings by name."""

import re

from jaxvib.dsp.kinematics import FaultOrders, fault_orders
from jaxvib.errors import InputError

# Balls, ball diameter and pitch diameter (mm). Makers differ within one designation.
CATALOGUE = {
    "6203": (8, 6.7462, 28.4988),
    "6205": (9, 7.9400, 39.0398),
    "ER-10K": (8, 7.9375, 33.5026),
}


def bearing(name: str) -> FaultOrders:
    """The fault orders of a bearing in the catalogue."""
    for known, (balls, ball, pitch) in CATALOGUE.items():
        if re.sub(r"\W", "", known) == re.sub(r"\W", "", name.upper()):
            return fault_orders(balls=balls, ball_diameter=ball, pitch_diameter=pitch)
    raise InputError(f"bearing {name!r} is not in the catalogue; give bpfi, bpfo, bsf and ftf instead")
