"""Figures for teaching: the method step by step, plug-in against posterior predictive, and the line-up."""

from dataclasses import dataclass, replace

import numpy as np

from ppc_core.arrays import Array
from ppc_core.checks.result import Check
from ppc_core.formatting import number, sentences, with_units
from ppc_core.lazy import lazy
from ppc_core.models.support import Support
from ppc_core.plots import figure as styles
from ppc_core.plots import summaries
from ppc_core.plots.distributions import value_edges
from ppc_core.plots.drawing import Layout, Style
from ppc_core.plots.figure import NEUTRAL, OTHER, REPLICATED, Figure, Layer, Plot
from ppc_core.plots.outcomes import Shown, predictor, predictor_scale
from ppc_core.plots.scales import Scale
from ppc_core.plots.statistics import HIGHER, LOWER, TIED, against_reference, axis_title, edges_for, reference_layers
from ppc_core.replicates import ModelReplicates, Replicates
from ppc_core.streams import Stream, stream

MOST_STEPS = 200
LONGEST_SEQUENCE = 80
LONGEST_NAME = 12
LINE_UP_PANELS = 12
CLICKABLE = Style("rect", NEUTRAL, opacity=0.001, clickable=True)
PICKED = Style("outline", OTHER, size=3)


@dataclass(frozen=True, eq=False)
class Steps:
    """The check built up one replicate at a time. `step` counts from 1; the axes never move."""

    draws: Array
    values: Array
    scores: Array
    data: Shown
    parameters: dict[str, Array]
    along: Array | None  # a predictor, or each row's number in a sequence
    along_title: str
    along_scale: Scale
    is_sequence: bool
    found: Check

    @classmethod
    def of(cls, replicates: Replicates, found: Check, x: str | None = None, as_sequence: bool = False) -> "Steps":
        """Each data set shows as a sequence, or else against `x`, or else as a histogram."""
        draws = np.random.default_rng(0).permutation(replicates.spread_out(MOST_STEPS))
        draws, design = draws[~np.isnan(found.scores[draws])], replicates.design
        named = replicates.parameters if isinstance(replicates, ModelReplicates) else {}
        scalars = [(name, values[draws]) for name, values in named.items() if values.ndim == 1]
        along: Array | None = None
        if as_sequence:
            rows, x = np.arange(min(len(replicates.y), LONGEST_SEQUENCE)), None
            along, title = rows + 1.0, "Row" if len(rows) == len(replicates.y) else f"The first {len(rows)} rows"
        else:
            rows, title = summaries.shown_rows(replicates.y, 500), ""
            if x and design.kind not in (Support.BINARY, Support.CATEGORICAL):
                along, title = predictor(replicates, x)[rows], design.axis_label(x)
        data = Shown.of(replicates, np.empty((0, len(replicates.y))))
        y_rep = np.empty((len(draws), len(rows)))
        for part in np.array_split(np.arange(len(draws)), 10):  # whole replicates of a large table are bulky
            y_rep[part] = Shown.of(replicates, summaries.finite(replicates.take(draws[part]))).y_rep[:, rows]
        data = replace(data, y=data.y[rows], y_rep=y_rep)
        values, scores = against_reference(found)[0][draws], found.scores[draws]
        scale = predictor_scale(replicates, x)
        return cls(draws, values, scores, data, dict(scalars[:8]), along, title, scale, as_sequence, found)

    def __len__(self) -> int:
        return len(self.draws)

    def running_p(self, step: int) -> str:
        higher, tied = (int(np.sum(self.scores[:step] == score)) for score in (1, 0.5))
        ties = f", {tied} tied" if tied else ""
        count = f"{higher} of {step} higher{ties}"
        if higher + tied == 0 or higher == step:
            return count
        return f"{count}: p ≈ {(higher + tied / 2) / step:.2f}"

    def comparison(self, step: int) -> str:
        found, draw = self.found, self.draws[step - 1]
        side = {0: "lower than", 0.5: "equal to", 1: "higher than"}[self.scores[step - 1]]
        observed = np.broadcast_to(found.observed, found.replicated.shape)[draw]
        pair = found.replicated[draw], observed
        value, reference = map(found.show, pair)
        looks_tied = float(f"{pair[0]:.3g}") == float(f"{pair[1]:.3g}")
        if looks_tied and self.scores[step - 1] != 0.5:
            value, reference = (number(each, abs(pair[0] - pair[1])) for each in pair)
        return f"{found.statistic.label} {with_units(value, found.units)}: {side} the observed {reference}"

    def parameter_figure(self, step: int) -> Figure:
        """Each parameter on its own scale: earlier draws fade behind the current one."""
        values = np.array(list(self.parameters.values()))
        low, high = values.min(axis=1, keepdims=True), values.max(axis=1, keepdims=True)
        places = (values - low) / np.where(high > low, high - low, 1)
        at = np.arange(len(values))
        layers = [
            Layer(styles.FRAME, x=[-0.08, 1.08], y=[-0.7, len(at) - 0.6]),
            Layer(Style("segment", NEUTRAL, opacity=0.4), x=0, x2=1, y=at, y2=at),
            Layer(Style("point", OTHER, opacity=0.18, size=50), x=places[:, :step], y=at[:, None]),
            Layer(Style("point", OTHER, size=170), x=places[:, step - 1], y=at),
            Layer(Style("text", OTHER, size=13), x=places[:, step - 1], y=at - min(0.4, 0.065 * len(at) + 0.02), text=[
                number(value, spread) for value, spread in zip(values[:, step - 1], np.ravel(high - low), strict=True)
            ]),
        ]  # fmt: skip
        return Figure(layers, y_ticks=list(map(_shortened, self.parameters)), layout=Layout(hide_x=True))

    @lazy
    def _edges(self) -> Array:
        return value_edges(self.data.y, self.data.y_rep, self.data.is_whole)

    @lazy
    def _value_counts(self) -> Array:
        return summaries.bin_counts(np.vstack([self.data.y, self.data.y_rep]), self._edges)

    def data_figure(self, step: int) -> Figure:
        if self.along is None:
            return self._mirrored_histograms(step)
        y, replicate, (low, high) = self.data.y, self.data.y_rep[step - 1], self._edges[[0, -1]]
        if self.is_sequence and self.data.is_whole and high <= 2:
            return self._lanes(self.along, y, replicate)
        # Where x takes few values, the two data sets stand shoulder to shoulder.
        distinct, inside = np.unique(self.along), (replicate >= low) & (replicate <= high)
        nudge = 0.16 * np.diff(distinct).min() if len(distinct) < 30 and not self.is_sequence else 0
        observed, replicated = (
            {"x": self.along - nudge, "y": y},
            {"x": self.along[inside] + nudge, "y": replicate[inside]},
        )
        layers = [
            Layer(styles.FRAME, x=distinct[[0, -1]], y=[low, high]),
            Layer(replace(styles.OBSERVED_POINTS, opacity=0.5), **observed),
            Layer(styles.REPLICATED_POINTS, **replicated),
        ]
        if self.is_sequence:
            layers += [
                Layer(replace(styles.OBSERVED_LINE, size=2), **observed),
                Layer(styles.REPLICATED_LINE, **replicated),
            ]
        note = summaries.count_beyond(~inside, "replicated values")
        return Figure(layers, self.along_title, self.data.label, note, layout=Layout(x_scale=self.along_scale))

    def _mirrored_histograms(self, step: int) -> Figure:
        # Named places count from 0, and the codes of categories from 1.
        edges, counts = self._edges - bool(self.data.levels), self._value_counts
        layers = [
            Layer(styles.FRAME, x=edges[[0, -1]], y=[-counts.max(), counts.max()]),
            Layer(styles.OBSERVED_BARS, x=edges[:-1], x2=edges[1:], y=0, y2=counts[0]),
            Layer(replace(styles.REPLICATED_BARS, opacity=0.85), x=edges[:-1], x2=edges[1:], y=0, y2=-counts[step]),
        ]
        note = summaries.beyond(self.data.y_rep[step - 1], *self._edges[[0, -1]])
        return Figure(
            layers, self.data.label, "", note, self.data.levels, layout=Layout(hide_y=True, whole_x=self.data.is_whole)
        )

    def _lanes(self, rows: Array, y: Array, replicate: Array) -> Figure:
        """Two sequences of 0 and 1, one above the other, so that their runs show."""
        layers = [
            Layer(styles.FRAME, x=rows[0], y=[-0.4, 4.4]),
            Layer(replace(styles.OBSERVED_LINE, size=2), x=rows, y=1 - y),
            Layer(styles.OBSERVED_DOTS, x=rows, y=1 - y),
            Layer(styles.REPLICATED_LINE, x=rows, y=4 - replicate),
            Layer(replace(styles.REPLICATED_POINTS, opacity=1, size=60), x=rows, y=4 - replicate),
        ]
        ticks = ["1", "0", "", "1", "0"]
        return Figure(layers, self.along_title, self.data.label, y_ticks=ticks, layout=Layout(whole_x=True))

    @lazy
    def _tiles(self) -> tuple[Array, Array, Array]:
        """Bin edges, and each step's bin and height in its stack. A value beyond the axis has the bin -1."""
        limits = summaries.axis_range(against_reference(self.found)[1], self.values)
        edges = edges_for(self.found, bins=16, limits=limits)
        bins = np.searchsorted(edges, self.values, side="right") - 1
        bins[bins == len(edges) - 1] = -1
        return edges, bins, np.array([np.sum(bins[:at] == place) for at, place in enumerate(bins)])

    def histogram_figure(self, step: int, shown: int | None = None) -> Figure:
        """A tile for each of `step` replicates, with that of step `shown` outlined. A tile's series is its step."""
        edges, bins, heights = self._tiles
        gap = 0.05 * (edges[1] - edges[0])

        def tiles(style: Style, at: Array) -> Layer:
            at = at[bins[at] >= 0]
            left, right = edges[bins[at]] + gap, edges[bins[at] + 1] - gap
            return Layer(style, x=left, x2=right, y=heights[at] + 0.06, y2=heights[at] + 0.94, series=at + 1)

        sides = [(LOWER, 0.0), (replace(HIGHER, legend="Higher"), 1)]
        if 0.5 in self.scores:
            sides.append((replace(TIED, legend="Tied"), 0.5))
        top = 10 * 2 ** np.ceil(np.log2(max(heights[:step].max() + 1, 10) / 10))
        layers = [
            Layer(styles.FRAME, x=edges[[0, -1]] + 20 * gap * np.array([-1, 1]), y=[0, top]),
            *(tiles(style, np.flatnonzero(self.scores[:step] == score)) for style, score in sides),
            tiles(PICKED, np.array([(shown or step) - 1])),
            *reference_layers(self.found),
            tiles(CLICKABLE, np.arange(step)),
        ]
        note = summaries.count_beyond(bins[:step] < 0, "tiles")
        return Figure(layers, axis_title(self.found), note=note, layout=Layout(hide_y=True))


def _shortened(name: str) -> str:
    """In the middle, since names of one model tend to share their beginnings or their ends."""
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME // 2]}…{name[-LONGEST_NAME // 2 :]}"


def width_ratio(posterior: Check, plug_in: Check) -> float:
    """How much wider the posterior predictive's middle 90% is than the plug-in's."""
    wide, narrow = (np.ptp(found.interval) for found in (posterior, plug_in))
    return float(wide / narrow) if narrow else np.nan


@Plot
def plug_in(posterior: Check, fixed: Check) -> Figure:
    """Plug-in replicates all use the posterior mean. Leaving out the parameters' uncertainty makes them too narrow."""
    (values, reference), (narrow, _) = against_reference(posterior), against_reference(fixed)
    edges = edges_for(posterior, 30, summaries.axis_range(reference, np.append(values, narrow)))
    wide_shares, narrow_shares = (
        summaries.bin_counts(each[~np.isnan(each)][None], edges)[0] / len(each) for each in (values, narrow)
    )
    layers = [
        Layer(
            Style("rect", REPLICATED, "Posterior predictive", opacity=0.5),
            x=edges[:-1],
            x2=edges[1:],
            y=0,
            y2=wide_shares,
        ),
        Layer(Style("steps", OTHER, "Plug-in", size=2.5), x=edges, y=[*narrow_shares, 0]),
        *reference_layers(posterior),
    ]
    wide, tight = (with_units(number(float(np.ptp(found.interval))), found.units) for found in (posterior, fixed))
    ratio = width_ratio(posterior, fixed)
    factor = f", a factor of {ratio:.2f}" if np.isfinite(ratio) else ""
    widths = f"90% interval: {wide} wide against the plug-in's {tight}{factor}."
    note = f"{widths}\nPosterior predictive: {posterior.p_text}.\nPlug-in: {fixed.p_text}."
    return Figure(layers, axis_title(posterior), "Share of replicates", note)


def hiding_place(round_number: int) -> int:
    """The panel, from 1, that holds the real data."""
    return int(stream(Stream.LINE_UP_PLACE, round_number).integers(LINE_UP_PANELS)) + 1


@Plot
def line_up(replicates: Replicates, x: str | None = None, round_number: int = 1, reveal: bool = False) -> Figure:
    """One panel shows the real data; the others are replicates. If you can pick it out, the model misses something."""
    shown = Shown.of(replicates, summaries.some_replicates(replicates, 200))
    pool, place, design = shown.y_rep, hiding_place(round_number), replicates.design
    chosen = stream(Stream.LINE_UP_REPLICATES, round_number).choice(
        len(pool), LINE_UP_PANELS - 1, len(pool) < LINE_UP_PANELS
    )
    datasets = np.insert(pool[chosen], place - 1, shown.y, axis=0)
    # The axes and the rows shown must not depend on which data set is real.
    low, high = summaries.axis_range(np.append(shown.y, np.median(datasets)), datasets)
    edges = summaries.bin_edges(low, high, 0, float(shown.is_whole), 18)
    rows, layers = summaries.at_most(400, len(shown.y)), []
    along = predictor(replicates, x) if x else None
    for at, y in enumerate(datasets, 1):
        real = reveal and at == place
        colour = styles.OBSERVED if real else REPLICATED if reveal else NEUTRAL
        if along is None:
            counts = summaries.bin_counts(y[None], edges)[0]
            layer = Layer(Style("rect", colour), x=edges[:-1], x2=edges[1:], y=0, y2=counts)
        elif design.series is not None and (design.series < 0).sum() == 1 and (np.diff(along) > 0).all():
            layer = Layer(Style("line", colour), x=along[rows], y=y[rows].clip(edges[0], edges[-1]))
        else:
            dots = rows[(y[rows] >= edges[0]) & (y[rows] <= edges[-1])]
            layer = Layer(
                Style("point", colour, opacity=0.6, size=14 if len(rows) > 50 else 35), x=along[dots], y=y[dots]
            )
        layers.append(layer.on(f"{at}: real" if real else str(at)))
    what = f"{shown.label} against {design.axis_label(x)}" if x else f"a histogram of {shown.label}"
    outside = summaries.count_beyond((datasets < edges[0]) | (datasets > edges[-1]), "values")
    note = sentences(f"Each panel shows {what}, on the same axes.", outside)
    return Figure(layers, note=note, layout=Layout(470, columns=6, hide_x=True, hide_y=True))


def to_pick_from(drawn: Figure, picked: int) -> Figure:
    """An unrevealed line-up whose panels answer a click with their number. The one that was picked has an outline."""
    x, y = (drawn.table.filter([axis, f"{axis}2"]).to_numpy() for axis in "xy")
    whole = {"x": np.nanmin(x), "x2": np.nanmax(x), "y": np.nanmin(y), "y2": np.nanmax(y)}
    layers = list(drawn.layers)
    for panel in drawn.table["panel"].unique():
        layers.append(Layer(CLICKABLE, **whole, series=panel).on(panel))
        if int(panel) == picked:
            layers.append(Layer(PICKED, **whole).on(panel))
    return replace(drawn, layers=layers)
