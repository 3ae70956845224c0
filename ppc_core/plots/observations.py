"""Each observation against its own predictions."""

from dataclasses import replace

import numpy as np

from ppc_core.arrays import Array
from ppc_core.checks.groups import By, split
from ppc_core.formatting import sentences
from ppc_core.models.support import Support
from ppc_core.plots import figure as styles
from ppc_core.plots import summaries
from ppc_core.plots.categories import MOST_CROSSED_GROUPS, by_category
from ppc_core.plots.drawing import Layout
from ppc_core.plots.figure import Figure, Layer, Plot
from ppc_core.plots.outcomes import Shown, predictor, predictor_scale
from ppc_core.plots.panels import by_group, groups_note
from ppc_core.plots.scales import Scale, Wanted, choose_scale
from ppc_core.plots.summaries import (
    PLOTTING,
    axis_range,
    beyond,
    of_rows,
    prediction_bounds,
    quantiles,
    some_replicates,
)
from ppc_core.progress import with_progress
from ppc_core.replicates import Replicates

MOST_POINTS = 1000
MOST_UNBINNED = 40  # values of a predictor that each get their own stretch of ribbon
TAIL_VALUES = 20_000  # enough to tell where the outer thousandth begins
LEVELS = [0.05, 0.25, 0.5, 0.75, 0.95]
BINNED_NOTE = "The line is the observed share in bins, and the band holds 90% of replicated shares."
FAINT_POINTS = replace(styles.OBSERVED_POINTS, opacity=0.45, size=24)
SOLID_POINTS = replace(styles.OBSERVED_POINTS, opacity=1, size=36)


@Plot
def intervals(replicates: Replicates, by: By = None, scale: Wanted = None) -> Figure:
    """Bars span 50% and 90% of each observation's replicates. About those shares of the dots should lie within them."""
    shown = Shown.of(replicates, some_replicates(replicates, least=100), scale)
    y, bounds = shown.y, prediction_bounds(shown.y_rep, LEVELS)
    low, high = shown.scale.limits(y, bounds)
    most = 150 // min(3, len(split(replicates.design, by)))

    def draw(rows: Array) -> list[Layer]:
        rows = rows[summaries.shown_rows(y[rows], most)]
        rows = rows[np.argsort(bounds[:, rows].sum(axis=0), kind="stable")]
        at, (least, lower, _, upper, largest) = np.arange(1, len(rows) + 1), bounds[:, rows].clip(low, high)
        return [
            Layer(styles.WIDE_INTERVAL, x=at, x2=at, y=least, y2=largest),
            Layer(replace(styles.NARROW_INTERVAL, size=3), x=at, x2=at, y=lower, y2=upper),
            Layer(SOLID_POINTS, x=at, y=y[rows]),
        ]

    layers = by_group(replicates, by, draw)
    inner, outer = (np.mean((y >= bounds[at]) & (y <= bounds[-1 - at])) for at in (1, 0))
    note = sentences(
        f"The 50% intervals hold {inner:.0%} of the observations, and the 90% intervals {outer:.0%}.",
        "Intervals of counts hold more than their share." if replicates.design.discrete else "",
        summaries.shown_note(sum(map(len, layers[::3])), len(y)),
        summaries.count_beyond((bounds[0] < low) | (bounds[-1] > high), "intervals' ends"),
    )
    layout = Layout(whole_x=True, y_scale=shown.scale)
    return Figure(layers, "Observations, in order of prediction", shown.label, note, layout=layout)


def _binned_means(x: Array, y: Array, y_rep: Array) -> list[Layer]:
    """The observed mean in bins along x, within the 90% band of replicated means."""
    bins = summaries.equal_count_bins(x, 12, 30)
    lower, upper = quantiles(np.column_stack([of_rows(y_rep, rows).mean(axis=1) for rows in bins]), [0.05, 0.95])
    return _envelope(x, bins, np.array([y[rows].mean() for rows in bins]), lower, upper)


def _envelope(x: Array, bins: list[Array], observed: Array, lower: Array, upper: Array) -> list[Layer]:
    """Arrays are (curve, bin), or (bin,) for one curve. The outer bins' bands reach to the ends of x."""
    at, series = [np.median(x[rows]) for rows in bins], np.arange(len(np.atleast_2d(observed)))[:, None]
    to_ends = [0, *range(len(bins)), -1]
    band = {"x": [x.min(), *at, x.max()], "y": lower[..., to_ends], "y2": upper[..., to_ends]}
    return [
        Layer(replace(styles.REPLICATED_BAND, opacity=0.35), **band, series=series),
        Layer(replace(styles.OBSERVED_LINE, size=2), x=at, y=observed, series=series),
        Layer(styles.OBSERVED_POINTS, x=at, y=observed),
    ]


def _some_of(rows: Array, y: Array) -> Array:
    """This panel's part of the dots that a figure can hold."""
    return rows[summaries.shown_rows(y[rows], MOST_POINTS * len(rows) // len(y))]


def _bands(x: Array, y_rep: Array, scale: Scale) -> tuple[Array, Array]:
    """Places along x, from end to end, and the replicates' quantiles there as (level, place)."""
    distinct = np.unique(x)
    if len(distinct) <= MOST_UNBINNED:
        at_each = (of_rows(y_rep, np.flatnonzero(x == value)) for value in distinct)
        return distinct, np.transpose([quantiles(values.ravel(), LEVELS) for values in at_each])
    bins, places = summaries.equal_count_bins(x, 25, 3), scale.forward(y_rep)
    at, in_bins = np.array([x[rows].mean() for rows in bins]), [of_rows(places, rows) for rows in bins]
    # The trend within a bin is taken out, or it would widen the band. It also carries the band to the ends.
    usual = quantiles(places[: 1 + TAIL_VALUES // len(x)].ravel(), [0.001, 0.999])
    slopes = np.gradient([values.clip(*usual).mean() for values in with_progress(in_bins, PLOTTING)], at)
    bands = np.transpose(
        [
            quantiles((values - slope * (x[rows] - centre)).ravel(), LEVELS)
            for values, rows, slope, centre in zip(with_progress(in_bins, PLOTTING), bins, slopes, at, strict=True)
        ]
    )
    first, last = (bands[:, end] + slopes[end] * (distinct[end] - at[end]) for end in (0, -1))
    bands = np.column_stack([first, bands, last]).clip(places.min(), places.max())
    return np.array([distinct[0], *at, distinct[-1]]), scale.back(bands)


def _shares_along(replicates: Replicates, x: str, by: By) -> Figure:
    y, y_rep, along = replicates.y, some_replicates(replicates, 400, 100), predictor(replicates, x)
    layers = by_category(
        replicates, by, lambda rows, code: _binned_means(along[rows], y[rows] == code, of_rows(y_rep, rows) == code)
    )
    note = sentences(BINNED_NOTE, groups_note(replicates, by, MOST_CROSSED_GROUPS))
    layout = Layout(x_scale=predictor_scale(replicates, x), columns=min(len(replicates.design.levels), 5))
    return Figure(layers, replicates.design.axis_label(x), "Share", note, layout=layout)


@Plot
def ribbon(replicates: Replicates, x: str, by: By = None, scale: Wanted = None) -> Figure:
    """What the model predicts along the predictor, with the data on top. They should follow it and fill it."""
    if replicates.design.kind.has_categories:
        return _shares_along(replicates, x, by)
    binary = replicates.design.kind is Support.BINARY
    # A band of shares rests on one value from each replicate, and the others on thousands.
    y_rep = some_replicates(replicates, 400, 100) if binary else some_replicates(replicates, 400)
    shown = Shown.of(replicates, y_rep, "linear" if binary else scale)
    y, y_rep, along = shown.y, shown.y_rep, predictor(replicates, x)
    own_low, own_middle, own_high = prediction_bounds(y_rep, [0.05, 0.5, 0.95])
    low, high = shown.scale.limits(np.append(y, own_middle), y_rep)
    missed, x_scale = (y < own_low) | (y > own_high), predictor_scale(replicates, x)
    on_show = np.concatenate(list(split(replicates.design, by).values()))

    def draw(rows: Array) -> list[Layer]:
        if binary:
            return _binned_means(along[rows], y[rows], of_rows(y_rep, rows))
        at, bands = _bands(x_scale.forward(along[rows]), of_rows(y_rep, rows), shown.scale)
        at, bands, dots = x_scale.back(at), bands.clip(low, high), _some_of(rows, y)
        return [
            Layer(styles.REPLICATED_BAND, x=at, y=bands[:2], y2=bands[:2:-1], series=[[0], [1]]),
            Layer(styles.REPLICATED_LINE, x=at, y=bands[2]),
            Layer(FAINT_POINTS, x=along[dots[~missed[dots]]], y=y[dots[~missed[dots]]]),
            Layer(SOLID_POINTS, x=along[dots[missed[dots]]], y=y[dots[missed[dots]]]),
        ]

    note = BINNED_NOTE
    if not binary:
        note = sentences(
            "The bands hold 50% and 90% of replicated values.",
            f"{missed[on_show].sum():,} of {len(on_show):,} observations, the solid dots, miss their own 90% interval.",
            beyond(y_rep, low, high),
            summaries.shown_note(MOST_POINTS, len(y)),
        )
    layers, note = by_group(replicates, by, draw), sentences(note, groups_note(replicates, by))
    layout = Layout(x_scale=x_scale, y_scale=shown.scale)
    return Figure(layers, replicates.design.axis_label(x), shown.label, note, layout=layout)


@Plot
def residuals(replicates: Replicates, x: str | None = None, by: By = None) -> Figure:
    """Lines follow the residuals' 10%, 50% and 90% points (for a yes-or-no outcome, their mean). Each should stay
    in its band."""
    summaries.require_order(replicates)
    design, draws = (
        replicates.design,
        replicates.spread_out(int(np.clip(summaries.PLOT_CELLS // len(replicates.y), 100, 400))),
    )
    shown = Shown.of(replicates, summaries.finite(replicates.one_step_ahead(draws)))
    fitted = shown.y_rep.mean(axis=0) if design.discrete else quantiles(shown.y_rep, [0.5])[0]
    along = predictor(replicates, x) if x else fitted
    # Raw residuals of counts form stripes, and those of long-tailed values a few far dots.
    if (
        design.kind in (Support.COUNT, Support.ORDINAL, Support.NON_NEGATIVE)
        or design.censoring
        or choose_scale(None, shown.y, shown.y_rep).is_bent
    ):
        errors, y_title = summaries.quantile_residuals(shown.y, shown.y_rep), "Quantile residual"
        meaning = (
            "A quantile residual is the share of a value's replicates that lie below it, with ties broken at random. "
            "If the model fits, these spread evenly from 0 to 1."
        )
    else:
        errors, y_title, meaning = np.vstack([shown.y, shown.y_rep]), f"Residual {shown.label}", ""
        errors -= fitted
    low, high = axis_range(errors[0], errors[1:])

    def draw(rows: Array) -> list[Layer]:
        if design.kind == "binary":
            return _binned_means(along[rows], errors[0, rows], of_rows(errors[1:], rows))
        bins, dots = summaries.equal_count_bins(along[rows], 12, 25), _some_of(rows, errors[0])
        points = np.stack([quantiles(of_rows(errors, rows[part]).T, [0.1, 0.5, 0.9]) for part in bins], -1)
        lower, upper = quantiles(points[:, 1:].swapaxes(0, 1), [0.05, 0.95]).clip(low, high)
        envelope = _envelope(along[rows], bins, points[:, 0], lower, upper)
        return [Layer(FAINT_POINTS, x=along[dots], y=errors[0, dots]), *envelope]

    thinned = "" if design.kind == "binary" else summaries.shown_note(MOST_POINTS, len(along))
    note = sentences(meaning, thinned, groups_note(replicates, by))
    x_title = design.axis_label(x) if x else f"Fitted {shown.label}"
    layout = Layout(x_scale=predictor_scale(replicates, x) if x else choose_scale(None, fitted))
    return Figure(by_group(replicates, by, draw), x_title, y_title, note, layout=layout)
