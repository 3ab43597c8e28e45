"""What a trained method has to offer so that it can be saved, and can judge files and streams."""

from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from jaxvib.data.labels import Classes
from jaxvib.data.recording import Signal
from jaxvib.data.windows import Windowing
from jaxvib.diagnosis.finding import Finding


class Verdict(NamedTuple):
    """`evidence` is what the envelope spectrum showed in a whole recording."""

    label: str
    confidence: float
    reason: str
    evidence: Finding | None = None


class Judge(Protocol):
    """Follows one recording. Each window is scored alone, and the recording on all of them together."""

    def hear(self, samples: np.ndarray) -> None:
        """Take the next samples as they were recorded. Another thread may be in `score` meanwhile."""

    def score(self, windows: np.ndarray, *, each: bool) -> list[Verdict]:
        """Take the next windows. Their own verdicts are needed only if `each`."""

    def verdict(self) -> Verdict: ...


class Scorer(Protocol):
    """`signal` is there for its rate, speed and geometry. Its samples may be absent."""

    kind: ClassVar[str]

    @property
    def classes(self) -> Classes: ...

    @property
    def windowing(self) -> Windowing: ...

    def judge(self, signal: Signal) -> Judge: ...

    def features(self, windows: np.ndarray, signal: Signal) -> np.ndarray:
        """A vector for each window, for plots."""

    def export(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Plain JSON values and plain arrays, from which `restore` makes an equal scorer."""

    @classmethod
    def restore(cls, settings: dict[str, Any], arrays: dict[str, np.ndarray]) -> Self: ...
