"""What all pages share. Users' text is escaped wherever it lands."""

from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import Any

import jinja2

from jaxvib.data.labels import UNKNOWN, faults

# Okabe and Ito's palette and some of Tol's, which the colour-blind can tell apart.
PALETTE = (
    "#E69F00",
    "#CC79A7",
    "#009E73",
    "#D55E00",
    "#56B4E9",
    "#000000",
    "#F0E442",
    "#882255",
    "#999933",
    "#332288",
)
FAULT_COLOURS = {
    "inner": "#D55E00",
    "outer": "#882255",
    "ball": "#009E73",
    "cage": "#CC79A7",
    "gear": "#E69F00",
    "imbalance": "#332288",
    "misalignment": "#999933",
    "looseness": "#56B4E9",
}
_FIXED = {frozenset(): "#0072B2", faults(UNKNOWN): "#BBBBBB"} | {faults(x): c for x, c in FAULT_COLOURS.items()}


def colours(labels: Iterable[str]) -> dict[str, str]:
    """Healthy is always blue, unknown grey, and each fault has its own. Other labels take those that are left."""
    names = sorted(set(labels))
    taken = {_FIXED.get(faults(label)) for label in names}
    free = [colour for colour in PALETTE if colour not in taken]
    palette = cycle(sorted(free, key=lambda colour: colour in FAULT_COLOURS.values()))
    return {label: _FIXED.get(faults(label)) or next(palette) for label in names}


def percent(share: float | None) -> str:
    return "not measured" if share is None else f"{share:.1%}"


def settings(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in values.items())


def render(template: str, **values: Any) -> str:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("jaxvib.reports"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    pages.filters |= {"percent": percent, "settings": settings}
    return pages.get_template(template).render(**values)
