"""Rows that are a sequence in time."""

from dataclasses import replace

import numpy as np

from ppc_core.arrays import Array
from ppc_core.batches import in_parts
from ppc_core.checks.groups import By, split
from ppc_core.errors import InputError
from ppc_core.formatting import sentences
from ppc_core.models.distribution import TINY
from ppc_core.plots import figure as styles
from ppc_core.plots import summaries
from ppc_core.plots.drawing import Layout
from ppc_core.plots.figure import Figure, Layer, Plot
from ppc_core.plots.outcomes import Shown
from ppc_core.plots.panels import by_group, groups_note
from ppc_core.plots.scales import Wanted
from ppc_core.plots.summaries import quantiles, some_replicates
from ppc_core.replicates import Replicates

LONGEST_SHOWN, REPLICATES_SHOWN, MOST_SERIES_GROUPS = 400, 3, 3
MOST_LAGS = 20


def _earlier(replicates: Replicates, rows: Array) -> Array:
    """For each of these rows, the place among them of the one before it in its series; or −1."""
    if replicates.design.series is None:
        return np.arange(len(rows)) - 1
    places = np.full(len(replicates.y) + 1, -1)
    places[rows] = np.arange(len(rows))
    return places[replicates.design.series[rows]]


def _in_series(earlier: Array) -> tuple[Array, Array]:
    """Each row's series, named by its first row, and its step in it."""
    first, steps = np.where(earlier < 0, np.arange(len(earlier)), earlier), (earlier >= 0).astype(int)
    while (first[first] != first).any():  # each round doubles how far back a row has looked
        first, steps = first[first], steps + steps[first]
    return first, steps


@Plot
def series(replicates: Replicates, by: By = None, scale: Wanted = None) -> Figure:
    """The observed series beside replicated ones. Compare their rhythm and swings, not their values one by one."""
    summaries.require_order(replicates)
    shown = Shown.of(replicates, some_replicates(replicates, REPLICATES_SHOWN), scale)
    low, high = shown.scale.limits(shown.y, shown.y_rep)
    layers, count = [], 0
    for group, rows in split(replicates.design, by, MOST_SERIES_GROUPS).items():
        first, steps = _in_series(_earlier(replicates, rows))
        kept = np.lexsort([steps, first])[:LONGEST_SHOWN]
        count += len(kept)
        for at, values in enumerate(np.vstack([shown.y, shown.y_rep])[:, rows[kept]]):
            style = replace(styles.REPLICATED_LINE if at else styles.OBSERVED_LINE, size=1.5)
            panel = ", ".join(filter(None, (group, f"Replicate {at}" if at else "Observed")))
            layers.append(Layer(style, x=steps[kept] + 1, y=values.clip(low, high), series=first[kept], panel=panel))
    cut = "Lines are cut where they run beyond the axis." if ((shown.y_rep < low) | (shown.y_rep > high)).any() else ""
    note = sentences(summaries.shown_note(count, len(shown.y)), cut)
    layout = Layout(columns=REPLICATES_SHOWN + 1 if by else 2, legend=False, whole_x=True, y_scale=shown.scale)
    return Figure(layers, "Step", shown.label, note, layout=layout)


def _rows_by_lag(earlier: Array) -> list[Array]:
    """For each lag on show, the place of the row that lies so far before each; or −1."""
    sources, source = list[Array](), earlier
    while (source >= 0).any() and len(sources) < min(MOST_LAGS, max(1, len(earlier) // 4)):
        sources.append(source)
        source = np.append(earlier, -1)[source]
    return sources


def _autocorrelations(datasets: Array, sources: list[Array]) -> Array:
    """(data set, lag)"""
    centered = datasets - datasets.mean(axis=1, keepdims=True)
    centered /= np.maximum(np.abs(centered).max(axis=1, keepdims=True), TINY)  # so that squares stay finite
    padded = np.pad(centered, ((0, 0), (0, 1)))
    products = [np.vecdot(centered, padded.take(source, axis=1)) for source in sources]
    return np.transpose(products) / np.maximum(np.vecdot(centered, centered), TINY)[:, None]


@Plot
def autocorrelations(replicates: Replicates, by: By = None) -> Figure:
    """How much each value resembles those some steps before it. The dots should stay within the replicates' 90%
    band."""
    summaries.require_order(replicates)
    datasets = np.vstack([replicates.y, some_replicates(replicates, 400, 100)])

    def draw(rows: Array) -> list[Layer]:
        sources = _rows_by_lag(_earlier(replicates, rows))
        if not sources:
            return []
        parts = in_parts(len(datasets), len(rows))
        values = np.vstack([_autocorrelations(summaries.of_rows(datasets[part], rows), sources) for part in parts])
        lags, (lower, middle, upper) = np.arange(1, len(sources) + 1), quantiles(values[1:], [0.05, 0.5, 0.95])
        return [
            Layer(styles.REPLICATED_BAND, x=lags, y=lower, y2=upper),
            Layer(styles.REPLICATED_LINE, x=lags, y=middle),
            Layer(styles.GUIDE, x=lags[[0, -1]], y=0),
            Layer(replace(styles.OBSERVED_LINE, size=1.5), x=lags, y=values[0]),
            Layer(styles.OBSERVED_DOTS, x=lags, y=values[0]),
        ]

    layers = by_group(replicates, by, draw)
    if not layers:
        raise InputError(f"Within each {by}, no row follows another. Do not split this plot.")
    return Figure(layers, "Lag", "Autocorrelation", groups_note(replicates, by), layout=Layout(whole_x=True))
