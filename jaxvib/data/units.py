"""Units of vibration, and what a file's samples must be multiplied by to be in one."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from jaxvib.errors import InputError
from jaxvib.readers.names import folded, words

ACCELERATIONS = {
    "g": 9806.65,
    "mg": 9.80665,
    "ug": 9.80665e-3,
    "m/s2": 1e3,
    "cm/s2": 10.0,
    "mm/s2": 1.0,
    "in/s2": 25.4,
    "ft/s2": 304.8,
}
VELOCITIES = {"mm/s": 1.0, "m/s": 1e3, "cm/s": 10.0, "um/s": 1e-3, "in/s": 25.4}
MILLIMETRES = ACCELERATIONS | VELOCITIES  # in each unit, a second or a second squared

_OTHER_SPELLINGS = {
    "ms2": "m/s2",
    "mms2": "mm/s2",
    "mms1": "mm/s",
    "ips": "in/s",
    "inch/s": "in/s",
    "g's": "g",
    "gal": "cm/s2",
}
_FINE_UNITS = ("mg", "ug", "cm/s2", "mm/s2", "um/s")  # in which whole numbers are measurements, and not counts
_OTHER_UNITS = re.compile(r"[mμu]?v|volts?|counts?|lsb|pa|n|newtons?|m?a|([mμu]m|mils?|in)( ?(pp|p-p|pk|rms))?")
_UNIT_IN_NAME = re.compile(r"(?: (m|mm|in) (s2?)| (ips|mg)|acc.* (g))$")
# No sensor's whole range is under 0.05 g or 0.5 mm/s, and no converter's step over it.
_LEAST_FULL_SCALE = {False: 490.0, True: 0.5}


class Calibration(NamedTuple):
    """The samples as read, times `factor`, are in `unit`. Without a unit, their absolute level is not known."""

    factor: float
    unit: str | None
    is_velocity: bool
    notes: list[str]


def known_unit(text: str) -> str | None:
    """A key of `MILLIMETRES`, however it is spelt; None for any other unit.

    >>> [known_unit(text) for text in ("m/s²", "M/sec/sec", "ips", "mm/s RMS", "V")]
    ['m/s2', 'm/s2', 'in/s', 'mm/s', None]
    """
    spelling = re.sub(r"[\s^*·\-\N{MINUS SIGN}]|(rms|pk|peak)$", "", folded(text))
    spelling = spelling.replace("sec", "s").replace("/s/s", "/s2").replace("μ", "u")
    spelling = _OTHER_SPELLINGS.get(spelling, spelling)
    return spelling if spelling in MILLIMETRES else None


def unit_in_name(name: str) -> str | None:
    """
    >>> unit_in_name("velocity_mm_s"), unit_in_name("accel_x_g"), unit_in_name("sensor_g")
    ('mm/s', 'g', None)
    """
    if bracketed := next(filter(None, map(known_unit, re.findall(r"[(\[]([^()\[\]]+)", name))), None):
        return bracketed
    match = _UNIT_IN_NAME.search(words(name))
    return known_unit("/".join(filter(None, match.groups()))) if match else None


def calibrate(
    stated: str | None,
    scale: float | None,
    first_samples: Callable[[], np.ndarray],
    found: str | None = None,
    full_scale: int | None = None,
) -> Calibration:
    """From the user's `stated` unit and `scale`, and the unit `found` in the file.

    `full_scale` is the stored number that an audio file's reader gives as 1.
    """
    own = known_unit(found or "")
    unit = stated or own
    is_velocity = unit in VELOCITIES
    if own and is_velocity != (own in VELOCITIES):
        raise InputError(f"unit is given as {stated}, but the file says {found}; leave unit out, or correct the file")
    if stated and stated != own and not scale and (own or _OTHER_UNITS.fullmatch(folded(found or ""))):
        raise InputError(
            f"unit is given as {stated}, but the file says {found}; "
            f"leave unit out, or give scale in {stated} per {found}"
        )
    if unit and scale and full_scale and scale * MILLIMETRES[unit] < _LEAST_FULL_SCALE[is_velocity]:
        return Calibration(scale * full_scale, unit, is_velocity, [f"scale is taken as {unit} per count"])
    if unit and not scale and own not in _FINE_UNITS and (full_scale or _are_whole(first_samples())):
        return Calibration(1.0, None, is_velocity, ["whole-number samples have no absolute level: give scale"])
    return Calibration(scale or 1.0, unit, is_velocity, [])


def _are_whole(samples: np.ndarray) -> bool:
    return bool(samples.size and np.array_equal(samples, samples.round(), equal_nan=True))
