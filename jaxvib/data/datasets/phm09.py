"""The gearbox of the PHM Society's 2009 data challenge, with compound faults and two sensors."""

from jaxvib.data.datasets.archive import Archive
from jaxvib.data.entry import Entry, load_all
from jaxvib.data.recording import Recording
from jaxvib.errors import choose
from jaxvib.machines.catalogue import catalogue_orders

ARCHIVE = Archive("phm09", "the PHM Society (2009 data challenge, labelled set)")
SAMPLE_RATE = 200_000 / 3

# Each case's faults. A bearing fault that is not on the input shaft carries its shaft's name.
CASES = {
    "helical": (
        "healthy",
        "chipped 24T",
        "broken 24T+combination+idler inner+bent shaft",
        "combination+idler ball+imbalance",
        "broken 24T+idler inner",
        "bent shaft",
    ),
    "spur": (
        "healthy",
        "chipped 32T+eccentric 48T",
        "eccentric 48T",
        "eccentric 48T+broken 80T+ball",
        "chipped 32T+eccentric 48T+broken 80T+inner+idler ball+output outer",
        "broken 80T+inner+idler ball+output outer+imbalance",
        "inner+sheared keyway",
        "idler ball+output outer+imbalance",
    ),
}
INPUT_TEETH = {"helical": 16, "spur": 32}


def recordings(sensor: str, *, root: str | None, gears: str, hertz: int, load_level: str) -> list[Recording]:
    """The first repeat of each case, with the input shaft at `hertz`."""
    channel = choose("a PHM09 sensor", sensor.lower(), {"input": 0, "output": 1})
    labels = choose("data.gears", gears, CASES)
    cases = [f"{gears} {number}" for number in range(1, len(labels) + 1)]
    paths = ARCHIVE.paths([f"{case}/{case}_{hertz}hz_{load_level}_1.txt" for case in cases], root)
    return load_all(
        [
            Entry(
                path,
                channel,
                label,
                SAMPLE_RATE,
                60.0 * hertz,
                bearing=catalogue_orders("ER-10K"),
                teeth=INPUT_TEETH[gears],
                asset=case,
            )
            for path, label, case in zip(paths, labels, cases, strict=True)
        ]
    )
