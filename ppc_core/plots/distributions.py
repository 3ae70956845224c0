"""The whole distribution of the data against replicated ones."""

from dataclasses import replace

import numpy as np

from ppc_core.arrays import Array
from ppc_core.checks.groups import By, split
from ppc_core.errors import InputError, listing
from ppc_core.formatting import number, sentences
from ppc_core.plots import figure as styles
from ppc_core.plots import summaries
from ppc_core.plots.categories import count_bars
from ppc_core.plots.drawing import Layout
from ppc_core.plots.figure import Figure, Layer, Plot
from ppc_core.plots.outcomes import Shown
from ppc_core.plots.panels import by_group, groups_note
from ppc_core.plots.scales import LINEAR, Scale, Wanted, choose_scale
from ppc_core.plots.summaries import beyond, of_rows, quantiles, some_replicates
from ppc_core.replicates import Replicates

MOST_HISTOGRAM_GROUPS = 4
GROUP_HEIGHT = 28  # pixels


def overlay(observed: tuple[Array, Array], replicated: tuple[Array, Array], mark: str) -> list[Layer]:
    """Each is a grid and curves over it."""
    series = np.arange(len(replicated[1]))[:, None] + 1
    return [
        Layer(replace(styles.REPLICATED_LINES, mark=mark), x=replicated[0], y=replicated[1], series=series),
        Layer(replace(styles.OBSERVED_LINE, mark=mark), x=observed[0], y=observed[1]),
    ]


def curve_count(replicates: Replicates, by: By) -> int:
    return max(8, 30 // len(split(replicates.design, by)))


@Plot
def density(replicates: Replicates, by: By = None, scale: Wanted = None) -> Figure:
    """Each thin curve is one replicated data set. If the model fits, the thick observed curve could be one of them."""
    y_rep = some_replicates(replicates, curve_count(replicates, by))
    axis = choose_scale(scale, replicates.y, y_rep)
    y, y_rep = axis.forward(replicates.y), axis.forward(y_rep)
    least, most = axis.forward(summaries.natural_bounds(replicates.y)) if replicates.y.min() >= 0 else (-np.inf, np.inf)
    far = summaries.far_out(y)
    margin = summaries.bandwidth(y[~far]) or 1.0

    def span(values: Array, others: Array) -> tuple[float, float]:
        low, high = summaries.axis_range(values, others)
        low = low - margin if low < least else max(low - margin, least)
        return low, high + margin if high > most else min(high + margin, most)

    def curves(datasets: Array, low: float, high: float) -> tuple[Array, Array]:
        width = float(np.median([summaries.bandwidth(each) for each in datasets[:5]])) or margin
        grid, heights = summaries.densities(datasets, low, high, width, (least, most))
        return axis.back(grid), heights

    low, high = span(y[~far], y_rep)
    # The data get a grid of their own, since replicates far wider than they are would leave it too coarse.
    own = span(y[~far], y[~far])
    own = max(low, own[0] - 2 * margin), min(high, own[1] + 2 * margin)

    def draw(rows: Array) -> list[Layer]:
        return overlay(curves(y[None, rows], *own), curves(of_rows(y_rep, rows), low, high), "line")

    unseen = replicates.y[(y < low) | (y > high)]
    outliers = f"Observed values beyond the axis: {listing(map(number, np.sort(unseen)), 5)}." if len(unseen) else ""
    note = sentences(outliers, beyond(y_rep, low, high), groups_note(replicates, by))
    y_title = "Density on this scale" if axis.is_bent else "Density"
    return Figure(by_group(replicates, by, draw), replicates.design.label, y_title, note, layout=Layout(x_scale=axis))


@Plot
def ecdf(replicates: Replicates, by: By = None, scale: Wanted = None) -> Figure:
    """The share of values at or below each point. The observed steps should stay among the replicated ones."""
    y, y_rep, design = replicates.y, some_replicates(replicates, curve_count(replicates, by)), replicates.design
    axis = choose_scale(scale, y, y_rep)
    low, high = axis.limits(y, y_rep)
    even = axis.back(np.linspace(axis.forward(low), axis.forward(high), 50))
    grid = np.concatenate([even, quantiles(y, np.linspace(0, 1, 50))])
    grid = np.unique(grid.round() if design.discrete else grid)

    def draw(rows: Array) -> list[Layer]:
        observed, replicated = (summaries.ecdfs(of_rows(each, rows), grid) for each in (y[None], y_rep))
        return overlay((grid, observed), (grid, replicated), "steps")

    note = sentences(beyond(y_rep, low, high), groups_note(replicates, by))
    layout = Layout(whole_x=design.discrete, x_scale=axis)
    return Figure(by_group(replicates, by, draw), design.label, "Share at or below", note, layout=layout)


def value_edges(y: Array, y_rep: Array, is_whole: bool, axis: Scale = LINEAR, bins: int = 20) -> Array:
    """Even on the axis, as places on it."""
    low, high = summaries.axis_range(axis.forward(y), axis.forward(y_rep))
    if is_whole and not axis.is_bent:
        return summaries.bin_edges(low, high, np.ceil(low), 1, bins)
    return summaries.bin_edges(low, high, low, 0, bins)


@Plot
def histograms(replicates: Replicates, by: By = None, scale: Wanted = None) -> Figure:
    """The observed data beside single replicates, on the same axes. Does the first panel stand out?"""
    design, y_rep = replicates.design, some_replicates(replicates, 3 if by else 7)
    axis, layers = choose_scale(scale, replicates.y, y_rep), []
    places = value_edges(replicates.y, y_rep, design.discrete, axis)
    edges, datasets = axis.back(places), axis.forward(np.vstack([replicates.y, y_rep]))
    for group, rows in split(design, by, MOST_HISTOGRAM_GROUPS).items():
        for at, heights in enumerate(summaries.bin_counts(of_rows(datasets, rows), places) / len(rows)):
            style = replace(styles.REPLICATED_BARS, opacity=0.7) if at else styles.OBSERVED_BARS
            panel = ", ".join(filter(None, (group, f"Replicate {at}" if at else "Observed")))
            layers.append(Layer(style, x=edges[:-1], x2=edges[1:], y=0, y2=heights, panel=panel))
    note = sentences(beyond(datasets[1:], places[0], places[-1]), groups_note(replicates, by, MOST_HISTOGRAM_GROUPS))
    layout = Layout(columns=4, legend=False, whole_x=design.discrete, x_scale=axis)
    return Figure(layers, design.label, "Share", note, layout=layout)


@Plot
def qq(replicates: Replicates, by: By = None, scale: Wanted = None) -> Figure:
    """Sorted observations against the model's typical sorted values. About 90% should lie within the band."""
    y, y_rep = replicates.y, some_replicates(replicates, 500)
    axis, cut = choose_scale(scale, y, y_rep), []

    def draw(rows: Array) -> list[Layer]:
        ends = np.arange(min(10, len(rows)))
        ranks = np.unique([*ends, *np.linspace(0, len(rows) - 1, 100).astype(int), *(len(rows) - 1 - ends)])
        observed, band = np.sort(y[rows])[ranks], quantiles(np.sort(of_rows(y_rep, rows))[:, ranks], [0.05, 0.5, 0.95])
        middle = band[1]
        # The axes hold every point. Only the band's outer edge may run past them.
        lower, _, upper = within = band.clip(*axis.limits(np.append(y, middle), band))
        cut.append((within != band).any())
        return [
            Layer(styles.REPLICATED_BAND, x=middle, y=lower, y2=upper),
            Layer(styles.GUIDE, x=middle[[0, -1]], y=middle[[0, -1]]),
            Layer(styles.OBSERVED_POINTS, x=middle, y=observed),
        ]

    layers, label = by_group(replicates, by, draw), replicates.design.label
    note = sentences("The band goes on beyond the axis." if any(cut) else "", groups_note(replicates, by))
    layout = Layout(whole_x=replicates.design.discrete, x_scale=axis, y_scale=axis)
    return Figure(layers, f"Replicated {label}", f"Observed {label}", note, layout=layout)


@Plot
def groups(replicates: Replicates, by: By = None, scale: Wanted = None) -> Figure:
    """Each dot is an observation. The bar below spans the middle 50% and 90% of the group's replicated values."""
    shown = Shown.of(replicates, some_replicates(replicates, 200), scale)
    y, members, layers = shown.y, split(replicates.design, by), []
    low, high = shown.scale.limits(y, shown.y_rep)
    for at, rows in enumerate(members.values()):
        dots = y[rows][summaries.shown_rows(y[rows], max(20, 800 // len(members)))]
        jitter = np.random.default_rng(at).uniform(-0.34, -0.02, len(dots))
        least, lower, upper, most = quantiles(of_rows(shown.y_rep, rows).ravel(), [0.05, 0.25, 0.75, 0.95]).clip(
            low, high
        )
        layers += [
            Layer(styles.WIDE_INTERVAL, x=least, x2=most, y=at + 0.26, y2=at + 0.26),
            Layer(replace(styles.NARROW_INTERVAL, size=6), x=lower, x2=upper, y=at + 0.26, y2=at + 0.26),
            Layer(replace(styles.OBSERVED_POINTS, opacity=0.5), x=dots, y=at + jitter),
        ]
    note = groups_note(replicates, by) or summaries.shown_note(sum(map(len, layers[2::3])), len(y))
    layout = Layout(least_height=100 + GROUP_HEIGHT * len(members), whole_x=shown.is_whole, x_scale=shown.scale)
    return Figure(layers, shown.label, "", note, y_ticks=[name or "All" for name in members], layout=layout)


@Plot
def rootogram(replicates: Replicates, by: By = None) -> Figure:
    """How often each count occurs, on a square-root scale. Dots should mostly fall within the 90% intervals."""
    if not replicates.design.discrete:
        raise InputError("A rootogram needs counts. For a continuous outcome, use the density or the ECDF.")
    y, y_rep = replicates.y, some_replicates(replicates)
    edges = summaries.count_edges(y, y_rep)
    centres = (edges[1:] + edges[:-1]) / 2

    def draw(rows: Array) -> list[Layer]:
        counts = summaries.bin_counts(np.minimum(np.vstack([y[rows], of_rows(y_rep, rows)]), centres[-1]), edges)
        return count_bars(counts, centres, edges[1] - edges[0], np.sqrt)

    last = ""
    if max(y.max(), y_rep.max()) > edges[-1]:
        last = f"The last bar holds all values from {edges[-2] + 0.5:,.0f} up."
    note = sentences(last, groups_note(replicates, by))
    return Figure(
        by_group(replicates, by, draw), replicates.design.label, "√ frequency", note, layout=Layout(whole_x=True)
    )
