"""The recordings on which `diagnose` is fitted and measured."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import soxr

from jaxvib.data.datasets import cwru, hit_sm, phm09
from jaxvib.data.entry import Entry
from jaxvib.data.labels import UNKNOWN
from jaxvib.data.recording import Recording, Signal
from jaxvib.data.simulator import Rig
from jaxvib.machines.catalogue import CATALOGUE, catalogue_orders
from jaxvib.machines.machine import Machine

RACES = ("inner", "outer")
# In each, the settings of `Rig.record`.
HARD_CONDITIONS: dict[str, dict[str, Any]] = {
    "speed wanders by 1%": {"wander": 0.01},
    "speed ramps by 15%": {"ramp": 0.15},
    "resonances of 300 to 900 Hz": {"resonances": (300, 900), "sample_rate": 25600, "rpm": 1480},
    "sampled at 102.4 kHz": {"sample_rate": 102400, "seconds": 2},
    "90 rpm": {"rpm": 90, "seconds": 20, "sample_rate": 12000},
    "9000 rpm": {"rpm": 9000, "sample_rate": 25600, "seconds": 1},
    "the last 5% of 20 s": {"onset": 0.95, "seconds": 20, "rpm": 1500, "sample_rate": 12000},
    "beside a belt": {"beside": "belt"},
}


def real_entries(root: Path) -> Iterator[Entry]:
    """Every channel with a known condition of the stated bearing. `asset` names the rig."""
    records = {str(record.number): record for record in reversed(cwru.CATALOGUE) if record.end == "DE"}
    records["100_12k"] = records["100"]._replace(sample_rate=12000)
    for path in sorted((root / "cwru").glob("*.mat")):
        if record := records.get(path.stem):
            for sensor in ("DE", "FE") if record.fault == "healthy" else ("DE",):
                yield replace(cwru.entry(record, path, sensor, record.fault.split("@")[0]), asset="CWRU")
    kinds = {"No": "healthy", "oB": "healthy", "IR": "inner", "OR": "outer", "BF": "ball"}
    for rig, folder in hit_sm.RIGS.items():
        for path in sorted((root / "hit_sm" / folder).glob("*.mat")):
            rpm, label = float(path.stem.split("_")[1]), kinds[path.stem[:2]]
            yield Entry(path, None, label, 51200.0, rpm, bearing=catalogue_orders("6205"), asset=f"HIT-SM {rig}")
    for path in sorted((root / "adi").glob("*.csv")):
        rpm, label = float(path.name[:4]), kinds[path.name[6:8]]
        for axis in range(3):
            yield Entry(path, axis, label, rpm=rpm, bearing=catalogue_orders("ER-10K"), asset="ADI")
    for path in sorted((root / "phm09").glob("helical [126]/*.txt")):
        rpm = 60.0 * int(path.stem.split("_")[1].removesuffix("hz"))
        for sensor in range(2):
            yield Entry(
                path,
                sensor,
                "healthy",
                phm09.SAMPLE_RATE,
                rpm,
                bearing=catalogue_orders("ER-10K"),
                teeth=16,
                asset="PHM09",
            )


def simulated(
    labels: Sequence[str], count: int, seed: int, resonances: Any = Rig.resonances, **settings: Any
) -> Iterator[Recording]:
    """A rig apiece, of any catalogued bearing, with the stated speed up to 4% off."""
    random = np.random.default_rng(seed)
    for number in range(count):
        bearing, teeth = catalogue_orders(random.choice(list(CATALOGUE))), int(random.integers(13, 60))
        rig = Rig(1000 * seed + number, bearing, teeth, resonances=resonances)
        drawn = {
            "rpm": random.uniform(600, 3600),
            "sample_rate": random.choice([10000, 12000, 25600]),
            "seconds": random.choice([2, 3, 6]),
        }
        yield misstated(rig.record(labels[number % len(labels)], **drawn | settings), random.uniform(0.96, 1.04))


def stopped(count: int) -> Iterator[Recording]:
    """Noise, half of it with mains hum."""
    random = np.random.default_rng(0)
    for number in range(count):
        seconds = np.arange(12000 * random.choice([2, 3, 6])) / 12000
        mains = random.choice([50, 60]) * random.uniform(0.999, 1.001)
        hum = sum(np.sin(2 * np.pi * k * mains * seconds) / k for k in (1, 2, 3, 5))
        samples = random.normal(size=len(seconds)) + number % 2 * hum
        yield Recording(Signal(samples, 12000.0, random.uniform(600, 3600), catalogue_orders("6205")), UNKNOWN)


def misstated(recording: Recording, factor: float) -> Recording:
    return replace(recording, signal=replace(recording.signal, rpm=recording.signal.rpm * factor))


def resampled(recording: Recording, rate: float) -> Recording:
    samples = recording.signal.samples
    samples = soxr.resample(samples - samples.mean(), recording.signal.sample_rate, rate)
    return replace(recording, signal=replace(recording.signal, samples=samples, sample_rate=rate))


def sums(races: Sequence[Recording]) -> Iterator[Recording]:
    """Each inner-race recording plus an outer-race one of its rig, speed and axis, at equal RMS."""
    random = np.random.default_rng(0)

    def setting(recording: Recording) -> tuple[Any, ...]:
        axis = recording.channel if recording.asset == "ADI" else None
        return recording.asset, recording.signal.rpm, axis

    for inner in (recording for recording in races if recording.label == "inner"):
        outers = [other for other in races if other.label == "outer" and setting(other) == setting(inner)]
        parts = [inner.signal.samples, outers[random.integers(len(outers))].signal.samples]
        total = sum(part[: min(map(len, parts))] / part.std() for part in parts)
        yield replace(inner.with_samples(total), label="inner+outer")


def undescribed(recording: Recording, *, speed: bool = True) -> Recording:
    """With no machine, and with its `speed` or not."""
    signal = recording.signal
    return replace(recording, signal=replace(signal, machine=Machine(), rpm=signal.rpm if speed else None))


def without_gears(recording: Recording) -> Recording:
    signal = recording.signal
    return replace(recording, signal=replace(signal, machine=replace(signal.machine, gears=())))


def ramped(recording: Recording, share: float) -> Recording:
    """Played from `share` too slow to as much too fast. Its resonances move too, which a real ramp's do not."""
    samples = recording.signal.samples
    fine = soxr.resample(samples - samples.mean(), 1, 4)
    positions = 4 * np.cumsum(1 + share * np.linspace(-1, 1, len(samples)))
    return recording.with_samples(np.interp(positions, np.arange(len(fine)), fine))


def clipped(recording: Recording) -> Recording:
    samples = recording.signal.samples
    return recording.with_samples(np.clip(samples, -samples.std(), samples.std()))
