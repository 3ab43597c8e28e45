"""The detector for a shaft: which of its harmonics hold the machine's velocity."""

import numpy as np

from jaxvib.diagnosis.assessment import Evidence
from jaxvib.diagnosis.combs import LOWEST_MARGIN
from jaxvib.diagnosis.rotation import OrderLines
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.machines.machine import Machine, Shaft

LOOSE_ORDERS = np.array([0.5, 1.5, 2.5, 3.5, *range(3, 11)])
LOOSE_LINES = 5
NEARLY = -0.05  # The most margin of a fault whose level is not known.


def shaft_evidence(
    lines: OrderLines, shaft: Shaft, machine: Machine, excess: float | None, thresholds: Thresholds
) -> list[Evidence]:
    """`excess` is the share by which the velocity is over the limit of zone C, if that is known.

    Every shaft shows these lines, so they are a fault only at such a level. Looseness raises 1x and 2x too, and
    misalignment 1x: each of those must then stand out further.
    """
    others = [order for each in machine.shafts for order in (each.order, each.blade_order) if order]
    others += [gear.rates[0].order for gear in machine.gears]

    def share(multiple: float) -> float:
        order = multiple * shaft.order
        is_anothers = multiple != 1 and np.isclose(order, others, rtol=0.01).any()
        return 0.0 if is_anothers else lines.velocity.share(order)

    def height(multiple: float) -> float:
        return lines.plain.tallest(multiple * shaft.order * lines.speed, thresholds.speed_precision)

    standing = [share(x) * (height(x) > 2 * lines.plain.chance_db) for x in LOOSE_ORDERS]
    looseness = np.sqrt(np.sort(standing)[-LOOSE_LINES] / thresholds.looseness_share) - 1
    misalignment = share(2) / (thresholds.misalignment_share * (1 if looseness <= 0 else 2.5)) - 1
    imbalance = share(1) / (thresholds.imbalance_share * (1 if max(looseness, misalignment) <= 0 else 1.6)) - 1
    found = {
        "imbalance": (imbalance, height(1), f"1x holds {share(1):.0%} of the velocity's power"),
        "misalignment": (misalignment, height(2), f"2x holds {share(2):.0%} of the velocity's power"),
        "looseness": (
            looseness,
            float(np.sort([height(x) for x in LOOSE_ORDERS])[-LOOSE_LINES]),
            f"many whole and half orders hold {sum(standing):.0%} of the velocity's power",
        ),
    }
    evidence = []
    for fault, (pattern, db, words) in found.items():
        level = min(db / thresholds.strong_db - 1, NEARLY) if excess is None else excess
        margin = float(np.clip(min(3 * pattern, 3 * level if excess else level), LOWEST_MARGIN, 3))
        evidence.append(Evidence(shaft.name, fault, db, margin, words=words))
    return evidence
