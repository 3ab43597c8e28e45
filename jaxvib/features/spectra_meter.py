"""A signal's order spectra, averaged over its frames."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from jaxvib.features.frames import FrameAverager
from jaxvib.features.spectra import CARRIERS, Band, Carrier, Spectra, order_spectra
from jaxvib.machines.machine import Machine

# Enough to part a line at 3.05 orders from the shaft's third harmonic, and few enough for slip to blur little.
FRAME_REVOLUTIONS = 64
SLOW_SHAFT_REVOLUTIONS, LONGEST_REVOLUTIONS = 24, 256  # A frame grows to hold so many of a slow bearing's, up to this.
MAX_FRAME = 2**22
SETTLED_FRAMES = 64  # from here on the average has settled, and half the frames do as well as all
# How far the envelope spectra and the plain one reach. Only a machine that needs more changes them.
ENVELOPE_ORDERS, PLAIN_ORDERS = 48.0, 128.0
HARMONICS_REACH, MESH_REACH = 4.6, 1.15  # times a rate: four harmonics, and one, at a speed that may be off
NARROWEST_BAND_ORDERS = 1.0
# At a high sample rate, a structure's resonances lie low among the usual bands, or below them all.
LOW_CARRIERS, LOW_CARRIER_HZ = (Carrier(0.035, 0.1), Carrier(0.01, 0.04), Carrier(0.004, 0.016)), 400


class MeanSpectra(NamedTuple):
    """The mean over frames of `revolutions`, which are worth `frames` in number. `bands` are the envelopes', in Hz."""

    spectra: Spectra
    bands: list[Band]
    revolutions: float
    frames: float


class SpectraMeter:
    """Takes a signal block by block, in flat memory. The `machine` says only what reach and resolution are needed."""

    def __init__(self, sample_rate: float, rpm: float, machine: Machine) -> None:
        self._nyquist, self._samples_per_turn, self._machine = sample_rate / 2, sample_rate * 60 / rpm, machine
        narrowest = 2 * NARROWEST_BAND_ORDERS / self._samples_per_turn
        carriers = [*CARRIERS, *(low for low in LOW_CARRIERS if low.high * self._nyquist >= LOW_CARRIER_HZ)]
        self._carriers = [carrier for carrier in carriers if carrier.high - carrier.low >= narrowest]
        slowest = min((bearing.shaft.order for bearing in machine.bearings), default=1)
        revolutions = np.clip(SLOW_SHAFT_REVOLUTIONS / slowest, FRAME_REVOLUTIONS, LONGEST_REVOLUTIONS)
        length = min(max(round(revolutions * self._samples_per_turn), 2), MAX_FRAME)
        self._frames = FrameAverager(fft.next_fast_len(length, real=True), self._measure, SETTLED_FRAMES)

    def push(self, samples: np.ndarray) -> None:
        if self._carriers:
            self._frames.push(samples)

    def mean(self) -> MeanSpectra | None:
        """Of all samples so far. None if they are flat, or too few a revolution."""
        if not (average := self._frames.average()):
            return None
        bands = [(low * self._nyquist, high * self._nyquist) for low, high, _ in self._carriers]
        return MeanSpectra(Spectra(*average.means), bands, average.length / self._samples_per_turn, average.frames)

    def _measure(self, frames: np.ndarray) -> Spectra:
        machine = self._machine
        return order_spectra(
            frames / np.ptp(frames, axis=1, keepdims=True),
            self._samples_per_turn,
            envelope_orders=max(ENVELOPE_ORDERS, HARMONICS_REACH * machine.highest_bearing_order),
            plain_orders=max(PLAIN_ORDERS, MESH_REACH * machine.highest_mesh_order + 2),
            carriers=self._carriers,
        )


def mean_spectra(samples: np.ndarray, sample_rate: float, rpm: float, machine: Machine) -> MeanSpectra | None:
    meter = SpectraMeter(sample_rate, rpm, machine)
    meter.push(samples)
    return meter.mean()
