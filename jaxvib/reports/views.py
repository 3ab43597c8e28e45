"""What a run's report shows of the models' insides."""

from typing import NamedTuple

import numpy as np

from jaxvib.data.labels import faults
from jaxvib.methods.predictor import BandGains, Predictor
from jaxvib.research.scoring import sample_windows
from jaxvib.research.task import Task


class Views(NamedTuple):
    """A row for each window. `adapted` and `source_only` are the two models' embeddings, if they differ."""

    labels: np.ndarray
    is_target: np.ndarray
    adapted: np.ndarray
    source_only: np.ndarray | None
    bands: BandGains | None


def views(adapted: Predictor, source_only: Predictor, task: Task) -> Views:
    """Held-out windows of both domains, as the two models see them."""
    pieces = [
        (recording, windows, side is task.target)
        for side in (task.source, task.target)
        for recording, windows in sample_windows(side.shown, task.windowing)
    ]
    names = {faults(name): name for name in task.classes.names}
    labels = [names.get(faults(r.label), r.label) if r.label else "no label" for r, _, _ in pieces]
    counts = [len(windows) for _, windows, _ in pieces]

    def embedded(predictor: Predictor) -> np.ndarray:
        return np.concatenate([predictor.embed(windows, recording.signal) for recording, windows, _ in pieces])

    return Views(
        labels=np.repeat(labels, counts),
        is_target=np.repeat([is_target for *_, is_target in pieces], counts),
        adapted=embedded(adapted),
        source_only=embedded(source_only) if adapted.learns_embedding else None,
        bands=adapted.band_gains([(windows, recording.signal) for recording, windows, _ in pieces]),
    )
