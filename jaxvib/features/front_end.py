"""From a signal, block by block, to the features on which it is judged."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from jaxvib.data.recording import USUAL_RPM, Signal
from jaxvib.errors import InputError
from jaxvib.features.frames import FrameAverager
from jaxvib.features.spectra import CARRIERS, Band, Spectra, order_spectra
from jaxvib.features.velocity import VelocityMeter

# Enough to part a line at 3.05 orders from the shaft's third harmonic, and few enough for slip to blur little.
FRAME_REVOLUTIONS = 64
MAX_FRAME = 2**22
SETTLED_FRAMES = 64  # from here on the average has settled, and half the frames do as well as all
# How far the envelope spectra and the plain one reach. Only a machine that needs more changes them.
ENVELOPE_ORDERS, PLAIN_ORDERS = 48.0, 128.0
HARMONICS_REACH, MESH_REACH = 4.6, 1.15  # times a rate: four harmonics, and one, at a speed that may be off
NARROWEST_BAND_ORDERS = 1.0
PIECE = 2**20  # A long push is taken in pieces of this many samples, to bound the memory in use.


class Features(NamedTuple):
    """What was measured of a signal. Nothing in it follows from a component's geometry.

    `spectra` is the mean over frames of `revolutions` at `rpm`, which are worth `frames` in number; or None for a
    flat signal. It has an envelope for each of `bands`, in Hz. `velocity` is the RMS in mm/s.
    """

    sample_rate: float
    rpm: float
    seconds: float
    is_velocity: bool
    velocity: float | None
    bands: list[Band]
    spectra: Spectra | None
    revolutions: float
    frames: float


class FrontEnd:
    """Takes a signal block by block, in flat memory. `signal` says what it is; its samples are ignored."""

    def __init__(self, signal: Signal, *, spectra: bool = True) -> None:
        self._signal, self._rpm, self._count = signal, signal.rpm or USUAL_RPM, 0
        self._samples_per_turn = signal.sample_rate * 60 / self._rpm
        narrowest = 2 * NARROWEST_BAND_ORDERS / self._samples_per_turn
        self._carriers = [carrier for carrier in CARRIERS if spectra and carrier.high - carrier.low >= narrowest]
        length = min(max(round(FRAME_REVOLUTIONS * self._samples_per_turn), 2), MAX_FRAME)
        self._frames = FrameAverager(fft.next_fast_len(length, real=True), self._measure, SETTLED_FRAMES)
        self._meter = VelocityMeter(signal)

    def push(self, samples: ArrayLike) -> None:
        """A block that is refused leaves all as it was."""
        block = checked_block(samples, self._count)
        self._count += len(block)
        for first in range(0, len(block), PIECE):
            self._meter.push(block[first : first + PIECE])
            if self._carriers:
                self._frames.push(block[first : first + PIECE])

    def features(self) -> Features:
        """Of all samples so far."""
        rate, average = self._signal.sample_rate, self._frames.average()
        return Features(
            sample_rate=rate,
            rpm=self._rpm,
            seconds=self._count / rate,
            is_velocity=self._signal.is_velocity,
            velocity=self._meter.rms(),
            bands=[(low * rate / 2, high * rate / 2) for low, high, _ in self._carriers],
            spectra=Spectra(*average.means) if average else None,
            revolutions=average.length / self._samples_per_turn if average else 0.0,
            frames=average.frames if average else 0.0,
        )

    def _measure(self, frames: np.ndarray) -> Spectra:
        machine = self._signal.machine
        return order_spectra(
            frames / np.ptp(frames, axis=1, keepdims=True),
            self._samples_per_turn,
            envelope_orders=max(ENVELOPE_ORDERS, HARMONICS_REACH * machine.highest_bearing_order),
            plain_orders=max(PLAIN_ORDERS, MESH_REACH * machine.highest_mesh_order + 2),
            carriers=self._carriers,
        )


def checked_block(samples: ArrayLike, position: int) -> np.ndarray:
    """The samples that follow sample number `position`, as a vector."""
    block = np.atleast_1d(np.squeeze(samples))
    if block.ndim != 1 or block.dtype.kind not in "iuf" or not np.isfinite(block).all():
        raise InputError(f"the block after sample {position:,} is not one channel of finite numbers")
    return block
