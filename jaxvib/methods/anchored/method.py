"""Fitting the anchored method."""

from pathlib import Path

import numpy as np

from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.methods.anchored.naming import name_target
from jaxvib.methods.anchored.predictor import AnchoredPredictor
from jaxvib.methods.anchored.segments import segments
from jaxvib.methods.anchored.source import source_anchors
from jaxvib.methods.base import Fitted, Method, Observer, Source, Target


class AnchoredMethod(Method):
    predictor = AnchoredPredictor
    is_seeded = is_guided = False

    def fit(
        self,
        source: Source,
        target: Target,
        init: AnchoredPredictor | None = None,
        *,
        checkpoints: Path | None = None,
        observe: Observer = lambda _: {},
    ) -> list[Fitted]:
        return [self.fit_and_label(source, target, init)[0]] * len(self.members)

    def fit_and_label(
        self, source: Source, target: Target, init: AnchoredPredictor | None = None
    ) -> tuple[Fitted, np.ndarray]:
        """Also the class of each of the target's signals, or -1 where none is likely.

        The anchors of `init`, those of its own target included, join the source's, and its thresholds hold.
        """
        thresholds = init.thresholds if init else Thresholds()
        labelled, unlabelled = (segments(side.signals, source.windowing, thresholds) for side in (source, target))
        before = source_anchors(labelled, source.labels, source.classes, thresholds)
        if init:
            before = before.extended(init.anchors.rows)
        mix = np.bincount(source.labels) / len(source.labels) if self.config.target_mix == "source" else None
        after, probabilities = name_target(before, unlabelled, mix)
        shares = probabilities[:, : len(source.classes.names)]
        fitted = Fitted(AnchoredPredictor(after, source.windowing), AnchoredPredictor(before, source.windowing))
        return fitted, np.where(shares.max(axis=1) > 0.5, shares.argmax(axis=1), -1)
