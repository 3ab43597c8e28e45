"""What a trained method has to offer so that it can be saved, and can judge files and streams."""

from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from jaxvib.data.labels import Classes
from jaxvib.data.recording import Signal
from jaxvib.data.windows import Windowing


class Verdict(NamedTuple):
    label: str
    confidence: float
    reason: str


class Scorer(Protocol):
    """Scores each window alone, as a row of evidence. Rows add up: a recording is judged on their sum.

    `signal` is there for its rate, speed and geometry. Its samples may be absent.
    """

    kind: ClassVar[str]

    @property
    def classes(self) -> Classes: ...

    def windowing(self, signal: Signal) -> Windowing: ...

    def evidence(self, windows: np.ndarray, signal: Signal) -> np.ndarray: ...

    def verdict(self, total: np.ndarray, windows: int, signal: Signal) -> Verdict: ...

    def features(self, windows: np.ndarray, signal: Signal) -> np.ndarray:
        """A vector for each window, for plots."""

    def export(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Plain JSON values and plain arrays, from which `restore` makes an equal scorer."""

    @classmethod
    def restore(cls, settings: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self: ...
