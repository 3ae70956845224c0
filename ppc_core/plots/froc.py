"""The FROC breakdown. The curves and areas are offered under this name too."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ppc_core.arrays import Array
from ppc_core.formatting import number, shortened
from ppc_core.froc.chi_square import ChiSquare
from ppc_core.froc.counts import TERMS
from ppc_core.plots import figure as styles
from ppc_core.plots import summaries
from ppc_core.plots.drawing import LETTER_WIDTH, Layout, Style
from ppc_core.plots.figure import NEUTRAL, OBSERVED, OTHER, REPLICATED, Figure, Layer, Plot
from ppc_core.plots.froc_curves import auc, curves, latent, modality_groups

__all__ = ["auc", "curves", "distribution", "heat_map", "latent", "modality_groups"]

FULL_COLOUR = 10  # a term this large is rare under the model; the scale never stretches below it
NOTABLE = 4  # smaller terms are printed only where tiles are few
LEGIBLE = 0.72  # the least opacity on which dark figures can be read, on a light page and on a dark one
TILE_WIDTH, ROW_HEIGHT, FEW_TILES = 24, 19, 10  # the least pixels for a tile with a number in it; tiles across
AXES_WIDTH = 130  # pixels
USUAL_WIDTH = 620
HEADING = replace(styles.TEXT, size=13)


class Grid(NamedTuple):
    """Where each tile lies, and the words around them."""

    x: Array
    y: Array
    headings: Layer
    x_title: str
    y_title: str
    x_ticks: list[str]
    y_ticks: list[str]


def _cells_across(chi: ChiSquare) -> Grid:
    study, (_, levels, modalities, readers) = chi.study, chi.observed.shape
    term, level, modality, reader = np.indices(chi.observed.shape).reshape(4, -1)
    group = readers + 1 if readers > 1 else 1  # with a gap
    names = [f"Modality {name}" if readers > 2 else name for name in study.modalities]
    headings = Layer(
        HEADING, x=np.arange(modalities) * group + (readers - 1) / 2, y=-1, text=names if modalities > 1 else ""
    )
    x = modality * group + reader
    x_ticks = ([*study.readers, ""][:group] * modalities)[: x.max() + 1]
    hits, alarms = ([f"{name.capitalize()} {each}" for each in reversed(study.level_names)] for name in TERMS)
    y = term * (levels + 1) + levels - 1 - level
    return Grid(x, y, headings, "Reader", "Confidence level", x_ticks, [*hits, "", *alarms])


def _cells_down(chi: ChiSquare, width: float) -> Grid:
    """A row for each cell, however many there are. Several readers stand under their modality's name."""
    study, (_, levels, modalities, readers) = chi.study, chi.observed.shape
    term, level, modality, reader = np.indices(chi.observed.shape).reshape(4, -1)
    x, x_ticks = term * (levels + 1) + level, [*study.level_names, "", *study.level_names]
    terms = {"x": np.array([0, levels + 1]) + (levels - 1) / 2, "y": [-1, -1], "text": ["Hits", "False alarms"]}
    longest_tick = int(width / 3 / LETTER_WIDTH)
    if readers == 1:
        y_ticks = shortened(study.modalities, longest_tick)
        return Grid(x, modality, Layer(HEADING, **terms), "Confidence level", "Modality", x_ticks, y_ticks)
    names = shortened([f"Modality {name}" for name in study.modalities], int(1.7 * longest_tick))
    above = {"x": [levels] * modalities, "y": np.arange(modalities) * (readers + 1), "text": names}
    headings = Layer(HEADING, **{name: [*terms[name], *above[name]] for name in terms})
    y_ticks = ["", *shortened(study.readers, longest_tick)] * modalities
    return Grid(x, modality * (readers + 1) + 1 + reader, headings, "Confidence level", "Reader", x_ticks, y_ticks)


def _grid(chi: ChiSquare, width: float) -> Grid:
    """Cells go across where they and their names fit."""
    across, study = _cells_across(chi), chi.study
    tile = (width - AXES_WIDTH) / len(across.x_ticks)
    heading = max(map(len, across.headings.columns["text"])) / len(study.readers)
    widest_name = LETTER_WIDTH * max(heading, *map(len, study.readers))
    return across if tile >= max(TILE_WIDTH, widest_name) else _cells_down(chi, width)


def _tile_text(part: float, more: bool, has_room: bool) -> str:
    sign = "+" if more else "−"
    if not has_room:
        return sign
    if part < NOTABLE:
        return f"{sign}{part:.1f}"
    if part < 999.5:
        return f"{sign}{part:.0f}"
    return f"{sign}{part / 1000:.0f}k" if part < 99_500 else f"{sign}1e{np.log10(part):.0f}"


@Plot
def heat_map(chi: ChiSquare, selected: int | None = None, width: float = USUAL_WIDTH) -> Figure:
    """One tile per count. The stronger the colour, the more it adds to the total; + and − say which way it misses.

    A tile's series, like `selected`, is its row in `chi.table()`. `width` is the room for it, in pixels.
    """
    x, y, headings, x_title, y_title, x_ticks, y_ticks = _grid(chi, width)
    size, observed, expected = chi.contributions.ravel(), chi.observed.ravel(), chi.expected[1].ravel()
    strength = 0.06 + 0.94 * np.minimum(size / max(FULL_COLOUR, np.quantile(size, 0.97)), 1) ** 0.8
    strength = np.where(size >= NOTABLE, np.maximum(strength, LEGIBLE), strength)
    tips = [
        f"Modality {row.modality}, reader {row.reader}, confidence {row.confidence}: {row.observed} {row.term}, "
        f"{number(row.expected)} expected; adds {number(part)}"
        for row, part in zip(chi.table().itertuples(index=False), size, strict=True)
    ]

    def tiles(style: Style, at: Array | slice, **columns: object) -> Layer:
        return Layer(style, x=x[at] - 0.47, x2=x[at] + 0.47, y=y[at] - 0.46, y2=y[at] + 0.46, **columns)

    more, labelled = observed > expected, (size >= NOTABLE) | (len(size) <= FEW_TILES**2 and len(x_ticks) < FEW_TILES)
    has_room = width - AXES_WIDTH >= 0.8 * TILE_WIDTH * len(x_ticks)
    texts = np.array([_tile_text(part, up, has_room) for up, part in zip(more, size, strict=True)])
    layers = [
        tiles(Style("rect", OBSERVED, "More than expected", shaded=True), more, strength=strength[more]),
        tiles(Style("rect", REPLICATED, "Fewer than expected", shaded=True), ~more, strength=strength[~more]),
        *(
            Layer(Style("text", colour, size=11), x=x[labelled & at], y=y[labelled & at], text=texts[labelled & at])
            for colour, at in (("#111111", strength >= LEGIBLE), (NEUTRAL, strength < LEGIBLE))
        ),
        tiles(Style("outline", OTHER, size=3), np.array([] if selected is None else [selected], int)),
        tiles(Style("rect", NEUTRAL, opacity=0.001, clickable=True), slice(None), series=np.arange(len(x)), tip=tips),
        headings,
    ]
    height = max(300, 150 + ROW_HEIGHT * len(y_ticks))
    layout = Layout(height=height, least_height=height, width=int(width), wrap_legend=True)
    return Figure(layers, x_title, y_title, x_ticks=x_ticks, y_ticks=y_ticks, layout=layout)


@Plot
def distribution(chi: ChiSquare) -> Figure:
    """The total for each draw of θ. Draws scatter around θ*, and most fit worse than it does, so their average lies
    above the value at θ*."""
    centre = float(chi.typical(chi.total))
    low, high = summaries.axis_range(np.array([centre, min(chi.at_posterior_mean, summaries.FINITE)]), chi.total)
    edges = np.linspace(low, high, 41)
    counts = summaries.bin_counts(chi.total[None], edges)[0]
    marks = (
        (chi.at_posterior_mean, NEUTRAL, "At the posterior mean θ*"),
        (centre, OTHER, chi.centre.capitalize()),
    )
    layers = [Layer(replace(styles.OBSERVED_BARS, legend="", opacity=0.45), x=edges[:-1], x2=edges[1:], y=0, y2=counts)]
    for value, colour, name in marks:
        layers += [
            Layer(Style("vertical", colour, name, size=3, dashed=colour == NEUTRAL), x=value),
            Layer(Style("label", colour, size=13), x=value, text=number(value)),
        ]
    note = summaries.count_beyond(chi.total > high, "draws")
    return Figure(layers, f"{chi.statistic.label} of the observed data, given θ", "Draws", note)
