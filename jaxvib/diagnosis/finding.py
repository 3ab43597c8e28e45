"""From a signal to a verdict on its bearing."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from jaxvib.data.labels import HEALTHY, UNKNOWN
from jaxvib.data.recording import Signal
from jaxvib.diagnosis.spectra import Averager

FAULTS = ("inner", "outer", "ball", "cage")


class Envelope(NamedTuple):
    """An envelope spectrum in dB over its noise floor, against orders of the refined speed."""

    orders: np.ndarray
    db: np.ndarray
    band: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Finding:
    """`margin` is above 0 exactly for the `faults` found, and about -1 for noise."""

    label: str
    confidence: float
    reason: str
    faults: tuple[str, ...] = ()
    strength_db: dict[str, float] = field(default_factory=lambda: dict.fromkeys(FAULTS, 0.0))
    margin: dict[str, float] = field(default_factory=lambda: dict.fromkeys(FAULTS, -1.0))
    rpm: float | None = None
    envelope: Envelope | None = None


class Examiner:
    """Takes a signal block by block. `signal` gives the rate, speed and bearing; its samples are ignored."""

    def __init__(self, signal: Signal) -> None:
        self._signal, self._count, self._averager = signal, 0, None
        if signal.rpm and signal.bearing:
            bpfi = signal.bearing.bpfi
            self._averager = Averager(signal.sample_rate, signal.rpm / 60, 4.5 * bpfi, 4 * bpfi)

    def push(self, samples: ArrayLike) -> None:
        self._count += np.size(samples)
        if self._averager:
            self._averager.push(np.asarray(samples, float))

    def finding(self) -> Finding:
        rpm, bearing = self._signal.rpm, self._signal.bearing
        if not (self._averager and rpm and bearing):
            return Finding(UNKNOWN, 0.0, "the speed or the bearing is not given", rpm=rpm)
        if self._count / self._signal.sample_rate * rpm / 60 < 10 or not self._averager.bands:
            return Finding(UNKNOWN, 0.0, "too few revolutions or too little bandwidth", rpm=rpm)
        spectra = self._averager.spectra()
        power = spectra.envelopes + 1e-30
        db = 10 * np.log10(power / [ndimage.median_filter(row, 129) for row in power])
        wide = ndimage.maximum_filter1d(db, 3)
        rates = dict(zip(FAULTS, (bearing.bpfi, bearing.bpfo, 2 * bearing.bsf, bearing.ftf), strict=True))
        strength, best = {}, {}
        for fault, rate in rates.items():
            lines = rate * np.linspace(0.98, 1.02, 81)[:, None] * np.arange(1, 4)
            heights = wide[:, np.round(lines * 128).astype(int)] * (np.abs(lines - lines.round()) > 0.03)
            scores = heights.mean(-1).max(-1)
            strength[fault], best[fault] = float(scores.max()), int(scores.argmax())
        top = max(strength, key=strength.__getitem__)
        needed = 7 + 2 / spectra.frames
        margin = {f: (s - max(needed, 0.75 * strength[top])) / 6 for f, s in strength.items()}
        found = tuple(fault for fault in FAULTS if margin[fault] > 0)
        reason = f"{top} lines stand {strength[top]:.0f} dB over the noise floor" if found else "no fault lines"
        confidence = float(1 / (1 + np.exp(-4 * abs(margin[top]))))
        envelope = Envelope(spectra.orders, db[best[top]], spectra.bands[best[top]])
        return Finding("+".join(found) or HEALTHY, confidence, reason, found, strength, margin, rpm, envelope)


def examine(signal: Signal) -> Finding:
    examiner = Examiner(signal)
    examiner.push(signal.samples)
    return examiner.finding()
