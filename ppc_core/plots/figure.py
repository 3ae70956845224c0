"""A figure is layers of plain numbers, each with a style. `drawing` turns the styles into Altair marks."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import update_wrapper
from typing import Any, Generic, ParamSpec, get_type_hints

import altair as alt
import numpy as np
import pandas as pd

from ppc_core.checks.result import Check
from ppc_core.errors import require
from ppc_core.fitting import Fit
from ppc_core.lazy import lazy
from ppc_core.plots.drawing import Labels, Layout, Style, chart, specification
from ppc_core.plots.scales import LINEAR, Scale
from ppc_core.replicates import Replicates

# Okabe and Ito's colours, adjusted to read on white and on black.
OBSERVED, REPLICATED, OTHER, NEUTRAL = "#E36A12", "#2F8FD8", "#B561A8", "#85899A"
NUMBERS, TEXTS = ("x", "x2", "y", "y2", "strength"), ("series", "text", "tip", "panel")
MOST_SVG_POINTS = 2000  # browsers paint more than this faster on a canvas
SUBJECTS = {Replicates: "replicates, such as fit.replicate()", Check: "a check", Fit: "a fit"}
Arguments = ParamSpec("Arguments")


class Layer:
    """Columns are arrays or single values: x, x2, y, y2; `series` parts lines; `text`; `tip` shows on hovering;
    `strength` is opacity; `panel` names a small multiple. Clicking a mark selects its series."""

    def __init__(self, style: Style, **columns: Any) -> None:
        self.style = style
        self.columns = dict(zip(columns, map(np.ravel, np.broadcast_arrays(*columns.values())), strict=True))

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def on(self, panel: str) -> "Layer":
        return Layer(self.style, **self.columns, panel=panel) if panel else self


@dataclass(frozen=True, eq=False)
class Figure:
    """`x_ticks` and `y_ticks` name the positions 0, 1, 2, …; `note` says what the figure leaves out or sums up."""

    layers: Sequence[Layer]
    x_title: str = ""
    y_title: str = ""
    note: str = ""
    x_ticks: Sequence[str] = ()
    y_ticks: Sequence[str] = ()
    layout: Layout = field(default_factory=Layout)

    @staticmethod
    def beside(figures: Mapping[str, "Figure"]) -> "Figure":
        """Figures of one kind as panels on shared axes."""
        layers = [layer.on(name) for name, figure in figures.items() for layer in figure.layers]
        note = " ".join(f"{name}: {figure.note}" for name, figure in figures.items() if figure.note)
        return replace(next(iter(figures.values())), layers=layers, note=note)

    @lazy
    def styles(self) -> tuple[Style, ...]:
        return tuple(dict.fromkeys(layer.style for layer in self.layers))

    @lazy
    def table(self) -> pd.DataFrame:
        """All marks, under fixed column names: users' names would be read as paths by Vega-Lite."""
        sizes = [len(layer) for layer in self.layers]
        columns: dict[str, Any] = {
            "layer": np.repeat([self.styles.index(layer.style) for layer in self.layers], sizes).astype(np.int8)
        }
        for name in (*NUMBERS, *TEXTS):
            blank, kind = (np.nan, float) if name in NUMBERS else ("", str)
            if any(name in layer.columns for layer in self.layers):
                parts = [layer.columns.get(name, np.full(len(layer), blank)).astype(kind) for layer in self.layers]
                columns[name] = np.concatenate(parts)
        if "panel" in columns:
            columns["place"] = pd.factorize(columns["panel"])[0].astype(np.int16)
        return pd.DataFrame(columns)

    @property
    def has_panels(self) -> bool:
        return "place" in self.table

    def _parts(self, **layout: Any) -> tuple[tuple[Style, ...], Layout, Labels]:
        panels = int(self.table["place"].max()) + 1 if self.has_panels else 0
        tips = frozenset(self.styles.index(layer.style) for layer in self.layers if "tip" in layer.columns)
        sized = replace(self.layout, **layout, panels=panels, tips=tips)
        sized = replace(sized, named_x=bool(self.x_ticks), named_y=bool(self.y_ticks))
        (x_values, date_format), (y_values, _) = self._ticks(sized.x_scale, "x"), self._ticks(sized.y_scale, "y")
        titles = sized.x_scale.title(self.x_title), sized.y_scale.title(self.y_title)
        return (
            self.styles,
            sized,
            Labels(*titles, list(self.x_ticks), list(self.y_ticks), x_values, y_values, date_format),
        )

    def _ticks(self, scale: Scale, axis: str) -> tuple[list[float], str]:
        if scale == LINEAR:
            return [], ""
        values = self.table.filter([axis, f"{axis}2"]).to_numpy()
        return scale.ticks(float(np.nanmin(values)), float(np.nanmax(values)))

    def spec(self, **layout: Any) -> dict[str, Any]:
        """Vega-Lite with the table as a named data set. Far quicker than `chart`, for pages that redraw."""
        many = sum(len(layer) for layer in self.layers if layer.style.mark == "point") > MOST_SVG_POINTS
        renderer = {"embedOptions": {"renderer": "canvas" if many else "svg"}}
        extras = {"datasets": {"marks": self.table}, "usermeta": renderer, "padding": {"bottom": 4}}
        return specification(*self._parts(**layout)) | extras

    def chart(self, **layout: Any) -> alt.TopLevelMixin:
        drawn = chart(*self._parts(**layout))
        rows = self.table.astype(object).where(self.table.notna(), None).to_dict("records")
        drawn.datasets = {"marks": rows}
        if not self.has_panels:
            drawn.width = layout.get("width", 620)
        if self.note:
            drawn.title = alt.Title(
                textwrap.wrap(self.note, 100),
                orient="bottom",
                anchor="start",
                fontSize=12 * layout.get("zoom", 1),
                fontWeight="normal",
            )
        return drawn


class Plot(Generic[Arguments]):
    """Calling it gives an Altair chart, and `.figure` the numbers. Its docstring opens with how to read it."""

    def __init__(self, figure: Callable[Arguments, Figure]) -> None:
        self.figure = figure
        self.reading = " ".join((figure.__doc__ or "").split("\n\n")[0].split())
        update_wrapper(self, figure)

    def __call__(self, *arguments: Arguments.args, **options: Arguments.kwargs) -> alt.TopLevelMixin:
        subject = next(iter(get_type_hints(self.figure).values()))
        if arguments and subject in (Replicates, Check, Fit):
            require(arguments[0], subject, f"{self.figure.__name__} takes {SUBJECTS[subject]}")
        return self.figure(*arguments, **options).chart()

    def __repr__(self) -> str:
        return f"Plot({self.figure.__module__}.{self.figure.__name__})"


OBSERVED_LINE = Style("line", OBSERVED, "Observed", size=3)
OBSERVED_POINTS = Style("point", OBSERVED, "Observed", opacity=0.7, size=30)
OBSERVED_DOTS = Style("point", OBSERVED, "Observed", size=60)
OBSERVED_RULE = Style("vertical", OBSERVED, "Observed", size=3)
OBSERVED_LABEL = Style("label", OBSERVED, size=14)
OBSERVED_BARS = Style("rect", OBSERVED, "Observed", opacity=0.85)
REPLICATED_LINES = Style("line", REPLICATED, "Replicated", opacity=0.3, size=1)
REPLICATED_LINE = Style("line", REPLICATED, "Replicated", size=2)
REPLICATED_POINTS = Style("point", REPLICATED, "Replicated", opacity=0.6, size=30)
REPLICATED_BARS = Style("rect", REPLICATED, "Replicated", opacity=0.4)
REPLICATED_BAND = Style("band", REPLICATED, "Replicated", opacity=0.25)
WIDE_INTERVAL = Style("segment", REPLICATED, "Replicated", opacity=0.5, size=2)
NARROW_INTERVAL = Style("segment", REPLICATED, "Replicated", size=4)
GUIDE = Style("line", NEUTRAL, size=1.5, dashed=True)
TEXT = Style("text", NEUTRAL, size=12)
FRAME = Style("point", NEUTRAL, opacity=0)  # unseen marks that hold the axes still
