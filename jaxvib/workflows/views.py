"""What a run's report shows of the models' insides."""

from typing import Any

import jax
import numpy as np

from jaxvib.data.labels import faults
from jaxvib.data.task import Task
from jaxvib.inference.scorer import Scorer
from jaxvib.reports.figures import Bands, Views
from jaxvib.workflows.scoring import Fitted, sample_windows


def views(fitted: Fitted, task: Task) -> Views:
    """Held-out windows of both domains, as the adapted model and the source-only one see them."""
    pieces = [
        (recording, windows, is_target)
        for is_target, side in enumerate((task.source, task.target))
        for recording, windows in sample_windows(side.shown, task.windowing)
    ]
    is_network = fitted.adapted.kind == "network"
    names = {faults(name): name for name in task.classes.names}
    labels = [names.get(faults(r.label), r.label) if r.label else "no label" for r, _, _ in pieces]
    counts = [len(windows) for _, windows, _ in pieces]

    def features(scorer: Scorer) -> np.ndarray:
        return np.concatenate([scorer.features(windows, recording.signal) for recording, windows, _ in pieces])

    return Views(
        labels=np.repeat(labels, counts),
        is_target=np.repeat([bool(is_target) for *_, is_target in pieces], counts),
        adapted=features(fitted.adapted),
        source_only=features(fitted.source_only) if is_network else None,
        bands=_bands(fitted.adapted, [windows for _, windows, _ in pieces]) if is_network else None,
    )


def _bands(scorer: Any, pieces: list[np.ndarray]) -> Bands | None:
    if scorer.network.transform is None:
        return None
    transform, variables = scorer.network.transform, {"params": scorer.variables["params"]["transform"]}

    def measure(windows: jax.Array) -> Any:
        windows = scorer.windowing.normalize(windows)
        return [transform.apply(variables, windows, method=name) for name in ("severity", "alpha", "gains")]

    return Bands(*jax.device_get(jax.jit(measure)(np.concatenate(pieces))))
