"""The ball bearings of the Case Western Reserve University Bearing Data Center."""

from pathlib import Path
from typing import NamedTuple

from jaxvib.data.datasets.archive import Archive
from jaxvib.data.entry import Entry, load_all
from jaxvib.data.recording import Recording
from jaxvib.errors import InputError, choose
from jaxvib.machines.catalogue import catalogue_orders
from jaxvib.readers.files import blaming, open_file

ARCHIVE = Archive(
    "cwru",
    "https://engineering.case.edu/bearingdatacenter",
    "https://engineering.case.edu/sites/default/files/",
)
RPM = {0: 1797.0, 1: 1772.0, 2: 1750.0, 3: 1730.0}  # Nominal, by load in hp: several files store none.

# File numbers at 0, 1, 2 and 3 hp, by the faulty bearing's end and rate, the fault, and its size in mils.
# An outer-race fault lies at 3, 6 or 12 o'clock. One specimen serves all four loads.
_HEALTHY = (97, 98, 99, 100)
_FAULTY: dict[tuple[str, int], dict[str, dict[int, tuple[int | None, ...]]]] = {
    ("DE", 12000): {
        "inner": {
            7: (105, 106, 107, 108),
            14: (169, 170, 171, 172),
            21: (209, 210, 211, 212),
            28: (3001, 3002, 3003, 3004),
        },
        "ball": {
            7: (118, 119, 120, 121),
            14: (185, 186, 187, 188),
            21: (222, 223, 224, 225),
            28: (3005, 3006, 3007, 3008),
        },
        "outer@3": {7: (144, 145, 146, 147), 21: (246, 247, 248, 249)},
        "outer@6": {7: (130, 131, 132, 133), 14: (197, 198, 199, 200), 21: (234, 235, 236, 237)},
        "outer@12": {7: (156, 158, 159, 160), 21: (258, 259, 260, 261)},
    },
    ("DE", 48000): {
        "inner": {7: (109,), 14: (174,), 21: (213,)},
        "ball": {7: (122,), 14: (189,), 21: (226,)},
        "outer@3": {7: (148,), 21: (250,)},
        "outer@6": {7: (135,), 14: (201,), 21: (238,)},
        "outer@12": {7: (161,), 21: (262,)},
    },
    ("FE", 12000): {
        "inner": {7: (278, 279, 280, 281), 14: (274, 275, 276, 277), 21: (270, 271, 272, 273)},
        "ball": {7: (282, 283, 284, 285), 14: (286, 287, 288, 289), 21: (290, 291, 292, 293)},
        "outer@3": {7: (298, 299, 300, 301), 14: (310, 309, 311, 312), 21: (None, 316, 317, 318)},
        "outer@6": {7: (294, 295, 296, 297), 14: (313,), 21: (315,)},
        "outer@12": {7: (302, 305, 306, 307)},
    },
}


class Record(NamedTuple):
    number: int
    fault: str
    size: int
    load: int
    end: str
    sample_rate: int


# The healthy records are sampled at 48 kHz, unlike most of the others.
CATALOGUE = [Record(number, "healthy", 0, load, "DE", 48000) for load, number in enumerate(_HEALTHY)] + [
    Record(number, fault, size, load, end, rate)
    for (end, rate), faults in _FAULTY.items()
    for fault, sizes in faults.items()
    for size, numbers in sizes.items()
    for load, number in enumerate(numbers)
    if number
]


def class_sets(size: int) -> dict[str, dict[str, tuple[str, int]]]:
    """The usual tasks: each label's fault and size."""
    types = {"inner": "inner", "outer": "outer@6", "ball": "ball"}
    healthy = {"healthy": ("healthy", 0)}
    return {
        "positions": {fault: (fault, size) for fault in ("inner", "ball", "outer@3", "outer@6", "outer@12")},
        "types": healthy | {label: (fault, size) for label, fault in types.items()},
        "ten": healthy | {f"{label} {mils}": (fault, mils) for label, fault in types.items() for mils in (7, 14, 21)},
    }


def recordings(sensor: str, *, root: str | None, classes: str, load: int, size: int) -> list[Recording]:
    """Faults of the drive-end bearing, as the sensor at the drive end, the fan end or the base measures them."""
    choose("a CWRU sensor", sensor.upper(), dict.fromkeys(["DE", "FE", "BA"]))
    choose("data.load", load, RPM)
    # The catalogue lists the drive end at 12 kHz first.
    found = {(r.fault, r.size): r for r in reversed(CATALOGUE) if r.load == load and r.end == "DE"}
    wanted = choose("data.classes", classes, class_sets(size))
    if absent := [label for label, key in wanted.items() if key not in found]:
        raise InputError(f"CWRU has no {', '.join(absent)} at data.size {size}: sizes are 7, 14 and 21 mils")
    records = {label: found[key] for label, key in wanted.items()}
    paths = ARCHIVE.paths([f"{record.number}.mat" for record in records.values()], root)
    return load_all(
        [
            entry(record, path, sensor.upper(), label)
            for (label, record), path in zip(records.items(), paths, strict=True)
        ]
    )


def entry(record: Record, path: Path, sensor: str, label: str) -> Entry:
    """Some files also hold another record's samples, and some hold their own under another number."""
    own = f"X{record.number:03}_{sensor}_time"
    with blaming(str(path)):
        names = [channel.name for channel in open_file(path).channels]
    return Entry(
        path,
        channel=own if own in names else sensor,
        label=label,
        sample_rate=record.sample_rate,
        rpm=RPM[record.load],
        bearing=catalogue_orders({"DE": "6205", "FE": "6203"}[record.end]),
        asset=f"{record.end} {record.fault} {record.size}",
        unit="g",
    )
