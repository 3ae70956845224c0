"""The whole distribution of the data against replicated ones."""

from dataclasses import replace

import numpy as np

from ppc_core.arrays import Array
from ppc_core.checks.groups import split
from ppc_core.errors import InputError
from ppc_core.formatting import sentences
from ppc_core.plots import figure as styles
from ppc_core.plots import summaries
from ppc_core.plots.drawing import Layout
from ppc_core.plots.figure import Figure, Layer, Plot
from ppc_core.plots.panels import by_group, groups_note
from ppc_core.plots.summaries import axis_range, beyond, quantiles, some_replicates
from ppc_core.replicates import Replicates


def _overlay(grid: Array, curves: Array, mark: str) -> list[Layer]:
    """The first curve is the observed one."""
    series = np.arange(1, len(curves))[:, None]
    return [
        Layer(replace(styles.REPLICATED_LINES, mark=mark), x=grid, y=curves[1:], series=series),
        Layer(replace(styles.OBSERVED_LINE, mark=mark), x=grid, y=curves[0]),
    ]


def _curve_count(replicates: Replicates, by: str | None) -> int:
    return max(8, 30 // len(split(replicates.design, by)))


@Plot
def density(replicates: Replicates, by: str | None = None) -> Figure:
    """Each thin curve is one replicated data set. If the model fits, the thick observed curve could be one of them."""
    y, y_rep = replicates.y, some_replicates(replicates, _curve_count(replicates, by))
    low, high = axis_range(y, y_rep)
    margin = summaries.bandwidth(y)
    low, high = (low - margin if low < 0 else max(low - margin, 0)), high + margin

    def draw(rows: Array) -> list[Layer]:
        datasets = np.vstack([y[rows], y_rep[:, rows]])
        return _overlay(*summaries.densities(datasets, low, high, summaries.bandwidth(y[rows]) or margin), "line")

    note = sentences(beyond(y_rep, low, high), groups_note(replicates, by))
    return Figure(by_group(replicates, by, draw), replicates.design.label, "Density", note)


@Plot
def ecdf(replicates: Replicates, by: str | None = None) -> Figure:
    """The share of values at or below each point. The observed steps should stay among the replicated ones."""
    y, y_rep = replicates.y, some_replicates(replicates, _curve_count(replicates, by))
    low, high = axis_range(y, y_rep)
    grid = np.concatenate([np.linspace(low, high, 50), quantiles(y, np.linspace(0, 1, 50))])
    grid = np.unique(grid.round() if replicates.design.discrete else grid)

    def draw(rows: Array) -> list[Layer]:
        return _overlay(grid, summaries.ecdfs(np.vstack([y[rows], y_rep[:, rows]]), grid), "steps")

    note = sentences(beyond(y_rep, low, high), groups_note(replicates, by))
    return Figure(by_group(replicates, by, draw), replicates.design.label, "Share at or below", note)


def value_edges(replicates: Replicates, y_rep: Array, bins: int = 20) -> Array:
    low, high = axis_range(replicates.y, y_rep)
    discrete = replicates.design.discrete
    return summaries.bin_edges(low, high, np.ceil(low) if discrete else low, float(discrete), bins)


@Plot
def histograms(replicates: Replicates, by: str | None = None) -> Figure:
    """The observed data beside single replicates, on the same axes. Does the first panel stand out?"""
    groups = split(replicates.design, by, most=4)
    y_rep = some_replicates(replicates, 3 if by else 7)
    edges, layers = value_edges(replicates, y_rep), []
    for group, rows in groups.items():
        counts = summaries.bin_counts(np.vstack([replicates.y[rows], y_rep[:, rows]]), edges) / len(rows)
        for at, heights in enumerate(counts):
            style = replace(styles.REPLICATED_BARS, opacity=0.7) if at else styles.OBSERVED_BARS
            panel = ", ".join(filter(None, (group, f"Replicate {at}" if at else "Observed")))
            layers.append(Layer(style, x=edges[:-1], x2=edges[1:], y=0, y2=heights, panel=panel))
    note = beyond(y_rep, edges[0], edges[-1])
    return Figure(layers, replicates.design.label, "Share", note, layout=Layout(columns=4, legend=False))


@Plot
def qq(replicates: Replicates, by: str | None = None) -> Figure:
    """Sorted observations against the model's typical sorted values. About 90% should lie within the band."""
    y, y_rep = replicates.y, some_replicates(replicates, 500)
    low, high = axis_range(y, y_rep)

    def draw(rows: Array) -> list[Layer]:
        ends = np.arange(min(10, len(rows)))
        ranks = np.unique([*ends, *np.linspace(0, len(rows) - 1, 100).astype(int), *(len(rows) - 1 - ends)])
        lower, middle, upper = quantiles(np.sort(y_rep[:, rows])[:, ranks], [0.05, 0.5, 0.95]).clip(low, high)
        return [
            Layer(styles.REPLICATED_BAND, x=middle, y=lower, y2=upper),
            Layer(styles.GUIDE, x=middle[[0, -1]], y=middle[[0, -1]]),
            Layer(styles.OBSERVED_POINTS, x=middle, y=np.sort(y[rows])[ranks]),
        ]

    label, note = replicates.design.label, sentences(beyond(y_rep, low, high), groups_note(replicates, by))
    return Figure(by_group(replicates, by, draw), f"Replicated {label}", f"Observed {label}", note)


@Plot
def groups(replicates: Replicates, by: str | None = None) -> Figure:
    """Each dot is an observation. The bar below spans the middle 50% and 90% of the group's replicated values."""
    y, y_rep = replicates.y, some_replicates(replicates, 200)
    members, layers = split(replicates.design, by), []
    low, high = axis_range(y, y_rep)
    for at, rows in enumerate(members.values()):
        shown = y[rows][summaries.shown_rows(y[rows], 800 // len(members))]
        jitter = np.random.default_rng(at).uniform(-0.32, 0.12, len(shown))
        least, lower, upper, most = quantiles(y_rep[:, rows].ravel(), [0.05, 0.25, 0.75, 0.95]).clip(low, high)
        layers += [
            Layer(replace(styles.OBSERVED_POINTS, opacity=0.5), x=shown, y=at + jitter),
            Layer(styles.WIDE_INTERVAL, x=least, x2=most, y=at + 0.28, y2=at + 0.28),
            Layer(replace(styles.NARROW_INTERVAL, size=7), x=lower, x2=upper, y=at + 0.28, y2=at + 0.28),
        ]
    names = [name or "All" for name in members]
    shown_note = summaries.shown_note(sum(map(len, layers[::3])), len(y))
    return Figure(layers, replicates.design.label, "", groups_note(replicates, by) or shown_note, y_ticks=names)


@Plot
def rootogram(replicates: Replicates, by: str | None = None) -> Figure:
    """How often each count occurs, on a square-root scale. Dots should mostly fall within the 90% intervals."""
    if not replicates.design.discrete:
        raise InputError("A rootogram needs counts. For a continuous outcome, use the density or the ECDF.")
    y, y_rep = replicates.y, some_replicates(replicates)
    edges = summaries.count_edges(y, y_rep)
    centres, half = (edges[1:] + edges[:-1]) / 2, 0.42 * (edges[1] - edges[0])

    def draw(rows: Array) -> list[Layer]:
        counts = summaries.bin_counts(np.minimum(np.vstack([y[rows], y_rep[:, rows]]), centres[-1]), edges)
        lower, upper = np.sqrt(quantiles(counts[1:], [0.05, 0.95]))
        expected = counts[1:].mean(axis=0)
        tips = [f"{seen} observed, {mean:.1f} expected" for seen, mean in zip(counts[0], expected, strict=True)]
        return [
            Layer(styles.REPLICATED_BARS, x=centres - half, x2=centres + half, y=0, y2=np.sqrt(expected), tip=tips),
            Layer(replace(styles.WIDE_INTERVAL, opacity=1), x=centres, x2=centres, y=lower, y2=upper),
            Layer(styles.OBSERVED_DOTS, x=centres, y=np.sqrt(counts[0]), tip=tips),
        ]

    last = f"The last bar holds all values from {edges[-2] + 0.5:,.0f} up." * bool(
        max(y.max(), y_rep.max()) > edges[-1]
    )
    note = sentences(last, groups_note(replicates, by))
    return Figure(
        by_group(replicates, by, draw), replicates.design.label, "√ frequency", note, layout=Layout(whole_x=True)
    )
