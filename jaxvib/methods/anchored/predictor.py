"""Anchors as a predictor."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from jaxvib.data.labels import UNKNOWN, Classes, faults
from jaxvib.data.recording import Signal
from jaxvib.diagnosis.assessment import Assessment
from jaxvib.diagnosis.finding import examine_evenly
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.features.spectra import centred
from jaxvib.features.windows import Windowing
from jaxvib.methods.anchored.anchors import Anchors, Rows
from jaxvib.methods.anchored.fingerprints import WindowSpectra, fingerprints, window_spectra
from jaxvib.methods.predictor import Predictor


class AnchoredPredictor(Predictor):
    kind = "anchored"
    learns_embedding = False

    def __init__(self, anchors: Anchors, windowing: Windowing) -> None:
        self.anchors, self.windowing = anchors, windowing
        self.classes, self.thresholds = anchors.classes, anchors.thresholds

    def judge(self, signal: Signal) -> "AnchoredJudge":
        return AnchoredJudge(self.anchors, signal, self.windowing.at(signal))

    def embed(self, windows: np.ndarray, signal: Signal) -> np.ndarray:
        """The spectrum that a change of sensor leaves alone."""
        return fingerprints(window_spectra(windows, self.windowing.at(signal).samples_per_turn)).envelope_spectrum

    def export(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        anchors = self.anchors
        return {"names": anchors.names, "faults": anchors.faults, "novelty": anchors.novelty}, anchors.rows._asdict()

    @classmethod
    def restore(
        cls,
        classes: Classes,
        windowing: Windowing,
        thresholds: Thresholds,
        settings: dict[str, Any],
        arrays: dict[str, np.ndarray],
    ) -> Self:
        names, checked = tuple(settings["names"]), tuple(settings["faults"])
        return cls(Anchors(classes, names, checked, Rows(**arrays), thresholds, settings["novelty"]), windowing)


class AnchoredJudge:
    """A window whose log spectrum is an anchor's takes its name. Any other is named from all its spectra and lines."""

    def __init__(self, anchors: Anchors, signal: Signal, windowing: Windowing) -> None:
        self._anchors, self._windowing = anchors, windowing
        self._signal = replace(signal, sample_rate=windowing.sample_rate, rotation=None)
        self._votes = np.zeros(len(anchors.rows.name))
        self._windows = 0
        self._totals: list[Any] = [0.0] * len(WindowSpectra._fields)

    def push(self, windows: np.ndarray, *, each: bool) -> list[Assessment]:
        rows, thresholds = self._anchors.rows, self._anchors.thresholds
        spectra = window_spectra(windows, self._windowing.samples_per_turn)
        gaps = cdist(centred(spectra.log_spectrum), rows.log_spectrum, "sqeuclidean") / rows.log_spectrum.shape[1]
        gaps[:, rows.scatter == 0] = np.inf
        nearest = gaps.argmin(axis=1)
        familiar = gaps.min(axis=1) < thresholds.familiar_scatters * rows.scatter[nearest]
        np.add.at(self._votes, nearest[familiar], 1)
        sums = (view.sum(axis=0, keepdims=True, dtype=float) for view in spectra)
        self._totals = [total + more for total, more in zip(self._totals, sums, strict=True)]
        self._windows += len(windows)
        if not each:
            return []
        answers = [
            self._known(rows.name[i], rows.confidence[i], "its spectrum is that of a known state") for i in nearest
        ]
        if len(others := np.flatnonzero(~familiar)):
            physics = [examine_evenly(replace(self._signal, samples=windows[i]), thresholds) for i in others]
            for i, answer in zip(others, self._matched(spectra.rows(others), physics), strict=True):
                answers[i] = answer
        return answers

    def verdict(self, physics: Assessment) -> Assessment:
        """By its windows, unless few are familiar or its whole length shows lines that their anchors lacked."""
        rows = self._anchors.rows
        best = int(np.bincount(rows.name, self._votes).argmax())
        votes = self._votes * (rows.name == best)
        expected = dict(zip(self._anchors.faults, rows.presence[votes > 0].max(axis=0, initial=0), strict=True))
        has_new_lines = physics.onset is None and any(expected.get(fault, 1) < 0.5 for fault in physics.found)
        if self._votes.sum() > self._windows / 2 and not has_new_lines:
            match = f"{votes.sum() / self._windows:.0%} of its windows have the spectrum of a known state"
            answer = self._known(best, votes @ rows.confidence / self._votes.sum(), match, physics)
        else:
            mean = WindowSpectra(*((total / self._windows).astype(np.float32) for total in self._totals))
            (answer,) = self._matched(mean, [physics])
        return answer.with_evidence(physics)

    def _known(self, name: int, confidence: float, match: str, physics: Assessment | None = None) -> Assessment:
        """An anchor keeps only its own name's probability. The others share the rest evenly."""
        count = len(self._anchors.names)
        shares = np.where(np.arange(count) == name, confidence, (1 - confidence) / (count - 1))
        return self._answer(name, shares, match, physics)

    def _matched(self, spectra: WindowSpectra, physics: list[Assessment]) -> list[Assessment]:
        anchors = self._anchors
        spectral, answers = anchors.spectral_costs(fingerprints(spectra)), []
        all_shares = softmax(-anchors.cautious_costs(spectral, physics) / anchors.thresholds.temperature, axis=1)
        for costs, shares, each in zip(spectral, all_shares, physics, strict=True):
            name = int(shares.argmax())
            # A match is no surer than its anchor's own name, unless physics vouches for that.
            if (own := np.flatnonzero(anchors.rows.name == name)).size and not anchors.confirmed(each)[name]:
                sure = anchors.rows.confidence[own[costs[own].argmin()]]
                shares = sure * shares + (1 - sure) * (np.arange(len(shares)) != name) / (len(shares) - 1)
            answers.append(self._answer(name, shares, "it is named from its nearest match", each))
        return answers

    def _answer(self, name: int, shares: np.ndarray, match: str, physics: Assessment | None) -> Assessment:
        label = self._anchors.names[name]
        reasons = ["it is unlike every class of the source" if label == UNKNOWN else match]
        if len(self._anchors.classes.names) <= name and label != UNKNOWN:
            reasons.append("the source showed only the parts of this compound")
        if physics:
            unsupported = faults(label) and label != UNKNOWN and not physics.found
            reasons.append(f"there is no physical evidence ({physics.reason})" if unsupported else physics.reason)
        probabilities = dict(zip(self._anchors.names, shares.tolist(), strict=True))
        return Assessment(label, probabilities[label], "; ".join(reasons), probabilities=probabilities)
