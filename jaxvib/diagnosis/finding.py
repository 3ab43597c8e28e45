"""From a signal to a verdict on its bearing."""

import numpy as np
from numpy.typing import ArrayLike

from jaxvib.data.recording import Signal
from jaxvib.diagnosis.combs import FAULTS
from jaxvib.diagnosis.spectra import OrderAnalyser, carrier_bands
from jaxvib.diagnosis.verdict import MIN_REVOLUTIONS, Envelope, Finding, judge, too_few_revolutions, too_narrow, unknown
from jaxvib.errors import InputError

__all__ = ["FAULTS", "Envelope", "Examiner", "Finding", "examine"]

# A long push is taken in pieces of this many samples, to bound the memory in use.
PIECE = 2**20


class Examiner:
    """Takes a signal block by block. `signal` gives the rate, speed and bearing; its samples are ignored."""

    def __init__(self, signal: Signal) -> None:
        self._signal, self._count = signal, 0
        self._analyser: OrderAnalyser | None = None
        if signal.rpm and signal.bearing:
            shaft_hz, fastest = signal.rpm / 60, max(signal.bearing.bpfi, 2 * signal.bearing.bsf)
            # A band must hold three harmonics, and the axis four, at a speed that may be off.
            if bands := carrier_bands(signal.sample_rate, 3 * fastest * shaft_hz):
                top_tone = max(12, 1.15 * (signal.teeth or 0) + 2)
                self._analyser = OrderAnalyser(signal.sample_rate, shaft_hz, bands, 4.6 * fastest, top_tone)

    def push(self, samples: ArrayLike) -> None:
        """A block that is refused leaves the examiner as it was."""
        block = np.atleast_1d(np.squeeze(samples))
        if block.ndim != 1 or block.dtype.kind not in "iuf" or not np.isfinite(block).all():
            raise InputError(f"the block after sample {self._count:,} is not one channel of finite numbers")
        self._count += len(block)
        if self._analyser:
            for first in range(0, len(block), PIECE):
                self._analyser.push(block[first : first + PIECE])

    def finding(self) -> Finding:
        """The verdict on all samples so far."""
        signal = self._signal
        if not (signal.rpm and signal.bearing):
            lacking = [name for name in ("rpm", "bearing") if not getattr(signal, name)]
            return unknown(f"no {' and no '.join(lacking)} is given", signal.rpm)
        if not self._analyser:
            return unknown(too_narrow(signal.sample_rate / 2, signal.rpm, signal.bearing), signal.rpm)
        revolutions = self._count / signal.sample_rate * signal.rpm / 60
        if revolutions < MIN_REVOLUTIONS:
            return unknown(too_few_revolutions(revolutions, signal.rpm), signal.rpm)
        if (spectra := self._analyser.spectra()) is None:
            return unknown("the signal is flat", signal.rpm)
        return judge(spectra, signal.rpm, signal.bearing, signal.teeth, signal.is_velocity)


def examine(signal: Signal) -> Finding:
    """The verdict on a whole signal.

    >>> from jaxvib.data.simulator import Rig
    >>> examine(Rig().record("outer", seconds=2).signal).label
    'outer'
    """
    examiner = Examiner(signal)
    examiner.push(signal.samples)
    return examiner.finding()
