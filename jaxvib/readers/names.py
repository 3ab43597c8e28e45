"""What the names of columns and variables say: a unit, a time, an index, a sample rate."""

import re
import unicodedata

SECONDS_PER = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1.0),
    **dict.fromkeys(["ms", "msec", "millis", "millisecond", "milliseconds"], 1e-3),
    **dict.fromkeys(["us", "μs", "usec", "micros", "microsecond", "microseconds"], 1e-6),
    **dict.fromkeys(["ns", "nanos", "nanosecond", "nanoseconds"], 1e-9),
    **dict.fromkeys(["min", "minutes"], 60.0),
}
_BRACKETED = re.compile(r"[(\[]([^()\[\]\d][^()\[\]]*)[)\]]$")
_UNIT = re.compile(r"[(\[].*[)\]]|m?g|[mμu]?v|volts?|(m|mm|in)/s\S*|[mμu]m|pa|rpm|1/min|k?hz|°c?|counts?|-?")
_TIME = re.compile(r"\b(time|times|timestamps?|datetime|elapsed|zeit|temps|tiempo|tempo|x value)\b|^ts?\b")
_INDEX = re.compile(r"(index|idx|id|i|n|no|nr|row|sample|samples|count|counter|unnamed 0)( no| number| index)?")
_RATE = r"(?:fs|sr|sfreq|srate|sampl(?:e|ing)[ _]?(?:rate|freq(?:uency)?))"
_RATE_NAME = re.compile(rf"(?:{_RATE}|rate)( k?hz)?")
_STEP_NAME = re.compile(r"dt|delta ?[tx]|sampl(e|ing) ?(interval|period)")
_RATE_STATEMENT = re.compile(
    rf"\b{_RATE}[ _]*[(\[]?(k?hz)?[)\]]?[\s:=,;|\"]+(\d+(?:[.,]\d+)?(?:e[+-]?\d+)?)[\s,;|\"]*(k(?:hz|s))?"
)


def folded(text: str) -> str:
    """Text without what people vary freely: letter case, spacing, and the encoding of accents."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def words(name: str) -> str:
    """
    >>> words("TimeStamp_ms"), words("rig.sampleRate (Hz)")
    ('time stamp ms', 'rig sample rate hz')
    """
    return " ".join(re.findall(r"[^\W_]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name))))


def split_unit(name: str) -> tuple[str, str]:
    """
    >>> split_unit("Drive end [m/s2]"), split_unit("data[0]")
    (('Drive end', 'm/s2'), ('data[0]', ''))
    """
    match = _BRACKETED.search(name)
    return (name[: match.start()].rstrip(), match[1].strip()) if match else (name, "")


def is_unit(cell: str) -> bool:
    """Whether a cell may stand in a row of units, as a blank or a dash may."""
    return bool(_UNIT.fullmatch(folded(cell))) or folded(cell) in SECONDS_PER


def seconds_per_unit(name: str, unit: str) -> float | None:
    """The unit of time that a column states, beside its name or as the name's last word."""
    return SECONDS_PER.get(folded(unit) or words(name).rpartition(" ")[2])


def acceleration_unit(unit: str) -> str | None:
    """`g` or `m/s2`, however it is spelt; None for any other unit."""
    spelling = re.sub(r"[\s^*·\-\N{MINUS SIGN}]", "", folded(unit))
    return {"g": "g", "m/s2": "m/s2", "m/s/s": "m/s2", "m/sec2": "m/s2", "ms2": "m/s2"}.get(spelling)


def names_time(name: str) -> bool:
    return bool(_TIME.search(words(name)) or words(name.rpartition(".")[2]) == "t")


def names_index(name: str) -> bool:
    return bool(_INDEX.fullmatch(words(name)))


def rate_of_variable(name: str, value: float) -> float | None:
    """The sample rate, if a number of this name states it or its inverse."""
    if not 0 < value < float("inf"):
        return None
    if match := _RATE_NAME.fullmatch(words(name)):
        return value * (1000 if match[1] == " khz" else 1)
    return 1 / value if _STEP_NAME.fullmatch(words(name)) else None


def rate_in_text(line: str) -> float | None:
    """The sample rate that a line of a preamble states. `25,600 Hz` has two readings, and gives none.

    >>> rate_in_text("# Sampling rate: 25,6 kHz"), rate_in_text("Fs;12000"), rate_in_text("fs=25,600")
    (25600.0, 12000.0, None)
    """
    match = _RATE_STATEMENT.search(line := folded(line))
    if not match or re.match(r" \d", line[match.end(2) :]):
        return None
    kilo = match[1] == "khz" or match[3]
    if not kilo and re.fullmatch(r"\d{1,3}[.,]\d{3}", match[2]):
        return None
    return float(match[2].replace(",", ".")) * (1000 if kilo else 1) or None
