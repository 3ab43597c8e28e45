"""A file's tachometer, be it pulses, their times or the speed itself, as the shaft's rotation."""

import math
from collections.abc import Iterator

import numpy as np

from jaxvib.data.rotation import Rotation, rotation_of_pulses, rotation_of_speeds, track_rotation
from jaxvib.data.samples import clean_span, varying
from jaxvib.errors import InputError
from jaxvib.readers.channels import Channel, SignalFile, matching
from jaxvib.readers.clock import times_in
from jaxvib.readers.names import names_speed, seconds_per_unit, words

_RPM_IN = {"hz": 60.0, "1 s": 60.0, "rps": 60.0, "rev s": 60.0, "rad s": 30 / math.pi}
_LEAST_UNNAMED_RPM = 100  # a lower value with no unit may as well be in Hz, or volts
_LEAP = 0.2  # of the level, from one sample to the next
_SPEED_SWING, _STATED_SPEED_SWING = 0.08, 0.5  # of the level: the most by which a speed goes to and fro


def find_tacho(file: SignalFile, wanted: str | int) -> Channel:
    """A channel, or else a rising column of that name."""
    axes = [] if matching(wanted, file.channels) or str(wanted).isdecimal() else matching(wanted, file.axes)
    return axes[0] if len(axes) == 1 else file.channel(wanted)


def rotation_from(
    tacho: Channel, channel: Channel, rate: float, start: float | None, stop: float | None, pulses_per_rev: float
) -> Rotation:
    """The rotation from `start` to `stop` seconds, by the samples of `channel`, which come at `rate`."""
    head = tacho.head()
    values = head[np.isfinite(head)]
    is_sampled_alike = tacho.table is channel.table or tacho.table.rows == channel.table.rows
    rises = len(values) > 1 and (np.diff(values) > 0).all() and not names_speed(tacho.name, tacho.unit or "")
    if rises and (len(values) < len(head) or not is_sampled_alike):
        length = sum(map(len, clean_span(channel, rate, start, stop, [])))
        pulses = _pulse_positions(tacho, channel, rate) - round((start or 0) * rate)
        return rotation_of_pulses(pulses[pulses < length], length, pulses_per_rev=pulses_per_rev)

    own_rate = rate if tacho.table is channel.table else tacho.sample_rate or rate * is_sampled_alike
    if not own_rate:
        raise InputError("has another length than the signal, and no rate of its own; save the two at one rate")

    def blocks() -> Iterator[np.ndarray]:
        return clean_span(tacho, own_rate, start, stop, [])

    stated = _rpm_in_stated_unit(tacho)
    may_be_speed = _is_smooth(values) and (stated or (not tacho.unit and np.median(values) >= _LEAST_UNNAMED_RPM))
    if may_be_speed and not _oscillates(values, _STATED_SPEED_SWING if stated else _SPEED_SWING):
        rotation = rotation_of_speeds(block * (stated or 1) / 60 / own_rate for block in blocks())
    else:
        rotation = track_rotation(varying(blocks()), pulses_per_rev=pulses_per_rev)
    if own_rate == rate:
        return rotation
    return rotation.stretched(rate / own_rate, sum(map(len, clean_span(channel, rate, start, stop, []))))


def _rpm_in_stated_unit(tacho: Channel) -> float | None:
    if "rpm" in tacho.name.lower() or names_speed("", tacho.unit or ""):
        return 1.0
    unit = f" {words(tacho.unit or tacho.name)}"
    return next((rpm for ending, rpm in _RPM_IN.items() if unit.endswith(f" {ending}")), None)


def _is_smooth(values: np.ndarray) -> bool:
    """Whether it is never negative, and leaps at most as the shaft starts and stops."""
    return bool(len(values) and values.min() >= 0 and np.sum(np.abs(np.diff(values)) > _LEAP * values.max()) <= 2)


def _oscillates(values: np.ndarray, swing: float) -> bool:
    """Whether it goes to and fro by more than this share of its level, as a pick-up's sine does."""
    low, high = np.quantile(values, [0.1, 0.9])
    crossings = np.count_nonzero(np.diff((values >= high)[(values >= high) | (values <= low)]))
    return bool(high - low > swing * values.mean() and crossings > 8)


def _pulse_positions(tacho: Channel, channel: Channel, rate: float) -> np.ndarray:
    """Times are in seconds unless they say otherwise, and on the signal's own clock if it has one.

    Whole numbers with no unit count samples.
    """
    times = np.concatenate([block.samples for block in tacho.blocks()])
    times, seconds = times[np.isfinite(times)], seconds_per_unit(tacho.name, tacho.unit or "")
    if not seconds and (times == times.round()).all():
        return times
    origin = 0.0
    if (clock := channel.clock) and channel.sample_rate:
        origin = times_in(channel.table.head(1), clock.weights)[0] / clock.period
    return times * (seconds or 1) * rate - origin
