"""The cracked spur gears of Xi'an Jiaotong University (Li et al., MSSP 168, 108653, 2022)."""

from pathlib import Path

from jaxvib.data.datasets.archive import Archive
from jaxvib.data.entry import Entry, load_all
from jaxvib.data.recording import Recording
from jaxvib.errors import choose

ARCHIVE = Archive("xjtu", "https://github.com/HazeDT/PHMGNNBenchmark")
CRACKS = {
    "00": "healthy",
    "02": "crack 0.2 mm",
    "06": "crack 0.6 mm",
    "10": "crack 1.0 mm",
    "14": "crack 1.4 mm",
}
RPM = {"15Hz": 900.0, "20Hz": 1200.0, "0-20-0Hz": None}


def recordings(sensor: str, *, root: str | None, speed: str) -> list[Recording]:
    """`sensor` is an accelerometer, from 1 to 12. A crack may have several files, numbered after a dash."""
    channel = choose("an XJTU sensor", sensor, {str(number + 1): number for number in range(12)})
    rpm = choose("data.speed", speed, RPM)
    folder = ARCHIVE.folder(root)
    labels: dict[str, str] = {}
    for code, label in CRACKS.items():
        repeats = [str(Path(speed, path.name)) for path in sorted((folder / speed).glob(f"spurgear{code}*.txt"))]
        labels |= dict.fromkeys(repeats or [f"{speed}/spurgear{code}.txt"], label)
    paths = ARCHIVE.paths(list(labels), root)
    return load_all(
        [
            Entry(path, channel, label, sample_rate=10000.0, rpm=rpm, teeth=75)
            for path, label in zip(paths, labels.values(), strict=True)
        ]
    )
