"""Diagnoses as rows of a table, and as a page that puts the worst asset first."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from markupsafe import Markup

from jaxvib.diagnosis.assessment import ALERT, STATES, STOPPED, UNJUDGED, Assessment
from jaxvib.machines.machine import BEARING_FAULTS
from jaxvib.reports.diagnosis_plots import evidence_svg, other_evidence_svg, trend_svg
from jaxvib.reports.pages import render
from jaxvib.reports.summary import tally, verdict_words

SHAFT_LINES = {"imbalance": "1x", "misalignment": "2x"}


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
            "velocity_mm_s": _rounded(row.velocity),
            "rpm": row.rpm and round(row.rpm, 1),
            "asset": row.asset,
            "time": row.time,
            "state": row.state,
            "component": row.component,
            "point": row.point,
            "onset": _rounded(row.onset),
            "zone": row.zone,
            **{name: _rounded(getattr(row.levels, name, None)) for name in ("rms", "peak", "crest_factor", "kurtosis")},
            "envelope_rms": _rounded(row.levels and row.levels.envelope),
            "impact_order": _rounded(row.impact_order),
            "measurement_faults": "; ".join(row.measurement_faults),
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
        """The latest verdict on a running machine; of several at that time, or without times, the worst."""
        judged = [row for row in self.rows if row.state not in (STOPPED, UNJUDGED)] or self.rows
        dated = all(row.time for row in judged)
        return max(judged, key=lambda row: (dated and row.time, _severity(row)))

    @property
    def trends(self) -> Markup:
        dated = [(row.time, row) for row in self.rows if row.time]
        strengths = {
            fault: [(time, row.strength_db[fault]) for time, row in dated if row.has_bearing_evidence]
            for fault in BEARING_FAULTS
        }
        velocity = {"velocity": [(time, row.velocity) for time, row in dated if row.velocity]}
        return trend_svg("Strength, dB over the floor", strengths) + trend_svg("Velocity, mm/s RMS", velocity)


def histories(diagnoses: Sequence[Assessment]) -> list[History]:
    """Worst first. An asset is parted by point only if points recur, as some loggers name each channel anew."""
    by_asset, found = defaultdict(list), defaultdict(list)
    for row in sorted(diagnoses, key=lambda row: row.time or datetime.min):
        by_asset[row.asset or "No asset given"].append(row)
    for asset, rows in by_asset.items():
        parted = 1 < len({row.point for row in rows if row.levels}) <= len(rows) / 2
        for row in rows:
            found[f"{asset}, {row.point}" if parted else asset].append(row)
    return sorted(map(History._make, found.items()), key=lambda history: _severity(history.state), reverse=True)


def diagnosis_report(diagnoses: Sequence[Assessment]) -> str:
    return render(
        "diagnosis.html",
        histories=histories(diagnoses),
        tally=tally(map(verdict_words, diagnoses)),
        simulated=any(row.simulated for row in diagnoses),
        faults=BEARING_FAULTS,
        evidence=evidence_svg,
        other_evidence=other_evidence_svg,
    )


def _severity(row: Assessment) -> tuple[int, bool, float]:
    """By state. Then a damaging level comes first, and then the strongest fault or the nearest to one."""
    if row.state == ALERT:
        strengths = [each.strength_db for each in row.evidence if each.margin > 0]
        return STATES.index(ALERT), row.zone == "D", max(strengths, default=0.0)
    return STATES.index(row.state), row.zone == "C", max((each.margin for each in row.evidence), default=-1.0)


def _rounded(value: Any) -> float | None:
    return None if value is None else float(f"{value:.4g}")


def _strength(row: Assessment, fault: str) -> float | None:
    return _tenths(row.by_fault[fault].strength_db) if fault in row.by_fault else None


def _tenths(value: float | None) -> float | None:
    return None if value is None else round(value, 1)
