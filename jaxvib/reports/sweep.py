"""A sweep's scores over its grid."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from jaxvib.reports.figures import panels

MOST_LABELLED_CELLS = 12
_FORMATS = {"target_accuracy": ".0%", "anchored_agreement": ".0%", "source_validation": ".0%", "softmax_mmd": ".2g"}
_TITLES = {"target_accuracy": "target accuracy (needs labels)", "softmax_mmd": "softmax MMD (lower is better)"}


def heat_maps(results: Mapping[str, Any]) -> Figure:
    """Over the grid's first two keys, as means over any others. Darker is better, and the chosen cell is framed."""
    members, chosen = results["members"], results["selected"]
    names = dict.fromkeys(["target_accuracy", "softmax_mmd", results["selected_by"]])
    scores = [name for name in names if any(member[name] is not None for member in members)]
    figure, all_axes = panels(len(scores), 3.7)
    for axes, score in zip(all_axes, scores, strict=True):
        _heat_map(axes, members, score, chosen)
    if len(chosen) > 2:
        figure.suptitle(f"means over {', '.join(list(chosen)[2:])}")
    return figure


def _heat_map(axes: Axes, members: Sequence[Mapping[str, Any]], score: str, chosen: Mapping[str, Any]) -> None:
    across, down = [*chosen, ""][:2]
    columns, rows = (sorted({member.get(key, "") for member in members}) for key in (across, down))

    def cell(member: Mapping[str, Any]) -> tuple[int, int]:
        return rows.index(member.get(down, "")), columns.index(member[across])

    totals, counts = np.zeros((2, len(rows), len(columns)))
    for member in (member for member in members if member[score] is not None):
        totals[cell(member)] += member[score]
        counts[cell(member)] += 1
    means, form = totals / np.where(counts, counts, np.nan), _FORMATS.get(score, ".2f")
    shades = "Blues_r" if score == "softmax_mmd" else "Blues"
    image = axes.imshow(means, cmap=shades, vmin=0, vmax=1 if "%" in form else None, origin="lower", aspect="auto")
    if max(means.shape) > MOST_LABELLED_CELLS:
        axes.figure.colorbar(image)
    else:
        is_dark = (image.to_rgba(means)[..., :3].sum(axis=2) < 1.7) & (counts > 0)
        for (row, column), mean in np.ndenumerate(means):
            ink = "white" if is_dark[row, column] else "black"
            text = f"{mean:{form}}" if counts[row, column] else "diverged"
            axes.text(column, row, text, ha="center", va="center", color=ink, fontsize=7.5)
    row, column = cell(chosen)
    axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, edgecolor="#D55E00", lw=2.5, clip_on=False))
    for axis, values in ((axes.xaxis, columns), (axes.yaxis, rows)):
        stride = -(-len(values) // MOST_LABELLED_CELLS)
        axis.set_ticks(range(0, len(values), stride), map(str, values[::stride]))
    axes.set(title=_TITLES.get(score, score.replace("_", " ")), xlabel=across, ylabel=down)
