"""Outcomes that are categories."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ppc_core.arrays import Array
from ppc_core.checks.groups import By, split
from ppc_core.errors import InputError
from ppc_core.plots import figure as styles
from ppc_core.plots import summaries
from ppc_core.plots.figure import Figure, Layer, Plot
from ppc_core.plots.panels import by_group, groups_note
from ppc_core.plots.summaries import quantiles, some_replicates
from ppc_core.progress import with_progress
from ppc_core.replicates import Replicates

MOST_CROSSED_GROUPS = 3


@Plot
def bars(replicates: Replicates, by: By = None) -> Figure:
    """How often each category occurs. Dots should mostly fall within the 90% intervals of the replicated counts."""
    design = replicates.design
    if not design.kind.has_categories:
        raise InputError("Bars need an ordinal or categorical outcome. For counts, use the rootogram.")
    datasets, places = np.vstack([replicates.y, some_replicates(replicates)]), np.arange(len(design.levels))

    def draw(rows: Array) -> list[Layer]:
        return count_bars(
            summaries.bin_counts(summaries.of_rows(datasets, rows), np.arange(len(places) + 1) + 0.5), places, 1
        )

    layers = by_group(replicates, by, draw)
    return Figure(layers, design.label, "Count", groups_note(replicates, by), x_ticks=design.levels)


def count_bars(
    counts: Array, centres: Array, width: float, height: Callable[[Array], Array] = np.asarray
) -> list[Layer]:
    """`counts` are (data set, bar), the observed first."""
    lower, upper = height(quantiles(counts[1:], [0.05, 0.95]))
    expected, half = counts[1:].mean(axis=0), 0.42 * width
    tips = [f"{seen} observed, {mean:.1f} expected" for seen, mean in zip(counts[0], expected, strict=True)]
    return [
        Layer(styles.REPLICATED_BARS, x=centres - half, x2=centres + half, y=0, y2=height(expected), tip=tips),
        Layer(replace(styles.WIDE_INTERVAL, opacity=1), x=centres, x2=centres, y=lower, y2=upper),
        Layer(styles.OBSERVED_DOTS, x=centres, y=height(counts[0]), tip=tips),
    ]


def by_category(replicates: Replicates, by: By, draw: Callable[[Array, int], list[Layer]]) -> list[Layer]:
    """The layers that `draw` makes from some rows and a category's code, with a panel for each group and category."""
    design = replicates.design
    return [
        layer.on(", ".join(filter(None, (f"{design.name}: {level}", group))))
        for group, rows in split(design, by, MOST_CROSSED_GROUPS).items()
        for code, level in enumerate(with_progress(design.levels, summaries.PLOTTING), 1)
        for layer in draw(rows, code)
    ]
