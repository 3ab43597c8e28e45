"""The figures in docs/diagnose.md: false alarms, false all-clears, names and calibration.

    python -m experiments.diagnosis DATA_DIR

DATA_DIR holds the folders cwru, hit_sm, adi and phm09. The run takes about three minutes on one core.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from experiments import RESULTS, cases
from experiments.cases import HARD_CONDITIONS, RACES, simulated
from jaxvib.data.disturbances import DISTURBANCES
from jaxvib.data.entry import load_all
from jaxvib.data.labels import HEALTHY, UNKNOWN, faults
from jaxvib.data.recording import Recording
from jaxvib.diagnosis.assessment import STATES, Assessment
from jaxvib.diagnosis.baseline import against_baseline
from jaxvib.diagnosis.finding import examine
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.machines.machine import BEARING_FAULTS, SHAFT_FAULTS
from jaxvib.reports.tables import markdown, write_table

COMPOUNDS = ("inner+outer", "inner+ball", "outer+ball", "inner+gear", "outer+gear", "outer+imbalance")
Row = dict[str, Any]


class Case(NamedTuple):
    recording: Recording
    finding: Assessment


def examined(recordings: Iterable[Recording]) -> list[Case]:
    return [Case(recording, examine(recording.signal).about(recording)) for recording in recordings]


def compared(case: Case, known_good: Iterable[Case]) -> Case:
    return case._replace(finding=against_baseline(case.finding, [good.finding for good in known_good], Thresholds()))


def score(task: str, judged: Sequence[Case]) -> Row:
    """`right` has the exact label; `other_name` names a fault, but not exactly the right ones."""
    right = [faults(case.finding.label) == faults(case.recording.label) for case in judged]
    named = [case.finding.label not in (HEALTHY, UNKNOWN) for case in judged]
    return {
        "task": task,
        "recordings": len(judged),
        "right": sum(right),
        "other_name": sum(np.array(named) & ~np.array(right)),
        **{state: sum(case.finding.state == state for case in judged) for state in STATES},
        "confidence": round(float(np.mean([case.finding.confidence for case in judged])), 3),
    }


def real_rows(root: Path) -> Iterator[Row]:
    judged = examined(load_all(list(cases.real_entries(root))))
    kinds = {"healthy": (HEALTHY,), "race faults": RACES, "ball faults": ("ball",)}
    for (kind, labels), rig in product(kinds.items(), dict.fromkeys(case.recording.asset for case in judged)):
        if own := [case for case in judged if case.recording.asset == rig and case.recording.label in labels]:
            yield score(f"{rig}, {kind}", own)
    for low, high in ((0.5, 0.8), (0.8, 0.95), (0.95, 1.0)):
        yield score(f"real, confidence {low}-{high}", [x for x in judged if low < x.finding.confidence <= high])

    good = [case for case in judged if case.recording.label == HEALTHY]
    others = [compared(case, (other for other in good if other is not case)) for case in good]
    yield score("real healthy, with the rig's other healthy records as baseline", others)
    races = [case.recording for case in judged if case.recording.label in RACES]
    yield score("sums of real race faults", examined(cases.sums(races)))
    changes = {
        "stated speed 4% off": lambda number, r: cases.misstated(r, 1 + 0.04 * (-1) ** number),
        "stated speed 20% off": lambda number, r: cases.misstated(r, 1 + 0.2 * (-1) ** number),
        "ramped by 20%": lambda _, r: cases.ramped(r, 0.2),
        "no bearing given": lambda _, r: cases.undescribed(r),
        "nor a speed": lambda _, r: cases.undescribed(r, speed=False),
        "at 5120 Hz": lambda _, r: cases.resampled(r, 5120.0),
    }
    for kind, recordings in (("healthy", [case.recording for case in good]), ("race faults", races)):
        for name, change in changes.items():
            yield score(f"real {kind}, {name}", examined(change(*each) for each in enumerate(recordings)))


def simulated_rows() -> Iterator[Row]:
    yield score("simulated healthy", examined(simulated([HEALTHY], 100, 101, velocity=0.8)))
    for seed, source in enumerate(DISTURBANCES, 110):
        sound = map(cases.without_gears, simulated([HEALTHY], 40, seed, beside=source, velocity=0.8))
        yield score(f"simulated healthy, with {source}", examined(sound))
    yield score("simulated bearing faults", examined(simulated(BEARING_FAULTS, 60, 103)))
    weak = examined(simulated(BEARING_FAULTS, 40, 104, severity=0.35))
    before = examined(simulated([HEALTHY], 40, 104))
    yield score("simulated bearing faults, severity 0.35", weak)
    yield score("the same, with a baseline", [compared(case, [good]) for case, good in zip(weak, before, strict=True)])
    for seed, fault in enumerate(("gear", *SHAFT_FAULTS), 120):
        yield score(f"simulated {fault}", examined(simulated([fault], 30, seed, velocity=1.0)))
    yield score("simulated compounds", examined(simulated(COMPOUNDS, 60, 105, velocity=1.0)))
    for seed, (name, settings) in enumerate(HARD_CONDITIONS.items(), 130):
        yield score(f"simulated race faults, {name}", examined(simulated(RACES, 20, seed, **settings)))
    yield score("simulated race faults, clipped at the RMS", examined(map(cases.clipped, simulated(RACES, 20, 140))))
    yield score("simulated stopped machine", examined(cases.stopped(50)))


if __name__ == "__main__":
    rows = [*real_rows(Path(sys.argv[1])), *simulated_rows()]
    write_table(RESULTS / "diagnosis.csv", rows)
    print(markdown(rows))
