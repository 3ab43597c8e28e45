"""The figures of a run's report."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.manifold import TSNE

from jaxvib.methods.predictor import BandGains
from jaxvib.reports.pages import PALETTE, colours
from jaxvib.reports.views import Views

STYLE: Any = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def as_uri(figure: Figure) -> str:
    figure.savefig(image := io.BytesIO(), format="png", dpi=110)
    return "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()


def panels(count: int, height: float = 3.6) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(10, height), layout="constrained")
    return figure, list(figure.subplots(1, count, squeeze=False)[0])


def curves(history: Sequence[Mapping[str, Any]]) -> Figure:
    figure, (losses, accuracies) = panels(2, 3.8)
    for method in dict.fromkeys(row["method"] for row in history):
        rows = [row for row in history if row["method"] == method]
        style = "--" if method == "source_only" else "-"
        series = [
            (losses, ("classification", "alignment", "regulariser")),
            (accuracies, ("source_accuracy", "target_accuracy")),
        ]
        for axes, names in series:
            for name, colour in zip(names, ("#0072B2", *PALETTE), strict=False):
                if rows[0].get(name) is not None:
                    label = f"{method}: {name.removesuffix('_accuracy')}".replace("_", "-")
                    axes.plot(
                        [r["epoch"] for r in rows],
                        [r[name] for r in rows],
                        style,
                        marker=".",
                        color=colour,
                        label=label,
                    )
    losses.set(xlabel="epoch", ylabel="loss term, mean over the epoch")
    accuracies.set(xlabel="epoch", ylabel="accuracy on held-out windows", ylim=(0, 1.03))
    for axes in (losses, accuracies):
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=2)
        axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    return figure


def confusions(tables: Mapping[str, Mapping[str, Any]]) -> Figure:
    figure, all_axes = panels(len(tables), 3.9)
    for axes, (title, table) in zip(all_axes, tables.items(), strict=True):
        counts, labels = np.array(table["confusion"]), np.array([_short(label) for label in table["labels"]])
        counts, true_labels = counts[counts.any(axis=1)], labels[counts.any(axis=1)]
        shares = counts / counts.sum(axis=1, keepdims=True)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, counts[row, column], ha="center", va="center", color=colour, fontsize=8)
        axes.set_xticks(range(len(labels)), labels, rotation=45, ha="right")
        axes.set_yticks(range(len(true_labels)), true_labels)
        axes.set(title=f"{title}: {table['accuracy']:.1%}", xlabel="predicted")
    all_axes[0].set_ylabel("true")
    return figure


def tsne(views: Views) -> Figure:
    shown = {"source-only": views.source_only, "adapted": views.adapted}
    models = {title: features for title, features in shown.items() if features is not None}
    figure, all_axes = panels(len(models), 4.2)
    for axes, (title, features) in zip(all_axes, models.items(), strict=True):
        points = _principal(features, 30)
        embedding = TSNE(perplexity=min(20, len(points) / 3), max_iter=400, init="random", random_state=0)
        _scatter(axes, embedding.fit_transform(points), views)
        axes.set(title=f"t-SNE, {title}", xticks=[], yticks=[])
    return _with_legend(figure, views)


def projections(views: Views) -> Figure:
    """The discriminants are fitted on the source alone."""
    figure, (pca, lda) = panels(2, 4.2)
    points, source = _principal(views.adapted, 20), ~views.is_target
    _scatter(pca, points, views)
    if source.sum() > len(set(views.labels[source])) > 1 and np.ptp(points[source]):
        _scatter(
            lda,
            LinearDiscriminantAnalysis().fit(points[source], views.labels[source]).transform(points),
            views,
        )
    pca.set(title="PCA, adapted", xlabel="component 1", ylabel="component 2")
    lda.set(title="LDA, adapted", xlabel="discriminant 1", ylabel="discriminant 2")
    return _with_legend(figure, views)


def band_gains(views: Views, bands: BandGains) -> Figure:
    figure, (gains, *others) = panels(4, 3.2)
    gains.boxplot(bands.gains, tick_labels=[f"{edge:.0%}" for edge in (0, *bands.edges)])
    gains.set(xlabel="band, by its start in the spectrum", ylabel="learned gain")
    for axes, name, values in zip(
        others, ("RMS", "kurtosis", "energy share of bands 2-3"), bands.descriptors.T, strict=True
    ):
        _scatter(axes, np.stack([values.round(4), bands.alpha], axis=1), views)
        axes.set(xlabel=name, ylabel="alpha")
    return _with_legend(figure, views)


def _principal(features: np.ndarray, most: int) -> np.ndarray:
    return PCA(min(most, *features.shape), random_state=0).fit_transform(features)


def _scatter(axes: Axes, points: np.ndarray, views: Views) -> None:
    x, y = np.pad(points, ((0, 0), (0, 1))).T[:2]  # Two classes have one discriminant.
    shades = np.vectorize(colours(views.labels).get)(views.labels)
    source, target = ~views.is_target, views.is_target
    axes.scatter(x[source], y[source], s=26, marker="o", facecolors="none", edgecolors=shades[source], linewidths=0.8)
    axes.scatter(x[target], y[target], s=16, marker="^", c=shades[target], linewidths=0)


def _with_legend(figure: Figure, views: Views) -> Figure:
    keys = [(_short(label), "s", colour, colour) for label, colour in colours(views.labels).items()]
    keys += [("source", "o", "grey", "none"), ("target", "^", "grey", "grey")]
    handles = [Line2D([], [], ls="", marker=marker, color=edge, markerfacecolor=face) for _, marker, edge, face in keys]
    figure.legend(handles, [key[0] for key in keys], loc="outside right upper")
    return figure


def _short(label: str) -> str:
    return label if len(label) <= 22 else label[:21] + "…"
