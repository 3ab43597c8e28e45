"""The scores of a study that leaves a class out of the source."""

from collections.abc import Mapping, Sequence
from typing import Any

from jaxvib.evaluation import metrics
from jaxvib.evaluation.comparison import Row, mean
from jaxvib.presets import Changes


def withheld_scores(name: str, variants: Mapping[str, Changes], runs: Sequence[Row]) -> dict[str, Any]:
    """For a class that this variant's target alone has: how often it is detected and named, and its cost to the rest.

    Empty unless another variant leaves it out of the target too.
    """
    label = variants[name].get("data.withhold")
    in_neither = {**variants[name], "data.target_withhold": label}
    twin = next((other for other, changes in variants.items() if changes == in_neither), name)
    if not label or twin == name:
        return {}
    own, spared = ([run for run in runs if run["method"] == each] for each in (name, twin))
    pairs = [(a["target_scores"], b["target_accuracy"]) for a, b in zip(own, spared, strict=True) if not a["failure"]]
    return {
        "detected": mean([metrics.alarm_rate(scores, label) for scores, _ in pairs]),
        "named": mean([metrics.recall(scores, label) for scores, _ in pairs]),
        "negative_transfer_gap": mean(
            [(accuracy or 0) - metrics.recall(scores, label, others=True) for scores, accuracy in pairs]
        ),
    }
