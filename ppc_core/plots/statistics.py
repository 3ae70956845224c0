"""A statistic's replicated values against the observed one."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ppc_core.arrays import Array
from ppc_core.checks.checking import check, compare_within, on_the_data
from ppc_core.checks.groups import By, split
from ppc_core.checks.result import Check
from ppc_core.checks.statistics import StatisticLike, as_statistic
from ppc_core.errors import InputError
from ppc_core.formatting import sentences
from ppc_core.plots import figure as styles
from ppc_core.plots import summaries
from ppc_core.plots.drawing import Layout, Style
from ppc_core.plots.figure import NEUTRAL, OTHER, REPLICATED, Figure, Layer, Plot
from ppc_core.plots.panels import groups_note
from ppc_core.plots.scales import LINEAR, Scale, Wanted, choose_scale
from ppc_core.plots.summaries import axis_range, count_beyond
from ppc_core.replicates import Replicates

LOWER = Style("rect", f"{REPLICATED}77", "Lower")
HIGHER = Style("rect", REPLICATED, "Higher (p is their share)")
TIED = Style("rect", OTHER, "Tied (count half)")
SCATTER_POINTS = 1000


def axis_title(found: Check) -> str:
    label = found.statistic.label
    return (
        f"{label}, replicated − observed"
        if found.is_discrepancy
        else f"{label} ({found.units})"
        if found.units
        else label
    )


def against_reference(found: Check) -> tuple[Array, float]:
    """Values for a histogram and the line to compare them with: for a discrepancy, the differences and 0."""
    with np.errstate(invalid="ignore"):
        return (
            (found.replicated - found.observed, 0.0)
            if found.is_discrepancy
            else (found.replicated, float(found.observed))
        )


def edges_for(found: Check, bins: int = 36, limits: tuple[float, float] | None = None, axis: Scale = LINEAR) -> Array:
    """Even on the axis. They and `limits` are places on it."""
    values, reference = map(axis.forward, against_reference(found))
    low, high = limits or axis_range(reference, values)
    step = 0 if axis.is_bent else summaries.value_step(np.append(values, reference))
    if not step and found.p_equal >= 0.5:
        step = (high - low) / bins  # which puts the ties in the middle of a bin
    return summaries.bin_edges(low, high, float(reference), step, bins)


def reference_layers(found: Check, suffix: str = "") -> list[Layer]:
    _, reference = against_reference(found)
    text = "same as observed" if found.is_discrepancy else f"observed {found.observed_text}"
    return [
        Layer(replace(styles.OBSERVED_RULE, legend=""), x=reference),
        Layer(styles.OBSERVED_LABEL, x=reference, text=text + suffix),
    ]


def _bars(found: Check, edges: Array, axis: Scale) -> list[Layer]:
    """Stacked, since a bin may hold both tied and higher values."""
    values, reference = map(axis.forward, against_reference(found))
    layers, floor, gap = [], np.zeros(len(edges) - 1), 0.04 * (edges[1] - edges[0])
    left, right = axis.back(edges[:-1] + gap), axis.back(edges[1:] - gap)
    for style, score in ((LOWER, 0), (TIED, 0.5), (HIGHER, 1)):
        counts = summaries.bin_counts(values[found.scores == score][None], edges)[0]
        used, tops = counts > 0, floor + counts
        if style is not TIED or used.any():
            layers.append(Layer(style, x=left[used], x2=right[used], y=floor[used], y2=tops[used]))
        floor = tops
    room = 0.07 * (edges[-1] - edges[0]) * np.array([-1, 1])  # for the observed value's label
    frame = Layer(styles.FRAME, x=axis.back(reference + room), y=[0, max(floor.max(), 1) * 1.03])
    return [*layers, frame, *reference_layers(found)]


def histogram_of(checks: Mapping[str, Check], scale: Wanted = None) -> Figure:
    """One panel for each check; a single check under the name "" fills the figure."""
    first = next(iter(checks.values()))
    replicated, references = zip(*map(against_reference, checks.values()), strict=True)
    if not scale and (first.is_discrepancy or any((values < 0).any() for values in replicated)):
        scale = "linear"
    axis = choose_scale(scale, np.array(references), *replicated)
    ranges = [axis_range(*map(axis.forward, pair)) for pair in zip(references, replicated, strict=True)]
    limits = (float(np.min(ranges)), float(np.max(ranges)))
    layers, outside = [], []
    for (name, found), values in zip(checks.items(), map(axis.forward, replicated), strict=True):
        edges = edges_for(found, 36 if len(checks) < 3 else 24, limits, axis)
        layers += [layer.on(name and f"p {found.p_relation} · {name}") for layer in _bars(found, edges, axis)]
        outside.append((values < edges[0]) | (values > edges[-1]))
    whole = bool(np.all(first.replicated == np.round(first.replicated))) and not first.is_discrepancy
    note = count_beyond(np.concatenate(outside), "replicates")
    return Figure(layers, axis_title(first), "Replicates", note, layout=Layout(whole_x=whole, x_scale=axis))


def scatter_of(found: Check) -> Figure:
    shown = summaries.at_most(SCATTER_POINTS, len(found.replicated))
    realised, replicated = np.broadcast_to(found.observed, found.replicated.shape)[shown], found.replicated[shown]
    ranges = [
        axis_range(np.median(finite), finite)
        for values in (realised, replicated)
        if len(finite := values[np.isfinite(values)])
    ]
    low, high = (float(np.min(ranges)), float(np.max(ranges))) if ranges else (0, 1)
    inside = (np.minimum(realised, replicated) >= low) & (np.maximum(realised, replicated) <= high)
    above = found.scores[shown] == 1
    layers = [
        Layer(
            replace(style, mark="point", size=22, opacity=0.7), x=realised[inside & side], y=replicated[inside & side]
        )
        for style, side in ((replace(LOWER, colour=NEUTRAL), ~above), (HIGHER, above))
    ]
    layers.append(Layer(replace(styles.GUIDE, colour=styles.OBSERVED, size=2), x=[low, high], y=[low, high]))
    label = found.statistic.label
    return Figure(layers, f"{label} of the observed data", "Of the replicate", count_beyond(~inside, "draws shown"))


@Plot
def histogram(found: Check, scale: Wanted = None) -> Figure:
    """Each replicate adds one value. If the model fits, the observed line runs through the bulk of them."""
    return histogram_of({"": found}, scale)


@Plot
def prior_histogram(found: Check, scale: Wanted = None) -> Figure:
    """Each replicate from the priors adds one value. Read the axis: they should cover what is plausible, and little
    that is absurd."""
    return histogram_of({"": found}, scale)


@Plot
def discrepancy(found: Check) -> Figure:
    """Each dot is one parameter draw. If the model fits, they lie on both sides of the diagonal; p is the share
    above."""
    return scatter_of(found)


@Plot
def side_by_side(checks: Mapping[str, Check], scale: Wanted = None) -> Figure:
    """The same statistic twice. A better model moves its replicates toward the observed line."""
    return histogram_of(checks, scale)


@Plot
def statistic(replicates: Replicates, statistic: StatisticLike, by: By = None, scale: Wanted = None) -> Figure:
    """The check within each group. A model can pass overall and still fail in one of them."""
    if not by:
        return histogram_of({"": check(replicates, statistic)}, scale)
    chosen, members = [as_statistic(statistic)], split(replicates.design, by)
    usable, reason = {}, "it is undefined there"
    for name, rows in members.items():
        try:
            on_the_data(replicates, chosen, rows)
            usable[name] = rows
        except InputError as error:
            reason = str(error).rstrip(".")
    within = compare_within(replicates, chosen, list(usable.values()))
    checks = {name: found[0] for name, found in zip(usable, within, strict=True) if found}
    if checks and all(found.p_equal == 1 for found in checks.values()):
        checks, reason = {}, "it is the same there for any data"
    if not checks:
        raise InputError(f"This statistic says nothing within each {by}: {reason}. Choose another, such as the mean.")
    figure, skipped = histogram_of(checks, scale), len(members) - len(checks)
    undefined = f"It is undefined in {skipped} more." if skipped else ""
    return replace(figure, note=sentences(figure.note, groups_note(replicates, by), undefined))


@Plot
def joint(replicates: Replicates, statistic: StatisticLike, second: StatisticLike, by: By = None) -> Figure:
    """Each dot is one replicate. The observed pair can be unusual even when neither value alone is."""
    layers, outside = [], []
    members = split(replicates.design, by)
    shown = summaries.at_most(max(SCATTER_POINTS // len(members), 50), replicates.draws)
    chosen = [as_statistic(statistic), as_statistic(second)]
    within = compare_within(replicates, chosen, list(members.values()) if by else [None])
    for name, checks in zip(members, within, strict=True):
        pair = [found for each in chosen for found in checks if found.statistic == each]
        if len(pair) < 2:
            continue
        (x, x_observed), (y, y_observed) = map(against_reference, pair)
        inside = np.ones(len(shown), bool)
        for values, observed in ((x, x_observed), (y, y_observed)):
            low, high = axis_range(observed, values)
            inside &= (values[shown] >= low) & (values[shown] <= high)
        x_title, y_title = map(axis_title, pair)
        outside.append(~inside)
        layers += [
            Layer(replace(styles.REPLICATED_POINTS, opacity=0.35), x=x[shown][inside], y=y[shown][inside]).on(name),
            Layer(replace(styles.OBSERVED_DOTS, size=200), x=x_observed, y=y_observed).on(name),
        ]
    if not layers:
        raise InputError("One of the two statistics is undefined on the observed data. Choose another.")
    return Figure(
        layers,
        x_title,
        y_title,
        sentences(count_beyond(np.concatenate(outside), "replicates shown"), groups_note(replicates, by)),
    )
