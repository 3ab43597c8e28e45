"""The detector for a shaft: strong lines at once and twice its rate, as of imbalance and misalignment."""

import numpy as np

from jaxvib.diagnosis.assessment import Evidence
from jaxvib.diagnosis.rotation import OrderLines
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.features.lines import STEPS
from jaxvib.machines.machine import Shaft


def shaft_evidence(lines: OrderLines, shaft: Shaft, thresholds: Thresholds) -> list[Evidence]:
    evidence = []
    for rate in shaft.rates:
        order = rate.order * lines.speed
        db = lines.plain.tallest(order, thresholds.speed_precision)
        margin = min(db / thresholds.strong_db, _velocity_share(lines, order) / thresholds.strong_share) - 1
        evidence.append(Evidence(shaft.name, rate.fault, db, margin))
    return evidence


def _velocity_share(lines: OrderLines, order: float) -> float:
    """A line's share of the velocity from half the shaft speed up. Any other signal counts as an acceleration."""
    plain = lines.plain
    orders = plain.orders[STEPS // 2 :]
    velocity = plain.power[0, STEPS // 2 :] / (1 if lines.is_velocity else orders**2)
    return float(velocity[np.abs(orders - order) < 2.5 * plain.resolution].sum() / velocity.sum())
