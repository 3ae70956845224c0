"""Figures for teaching: the method step by step, plug-in against posterior predictive, and the line-up."""

from dataclasses import dataclass, replace

import numpy as np

from ppc_core.arrays import Array
from ppc_core.checks.result import Check
from ppc_core.formatting import number, with_units
from ppc_core.lazy import lazy
from ppc_core.plots import figure as styles
from ppc_core.plots import summaries
from ppc_core.plots.distributions import value_edges
from ppc_core.plots.drawing import Layout, Style
from ppc_core.plots.figure import NEUTRAL, OTHER, REPLICATED, Figure, Layer, Plot
from ppc_core.plots.observations import predictor
from ppc_core.plots.statistics import HIGHER, LOWER, TIED, against_reference, axis_title, edges_for, reference_layers
from ppc_core.replicates import ModelReplicates, Replicates

MOST_STEPS = 200
LINE_UP_PANELS = 12


@dataclass(frozen=True, eq=False)
class Steps:
    """The check built up one replicate at a time. `step` counts from 1; the axes never move."""

    draws: Array
    values: Array
    scores: Array
    y: Array
    y_rep: Array
    parameters: dict[str, Array]
    along: Array | None
    titles: tuple[str, str]
    edges: Array
    found: Check

    @classmethod
    def of(cls, replicates: Replicates, found: Check, x: str | None = None) -> "Steps":
        draws = np.random.default_rng(0).permutation(replicates.spread_out(MOST_STEPS))
        draws = draws[~np.isnan(found.scores[draws])]
        rows = summaries.shown_rows(replicates.y, 500)
        named = replicates.parameters if isinstance(replicates, ModelReplicates) else {}
        scalars = [(name, values[draws]) for name, values in named.items() if values.ndim == 1]
        y_rep = np.vstack([replicates.take(part)[:, rows] for part in np.array_split(draws, 10)])
        y_rep = summaries.finite(y_rep)
        design = replicates.design
        scatter = x and design.kind != "binary"
        return cls(
            draws,
            against_reference(found)[0][draws],
            found.scores[draws],
            replicates.y[rows],
            y_rep,
            dict(scalars[:8]),
            predictor(replicates, x)[rows] if x and scatter else None,
            (design.axis_label(x), design.label) if x and scatter else (design.label, "Observed ↑  replicated ↓"),
            value_edges(replicates, y_rep),
            found,
        )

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
        value = with_units(found.show(found.replicated[draw]), found.units)
        return f"{found.statistic.label} {value}: {side} the observed {found.show(observed)}"

    def parameter_figure(self, step: int) -> Figure:
        """Each parameter on its own scale: earlier draws fade behind the current one."""
        values = np.array(list(self.parameters.values()))
        low, high = np.quantile(values, [0.005, 0.995], axis=1, keepdims=True)
        places = np.clip((values - low) / np.where(high > low, high - low, 1), 0, 1)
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
        return Figure(layers, y_ticks=list(self.parameters), layout=Layout(hide_x=True))

    @lazy
    def _value_counts(self) -> Array:
        return summaries.bin_counts(np.vstack([self.y, self.y_rep]), self.edges)

    def data_figure(self, step: int) -> Figure:
        edges = self.edges
        if self.along is None:
            counts = self._value_counts
            layers = [
                Layer(styles.FRAME, x=edges[[0, -1]], y=[-counts.max(), counts.max()]),
                Layer(styles.OBSERVED_BARS, x=edges[:-1], x2=edges[1:], y=0, y2=counts[0]),
                Layer(replace(styles.REPLICATED_BARS, opacity=0.85), x=edges[:-1], x2=edges[1:], y=0, y2=-counts[step]),
            ]
            return Figure(layers, *self.titles, layout=Layout(hide_y=True))
        # Where x takes few values, the two data sets stand shoulder to shoulder.
        distinct = np.unique(self.along)
        nudge = 0.16 * np.diff(distinct).min() * (len(distinct) < 30)
        layers = [
            Layer(styles.FRAME, x=distinct[[0, -1]], y=edges[[0, -1]]),
            Layer(replace(styles.OBSERVED_POINTS, opacity=0.5), x=self.along - nudge, y=self.y),
            Layer(styles.REPLICATED_POINTS, x=self.along + nudge, y=self.y_rep[step - 1].clip(edges[0], edges[-1])),
        ]
        note = summaries.beyond(self.y_rep[step - 1], edges[0], edges[-1])
        return Figure(layers, *self.titles, note)

    @lazy
    def _tiles(self) -> tuple[Array, Array, Array]:
        """Bin edges, and each step's bin and height in its stack. Far values join the end bins."""
        edges = edges_for(
            self.found, bins=16, limits=summaries.axis_range(against_reference(self.found)[1], self.values)
        )
        bins = np.clip(np.searchsorted(edges, self.values, side="right") - 1, 0, len(edges) - 2)
        return edges, bins, np.array([np.sum(bins[:at] == place) for at, place in enumerate(bins)])

    def histogram_figure(self, step: int, shown: int | None = None) -> Figure:
        """A tile for each of `step` replicates, with that of step `shown` outlined. A tile's series is its step."""
        edges, bins, heights = self._tiles
        gap = 0.05 * (edges[1] - edges[0])

        def tiles(style: Style, at: Array) -> Layer:
            left, right = edges[bins[at]] + gap, edges[bins[at] + 1] - gap
            return Layer(style, x=left, x2=right, y=heights[at] + 0.06, y2=heights[at] + 0.94, series=at + 1)

        sides = [
            (LOWER, 0),
            (replace(HIGHER, legend="Higher"), 1),
            *[(replace(TIED, legend="Tied"), 0.5)] * (0.5 in self.scores),
        ]
        top = 10 * 2 ** np.ceil(np.log2(max(heights[:step].max() + 1, 10) / 10))
        layers = [
            Layer(styles.FRAME, x=edges[[0, -1]] + 20 * gap * np.array([-1, 1]), y=[0, top]),
            *(tiles(style, np.flatnonzero(self.scores[:step] == score)) for style, score in sides),
            tiles(Style("outline", OTHER, size=3), np.array([(shown or step) - 1])),
            *reference_layers(self.found),
            tiles(Style("rect", NEUTRAL, opacity=0.001, clickable=True), np.arange(step)),
        ]
        return Figure(layers, axis_title(self.found), layout=Layout(hide_y=True))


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
    note = (
        f"90% interval: {wide} wide against the plug-in's {tight}, a factor of {width_ratio(posterior, fixed):.2f}.\n"
        f"Posterior predictive: {posterior.p_text}.\nPlug-in: {fixed.p_text}."
    )
    return Figure(layers, axis_title(posterior), "Share of replicates", note)


def hiding_place(round_number: int) -> int:
    """The panel, from 1, that holds the real data."""
    return int(np.random.default_rng([round_number, 7]).integers(LINE_UP_PANELS)) + 1


@Plot
def line_up(replicates: Replicates, x: str | None = None, round_number: int = 1, reveal: bool = False) -> Figure:
    """One panel shows the real data; the others are replicates. If you can pick it out, the model misses something."""
    pool = summaries.some_replicates(replicates, 200)
    chosen = np.random.default_rng([round_number, 8]).choice(len(pool), LINE_UP_PANELS - 1, len(pool) < LINE_UP_PANELS)
    place, design = hiding_place(round_number), replicates.design
    datasets = np.insert(pool[chosen], place - 1, replicates.y, axis=0)
    # The axes and the rows shown must not depend on which data set is real.
    edges = summaries.bin_edges(
        *summaries.axis_range(np.append(replicates.y, np.median(datasets)), datasets), 0, float(design.discrete), 18
    )
    rows, layers = summaries.at_most(400, len(replicates.y)), []
    along = predictor(replicates, x) if x else None
    for at, y in enumerate(datasets, 1):
        real = reveal and at == place
        colour = styles.OBSERVED if real else REPLICATED if reveal else NEUTRAL
        if along is None:
            layer = Layer(
                Style("rect", colour), x=edges[:-1], x2=edges[1:], y=0, y2=summaries.bin_counts(y[None], edges)[0]
            )
        else:
            layer = Layer(
                Style("point", colour, opacity=0.6, size=14 if len(rows) > 50 else 35),
                x=along[rows],
                y=y[rows].clip(edges[0], edges[-1]),
            )
        layers.append(layer.on(f"{at}: the real data" if real else str(at)))
    what = f"{design.label} against {design.axis_label(x)}" if x else f"a histogram of {design.label}"
    return Figure(
        layers,
        note=f"Each panel shows {what}, on the same axes.",
        layout=Layout(470, columns=6, hide_x=True, hide_y=True),
    )
