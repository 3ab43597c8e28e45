"""The figures in docs/diagnose.md: false alarms, recall, compounds, refusals, calibration and speed.

    python -m experiments.diagnosis DATA_DIR

DATA_DIR holds the folders cwru, hit_sm, adi and phm09. The run takes about a minute on one core.
"""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soxr
from sklearn.metrics import f1_score

from experiments import RESULTS
from jaxvib.data.datasets import cwru, hit_sm, phm09
from jaxvib.data.entry import Entry, load_all
from jaxvib.data.labels import HEALTHY, UNKNOWN, faults
from jaxvib.data.recording import Recording, Signal
from jaxvib.data.simulator import Rig
from jaxvib.diagnosis.assessment import Assessment
from jaxvib.diagnosis.baseline import against_baseline
from jaxvib.diagnosis.finding import Examiner, examine
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.machines.catalogue import CATALOGUE, catalogue_orders
from jaxvib.machines.machine import BEARING_FAULTS
from jaxvib.reports.tables import markdown, write_table

RACES = ("inner", "outer")
COMPOUNDS = ("inner+outer", "inner+ball", "outer+ball", "inner+outer+ball")
# Of CWRU's usual 36 fault records, those that Smith and Randall (2015) find clearly diagnosable.
CLEAR = {f"{first + load}" for first in (105, 130, 169, 209, 234) for load in range(4)} | {"121", "197", "222", "223"}
Row = dict[str, Any]


class Case(NamedTuple):
    recording: Recording
    finding: Assessment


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


def simulated(labels: Sequence[str], count: int, seed: int, **settings: float) -> Iterator[Recording]:
    """A rig apiece, of any catalogued bearing, with the stated speed up to 4% off."""
    random = np.random.default_rng(seed)
    for number in range(count):
        rig = Rig(1000 * seed + number, catalogue_orders(random.choice(list(CATALOGUE))), int(random.integers(13, 60)))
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


def examined(recordings: Iterable[Recording]) -> list[Case]:
    return [Case(recording, examine(recording.signal).about(recording)) for recording in recordings]


def compared(case: Case, known_good: Iterable[Case]) -> Case:
    return case._replace(finding=against_baseline(case.finding, [good.finding for good in known_good], Thresholds()))


def score(task: str, cases: Sequence[Case]) -> Row:
    """`right` has the exact label; `other_fault` names a fault, but not exactly the right ones."""
    pairs = [(case.recording.label, case.finding) for case in cases]
    wrong = [finding for label, finding in pairs if finding.label != label]
    row = {
        "task": task,
        "recordings": len(cases),
        "right": len(cases) - len(wrong),
        "other_fault": sum(bool(finding.bearing_faults) for finding in wrong),
        "wrongly_healthy": sum(finding.label == HEALTHY for finding in wrong),
        "wrongly_unknown": sum(finding.label == UNKNOWN for finding in wrong),
    }
    if all("+" in label for label, _ in pairs):
        truth = [[fault in faults(label) for fault in BEARING_FAULTS] for label, _ in pairs]
        named = [[fault in finding.bearing_faults for fault in BEARING_FAULTS] for _, finding in pairs]
        row["value"] = round(f1_score(truth, named, average="micro"), 3)
    return row


def leave_one_rig_out(cases: Sequence[Case]) -> Iterator[Row]:
    """The depth that best parts healthy from race faults on the other rigs, and its errors on this one."""
    depths = np.array(
        [max((c.depth for *_, c in case.finding.evidence if c and c.significance > 0), default=0) for case in cases]
    )
    faulty = np.array([case.recording.label != HEALTHY for case in cases])
    rigs = np.array([case.recording.asset for case in cases])
    limits = np.arange(0.02, 0.4, 0.005)
    wrong = (depths > limits[:, None]) != faulty
    for rig in dict.fromkeys(rigs):
        own = rigs == rig
        cost = wrong[:, ~own & faulty].mean(1) + wrong[:, ~own & ~faulty].mean(1)
        chosen = int(np.median(np.flatnonzero(cost == cost.min())))
        yield {
            "task": f"depth chosen without {rig}, faulty or not",
            "recordings": own.sum(),
            "right": (~wrong[chosen, own]).sum(),
            "other_fault": wrong[chosen, own & ~faulty].sum(),
            "wrongly_healthy": wrong[chosen, own & faulty].sum(),
            "value": round(float(limits[chosen]), 3),
        }


def calibration(cases: Sequence[Case]) -> Iterator[Row]:
    """`value` is the mean confidence."""
    for low, high in ((0.5, 0.8), (0.8, 0.95), (0.95, 1.0)):
        inside = [case for case in cases if low < case.finding.confidence <= high]
        mean = np.mean([case.finding.confidence for case in inside])
        yield score(f"real, confidence {low}-{high}", inside) | {"value": round(float(mean), 3)}


def speed(minutes: int = 10) -> Row:
    """Of the analysis, with velocity, on samples in memory. `value` is times real time."""
    signal = replace(Rig().record("outer", sample_rate=25600, seconds=10).signal, unit="g")
    start, examiner = time.process_time(), Examiner(signal)
    for _ in range(6 * minutes):
        examiner.push(signal.samples)
    examiner.finding()
    return {"task": "times real time at 25.6 kHz", "value": round(60 * minutes / (time.process_time() - start))}


def real_rows(root: Path) -> Iterator[Row]:
    cases = examined(load_all(list(real_entries(root))))
    kinds = {"healthy": (HEALTHY,), "race faults": RACES, "ball faults": ("ball",)}
    for (kind, labels), rig in product(kinds.items(), dict.fromkeys(case.recording.asset for case in cases)):
        if own := [case for case in cases if case.recording.asset == rig and case.recording.label in labels]:
            yield score(f"{rig}, {kind}", own)
    yield score("CWRU, clearly diagnosable", [case for case in cases if Path(case.recording.path).stem in CLEAR])
    yield from leave_one_rig_out([case for case in cases if case.recording.label != "ball"])
    yield from calibration(cases)

    good = [case for case in cases if case.recording.label == HEALTHY]
    others = [compared(case, (other for other in good if other is not case)) for case in good]
    yield score("real healthy, with the rig's other healthy records as baseline", others)
    healthy = [case.recording for case in good]
    races = [
        case.recording for case in cases if case.recording.label in RACES and case.finding.label == case.recording.label
    ]
    yield score("sums of real race faults, F1", examined(sums(races)))
    for kind, recordings in (("healthy", healthy), ("found race faults", races)):
        for error in (0.04, 0.2):
            signs = (1 + error * (-1) ** number for number in range(len(recordings)))
            yield score(f"real {kind}, speed {error:.0%} off", examined(map(misstated, recordings, signs)))
        for rate in (2560.0, 5120.0):
            yield score(f"real {kind}, at {rate:.0f} Hz", examined(resampled(each, rate) for each in recordings))


def simulated_rows() -> Iterator[Row]:
    yield score("simulated healthy", examined(simulated([HEALTHY], 200, 1)))
    gears = (replace(recording, label=HEALTHY) for recording in simulated(["gear"], 30, 2))
    yield score("simulated broken tooth, sound bearing", examined(gears))
    yield score("simulated single faults", examined(simulated(BEARING_FAULTS, 60, 3)))
    weak, before = examined(simulated(BEARING_FAULTS, 40, 4, severity=0.35)), examined(simulated([HEALTHY], 40, 4))
    yield score("simulated single faults, severity 0.35", weak)
    yield score("the same, with a baseline", [compared(case, [good]) for case, good in zip(weak, before, strict=True)])
    yield score("simulated compounds, F1", examined(simulated(COMPOUNDS, 60, 5)))
    for seconds in (10, 4):
        slow = simulated([HEALTHY, *BEARING_FAULTS], 15, 6, rpm=120, seconds=seconds)
        yield score(f"simulated 120 rpm, {seconds} s", examined(slow))
    yield score("simulated stopped machine", examined(stopped(100)))


if __name__ == "__main__":
    rows = [*real_rows(Path(sys.argv[1])), *simulated_rows(), speed()]
    write_table(RESULTS / "diagnosis.csv", rows)
    print(markdown(rows))
