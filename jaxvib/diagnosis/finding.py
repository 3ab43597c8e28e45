"""From a signal, whole or live, to its assessment by physics."""

from dataclasses import replace

from numpy.typing import ArrayLike

from jaxvib.data.recording import Signal
from jaxvib.diagnosis.assessment import ALERT, OK, STATES, WATCH, Assessment, Envelope
from jaxvib.diagnosis.rule import assess
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.features.front_end import Features, FrontEnd, Part
from jaxvib.features.lines import Lines
from jaxvib.machines.machine import Machine


class Examiner:
    """Diagnoses a live signal, block by block, in flat memory.

    Args:
        signal: Gives the rate, the speed, the machine and the unit. Its samples are ignored.
        thresholds: The numbers that decide the verdict.

    >>> from jaxvib import Rig
    >>> signal = Rig().record("outer", seconds=2).signal
    >>> examiner = Examiner(signal)
    >>> for first in range(0, 24000, 500):
    ...     examiner.push(signal.samples[first : first + 500])
    >>> examiner.finding().label
    'outer'
    """

    def __init__(self, signal: Signal, thresholds: Thresholds | None = None) -> None:
        self._machine, self._thresholds, self._front_end = signal.machine, thresholds or Thresholds(), FrontEnd(signal)

    def push(self, samples: ArrayLike) -> None:
        """Takes the next `samples`. A block that is refused leaves the examiner as it was."""
        self._front_end.push(samples)

    def finding(self) -> Assessment:
        """The assessment of all samples so far. A fault in one passage of them counts, and the answer says when."""
        return assess_with_part(*self._front_end.features_and_part(), self._machine, self._thresholds)

    def most_impulsive_envelope(self) -> Envelope | None:
        """What there is to look at where no bearing was judged."""
        mean = self._front_end.features().mean
        if mean is None or mean.revolutions < 1:
            return None
        band = int(mean.spectra.kurtosis.argmax())
        lines = Lines.of(mean.spectra.envelopes[[band]], 1 / mean.revolutions, mean.frames)
        return Envelope(*lines.outline(0), mean.bands[band])


def assess_with_part(features: Features, part: Part | None, machine: Machine, thresholds: Thresholds) -> Assessment:
    """The whole recording's, unless its passage has more to say."""
    whole = assess(features, machine, thresholds)
    if not part:
        return whole
    own = assess(part.features, machine, thresholds)
    if not _speaks_for_all(part, own, whole, machine, thresholds):
        return whole
    when = f"from {part.since:.1f} s" + (f" to {part.until:.1f} s" if part.until else " on")
    overall = {name: getattr(whole, name) for name in ("stop", "levels", "measurement_faults")}
    if not own.velocity:  # The passage is too short for one.
        overall |= {"velocity": whole.velocity, "zone": whole.zone}
    return replace(own, reason=f"{when}: {own.reason}", onset=part.since, **overall)


def _speaks_for_all(part: Part, own: Assessment, whole: Assessment, machine: Machine, thresholds: Thresholds) -> bool:
    is_graver = STATES.index(own.state) > STATES.index(whole.state)
    is_distinct = part.rise > thresholds.distinct_rise
    if own.state != ALERT:
        return own.state == WATCH and is_graver and is_distinct
    # In a machine that knocks throughout, a short passage's coarse spectrum invites false names.
    is_long = part.features.seconds * part.features.rpm / 60 > 2 * thresholds.revolutions_to_clear
    if is_graver and (is_distinct or is_long or whole.state == OK):
        return True
    # In the whole, the step from sound to faulty can pass for another fault.
    return is_distinct and bool(set(own.found) - set(assess(part.rest(), machine, thresholds).found))


def examine(signal: Signal, thresholds: Thresholds | None = None) -> Assessment:
    examiner = Examiner(signal, thresholds)
    examiner.push(signal.samples)
    return examiner.finding()


def examine_evenly(signal: Signal, thresholds: Thresholds) -> Assessment:
    """With no closer look at any passage, so that like signals get like evidence."""
    front_end = FrontEnd(signal)
    front_end.push(signal.samples)
    return assess(front_end.features(), signal.machine, thresholds)
