"""A file's tachometer, be it pulses, their times or the speed itself, as the shaft's rotation."""

import math
from collections.abc import Iterator

import numpy as np

from jaxvib.data.rotation import Rotation, rotation_of_pulses, rotation_of_speeds, track_rotation
from jaxvib.data.samples import clean_span, varying
from jaxvib.errors import InputError
from jaxvib.readers.channels import Channel, SignalFile, matching
from jaxvib.readers.clock import times_in
from jaxvib.readers.names import folded, names_speed, seconds_per_unit

_RPM_IN = {"hz": 60.0, "1/s": 60.0, "rps": 60.0, "rev/s": 60.0, "rad/s": 30 / math.pi}
_LEAST_UNNAMED_RPM = 100  # a lower value with no unit may as well be in Hz, or volts
_MAX_SPEED_STEP = 0.2  # of the level, from one sample to the next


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

    rpm_in_one = _rpm_in_one(tacho, values)
    try:
        if rpm_in_one and (names_speed(tacho.name, "") or tacho.unit) and not _swings(values):
            raise InputError("holds no pulses")
        rotation = track_rotation(varying(blocks()), pulses_per_rev=pulses_per_rev)
    except InputError:
        if not rpm_in_one:
            raise
        rotation = rotation_of_speeds(block * rpm_in_one / 60 / own_rate for block in blocks())
    if own_rate == rate:
        return rotation
    return rotation.stretched(rate / own_rate, sum(map(len, clean_span(channel, rate, start, stop, []))))


def _rpm_in_one(tacho: Channel, values: np.ndarray) -> float | None:
    """The rpm for which a value of 1 stands, if the channel may hold the speed itself."""
    if not len(values) or values.min() < 0 or np.abs(np.diff(values)).max(initial=0) > _MAX_SPEED_STEP * values.max():
        return None
    if unit := _RPM_IN.get(folded(tacho.unit or tacho.name.rpartition("_")[2])):
        return unit
    says_rpm = "rpm" in tacho.name.lower() or names_speed("", tacho.unit or "")
    return 1.0 if says_rpm or (not tacho.unit and np.median(values) >= _LEAST_UNNAMED_RPM) else None


def _swings(values: np.ndarray) -> bool:
    """Whether it goes to and fro over much of its level, as a pick-up's sine does and no shaft's speed."""
    above = values > values.mean()
    return bool(np.ptp(values) > 0.5 * values.mean() and np.count_nonzero(above[1:] != above[:-1]) > 8)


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
