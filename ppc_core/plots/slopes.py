"""Each group's line against its replicated lines."""

from dataclasses import replace

import numpy as np

from ppc_core.arrays import Array
from ppc_core.checks.groups import By, column, slope_columns, slopes_by
from ppc_core.errors import InputError
from ppc_core.language.categories import Categories, holds_numbers
from ppc_core.plots import figure as styles
from ppc_core.plots import summaries
from ppc_core.plots.distributions import overlay
from ppc_core.plots.drawing import Layout
from ppc_core.plots.figure import Figure, Layer, Plot
from ppc_core.plots.outcomes import Shown
from ppc_core.plots.panels import by_group, groups_note
from ppc_core.plots.scales import DATE, LINEAR
from ppc_core.plots.summaries import some_replicates
from ppc_core.replicates import Replicates

LINES, MOST_DOTS = 20, 60


@Plot
def lines(replicates: Replicates, x: str | None = None, by: By = None) -> Figure:
    """Each group's least-squares line, among those of its replicates. It should be no steeper or flatter than
    they are."""
    design = replicates.design
    summaries.require_order(replicates)
    by = by or slopes_by(design)
    if not by:
        raise InputError("A line for each group needs groups. Name them with by.")
    if x:
        column(design, x)  # which names a misspelt one
    name = next(iter(slope_columns(design, str(by), x, fewest=1)), None)
    if not name:
        raise InputError(f"No predictor varies within the groups of {by}, so they have no lines to compare.")
    values = design.data[name]
    labels = () if holds_numbers(values) else Categories.of(values).levels
    along = Categories.of(values).codes.astype(float) if labels else values.to_numpy(float)
    shown = Shown.of(replicates, some_replicates(replicates, LINES))
    datasets = np.vstack([shown.y, shown.y_rep])

    def draw(rows: Array) -> list[Layer]:
        dots = rows[summaries.shown_rows(shown.y[rows], MOST_DOTS)]
        points = Layer(replace(styles.OBSERVED_POINTS, opacity=0.5, size=18), x=along[dots], y=shown.y[dots])
        if np.ptp(along[rows]) == 0:
            return [points]
        ends, centered = np.array([along[rows].min(), along[rows].max()]), along[rows] - along[rows].mean()
        own = summaries.of_rows(datasets, rows)
        slopes = own @ centered / (centered @ centered)
        heights = own.mean(axis=1, keepdims=True) + slopes[:, None] * (ends - along[rows].mean())
        return [*overlay((ends, heights[:1]), (ends, heights[1:]), "line"), points]

    layout = Layout(columns=6, whole_x=not (along % 1).any(), x_scale=DATE if name in design.dates else LINEAR)
    layers, note = by_group(replicates, by, draw), groups_note(replicates, by)
    return Figure(layers, design.axis_label(name), shown.label, note, x_ticks=labels, layout=layout)
