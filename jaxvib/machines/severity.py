"""The zones of ISO 20816-3, by which a machine's overall velocity is graded."""

import bisect

# Where the zones B, C and D begin, in mm/s RMS. Medium machines have 15 to 300 kW, and large ones more.
ZONE_LIMITS = {
    "medium-rigid": (1.4, 2.8, 4.5),
    "medium-flexible": (2.3, 4.5, 7.1),
    "large-rigid": (2.3, 4.5, 7.1),
    "large-flexible": (3.5, 7.1, 11.0),
}
ASSUMED_CLASS = "medium-rigid"  # the strictest


def zone_limits(machine_class: str | None) -> tuple[float, float, float]:
    return ZONE_LIMITS[machine_class or ASSUMED_CLASS]


def zone(velocity: float, machine_class: str | None) -> str:
    """A is as new, B fit for long operation, C fit for a limited time, and D damaging.

    >>> zone(3.0, None), zone(3.0, "large-flexible")
    ('C', 'A')
    """
    return "ABCD"[bisect.bisect(zone_limits(machine_class), velocity)]
