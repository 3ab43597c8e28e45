"""Sample rates: how headers and variables state them, and which of two to believe."""

import re
from decimal import Decimal
from typing import NamedTuple

from jaxvib.errors import InputError
from jaxvib.readers.names import SECONDS_PER, folded, words

RATE_TOLERANCE = 1e-3
_NOMINAL_TOLERANCE = 0.05  # between a nominal rate and the mean of uneven times
_CREDIBLE_HZ = (99, 1e7)  # for a guess
_OTHER_UNITS = (1e3, 1e6, 1e9, 1 / 60, 1 / 3600, 1 / 86400)  # of time, in a second

_RATE = r"fs|sr|sfreq|srate|(?:samp(?:le|ling)?|scan)[ _.]*(?:rate|freq(?:uency)?)|abtast(?:rate|frequenz)"
_STEP = (
    r"dt|delta[ _]?[tx]|(?:^|x[ _]?)increment|t ?in(?:c|terval)|(?:time|sampl(?:e|ing))[ _]?(?:step|interval|period)"
)
_HERTZ_IN = {"hz": 1, "s/s": 1, **dict.fromkeys(["k", "khz", "ks/s", "ksps"], 1e3), "mhz": 1e6, "ms/s": 1e6}
_UNIT = "|".join([*_HERTZ_IN, *SECONDS_PER, "g", "v"])
_STATEMENT = re.compile(
    rf"(?:(?<![a-z])(?:{_RATE}|(?P<step>{_STEP}))|^\W*(?P<vague>rate))[ _]*(?:[(\[]?(?P<before>{_UNIT})[)\]]?)?"
    r"[\s:=,;|\"]+(?P<number>\d{1,12}(?:[.,]\d+)?(?:e[+-]?\d{1,3})?)(?!\d|[.,:]\d+[.:]| \d{3}(?![\d.,]))"
    rf"(?:[\s,;|\"]*(?P<after>{_UNIT})(?![\w/]))?"
)


class Rate(NamedTuple):
    """`error` is the relative one from rounding. It is `guessed` if a time with no unit was taken for seconds."""

    hertz: float
    error: float = 0.0
    guessed: bool = False
    uneven: bool = False

    @property
    def is_credible(self) -> bool:
        return not self.guessed or _CREDIBLE_HZ[0] <= self.hertz <= _CREDIBLE_HZ[1]


def reconciled(found: Rate | None, stated: Rate | None, conflict: str) -> Rate | None:
    """The better of two rates that agree. If they do not, the error is `conflict`, filled with the two.

    What is stated outranks a guess at the unit of time.
    """
    if not (found and stated):
        return found or stated
    tolerance = RATE_TOLERANCE + found.error + stated.error + _NOMINAL_TOLERANCE * (found.uneven or found.guessed)
    for unit in (1, *_OTHER_UNITS) if found.guessed else (1,):
        if (mismatch := abs(stated.hertz / (found.hertz * unit) - 1)) <= tolerance:
            is_better = mismatch <= found.error or (found.guessed and not stated.error)
            return stated if is_better and not found.uneven else found._replace(hertz=found.hertz * unit)
    if found.is_credible:
        raise InputError(conflict.format(stated=stated.hertz, found=found.hertz))
    return stated


def roundest(value: float, tolerance: float) -> float:
    """The number of fewest digits within a relative tolerance of `value`."""
    candidates = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return next((rounded for rounded in candidates if abs(rounded - value) <= tolerance * value), value)


def rate_of_variable(name: str, value: float) -> Rate | None:
    """The sample rate, if a number of this name states it or its inverse."""
    match = re.fullmatch(rf"(?:{_RATE}|rate|(?P<step>{_STEP}))(?: (?P<unit>k?hz|[mu]?s))?", words(name))
    if not (match and 0 < value < float("inf")):
        return None
    if match["step"] or match["unit"] in SECONDS_PER:
        return Rate(1 / value / SECONDS_PER.get(match["unit"], 1), guessed=not match["unit"])
    return Rate(value * _HERTZ_IN.get(match["unit"], 1))


def rate_in_text(line: str) -> Rate | None:
    """The sample rate, or its inverse, that a line states. `25,600 Hz` has two readings, and gives none.

    A key that may mean something else, or a step with no unit, gives a guess.

    >>> [rate_in_text(line).hertz for line in ("# Sampling rate: 25,6 kHz", "SampFreq;12000", "dt =0,2 ms")]
    [25600.0, 12000.0, 5000.0]
    >>> [rate_in_text(line) for line in ("fs=25,600", "Baud rate: 115200", "Delta_X 1.000000", "FS: 16 g")]
    [None, None, None, None]
    """
    match = _STATEMENT.search(folded(line[:999]))
    if not match or not 1e-15 < (value := float(number := match["number"].replace(",", "."))) < 1e15:
        return None
    unit = match["before"] or match["after"] or ""
    if match["step"] or unit in SECONDS_PER:
        error = min(0.5 * 10.0 ** int(Decimal(number).as_tuple().exponent) / value, 0.03) + 1e-9
        rate = Rate(roundest(1 / value / SECONDS_PER.get(unit, 1), min(error, 5e-4)), error, guessed=not unit)
    else:
        rate = Rate(value * _HERTZ_IN.get(unit, 1), guessed=bool(match["vague"]))
    is_grouped = rate.hertz == value and re.fullmatch(r"\d{1,3}\.\d{3}", number)
    is_amplitude = unit in ("g", "v") or (match["step"] and unit in _HERTZ_IN)
    return rate if rate.is_credible and not (is_grouped or is_amplitude) else None
