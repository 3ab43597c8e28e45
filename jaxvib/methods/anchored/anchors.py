"""Anchors: named fingerprints, and the cost of each name for a new one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from jaxvib.data.labels import HEALTHY, UNKNOWN, Classes, faults
from jaxvib.data.windows import Windowing
from jaxvib.diagnosis.finding import FAULTS, Finding
from jaxvib.methods.anchored import matching
from jaxvib.methods.anchored.views import Fingerprints

# Costs are negative log-likelihoods, on the scale of `matching.costs`.
# The chance that a bearing fault's lines are found, where they should not be and where they should.
STRAY, SHOWN = 0.03, 0.8
# Most machines are healthy, so a fault must match better by this much.
HEALTHY_BONUS = 0.8
# A match any worse than this is no reason to name a fault that shows no lines.
CONVINCING = -3.6
# Where no lines speak for any name, a match any worse than this names nothing.
UNRELATED = -3.0
COMPOUND_PRICE = 0.3
# `unknown` wins when the lines that were found contradict every name by more than this.
CONTRADICTION = 2.2
BARRED = 50.0


class Rows(NamedTuple):
    """A row for each anchor.

    `name` indexes the names. `presence` is the chance of lines for each bearing fault. `scatter` is how far
    its windows' timbres stray, or 0 for an anchor that was never heard, and `confidence` is in its name.
    """

    timbre: np.ndarray
    rhythm: np.ndarray
    lines: np.ndarray
    name: np.ndarray
    presence: np.ndarray
    scatter: np.ndarray
    confidence: np.ndarray

    @property
    def fingerprints(self) -> Fingerprints:
        return Fingerprints(self.timbre, self.rhythm, self.lines)


def presence(findings: Sequence[Finding]) -> np.ndarray:
    """(finding, fault): how sure it is that the lines are there. One half where nobody could look."""
    margins = [[0.0 if f.label == UNKNOWN else f.margin[fault] for fault in FAULTS] for f in findings]
    return expit(6 * np.array(margins))


@dataclass(frozen=True, eq=False)
class Anchors:
    """`names` has the classes, then the compounds of their parts, then `unknown`.

    `novelty` is set where the target resembles the source closely. A match worse than it is then news.
    """

    classes: Classes
    names: tuple[str, ...]
    windowing: Windowing
    rows: Rows
    novelty: float | None = None

    @property
    def healthy(self) -> np.ndarray:
        return np.array([not faults(name) for name in self.names])

    def extended(self, rows: Rows) -> "Anchors":
        return replace(self, rows=Rows(*map(np.concatenate, zip(self.rows, rows, strict=True))))

    def resemblance(self, queries: Fingerprints) -> np.ndarray:
        """(query, anchor): the views' cost."""
        return matching.costs(matching.distances(queries, self.rows.fingerprints))

    def costs(self, resemblance: np.ndarray, findings: Sequence[Finding], *, cautious: bool = True) -> np.ndarray:
        """(query, name): the cost of the name's best anchor, in the views and in the physical evidence.

        Unless `cautious`, every class is as likely as any other, and nothing else is.
        """
        seen, expected = presence(findings)[:, None], np.clip(self.rows.presence, STRAY, SHOWN)
        agreement = seen * expected + (1 - seen) * (1 - expected)
        ideal = np.maximum(seen * SHOWN + (1 - seen) * (1 - SHOWN), seen * STRAY + (1 - seen) * (1 - STRAY))
        mismatch = np.log(ideal / agreement).sum(axis=2)
        if cautious:
            found = np.array([[fault in finding.faults for fault in FAULTS] for finding in findings])
            news = found @ (self.rows.presence < 0.5).T
            mismatch = np.where(news & self.healthy[self.rows.name], BARRED, mismatch)
        costs = np.full((len(findings), len(self.names)), BARRED)
        np.minimum.at(costs.T, self.rows.name, (resemblance + mismatch).T)
        if not cautious:
            costs[:, len(self.classes.names) :] = BARRED
            return costs
        costs[:, len(self.classes.names) : -1] += COMPOUND_PRICE
        for row, least, finding in zip(costs, mismatch.min(axis=1), findings, strict=True):
            self._add_defaults(row, least, finding)
        return costs

    def _add_defaults(self, costs: np.ndarray, least_mismatch: float, finding: Finding) -> None:
        """Leans towards health, and says what to answer when nothing matches well."""
        is_clean, healthy = finding.label == HEALTHY, self.healthy
        if self.novelty is not None and not self.vouched(finding).any():
            costs[-1] = min(costs[-1], self.novelty)
        if finding.faults:
            costs[-1] = min(costs[-1], costs.min() + CONTRADICTION - least_mismatch)
        elif self.novelty is None or np.any(costs[healthy] < self.novelty):
            costs[healthy] -= HEALTHY_BONUS
            if is_clean and healthy.any():
                costs[healthy] = np.minimum(costs[healthy], CONVINCING)
            else:
                costs[-1] = min(costs[-1], UNRELATED)
        elif healthy.any():
            costs[-1] = min(costs[-1], CONVINCING)

    def vouched(self, finding: Finding) -> np.ndarray:
        """For each name, whether it means just the faults that were found."""
        return np.array([bool(finding.faults) and faults(name) == set(finding.faults) for name in self.names])
