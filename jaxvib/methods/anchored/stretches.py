"""Signals cut into stretches of some windows, each described once."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from jaxvib.data.recording import Signal
from jaxvib.data.windows import Windowing
from jaxvib.diagnosis.finding import Finding, examine
from jaxvib.methods.anchored.views import FRAME, Spectra, spectra

WINDOWS = 16
# A longer signal is sampled evenly.
MOST_PER_SIGNAL = 32
THREADS = 2  # About half of the work holds the interpreter's lock.


class Stretch(NamedTuple):
    """`scatter` is the mean squared distance of its windows' timbres from their mean, per bin."""

    signal: int
    rpm: float
    windows: int
    spectra: Spectra
    scatter: float
    finding: Finding


def stretches(signals: Sequence[Signal], windowing: Windowing) -> list[Stretch]:
    pieces = [(number, piece) for number, x in enumerate(signals) for piece in _pieces(x, windowing.at(x))]
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(lambda piece: _describe(piece[0], piece[1], windowing.at(piece[1])), pieces))


def _pieces(signal: Signal, windowing: Windowing) -> list[Signal]:
    count = max(round(signal.seconds / windowing.seconds / WINDOWS), 1)
    pieces = np.array_split(signal.samples, count)
    chosen = np.linspace(0, count - 1, min(count, MOST_PER_SIGNAL)).round().astype(int)
    return [replace(signal, samples=pieces[i]) for i in chosen]


def _describe(number: int, piece: Signal, windowing: Windowing) -> Stretch:
    each = spectra(windowing.cut(windowing.resampled(piece)), windowing.samples_per_turn)
    timbres = each.timbre - each.timbre.mean(axis=1, keepdims=True)
    # Noise alone scatters a log spectrum by about one over the number of frames in it.
    noise = 1 / max(2 * windowing.length / FRAME - 1, 1)
    scatter = max(float(timbres.var(axis=0, ddof=1).mean()) if len(timbres) > 1 else 0.0, noise)
    return Stretch(number, windowing.rpm or 0.0, len(timbres), each.mean(), scatter, examine(piece))


def stacked(stretches: Sequence[Stretch]) -> Spectra:
    return Spectra(*map(np.concatenate, zip(*(stretch.spectra for stretch in stretches), strict=True)))
