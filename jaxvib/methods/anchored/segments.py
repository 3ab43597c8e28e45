"""Signals cut into segments of some windows, each described once."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from jaxvib.data.recording import Signal
from jaxvib.diagnosis.assessment import Assessment
from jaxvib.diagnosis.finding import examine_evenly
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.features.spectra import WELCH_FRAME, centred
from jaxvib.features.windows import Windowing
from jaxvib.methods.anchored.fingerprints import WindowSpectra, window_spectra

WINDOWS = 16
# A longer signal is sampled evenly.
MOST_PER_SIGNAL = 32
THREADS = 2  # About half of the work holds the interpreter's lock.


class Segment(NamedTuple):
    """A part of the signal with this number. `scatter` is the variance of its windows' log spectra, per bin."""

    signal: int
    rpm: float
    windows: int
    spectra: WindowSpectra
    scatter: float
    physics: Assessment


def segments(signals: Sequence[Signal], windowing: Windowing, thresholds: Thresholds) -> list[Segment]:
    def describe(number: int, piece: Signal) -> Segment:
        own = windowing.at(piece)
        each = window_spectra(own.cut(own.resampled(piece)), own.samples_per_turn)
        count = len(each.log_spectrum)
        scatter = float(centred(each.log_spectrum).var(axis=0, ddof=1).mean()) if count > 1 else 0.0
        # Noise alone scatters a log spectrum by about one over the number of frames in it.
        noise = 1 / max(2 * own.length / WELCH_FRAME - 1, 1)
        return Segment(
            number, own.rpm or 0.0, count, each.mean(), max(scatter, noise), examine_evenly(piece, thresholds)
        )

    pieces = [(number, piece) for number, x in enumerate(signals) for piece in _pieces(x, windowing.at(x))]
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(describe, *zip(*pieces, strict=True)))


def _pieces(signal: Signal, windowing: Windowing) -> list[Signal]:
    count = max(round(signal.seconds / windowing.seconds / WINDOWS), 1)
    pieces = np.array_split(signal.samples, count)
    chosen = np.linspace(0, count - 1, min(count, MOST_PER_SIGNAL)).round().astype(int)
    return [replace(signal, samples=pieces[i]) for i in chosen]


def stacked(segments: Sequence[Segment]) -> WindowSpectra:
    return WindowSpectra(*map(np.concatenate, zip(*(segment.spectra for segment in segments), strict=True)))
