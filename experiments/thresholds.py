"""Fits the thresholds that part sound bearings from faulty ones, and scores each rig with its own records left out.

    python -m experiments.thresholds DATA_DIR

Each threshold in turn is tried at a few values, on the real rigs and on simulated ones. A value replaces the default
where it lowers the mean cost by more than one recording's worth. The run takes about three minutes on one core.
"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from experiments import RESULTS, cases
from experiments.diagnosis import Case, score
from jaxvib.data.disturbances import DISTURBANCES
from jaxvib.data.entry import load_all
from jaxvib.data.labels import HEALTHY
from jaxvib.data.recording import Recording
from jaxvib.diagnosis.assessment import ALERT, OK
from jaxvib.diagnosis.finding import assess_with_part
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.features.front_end import Features, FrontEnd, Part
from jaxvib.reports.tables import markdown, write_table

FITTED = (
    "significance",
    "min_depth",
    "firm_db",
    "firm_depth",
    "tall_db",
    "watch_depth",
    "watch_tall_db",
    "impulsive_kurtosis",
)
FACTORS = (0.75, 0.9, 1.1, 1.3)
FALSE_ALERT, FALSE_WATCH, FALSE_ALL_CLEAR, NOT_NAMED = 3.0, 0.5, 2.0, 1.0


class Measured(NamedTuple):
    recording: Recording
    features: Features
    part: Part | None

    @classmethod
    def of(cls, recording: Recording) -> "Measured":
        front_end = FrontEnd(recording.signal)
        front_end.push(recording.signal.samples)
        return cls(recording, *front_end.features_and_part())

    def judged(self, thresholds: Thresholds) -> Case:
        machine = self.recording.signal.machine
        return Case(self.recording, assess_with_part(self.features, self.part, machine, thresholds))


def cost(case: Case) -> float:
    label, finding = case.recording.label, case.finding
    if label == HEALTHY:
        return FALSE_ALERT if finding.state == ALERT else FALSE_WATCH * (finding.state != OK)
    return FALSE_ALL_CLEAR if finding.state == OK else NOT_NAMED * (finding.label != label)


def main(root: Path) -> None:
    recordings = load_all(list(cases.real_entries(root)))
    for seed, source in enumerate((None, *DISTURBANCES), 1):
        recordings += cases.simulated([HEALTHY], 8, seed, beside=source)
    recordings += cases.simulated(cases.RACES, 24, 7, severity=0.5)
    measured, usual = list(map(Measured.of, recordings)), Thresholds()
    rigs = np.array([recording.asset or "simulated" for recording in recordings])

    def costs(**change: float) -> np.ndarray:
        return np.array([cost(each.judged(replace(usual, **change))) for each in measured])

    base = costs()
    values = {name: [round(factor * getattr(usual, name), 3) for factor in FACTORS] for name in FITTED}
    gains = {name: {value: base - costs(**{name: value}) for value in tried} for name, tried in values.items()}

    def fitted(inside: np.ndarray) -> dict[str, float]:
        best = {name: max(by_value, key=lambda x: by_value[x][inside].sum()) for name, by_value in gains.items()}
        return {name: value for name, value in best.items() if gains[name][value][inside].sum() > FALSE_ALERT}

    rows = [{"task": "fitted on all", "changes": fitted(np.ones(len(rigs), bool)) or None}]
    for rig in dict.fromkeys(rigs[rigs != "simulated"]):
        changes = fitted(rigs != rig)
        judged = [measured[i].judged(replace(usual, **changes)) for i in np.flatnonzero(rigs == rig)]
        for kind, labels in (("healthy", (HEALTHY,)), ("race faults", cases.RACES), ("ball faults", ("ball",))):
            if own := [case for case in judged if case.recording.label in labels]:
                rows.append(score(f"{rig} left out, {kind}", own) | {"changes": changes or None})
    write_table(RESULTS / "thresholds.csv", rows[1:] + rows[:1])
    print(markdown(rows[1:] + rows[:1]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
