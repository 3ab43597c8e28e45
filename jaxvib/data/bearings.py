"""A bearing's fault orders: by its name, from its geometry, or from orders that a table gives."""

import re

from jaxvib.dsp.kinematics import FaultOrders, fault_orders
from jaxvib.errors import InputError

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


def bearing(name: str) -> FaultOrders:
    """The fault orders of a bearing in the catalogue. Its maker, seals and clearance may be named too.

    >>> bearing("SKF 6205-2RS JEM") == bearing("6205")
    True
    """
    for known, (balls, ball, pitch, angle) in CATALOGUE.items():
        if re.fullmatch(_MAKER + known.replace("-", "[ -]?") + _SEALS_AND_CLEARANCE, str(name).strip().upper()):
            return fault_orders(balls=balls, ball_diameter=ball, pitch_diameter=pitch, contact_degrees=angle)
    raise InputError(
        f"bearing {name!r} is not in the catalogue ({', '.join(CATALOGUE)}); "
        "give bpfi and bpfo, or balls, ball_diameter and pitch_diameter"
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
