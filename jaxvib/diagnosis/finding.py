"""From a signal, whole or live, to its assessment by physics."""

from dataclasses import replace

from numpy.typing import ArrayLike

from jaxvib.data.recording import Signal
from jaxvib.diagnosis.assessment import Assessment, Envelope
from jaxvib.diagnosis.rule import assess
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.features.front_end import FrontEnd
from jaxvib.features.lines import Lines


class Examiner:
    """Diagnoses a live signal, block by block, in flat memory.

    Args:
        signal: Gives the rate, the speed, the machine and the unit. Its samples are ignored.
        thresholds: The numbers that decide the verdict.
        always_analyse: Take the spectra also where no verdict is possible, for lack of a speed or a bearing.

    >>> from jaxvib import Rig
    >>> signal = Rig().record("outer", seconds=2).signal
    >>> examiner = Examiner(signal)
    >>> for first in range(0, 24000, 500):
    ...     examiner.push(signal.samples[first : first + 500])
    >>> examiner.finding().label
    'outer'
    """

    def __init__(self, signal: Signal, thresholds: Thresholds | None = None, *, always_analyse: bool = False) -> None:
        self._machine, self._thresholds = signal.machine, thresholds or Thresholds()
        needed = {"rpm": signal.rpm, "bearing": signal.machine.bearings}
        self._lacking = [name for name, given in needed.items() if not given]
        self._front_end, self._rpm = FrontEnd(signal, spectra=always_analyse or not self._lacking), signal.rpm

    def push(self, samples: ArrayLike) -> None:
        """Takes the next `samples`. A block that is refused leaves the examiner as it was."""
        self._front_end.push(samples)

    def finding(self) -> Assessment:
        """The assessment of all samples so far."""
        features = self._front_end.features()
        if self._lacking:
            assessment = Assessment.unknown(f"no {' and no '.join(self._lacking)} is given")
        else:
            assessment = assess(features, self._machine, self._thresholds)
        return replace(assessment, rpm=assessment.rpm or self._rpm, velocity=features.velocity, stop=features.seconds)

    def most_impulsive_envelope(self) -> Envelope | None:
        """What there is to look at where nothing was judged."""
        features = self._front_end.features()
        if features.spectra is None or features.revolutions < 1:
            return None
        band = int(features.spectra.kurtosis.argmax())
        lines = Lines.of(features.spectra.envelopes[[band]], 1 / features.revolutions, features.frames)
        return Envelope(*lines.outline(0), features.bands[band])


def examine(signal: Signal, thresholds: Thresholds | None = None) -> Assessment:
    examiner = Examiner(signal, thresholds)
    examiner.push(signal.samples)
    return examiner.finding()
