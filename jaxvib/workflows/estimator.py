"""Adaptation in the style of scikit-learn."""

import os
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from jaxvib.data.labels import faults
from jaxvib.diagnosis.assessment import Assessment
from jaxvib.workflows.adapt import adapt


class FaultClassifier(ClassifierMixin, BaseEstimator):
    """`adapt` and `Model.predict` as an estimator. X has a recording in each row, or is a list of arrays or files.

    Args:
        sample_rate: In Hz, unless the recordings say it.
        rpm: The shaft's speed.
        bearing: A name from the catalogue, or its orders.
        channel: For files that have several.
        method: As for `adapt`.
        target_mix: As for `adapt`.
        seed: As for `adapt`.
        X_target: The unlabelled recordings to adapt to. Give them here for cross-validation or a grid search:
            scikit-learn slices an argument of `fit` that is as long as X.

    Attributes:
        classes_: The labels of y, sorted.
        unknown_: The answer outside `classes_` if they are numbers: -1, or one less than the lowest if -1 is one of
            them. If they are text, such an answer is its own text: `unknown`, or a compound.
        model_: The fitted `Model`.

    >>> import jaxvib
    >>> old, new = jaxvib.Rig().domains(["healthy", "outer"])
    >>> classifier = FaultClassifier(X_target=new).fit(old, [0, 1])
    >>> classifier.predict(new).tolist(), classifier.predict_proba(new).round().tolist()
    ([0, 1], [[1.0, 0.0], [0.0, 1.0]])
    """

    def __init__(
        self,
        *,
        sample_rate: float | None = None,
        rpm: float | None = None,
        bearing: Any = None,
        channel: str | int | None = None,
        method: Any = "anchored",
        target_mix: str = "unknown",
        seed: int = 0,
        X_target: Any = None,
    ) -> None:
        self.sample_rate, self.rpm, self.bearing, self.channel = sample_rate, rpm, bearing, channel
        self.method, self.target_mix, self.seed, self.X_target = method, target_mix, seed, X_target

    def fit(self, X: Any, y: Any, X_target: Any = None) -> Self:
        """Adapts from `X`, labelled `y`, to `X_target`; or else to the estimator's own, or else to X itself."""
        rows, labels = self._rows(X), np.asarray(y)
        check_consistent_length(rows, labels)
        self.classes_ = np.unique(labels)
        self.unknown_ = int(self.classes_.min()) - 1 if -1 in self.classes_.tolist() else -1
        source = {label: [rows[i] for i in np.flatnonzero(labels == label)] for label in self.classes_}
        target = next(self._rows(each) for each in (X_target, self.X_target, X) if each is not None)
        options = {"method": self.method, "target_mix": str(self.target_mix), "seed": self.seed}
        self.model_ = adapt(source, target, None, **options, **self._columns())
        return self

    def predict(self, X: Any) -> np.ndarray:
        """A label for each recording of `X`."""
        answers = [answer.label for answer in self._assess(X)]
        known = {faults(str(label)): label for label in self.classes_}
        is_text = isinstance(self.classes_[0], str)
        return np.array([known.get(faults(answer), answer if is_text else self.unknown_) for answer in answers])

    def predict_proba(self, X: Any) -> np.ndarray:
        """For each recording of `X`, the probability of each of `classes_`, given that it is one of them."""
        rows = []
        for answer in self._assess(X):
            by_faults = {faults(label): probability for label, probability in answer.probabilities.items()}
            rows.append([by_faults.get(faults(str(label)), 0.0) for label in self.classes_])
        shares = np.array(rows) + np.finfo(float).tiny
        return shares / shares.sum(axis=1, keepdims=True)

    def _assess(self, X: Any) -> list[Assessment]:
        check_is_fitted(self)
        return self.model_.predict(self._rows(X), **self._columns())

    def _columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("sample_rate", "rpm", "bearing", "channel")}

    @staticmethod
    def _rows(X: Any) -> list[Any]:
        return [X] if isinstance(X, str | os.PathLike) else list(X if isinstance(X, list | tuple) else np.asarray(X))
