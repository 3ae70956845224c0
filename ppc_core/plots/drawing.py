"""Styles as Altair charts. The data stay outside, so a chart on a page updates in place."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from typing import Any, NamedTuple

import altair as alt
from altair.utils.schemapi import debug_mode

from ppc_core.plots.scales import LINEAR, Scale

PICK = "pick"  # the name of the click selection
MILLISECONDS_A_DAY = 86_400_000
NARROWEST_PANEL, NARROWEST_BARE_PANEL, PANEL_GAP, AXIS_WIDTH = 170, 115, 18, 50  # pixels
SYMBOL_WIDTH, LETTER_WIDTH = 32, 7  # of a legend, in pixels


@dataclass(frozen=True)
class Style:
    """`size` is a stroke's width, a point's area or a font's size. Styles with one `legend` share an entry."""

    mark: str  # a key of MARKS
    colour: str
    legend: str = ""
    opacity: float = 1.0
    size: float = 1.0
    dashed: bool = False
    shaded: bool = False  # opacity comes from the data
    clickable: bool = False


@dataclass(frozen=True)
class Layout:
    """`width` and `height` are of the whole figure, in pixels; `zoom` enlarges type and marks."""

    height: int = 300
    least_height: int = 0  # whatever a page asks for
    width: int = 900
    zoom: float = 1.0
    columns: int = 3
    whole_x: bool = False
    hide_x: bool = False
    hide_y: bool = False
    free_y: bool = False
    legend: bool = True
    wrap_legend: bool = False  # to `width`
    x_scale: Scale = LINEAR
    y_scale: Scale = LINEAR
    # Derived from the figure:
    panels: int = 0
    tips: frozenset[int] = frozenset()  # the styles whose marks have one
    named_x: bool = False
    named_y: bool = False


class Labels(NamedTuple):
    x_title: str
    y_title: str
    x_ticks: Any
    y_ticks: Any
    x_values: Any = ()  # the ticks of a scale that is not linear
    y_values: Any = ()
    date_format: str = ""


class Mark(NamedTuple):
    type: str
    channels: str
    size: str = "strokeWidth"
    options: dict[str, Any] = {}  # noqa: RUF012


MARKS = {
    "line": Mark("line", "x y detail"),
    "steps": Mark("line", "x y detail", options={"interpolate": "step-after"}),
    "band": Mark("area", "x y y2 detail"),
    "rect": Mark("rect", "x x2 y y2"),
    "outline": Mark("rect", "x x2 y y2", options={"filled": False}),
    "point": Mark("circle", "x y", "size"),
    "segment": Mark("rule", "x x2 y y2"),
    "vertical": Mark("rule", "x"),
    "text": Mark("text", "x y text", "fontSize"),
    "label": Mark("text", "x text", "fontSize", {"y": 0, "dy": -9, "fontWeight": "bold"}),
}


def _position(axis: str, title: str, named: bool, hidden: bool, whole: bool, along: Scale) -> dict[str, Any]:
    options: dict[str, Any] = {"title": title, "grid": False, "tickCount": 6, "labelOverlap": True, "labelFlush": False}
    if named:
        options |= {
            "values": alt.ExprRef(f"sequence(length({axis}_ticks))"),
            "labelExpr": f"{axis}_ticks[datum.value]",
            "labelLimit": 420,
            "labelOverlap": axis == "x",
            "ticks": False,
            "domain": False,
            "tickCount": 1000,
        }
    elif along != LINEAR:
        options |= {"values": alt.ExprRef(f"{axis}_values"), "tickCount": 1000, "format": ",.12~g"}
        if along.kind == "date":
            options["labelExpr"] = f"utcFormat(round(datum.value * {MILLISECONDS_A_DAY}), date_format)"
    elif whole:
        options |= {"tickMinStep": 1, "labelExpr": "datum.value % 1 ? '' : datum.label"}
    scale: dict[str, Any] = {"zero": False, "nice": False, "reverse": named and axis == "y", "padding": 6}
    if along.is_bent:
        scale["type"] = along.kind
    if along.kind == "symlog":
        scale["constant"] = along.constant
    return {"field": axis, "type": "quantitative", "scale": scale, "axis": None if hidden else options, "stack": None}


def chart(styles: tuple[Style, ...], layout: Layout, labels: Labels) -> Any:
    legend = {style.legend: style.colour for style in styles if style.legend and layout.legend}
    channels = {
        "x": _position("x", labels.x_title, layout.named_x, layout.hide_x, layout.whole_x, layout.x_scale),
        "y": _position("y", labels.y_title, layout.named_y, layout.hide_y, False, layout.y_scale),
        "x2": {"field": "x2"},
        "y2": {"field": "y2"},
        "text": {"field": "text", "type": "nominal"},
        "detail": {"field": "series", "type": "nominal"},
    }
    layers = []
    for number, style in enumerate(styles):
        mark = MARKS[style.mark]
        options = {"type": mark.type, "color": style.colour, "opacity": style.opacity, "aria": False, **mark.options}
        options[mark.size] = style.size * layout.zoom ** (2 if mark.size == "size" else 1)
        options |= {} if number in layout.tips else {"tooltip": None}
        options |= {"strokeDash": [5, 4]} if style.dashed else {}
        options |= {"cursor": "pointer"} if style.clickable else {}
        encoding = {name: channels[name] for name in mark.channels.split()}
        if style.legend in legend:
            scale = {"domain": list(legend), "range": list(legend.values())}
            key = {
                "title": None,
                "orient": "top",
                "symbolOpacity": 1,
                "symbolType": "square",
                "symbolStrokeWidth": 4,
                "labelLimit": 400,
                "offset": 4 if layout.panels else 20 * layout.zoom,
            }
            if layout.wrap_legend:
                entry = (SYMBOL_WIDTH + LETTER_WIDTH * max(map(len, legend))) * layout.zoom
                key["columns"] = max(1, int((layout.width - AXIS_WIDTH) / entry))
            encoding["color"] = {"field": "role", "type": "nominal", "scale": scale, "legend": key}
        if number in layout.tips:
            encoding["tooltip"] = {"field": "tip", "type": "nominal"}
        if style.shaded:
            encoding["opacity"] = {"field": "strength", "type": "quantitative", "scale": None}
        role = {"calculate": json.dumps(style.legend), "as": "role"}
        layer = alt.Chart(transform=[{"filter": f"datum.layer == {number}"}, role])
        layer.mark, layer.encoding = options, alt.FacetedEncoding()
        for name, channel in encoding.items():
            layer.encoding[name] = channel  # assigned, since constructors validate, which is slow
        if style.clickable:
            layer = layer.add_params(alt.selection_point(PICK, fields=["series"], toggle=False))
        layers.append(layer)
    drawn = _arrange(alt.layer(*layers, data=alt.NamedData("marks")), layout)
    small, large = 12 * layout.zoom, 13 * layout.zoom
    parameters = [alt.param(name, value) for name, value in labels._asdict().items() if not name.endswith("title")]
    return drawn.add_params(*parameters).configure(
        axis={
            "labelFontSize": small,
            "titleFontSize": large,
            "titleFontWeight": "normal",
            "titlePadding": 8,
            "labelPadding": 5,
        },
        legend={"labelFontSize": large, "padding": 0},
        header={"labelFontSize": large, "labelPadding": 3 if layout.hide_x else 14},
        view={"stroke": "#888888aa", "strokeWidth": 1} if layout.hide_x and layout.hide_y else {"stroke": None},
    )


def _arrange(layered: Any, layout: Layout) -> Any:
    if not layout.panels:
        return layered.properties(height=max(layout.height, int(layout.least_height * layout.zoom)))
    narrowest = NARROWEST_BARE_PANEL if layout.hide_x else NARROWEST_PANEL
    most = min(layout.columns, max(2, layout.width // narrowest))
    columns = ceil(layout.panels / ceil(layout.panels / most))  # as even as the rows can be
    rows = ceil(layout.panels / layout.columns)  # on a wide screen; a narrow one adds rows rather than shrink them
    axis = 0 if layout.hide_y else AXIS_WIDTH * layout.zoom
    axes = columns * axis if layout.free_y else axis
    width = int(layout.width - axes) // columns - PANEL_GAP
    height = max(75, min((layout.height - 70) // rows - 25, 1.1 * width))
    panel = alt.Facet(
        "panel:N", title=None, sort=alt.EncodingSortField("place", op="min"), header={"labelLimit": width}
    )
    y_scale = "independent" if layout.free_y else "shared"
    return (
        layered.properties(width=width, height=height)
        .facet(panel, columns=columns, spacing=PANEL_GAP)
        .resolve_scale(y=y_scale)
    )


@lru_cache(maxsize=256)
def _template(styles: tuple[Style, ...], layout: Layout) -> str:
    with debug_mode(False):  # no validation of each part as it is made: the tests validate the whole
        drawn = chart(styles, layout, Labels(*(f"@{name}" for name in Labels._fields)))
        return json.dumps(drawn.to_dict(validate=False))


def specification(styles: tuple[Style, ...], layout: Layout, labels: Labels) -> dict[str, Any]:
    """Altair runs once for each kind of figure; after that only the labels are filled in."""
    return json.loads(re.sub(r'"@(\w+)"', lambda name: json.dumps(getattr(labels, name[1])), _template(styles, layout)))
