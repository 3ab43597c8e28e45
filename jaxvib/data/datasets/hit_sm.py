"""Two bearing rigs of the Harbin Institute of Technology (Wang et al., Meas. Sci. Technol. 33, 105109, 2022)."""

from jaxvib.data.datasets.archive import Archive
from jaxvib.data.entry import Entry, load_all
from jaxvib.data.recording import Recording
from jaxvib.errors import choose
from jaxvib.machines.catalogue import catalogue_orders

ARCHIVE = Archive(
    "hit_sm",
    "https://github.com/hitwzc/Bearing-datasets",
    "https://raw.githubusercontent.com/hitwzc/Bearing-datasets/HEAD/",
)
RIGS = {"spectraquest": "SpectraQuest MFS dataset", "self-built": "Self-built dataset"}


def recordings(sensor: str, *, root: str | None, speeds: tuple[int, ...], arcs: tuple[int, ...]) -> list[Recording]:
    """`sensor` names the rig, which has one. `speeds` are in rpm, and `arcs` are the defects' sizes in degrees."""
    folder = choose("a HIT-SM rig", sensor.lower(), RIGS)
    specimens = {"Normal": "healthy"} | {
        f"{race}{arc}": label for race, label in (("IR", "inner"), ("OR", "outer")) for arc in arcs
    }
    runs = [(specimen, rpm) for specimen in specimens for rpm in speeds]
    paths = ARCHIVE.paths([f"{folder}/{specimen}_{rpm}.mat" for specimen, rpm in runs], root)
    return load_all(
        [
            Entry(
                path,
                None,
                specimens[specimen],
                51200.0,
                float(rpm),
                bearing=catalogue_orders("6205"),
                asset=f"{sensor} {specimen}",
            )
            for path, (specimen, rpm) in zip(paths, runs, strict=True)
        ]
    )
