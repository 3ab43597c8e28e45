"""What the names of columns and variables say: a unit, a time, an index, a speed."""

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
_FULL_WIDTH = {ord(bracket) + 0xFEE0: bracket for bracket in "()[]"}
# A micro sign or a bracket that was saved in another encoding than the one that it is read in.
_GARBLED_UNIT = re.compile(r"(?:[^\0-\x7f]i?([mun]s)[^\0-\x7f]+j?|[(\[][^\0-\x7f]{1,2}s[)\]])$")
_UNIT = re.compile(
    r"[(\[].*[)\]]|m?g|[mμu]?v|volts?|(m|[cmμu]m|in|ft)/s\S*|ips|deg|rad|[mμu]m|pa|rpm|1/min|k?hz|°c?|counts?|-?"
)
_TIME = re.compile(r"\b(time|times|timestamps?|datetime|elapsed|zeit|temps|tiempo|tempo|x value)\b|^ts?\b")
_INDEX = re.compile(r"(index|idx|id|i|n|no|nr|row|sample|samples|count|counter|unnamed 0)( no| number| index)?")
_DOMAINS = {
    "frequency": re.compile(r"f|(freq\w*|orders?)\b.*|.*\b(k?hz|cpm)"),
    "angle": re.compile(r".*\b(angle|winkel|theta|revolutions?|revs?|deg|degrees?|rad|radians?)\b.*"),
    "distance": re.compile(r"(distance|position)\b.*"),
}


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
    match = _BRACKETED.search(name.translate(_FULL_WIDTH))
    return (name[: match.start()].rstrip(), match[1].strip()) if match else (name, "")


def is_unit(cell: str) -> bool:
    """Whether a cell may stand in a row of units, as a blank or a dash may."""
    return bool(_UNIT.fullmatch(folded(cell))) or folded(cell) in SECONDS_PER


def seconds_per_unit(name: str, unit: str) -> float | None:
    """The unit of time that a column states, beside its name or as the name's last word."""
    if not name.isascii() and (garbled := _GARBLED_UNIT.search(name)):
        return SECONDS_PER[garbled[1] or "us"]
    return SECONDS_PER.get(folded(unit) or words(name).rpartition(" ")[2])


def names_time(name: str) -> bool:
    return bool(_TIME.search(words(name)) or words(name.rpartition(".")[2]) == "t")


def names_index(name: str) -> bool:
    return bool(_INDEX.fullmatch(words(name)))


def names_speed(name: str, unit: str) -> bool:
    return bool(re.search(r"rpm|speed|drehzahl|[1ru]/min", folded(f"{name} {unit}")))


def other_domain(name: str, unit: str) -> str | None:
    """What an axis of this name and unit measures, if it says that this is not time."""
    text = words(f"{split_unit(name)[0].rpartition('.')[2] or 'x'} {unit.replace('°', 'deg')}")
    return next((domain for domain, pattern in _DOMAINS.items() if pattern.fullmatch(text)), None)
