"""A run's result in a few lines, for the terminal."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from jaxvib.data.labels import UNKNOWN
from jaxvib.diagnosis.assessment import WATCH, Assessment
from jaxvib.reports.pages import percent, settings


def summary(results: dict[str, Any]) -> str:
    data = "SIMULATED" if results["simulated"] else "recorded"
    lines = [
        f"{results['method']} on {data} data, in {results['seconds']:.0f} s",
        f"source accuracy               {percent(results['source_accuracy'])}",
        f"target accuracy, adapted      {percent(results['target_accuracy'])}",
        f"target accuracy, source-only  {percent(results['source_only_target_accuracy'])}",
        f"verdict, without labels       {results['trust']['verdict']}: {'; '.join(results['trust']['reasons'])}",
    ]
    if results.get("synchronous"):
        lines[-1:-1] = [
            f"the same, with labels copied  {percent(results['copied_labels_accuracy'])}",
            "SYNCHRONOUS: batches were drawn at the same instants, which carries the source's labels across",
        ]
    if "selected" in results:
        lines.insert(1, f"chosen by {results['selected_by']:<20}{settings(results['selected'])}")
    return "\n".join(lines)


def tally(labels: Iterable[str]) -> str:
    """How often each label occurs.

    >>> tally(["inner", "healthy", "healthy"])
    '2 healthy, 1 inner'
    """
    return ", ".join(f"{count} {label}" for label, count in Counter(labels).most_common())


def verdict_words(assessment: Assessment) -> str:
    """Its label, with its state where the label does not say that."""
    if assessment.label == UNKNOWN:
        return assessment.state
    return assessment.label + " (watch)" * (assessment.state == WATCH)
