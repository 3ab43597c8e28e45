"""Whether to believe an adaptation, judged without the target's labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from jaxvib.data.labels import UNKNOWN, faults
from jaxvib.diagnosis.assessment import Assessment
from jaxvib.diagnosis.thresholds import Thresholds


def trust(
    answers: Sequence[Sequence[str]],
    anchored: Sequence[Assessment] | None,
    source_accuracy: float,
    thresholds: Thresholds,
) -> dict[str, Any]:
    """`trusted` or `doubtful`, with the reasons.

    For each held-out target recording, `answers` has the model's label for each window, and `anchored` the
    anchored method's assessment. Aligned distributions look alike under swapped names too, so
    only such an outside opinion can tell.

    >>> trust([["inner", "inner"]], [Assessment("outer", 0.99, "")], 1.0, Thresholds())["verdict"]
    'doubtful'
    """
    if anchored is None:
        reason = "the recordings are too short to check the names against their spectra"
        return {"verdict": "doubtful", "reasons": [reason], "agreement": None, "certainty": None}
    pairs = zip(answers, anchored, strict=True)
    windows = [(said, opinion.label, opinion.confidence) for labels, opinion in pairs for said in labels]
    agreement = float(np.mean([faults(said) == faults(label) for said, label, _ in windows]))
    named = [confidence for _, label, confidence in windows if label != UNKNOWN]
    certainty = float(np.mean(named or 0))
    checks = {
        f"{agreement:.0%} of the target's windows get their recording's anchored name": agreement,
        f"the anchored names are {certainty:.0%} certain": certainty,
        f"{len(named) / len(windows):.0%} of the target resembles a class of the source": len(named) / len(windows),
        f"{source_accuracy:.0%} of the source's held-out windows are right": source_accuracy,
    }
    failed = [reason for reason, share in checks.items() if share < thresholds.trusted_share]
    return {
        "verdict": "doubtful" if failed else "trusted",
        "reasons": failed or list(checks)[:2],
        "agreement": agreement,
        "certainty": certainty,
    }
