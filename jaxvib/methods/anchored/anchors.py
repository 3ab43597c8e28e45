"""Anchors: named fingerprints, and the cost of each name for a new one.

Costs are negative log-likelihoods, on the scale of `matching.costs`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from jaxvib.data.labels import Classes, faults
from jaxvib.diagnosis.assessment import ALERT, Assessment
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.methods.anchored import matching
from jaxvib.methods.anchored.fingerprints import Fingerprints

BARRED = 50.0  # the cost of a name that cannot be given


class Rows(NamedTuple):
    """A row for each anchor.

    `name` indexes the names. `presence` is the chance of lines for each of the anchors' `faults`. `scatter` is how
    far its windows' log spectra stray, or 0 for an anchor that was never recorded, and `confidence` is in its name.
    """

    log_spectrum: np.ndarray
    envelope_spectrum: np.ndarray
    order_spectrum: np.ndarray
    name: np.ndarray
    presence: np.ndarray
    scatter: np.ndarray
    confidence: np.ndarray

    @property
    def fingerprints(self) -> Fingerprints:
        return Fingerprints(self.log_spectrum, self.envelope_spectrum, self.order_spectrum)


def presence(physics: Sequence[Assessment], checked: Sequence[str], thresholds: Thresholds) -> np.ndarray:
    """(assessment, fault): how sure it is that the lines are there. One half where that could not be checked."""
    margins = np.zeros((len(physics), len(checked)))
    for row, assessment in zip(margins, physics, strict=True):
        by_fault = assessment.by_fault
        if not (assessment.bearing_faults or assessment.clears_bearing):
            by_fault = {fault: each for fault, each in by_fault.items() if not each.comb}
        row[:] = [by_fault[fault].margin if fault in by_fault else 0 for fault in checked]
    return expit(thresholds.presence_slope * margins)


@dataclass(frozen=True, eq=False)
class Anchors:
    """`names` has the classes, then the compounds of their parts, then `unknown`. Physics checks the `faults`.

    `novelty` is set where the target resembles the source closely. A match that costs more is then a new state.
    `contested` is the share of the target whose name is shared by signals with another spectrum. It is not stored.
    """

    classes: Classes
    names: tuple[str, ...]
    faults: tuple[str, ...]
    rows: Rows
    thresholds: Thresholds
    novelty: float | None = None
    contested: float = 0.0

    @property
    def healthy(self) -> np.ndarray:
        return np.array([not faults(name) for name in self.names])

    def extended(self, rows: Rows) -> "Anchors":
        return replace(self, rows=Rows(*map(np.concatenate, zip(self.rows, rows, strict=True))))

    def spectral_costs(self, queries: Fingerprints) -> np.ndarray:
        """(query, anchor)"""
        return matching.costs(matching.distances(queries, self.rows.fingerprints), self.thresholds)

    def class_costs(self, spectral: np.ndarray, physics: Sequence[Assessment]) -> np.ndarray:
        """(query, name), where every class is as likely as any other, and no other name can be given."""
        costs = self._by_name(spectral + self._physical_costs(physics))
        costs[:, len(self.classes.names) :] = BARRED
        return costs

    def cautious_costs(self, spectral: np.ndarray, physics: Sequence[Assessment]) -> np.ndarray:
        """(query, name), where nothing is known of the mix. It leans to `healthy`, and may answer `unknown`."""
        found = np.array([[fault in each.found for fault in self.faults] for each in physics])
        has_new_lines = found @ (self.rows.presence < 0.5).T
        physical = np.where(has_new_lines & self.healthy[self.rows.name], BARRED, self._physical_costs(physics))
        costs = self._by_name(spectral + physical)
        costs[:, len(self.classes.names) : -1] += self.thresholds.compound_cost
        for row, contradiction, each in zip(costs, physical.min(axis=1), physics, strict=True):
            row[self.healthy], row[-1] = self._healthy_cost(row, each), self._unknown_cost(row, contradiction, each)
        return costs

    def confirmed(self, physics: Assessment) -> np.ndarray:
        """For each name, whether it means just the faults that were found."""
        found = set(physics.found) & set(self.faults)
        return np.array([bool(found) and faults(name) == found for name in self.names])

    def _physical_costs(self, physics: Sequence[Assessment]) -> np.ndarray:
        """(query, anchor): how much worse an anchor's lines fit those that were found than the best could."""
        stray, shown = self.thresholds.stray_presence, self.thresholds.shown_presence
        seen = presence(physics, self.faults, self.thresholds)[:, None]

        def agreement(expected: np.ndarray | float) -> np.ndarray:
            return seen * expected + (1 - seen) * (1 - expected)

        best = np.maximum(agreement(shown), agreement(stray))
        return np.log(best / agreement(np.clip(self.rows.presence, stray, shown))).sum(axis=2)

    def _by_name(self, costs: np.ndarray) -> np.ndarray:
        """From each anchor's cost to that of each name's best anchor."""
        least = np.full((len(costs), len(self.names)), BARRED)
        np.minimum.at(least.T, self.rows.name, costs.T)
        return least

    def _may_be_healthy(self, costs: np.ndarray, physics: Assessment) -> bool:
        is_new = self.novelty is not None and not np.any(costs[self.healthy] < self.novelty)
        return not (physics.state == ALERT or physics.found or is_new)

    def _healthy_cost(self, costs: np.ndarray, physics: Assessment) -> np.ndarray:
        """Of the healthy class, if there is one. Where physics clears the bearing, only a convincing fault beats it."""
        if not self._may_be_healthy(costs, physics):
            return costs[self.healthy]
        favoured = costs[self.healthy] - self.thresholds.healthy_bonus
        return np.minimum(favoured, self.thresholds.convincing_cost) if physics.clears_bearing else favoured

    def _unknown_cost(self, costs: np.ndarray, contradiction: float, physics: Assessment) -> float:
        """The cost above which no other name is given. `contradiction` is the least physical cost of any anchor."""
        thresholds, has_healthy = self.thresholds, self.healthy.any()
        limit = costs[-1]
        if self.novelty is not None and not self.confirmed(physics).any():
            limit = min(limit, self.novelty)
        if physics.found:
            return min(limit, min(costs.min(), limit) + thresholds.contradiction_cost - contradiction)
        if not self._may_be_healthy(costs, physics):
            return min(limit, thresholds.convincing_cost) if has_healthy else limit
        if physics.clears_bearing and has_healthy:
            return limit
        return min(limit, thresholds.unrelated_cost)
