"""Adaptation in the style of scikit-learn."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from jaxvib.data.labels import faults
from jaxvib.workflows.adapt import adapt


class FaultClassifier(ClassifierMixin, BaseEstimator):
    """X has a recording in each row, or is a list of arrays or files. `model_` is the fitted `Model`.

    An answer outside `classes_` is its own text (`unknown`, or a compound) if y is text. Otherwise it is
    `unknown_`: -1, or one less than the lowest class if -1 is a class.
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
    ) -> None:
        self.sample_rate, self.rpm, self.bearing, self.channel = sample_rate, rpm, bearing, channel
        self.method, self.target_mix, self.seed = method, target_mix, seed

    def fit(self, X: Any, y: Any, X_target: Any = None) -> Self:
        """`X_target` has the unlabelled recordings to adapt to. Without it, the target is the source."""
        rows, labels = self._rows(X), np.asarray(y)
        check_consistent_length(rows, labels)
        self.classes_ = np.unique(labels)
        self.unknown_ = int(self.classes_.min()) - 1 if -1 in self.classes_.tolist() else -1
        source = {label: [rows[i] for i in np.flatnonzero(labels == label)] for label in self.classes_}
        target = rows if X_target is None else self._rows(X_target)
        options = {"method": self.method, "target_mix": self.target_mix, "seed": self.seed}
        self.model_ = adapt(source, target, None, **options, **self._columns())
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        known = {faults(str(label)): label for label in self.classes_}
        is_text = isinstance(self.classes_[0], str)
        answers = (row.label for row in self.model_.predict(self._rows(X), **self._columns()))
        return np.array([known.get(faults(answer), answer if is_text else self.unknown_) for answer in answers])

    def _columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("sample_rate", "rpm", "bearing", "channel")}

    @staticmethod
    def _rows(X: Any) -> list[Any]:
        return list(X if isinstance(X, list | tuple) else np.asarray(X))
