"""Whether to believe an adaptation, judged without the target's labels."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from jaxvib.data.labels import UNKNOWN, faults
from jaxvib.diagnosis.assessment import Assessment
from jaxvib.diagnosis.thresholds import Thresholds
from jaxvib.machines.machine import FAULTS


class Opinions(NamedTuple):
    """The anchored method's assessment of each held-out target recording, with the evidence of physics.

    `contested` is the share of the target whose name is shared by recordings with another spectrum.
    """

    assessments: Sequence[Assessment]
    contested: float = 0.0


def trust(
    answers: Sequence[Sequence[str]],
    anchored: Opinions | None,
    source_accuracy: float,
    thresholds: Thresholds,
) -> dict[str, Any]:
    """`trusted` or `doubtful`, with the reasons.

    For each held-out target recording, `answers` has the model's label for each window, and `anchored` an
    outside opinion: aligned distributions look alike under swapped names too. The anchored names are checked in turn,
    by what they did not produce: the fault lines, and the spectra's own groups.

    >>> trust([["inner", "inner"]], Opinions([Assessment("outer", 0.99, "")]), 1.0, Thresholds())["verdict"]
    'doubtful'
    """
    if anchored is None:
        reason = "the recordings are too short to check the names against their spectra"
        return {"verdict": "doubtful", "reasons": [reason], "agreement": None, "certainty": None}
    pairs = list(zip(answers, anchored.assessments, strict=True))
    windows = [(said, opinion.label, opinion.confidence) for labels, opinion in pairs for said in labels]
    agreement = float(np.mean([faults(said) == faults(label) for said, label, _ in windows]))
    named = [confidence for _, label, confidence in windows if label != UNKNOWN]
    certainty = float(np.mean(named or 0))
    lines = [(said, opinion.found) for labels, opinion in pairs for said in labels]
    borne_out = float(np.mean([not _contradicts(faults(said), set(found)) for said, found in lines]))
    checks = {
        f"{agreement:.0%} of the target's windows get their recording's anchored name": agreement,
        f"the anchored names are {certainty:.0%} certain": certainty,
        f"{len(named) / len(windows):.0%} of the target resembles a class of the source": len(named) / len(windows),
        f"{source_accuracy:.0%} of the source's held-out windows are right": source_accuracy,
        f"{borne_out:.0%} of the target's windows have a name that fits their fault lines": borne_out,
        f"{anchored.contested:.0%} of the target shares a name with recordings of another spectrum": 1
        - anchored.contested,
    }
    failed = [reason for reason, share in checks.items() if share < thresholds.trusted_share]
    return {
        "verdict": "doubtful" if failed else "trusted",
        "reasons": failed or list(checks)[:2],
        "agreement": agreement,
        "certainty": certainty,
    }


def _contradicts(said: frozenset[str], found: set[str]) -> bool:
    """Whether a name that physics knows leaves out all the faults found. Names of the user's own say nothing."""
    return bool(found) and said <= set(FAULTS) and not said & found
