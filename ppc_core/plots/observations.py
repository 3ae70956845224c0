"""Each observation against its own predictions."""

from dataclasses import replace

import numpy as np

from ppc_core.arrays import Array
from ppc_core.checks.groups import column, numeric_columns, split
from ppc_core.errors import InputError
from ppc_core.formatting import sentences
from ppc_core.plots import figure as styles
from ppc_core.plots import summaries
from ppc_core.plots.drawing import Layout
from ppc_core.plots.figure import Figure, Layer, Plot
from ppc_core.plots.panels import by_group, groups_note
from ppc_core.plots.summaries import axis_range, beyond, quantiles, some_replicates
from ppc_core.replicates import Replicates

MOST_POINTS = 1000
FAINT_POINTS = replace(styles.OBSERVED_POINTS, opacity=0.35, size=20)


def predictor(replicates: Replicates, x: str) -> Array:
    column(replicates.design, x)
    if x not in numeric_columns(replicates.design):
        raise InputError(f"{x} cannot lie along an axis: it needs more than two different numbers, and none missing.")
    return replicates.design.data[x].to_numpy(float)


@Plot
def intervals(replicates: Replicates, by: str | None = None) -> Figure:
    """Bars span 50% and 90% of each observation's replicates. About those shares of the dots should lie within them."""
    y, y_rep = replicates.y, some_replicates(replicates, least=100)
    bounds = quantiles(y_rep, [0.05, 0.25, 0.5, 0.75, 0.95])
    low, high = axis_range(y, bounds)
    most = 150 // min(3, len(split(replicates.design, by)))

    def draw(rows: Array) -> list[Layer]:
        rows = rows[summaries.shown_rows(y[rows], most)]
        rows = rows[np.argsort(bounds[:, rows].sum(axis=0), kind="stable")]
        at, (least, lower, _, upper, largest) = np.arange(1, len(rows) + 1), bounds[:, rows].clip(low, high)
        return [
            Layer(styles.WIDE_INTERVAL, x=at, x2=at, y=least, y2=largest),
            Layer(replace(styles.NARROW_INTERVAL, size=3), x=at, x2=at, y=lower, y2=upper),
            Layer(replace(styles.OBSERVED_POINTS, opacity=1), x=at, y=y[rows]),
        ]

    layers = by_group(replicates, by, draw)
    inner, outer = (np.mean((y >= bounds[at]) & (y <= bounds[-1 - at])) for at in (1, 0))
    note = sentences(
        f"The 50% intervals hold {inner:.0%} of the observations, and the 90% intervals {outer:.0%}.",
        "Intervals of whole numbers hold more than their share." * replicates.design.discrete,
        summaries.shown_note(sum(map(len, layers[::3])), len(y)),
        summaries.count_beyond((bounds[0] < low) | (bounds[-1] > high), "intervals' ends"),
    )
    return Figure(
        layers, "Observations, in order of prediction", replicates.design.label, note, layout=Layout(whole_x=True)
    )


def _binned_means(x: Array, y: Array, y_rep: Array) -> list[Layer]:
    """The observed mean in bins along x, within the 90% band of replicated means."""
    bins = summaries.equal_count_bins(x)
    at = [x[rows].mean() for rows in bins]
    lower, upper = quantiles(np.column_stack([y_rep[:, rows].mean(axis=1) for rows in bins]), [0.05, 0.95])
    return _envelope(at, np.array([y[rows].mean() for rows in bins]), lower, upper)


def _envelope(at: list[float], observed: Array, lower: Array, upper: Array) -> list[Layer]:
    """Arrays are (curve, bin), or (bin,) for one curve."""
    series = np.arange(len(np.atleast_2d(observed)))[:, None]
    return [
        Layer(replace(styles.REPLICATED_BAND, opacity=0.35), x=at, y=lower, y2=upper, series=series),
        Layer(replace(styles.OBSERVED_LINE, size=2), x=at, y=observed, series=series),
        Layer(styles.OBSERVED_POINTS, x=at, y=observed),
    ]


def _dots(x: Array, y: Array, total: int) -> Layer:
    shown = summaries.shown_rows(y, MOST_POINTS * len(y) // total)
    return Layer(FAINT_POINTS, x=x[shown], y=y[shown])


@Plot
def ribbon(replicates: Replicates, x: str, by: str | None = None) -> Figure:
    """What the model predicts along the predictor, with the data on top. They should follow it and fill it."""
    y, y_rep, along = replicates.y, some_replicates(replicates, 400), predictor(replicates, x)
    low, high = axis_range(y, y_rep)

    def draw(rows: Array) -> list[Layer]:
        if replicates.design.kind == "binary":
            return _binned_means(along[rows], y[rows], y_rep[:, rows])
        bins = [rows[part] for part in summaries.equal_count_bins(along[rows], 25, 3)]
        at = np.array([along[part].mean() for part in bins])
        pooled = (y_rep[:, part].ravel() for part in bins)
        bands = np.array([quantiles(values, [0.05, 0.25, 0.5, 0.75, 0.95]) for values in pooled]).T.clip(low, high)
        return [
            Layer(styles.REPLICATED_BAND, x=at, y=bands[:2], y2=bands[:2:-1], series=[[0], [1]]),
            Layer(styles.REPLICATED_LINE, x=at, y=bands[2]),
            _dots(along[rows], y[rows], len(y)),
        ]

    note = "The line is the observed share in bins, and the band holds 90% of replicated shares."
    if replicates.design.kind != "binary":
        shown = summaries.shown_note(MOST_POINTS, len(y))
        note = sentences("The bands hold 50% and 90% of replicated values.", beyond(y_rep, low, high), shown)
    note = sentences(note, groups_note(replicates, by))
    return Figure(by_group(replicates, by, draw), replicates.design.axis_label(x), replicates.design.label, note)


@Plot
def residuals(replicates: Replicates, x: str | None = None, by: str | None = None) -> Figure:
    """Lines follow the residuals' 10%, 50% and 90% points (for a yes-or-no outcome, their mean). Each should stay
    in its band."""
    design, y_rep = replicates.design, some_replicates(replicates, 400)
    binary = design.kind == "binary"
    fitted = y_rep.mean(axis=0) if design.discrete else quantiles(y_rep, [0.5])[0]
    along, errors, replicated = predictor(replicates, x) if x else fitted, replicates.y - fitted, y_rep - fitted
    low, high = axis_range(errors, replicated)

    def draw(rows: Array) -> list[Layer]:
        if binary:
            return _binned_means(along[rows], errors[rows], replicated[:, rows])
        bins = [rows[part] for part in summaries.equal_count_bins(along[rows], 12, 25)]
        points = np.stack(
            [quantiles(np.vstack([errors[part], replicated[:, part]]).T, [0.1, 0.5, 0.9]) for part in bins], -1
        )
        lower, upper = quantiles(points[:, 1:].swapaxes(0, 1), [0.05, 0.95]).clip(low, high)
        at = [along[part].mean() for part in bins]
        return [_dots(along[rows], errors[rows], len(errors)), *_envelope(at, points[:, 0], lower, upper)]

    note = sentences(summaries.shown_note(MOST_POINTS, len(errors)) * (not binary), groups_note(replicates, by))
    x_title = design.axis_label(x) if x else f"Fitted {design.label}"
    return Figure(by_group(replicates, by, draw), x_title, f"Residual {design.label}", note)
