"""A run's report.html."""

import json
from collections.abc import Sequence
from typing import Any

import matplotlib
from threadpoolctl import threadpool_limits

from jaxvib.diagnosis.assessment import Assessment
from jaxvib.reports import figures
from jaxvib.reports.diagnosis_plots import evidence_svg
from jaxvib.reports.figures import as_uri
from jaxvib.reports.pages import render
from jaxvib.reports.sweep import heat_maps
from jaxvib.reports.views import Views

TITLES = {
    "source_only_target": "target, source-only",
    "target": "target, adapted",
    "source": "source, adapted",
}


def run_report(
    results: dict[str, Any],
    config: dict[str, Any],
    history: Sequence[dict[str, Any]],
    views: Views,
    verdicts: Sequence[Assessment],
) -> str:
    tables = {title: results["scores"][name] for name, title in TITLES.items() if name in results["scores"]}
    # On a few hundred points, t-SNE's threads only wait for one another.
    with matplotlib.rc_context(figures.STYLE), threadpool_limits(1):
        images = {
            "Confusion matrices, in held-out windows": [as_uri(figures.confusions(tables))],
            "Training": [as_uri(figures.curves(history))] if history else [],
            "Features by class and domain": [as_uri(figures.tsne(views)), as_uri(figures.projections(views))],
            "Band gains, and alpha against severity": [as_uri(figures.band_gains(views, views.bands))]
            if views.bands
            else [],
        }
        grid = as_uri(heat_maps(results)) if "members" in results else None
    return render(
        "run.html",
        results=results,
        tables=tables,
        images=images,
        heat_maps=grid,
        verdicts=verdicts,
        evidence=evidence_svg,
        config=json.dumps(config, indent=2),
    )
