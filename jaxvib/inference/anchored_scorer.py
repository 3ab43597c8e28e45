"""Anchors as a scorer."""

from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from jaxvib.data.labels import UNKNOWN, Classes, faults
from jaxvib.data.recording import Signal
from jaxvib.data.windows import Windowing
from jaxvib.diagnosis.finding import FAULTS, Examiner, Finding, examine
from jaxvib.inference.scorer import Verdict
from jaxvib.methods.anchored.anchors import Anchors, Rows
from jaxvib.methods.anchored.naming import TEMPERATURE
from jaxvib.methods.anchored.views import Spectra, fingerprints, spectra

# A window is familiar if its timbre lies within this many scatters of an anchor's.
FAMILIAR = 4.0


@dataclass(frozen=True, eq=False)
class AnchoredScorer:
    kind: ClassVar[str] = "anchored"
    anchors: Anchors

    @property
    def classes(self) -> Classes:
        return self.anchors.classes

    @property
    def windowing(self) -> Windowing:
        return self.anchors.windowing

    def judge(self, signal: Signal) -> "AnchoredJudge":
        return AnchoredJudge(self.anchors, signal)

    def features(self, windows: np.ndarray, signal: Signal) -> np.ndarray:
        """The view that a change of sensor leaves alone."""
        return fingerprints(spectra(windows, self.windowing.at(signal).samples_per_turn)).rhythm

    def export(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        anchors = self.anchors
        settings = {
            "classes": self.classes.names,
            "names": anchors.names,
            "windows": asdict(self.windowing),
            "novelty": anchors.novelty,
        }
        return settings, anchors.rows._asdict()

    @classmethod
    def restore(cls, settings: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self:
        classes, windowing = Classes(tuple(settings["classes"])), Windowing(**settings["windows"])
        return cls(Anchors(classes, tuple(settings["names"]), windowing, Rows(**arrays), settings["novelty"]))


class AnchoredJudge:
    """A familiar window takes its anchor's name. Anything else is named afresh, from all views and its lines."""

    def __init__(self, anchors: Anchors, signal: Signal) -> None:
        self._anchors, self._signal, self._windowing = anchors, signal, anchors.windowing.at(signal)
        self._examiner = Examiner(signal)
        self._votes = np.zeros(len(anchors.rows.name))
        self._windows = 0
        self._totals: list[Any] = [0.0] * len(Spectra._fields)

    def hear(self, samples: np.ndarray) -> None:
        self._examiner.push(samples)

    def score(self, windows: np.ndarray, *, each: bool) -> list[Verdict]:
        rows, views = self._anchors.rows, spectra(windows, self._windowing.samples_per_turn)
        timbres = views.timbre - views.timbre.mean(axis=1, keepdims=True)
        gaps = np.where(rows.scatter > 0, cdist(timbres, rows.timbre, "sqeuclidean") / timbres.shape[1], np.inf)
        nearest = gaps.argmin(axis=1)
        familiar = gaps.min(axis=1) < FAMILIAR * rows.scatter[nearest]
        np.add.at(self._votes, nearest[familiar], 1)
        self._totals = [
            total + view.sum(axis=0, keepdims=True, dtype=float)
            for total, view in zip(self._totals, views, strict=True)
        ]
        self._windows += len(windows)
        if not each:
            return []
        verdicts = [self._verdict(rows.name[i], rows.confidence[i], "it sounds like a known state") for i in nearest]
        if len(strange := np.flatnonzero(~familiar)):
            as_signal = replace(self._signal, sample_rate=self._windowing.sample_rate)
            findings = [examine(replace(as_signal, samples=windows[i])) for i in strange]
            for i, verdict in zip(
                strange, self._afresh(Spectra(*(view[strange] for view in views)), findings), strict=True
            ):
                verdicts[i] = verdict
        return verdicts

    def verdict(self) -> Verdict:
        rows, finding = self._anchors.rows, self._examiner.finding()
        best = int(np.bincount(rows.name, self._votes).argmax())
        votes = self._votes * (rows.name == best)
        share, lines = votes.sum() / self._windows, rows.presence[votes > 0].max(axis=0, initial=0)
        if self._votes.sum() > self._windows / 2 and all(lines[FAULTS.index(fault)] >= 0.5 for fault in finding.faults):
            confidence = votes @ rows.confidence / self._votes.sum()
            verdict = self._verdict(best, confidence, f"{share:.0%} of its windows sound like a known state", finding)
        else:
            (verdict,) = self._afresh(
                Spectra(*((total / self._windows).astype(np.float32) for total in self._totals)), [finding]
            )
        return verdict._replace(evidence=finding)

    def _afresh(self, views: Spectra, findings: list[Finding]) -> list[Verdict]:
        costs = self._anchors.costs(self._anchors.resemblance(fingerprints(views)), findings)
        return [
            self._verdict(shares.argmax(), shares.max(), "it is named from its nearest match", finding)
            for shares, finding in zip(softmax(-costs / TEMPERATURE, axis=1), findings, strict=True)
        ]

    def _verdict(self, name: Any, confidence: Any, match: str, finding: Finding | None = None) -> Verdict:
        label = self._anchors.names[name]
        reasons = ["it is unlike every class of the source" if label == UNKNOWN else match]
        if len(self._anchors.classes.names) <= name and label != UNKNOWN:
            reasons.append("the source showed only the parts of this compound")
        if finding:
            unsupported = faults(label) and label != UNKNOWN and not finding.faults
            reasons.append(f"there is no physical evidence ({finding.reason})" if unsupported else finding.reason)
        return Verdict(label, float(confidence), "; ".join(reasons))
