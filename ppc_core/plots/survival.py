"""Censored times."""

import numpy as np

from ppc_core.arrays import Array
from ppc_core.checks.groups import By
from ppc_core.errors import InputError
from ppc_core.models.censoring import LEFT, RIGHT, kaplan_meier
from ppc_core.plots import summaries
from ppc_core.plots.distributions import curve_count, overlay
from ppc_core.plots.drawing import Layout
from ppc_core.plots.figure import Figure, Layer, Plot
from ppc_core.plots.panels import by_group, groups_note
from ppc_core.plots.summaries import some_replicates
from ppc_core.progress import report_progress
from ppc_core.replicates import Replicates

GRID_POINTS = 120


def is_right_censored(replicates: Replicates) -> bool:
    censoring = replicates.design.censoring
    return bool(censoring and LEFT not in censoring.censored)


@Plot
def survival(replicates: Replicates, by: By = None) -> Figure:
    """Kaplan–Meier curves of the data and of replicates that are censored alike. The thick one should run among the
    thin ones."""
    censoring, y = replicates.design.censoring, replicates.y
    if not censoring or not is_right_censored(replicates):
        raise InputError("Kaplan–Meier curves need an outcome that is censored on the right only. Use the ECDF.")
    datasets = np.vstack([y, some_replicates(replicates, curve_count(replicates, by))])
    is_event = censoring.of(datasets) != RIGHT
    start = min(0, y.min())
    grid = np.union1d(
        np.linspace(start, y.max(), GRID_POINTS // 2), summaries.quantiles(y, np.linspace(0, 1, GRID_POINTS // 2))
    )

    def draw(rows: Array) -> list[Layer]:
        curves: list[Array] = []
        for times, events in zip(datasets, is_event, strict=True):
            at, surviving = kaplan_meier(times[rows], events[rows])
            report_progress(len(curves) / len(datasets), summaries.PLOTTING)
            curves.append(np.append(1, surviving)[np.searchsorted(at, grid, side="right")])
        shown = grid <= y[rows].max()
        return overlay(
            (grid[shown], np.array(curves[:1])[:, shown]), (grid[shown], np.array(curves[1:])[:, shown]), "steps"
        )

    layers, layout = by_group(replicates, by, draw), Layout(whole_x=replicates.design.discrete)
    return Figure(layers, replicates.design.label, "Share surviving", groups_note(replicates, by), layout=layout)
