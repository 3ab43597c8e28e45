"""The compound gear and bearing faults of the Guangdong Province Key Laboratory (Liu, Zhang and He, 2023)."""

from pathlib import Path

import numpy as np

from jaxvib.data.datasets.archive import Archive
from jaxvib.data.labels import faults
from jaxvib.data.recording import Recording, Signal
from jaxvib.data.samples import check_samples
from jaxvib.errors import InputError, choose
from jaxvib.readers.files import blaming, reading

ARCHIVE = Archive(
    "cfd",
    "https://github.com/liuzy0708/CFD-Datasets",
    "https://raw.githubusercontent.com/liuzy0708/CFD-Datasets/HEAD/",
)
LABELS = ("healthy", "gear", "inner", "inner+gear", "outer", "outer+gear", "ball", "ball+gear")
SAMPLE_RATE = 25600.0  # As the PGAST paper has it. The files state none.


def recordings(sensor: str, *, root: str | None, labels: tuple[str, ...]) -> list[Recording]:
    """One recording for each snapshot. Snapshots are not consecutive, and are never joined."""
    numbers = {faults(label): number for number, label in enumerate(LABELS)}
    for label in labels:
        if faults(label) not in numbers:
            choose("a CFD label", label, dict.fromkeys(LABELS))
    paths = ARCHIVE.paths([f"F{numbers[faults(label)]}.csv" for label in labels], root)
    return [
        Recording(Signal(samples, SAMPLE_RATE), label, path=str(path), channel=sensor)
        for path, label in zip(paths, labels, strict=True)
        for samples in _snapshots(path, sensor)
    ]


def _snapshots(path: Path, sensor: str) -> list[np.ndarray]:
    """After the header, each row is `sensor,v;v;...;v;`."""
    with blaming(str(path)), reading(path, "CFD snapshots"):
        rows = [line.split(",") for line in path.read_text(encoding="utf-8-sig").split()[1:]]
        waves = [np.array(wave.rstrip(";").split(";"), float) for channel, wave in rows if channel == sensor]
        if not waves:
            raise InputError(f"has no sensor {sensor!r}: choose from {sorted({row[0] for row in rows})}")
    return [check_samples(wave, f"{path}: snapshot {number}") for number, wave in enumerate(waves, 1)]
