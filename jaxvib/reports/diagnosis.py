"""Diagnoses as rows of a table, and as a page that puts the worst asset first."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from markupsafe import Markup

from jaxvib.data.labels import UNKNOWN
from jaxvib.diagnosis.assessment import Assessment
from jaxvib.diagnosis.rule import SHAFT_LINES
from jaxvib.machines.machine import BEARING_FAULTS
from jaxvib.reports.diagnosis_plots import evidence_svg, trend_svg
from jaxvib.reports.pages import render
from jaxvib.reports.summary import tally


def diagnosis_rows(diagnoses: Sequence[Assessment]) -> list[dict[str, Any]]:
    """A cell is blank where nothing was measured."""
    return [
        {
            "path": row.path,
            "channel": row.channel,
            "label": row.label,
            "confidence": round(row.confidence, 3),
            "reason": row.reason,
            **{f"{fault}_db": _strength(row, fault) for fault in BEARING_FAULTS},
            "velocity_mm_s": row.velocity and float(f"{row.velocity:.4g}"),
            "rpm": row.rpm and round(row.rpm, 1),
            "asset": row.asset,
            "time": row.time,
            **{f"{line}_db": _strength(row, fault) for fault, line in SHAFT_LINES.items()},
            **{f"{name}_rise_db": _tenths(rise) for name, rise in row.rise_db.items()},
        }
        for row in diagnoses
    ]


class History(NamedTuple):
    """One asset's diagnoses, or those of one of its channels, oldest first."""

    name: str
    rows: list[Assessment]

    @property
    def state(self) -> Assessment:
        """The latest verdict that is not `unknown`; of several at that time, or without times, the worst."""
        judged = [row for row in self.rows if row.label != UNKNOWN] or self.rows
        dated = all(row.time for row in judged)
        return max(judged, key=lambda row: (dated and row.time, _severity(row)))

    @property
    def trends(self) -> Markup:
        dated = [(row.time, row) for row in self.rows if row.time]
        strengths = {
            fault: [(time, row.strength_db[fault]) for time, row in dated if row.evidence] for fault in BEARING_FAULTS
        }
        velocity = {"velocity": [(time, row.velocity) for time, row in dated if row.velocity]}
        return trend_svg("Strength, dB over the floor", strengths) + trend_svg("Velocity, mm/s RMS", velocity)


def histories(diagnoses: Sequence[Assessment]) -> list[History]:
    """Worst first. An asset is parted by channel only if channels recur, as some loggers name each anew."""
    by_asset, found = defaultdict(list), defaultdict(list)
    for row in sorted(diagnoses, key=lambda row: row.time or datetime.min):
        by_asset[row.asset or "No asset given"].append(row)
    for asset, rows in by_asset.items():
        parted = 1 < len({row.channel for row in rows if row.evidence}) <= len(rows) / 2
        for row in rows:
            found[f"{asset}, channel {row.channel}" if parted else asset].append(row)
    return sorted(map(History._make, found.items()), key=lambda history: _severity(history.state), reverse=True)


def diagnosis_report(diagnoses: Sequence[Assessment]) -> str:
    return render(
        "diagnosis.html",
        histories=histories(diagnoses),
        tally=tally(row.label for row in diagnoses),
        simulated=any(row.simulated for row in diagnoses),
        faults=BEARING_FAULTS,
        shaft_lines=SHAFT_LINES,
        evidence=evidence_svg,
    )


def _severity(row: Assessment) -> tuple[int, float]:
    """Faults by their strength, then `unknown`, then `healthy` by its nearness to a fault."""
    if row.bearing_faults:
        return 2, max(row.strength_db[fault] for fault in row.bearing_faults)
    return int(row.label == UNKNOWN), max((each.margin for each in row.evidence if each.comb), default=-1.0)


def _strength(row: Assessment, fault: str) -> float | None:
    return _tenths(row.by_fault[fault].strength_db) if row.evidence else None


def _tenths(value: float | None) -> float | None:
    return None if value is None else round(value, 1)
