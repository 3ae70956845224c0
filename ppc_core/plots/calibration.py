"""Whether predicted probabilities come true as often as they say."""

from dataclasses import replace

import numpy as np

from ppc_core.arrays import Array
from ppc_core.batches import in_parts
from ppc_core.checks.groups import By
from ppc_core.errors import InputError
from ppc_core.formatting import sentences
from ppc_core.models.support import Support
from ppc_core.plots import figure as styles
from ppc_core.plots import summaries
from ppc_core.plots.categories import MOST_CROSSED_GROUPS, by_category
from ppc_core.plots.drawing import Layout
from ppc_core.plots.figure import Figure, Layer, Plot
from ppc_core.plots.panels import by_group, groups_note
from ppc_core.plots.summaries import some_replicates
from ppc_core.replicates import Replicates

CURVES = 200
BAND = replace(styles.REPLICATED_BAND, legend="95% band for the whole curve")


def _ecdf_difference(replicates: Replicates, by: By, leave_one_out: bool) -> Figure:
    values, strays = summaries.pit_values(replicates, leave_one_out), []

    def draw(rows: Array) -> list[Layer]:
        grid, lower, upper = summaries.uniform_band(len(rows))
        curve = summaries.ecdfs(values[rows][None], grid)[0]
        strays.append(bool(np.any((curve < lower - 1e-12) | (curve > upper + 1e-12))))
        at, (lower, curve, upper) = [0, *grid, 1], np.pad(np.array([lower, curve, upper]) - grid, ((0, 0), (1, 1)))
        return [
            Layer(BAND, x=at, y=lower, y2=upper),
            Layer(styles.GUIDE, x=[0, 1], y=0),
            Layer(styles.OBSERVED_LINE, x=at, y=curve),
        ]

    layers = by_group(replicates, by, draw)
    result = "Here the curve leaves the band." if any(strays) else "Here the curve stays within the band."
    note = sentences(
        f"{sum(strays)} of {len(strays)} curves leave the band." if by else result, groups_note(replicates, by)
    )
    return Figure(layers, "LOO-PIT" if leave_one_out else "PIT", "ECDF − uniform", note)


@Plot
def pit(replicates: Replicates, by: By = None) -> Figure:
    """Each observation's rank among its replicates should be uniform, which keeps the curve in the band. If it
    leaves the band going down then up, predictions are too wide; up then down, too narrow."""
    return _ecdf_difference(replicates, by, leave_one_out=False)


@Plot
def loo_pit(replicates: Replicates, by: By = None) -> Figure:
    """Like PIT, but each observation is predicted without itself, so the data are not used twice. The curve should
    stay in the band."""
    return _ecdf_difference(replicates, by, leave_one_out=True)


@Plot
def reliability(replicates: Replicates, by: By = None) -> Figure:
    """How often the event happened, against its predicted chance. The curve should stay mostly within the 90% band."""
    design, y = replicates.design, replicates.y
    if design.kind is not Support.BINARY and not design.kind.has_categories:
        raise InputError("A calibration curve needs an outcome of 0 and 1, or of categories. For others, use PIT.")
    draws = replicates.spread_out(int(np.clip(summaries.PLOT_CELLS // len(y), 40, CURVES)))
    datasets = np.vstack([y, replicates.one_step_ahead(draws)])
    if design.kind.has_categories:
        chances = _mean_chances(replicates, draws)
        layers = by_category(
            replicates,
            by,
            lambda rows, code: _curve(chances[code - 1, rows], summaries.of_rows(datasets, rows) == code),
        )
        note, layout = groups_note(replicates, by, MOST_CROSSED_GROUPS), Layout(columns=min(len(chances), 5))
        return Figure(layers, "Predicted chance", "Observed share", note, layout=layout)
    chance = _mean_chances(replicates, draws) if design.modelled else some_replicates(replicates, 2000).mean(axis=0)
    layers = by_group(replicates, by, lambda rows: _curve(chance[rows], summaries.of_rows(datasets, rows)))
    return Figure(layers, "Predicted chance", "Observed share", groups_note(replicates, by))


def _mean_chances(replicates: Replicates, draws: Array) -> Array:
    """Of the event in each row, or as (category, row)."""
    y, total = replicates.y, np.zeros(1)
    for part in in_parts(len(draws), len(y)):
        predictive = replicates.predictive(draws[part])
        chances = predictive.chances(y) if replicates.design.kind.has_categories else predictive.expected(y)
        total = total + chances.sum(axis=-2)
    return total / len(draws)


def _curve(chances: Array, happened: Array) -> list[Layer]:
    """`happened` is (data set, row), the observed first."""
    at, curves = summaries.pav(chances.round(3), happened)
    shown = np.unique(np.linspace(0, len(at) - 1, 200).astype(int))
    at, curves = at[shown], curves[:, shown]
    if len(at) == 1:  # one chance for all: give the curve some width
        at, curves = at + np.array([-0.01, 0.01]), np.repeat(curves, 2, axis=1)
    lower, upper = summaries.quantiles(curves[1:], [0.05, 0.95])
    return [
        Layer(styles.REPLICATED_BAND, x=at, y=lower, y2=upper),
        Layer(styles.GUIDE, x=[0, 1], y=[0, 1]),
        Layer(styles.OBSERVED_LINE, x=at, y=curves[0]),
    ]
