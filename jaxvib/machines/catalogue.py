"""Common bearings, by name."""

import re

from jaxvib.errors import InputError
from jaxvib.machines.bearings import FaultOrders, fault_orders

# Rolling elements in a row, their diameter (mm), the pitch diameter (mm), the contact angle (degrees).
# A designation fixes only the outer dimensions, so another maker's bearing may differ inside.
CATALOGUE = {
    "6004": (9, 6.35, 31.0, 0.0),
    "6203": (8, 6.7462, 28.4988, 0.0),
    "6204": (8, 7.938, 33.5, 0.0),
    "6205": (9, 7.94, 39.0398, 0.0),
    "6206": (9, 9.525, 46.0, 0.0),
    "6207": (9, 11.112, 53.5, 0.0),
    "6308": (8, 15.08, 65.0, 0.0),
    "6309": (8, 17.462, 72.5, 0.0),
    "6310": (8, 19.05, 80.0, 0.0),
    "ER-10K": (8, 7.9375, 33.5026, 0.0),
    "ER-16K": (9, 7.94, 38.52, 0.0),
    "UER204": (8, 7.92, 34.55, 0.0),
    "ZA-2115": (16, 8.407, 71.501, 15.17),
}
_MAKER = r"(?:(?:SKF|FAG|INA|NSK|NTN|KOYO|TIMKEN|NACHI|LDK|MB|REXNORD)[ -]?)?"
_SEALS_AND_CLEARANCE = r"(?:[ /-].*|2?(?:RS|RZ|Z|DDU|LLU|VV|C\d).*)?"


def catalogue_orders(name: str) -> FaultOrders:
    """The fault orders of a bearing in the catalogue. Its maker, seals and clearance may be named too.

    >>> catalogue_orders("SKF 6205-2RS JEM") == catalogue_orders("6205")
    True
    """
    for known, (balls, ball, pitch, angle) in CATALOGUE.items():
        if re.fullmatch(_MAKER + known.replace("-", "[ -]?") + _SEALS_AND_CLEARANCE, str(name).strip().upper()):
            return fault_orders(balls=balls, ball_diameter=ball, pitch_diameter=pitch, contact_degrees=angle)
    raise InputError(
        f"bearing {name!r} is not in the catalogue ({', '.join(CATALOGUE)}); "
        "give bpfi and bpfo, or balls, ball_diameter and pitch_diameter"
    )
