"""What every method makes: something that judges windows and recordings, and can be stored."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from jaxvib.data.labels import Classes
from jaxvib.data.recording import Signal
from jaxvib.diagnosis.assessment import Assessment
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.features.windows import Windowing


class Judge(Protocol):
    """Follows one recording. Each window is judged alone, and the recording on all of them together."""

    def push(self, windows: np.ndarray, *, each: bool) -> list[Assessment]:
        """Takes the next windows. Their own assessments are needed only if `each`."""

    def verdict(self, physics: Assessment) -> Assessment:
        """For all windows so far. `physics` is the assessment of the same samples without a model."""


class BandGains(NamedTuple):
    """PGAST's spectral transform on each window: its three descriptors, its alpha and its four gains.

    The three `edges` between the bands are shares of the spectrum's length.
    """

    descriptors: np.ndarray
    alpha: np.ndarray
    gains: np.ndarray
    edges: np.ndarray


class Predictor(ABC):
    """A `signal` is given for its rate, speed and machine. Its samples may be absent."""

    kind: ClassVar[str]
    learns_embedding: ClassVar[bool]
    classes: Classes
    windowing: Windowing
    thresholds: Thresholds

    @abstractmethod
    def judge(self, signal: Signal) -> Judge: ...

    @abstractmethod
    def embed(self, windows: np.ndarray, signal: Signal) -> np.ndarray:
        """A vector for each window, for plots."""

    def band_gains(self, pieces: Sequence[tuple[np.ndarray, Signal]]) -> BandGains | None:
        """`pieces` are windows, with the signal that they are of."""
        return None

    @abstractmethod
    def export(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Its own settings as plain JSON values, and its plain arrays."""

    @classmethod
    @abstractmethod
    def restore(
        cls,
        classes: Classes,
        windowing: Windowing,
        thresholds: Thresholds,
        settings: dict[str, Any],
        arrays: dict[str, np.ndarray],
    ) -> Self:
        """An equal of the predictor that exported these `settings` and `arrays`."""
