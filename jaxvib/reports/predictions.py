"""Predictions as a CSV file, and as a page with a timeline for each recording."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jaxvib.diagnosis.assessment import Assessment
from jaxvib.files import replacing
from jaxvib.reports.diagnosis_plots import evidence_svg
from jaxvib.reports.pages import colours, render
from jaxvib.reports.tables import as_cell

COLUMNS = ("path", "channel", "label", "confidence", "reason")
MAX_BINS = 240


@contextmanager
def write_predictions(path: Path, *, per_window: bool = False) -> Iterator[Callable[[Iterable[Assessment]], None]]:
    """A function that adds rows to the file, which appears when the block ends."""
    columns = COLUMNS + ("start", "stop") * per_window + ("state",)
    with replacing(path) as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        yield lambda rows: writer.writerows([as_cell(getattr(row, name)) for name in columns] for row in rows)


class Timeline:
    """Counts of a recording's window labels over time. Bins double in width as it grows, so memory stays flat."""

    def __init__(self) -> None:
        self.bins: list[Counter[str]] = []
        self._width = 1

    def extend(self, windows: Iterable[Assessment]) -> None:
        for window in windows:
            if len(self.bins) == MAX_BINS and self.bins[-1].total() == self._width:
                self.bins = [a + b for a, b in zip(self.bins[::2], self.bins[1::2], strict=True)]
                self._width *= 2
            if not self.bins or self.bins[-1].total() == self._width:
                self.bins.append(Counter())
            self.bins[-1][window.label] += 1

    def bars(self) -> Iterator[tuple[str, int, int, float, float]]:
        """Stacked bars: label, first window, windows, and the top and height as shares of the bin."""
        for number, counts in enumerate(self.bins):
            top = 0.0
            for label, count in sorted(counts.items()):
                yield label, number * self._width, counts.total(), top, count / counts.total()
                top += count / counts.total()

    @property
    def totals(self) -> Counter[str]:
        return sum(self.bins, Counter())


def predictions_report(verdicts: Sequence[Assessment], timelines: Sequence[Timeline], results: dict[str, Any]) -> str:
    labels = {label for timeline in timelines for label in timeline.totals} | {v.label for v in verdicts}
    return render(
        "predictions.html",
        rows=list(zip(verdicts, timelines, strict=True)),
        counts=Counter(verdict.label for verdict in verdicts).most_common(),
        colours=colours(labels),
        results=results,
        evidence=evidence_svg,
    )
