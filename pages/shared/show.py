"""Results on the page. Text that may hold a user's words goes through here, and stays text."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.shared import dragging, state
from ppc_core import Check, InputError, plots
from ppc_core.export import markup
from ppc_core.export.markup import tag
from ppc_core.formatting import sentences
from ppc_core.lessons import GLOSSARY
from ppc_core.plots import Figure, Plot
from ppc_core.plots.drawing import PICK

PROJECTOR_ZOOM = 1.4
STACKED_BELOW = 609  # the page width at which Streamlit puts columns under each other
GAP, PADDING = 32, 16
_width: ContextVar[float | None] = ContextVar("width", default=None)
Place = AbstractContextManager[None]


def plain(text: object) -> str:
    """Text for a place that reads Markdown. The invisible joiner keeps addresses and :codes: from being recognised."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    return re.sub(r"(:(?=\S)|@|www(?=\\\.))", "\\1\u2060", escaped)


def problem(error: InputError) -> None:
    st.error(plain(error), icon=":material/error:")


@contextmanager
def guarded() -> Iterator[None]:
    """Bad input spoils only this part of the page."""
    try:
        yield
    except InputError as error:
        problem(error)


def width() -> float:
    """Of the container that is being filled, in pixels."""
    return _width.get() or state.tab().width


@contextmanager
def _place(container: DeltaGenerator, pixels: float) -> Iterator[None]:
    outer = _width.set(pixels)
    try:
        with container:
            yield
    finally:
        _width.reset(outer)


def columns(weights: Sequence[float]) -> list[Place]:
    """Columns that know their width, for charts. Each is entered once."""
    room = width() - GAP * (len(weights) - 1)
    stacked = state.tab().width < STACKED_BELOW
    places = zip(st.columns(weights, gap="medium"), weights, strict=True)
    return [_place(column, width() if stacked else room * weight / sum(weights)) for column, weight in places]


def in_pairs(count: int) -> list[Place]:
    """Places in rows of two."""
    return [place for _ in range(0, count, 2) for place in columns([1, 1])][:count]


def box(key: str) -> Place:
    return _place(st.container(border=True, key=key), width() - 2 * PADDING)


def column_of(pixels: int, key: str) -> Place:
    """One column, at most this wide."""
    return _place(st.container(key=key, width=pixels), min(width(), pixels))


def small(*parts: str, essential: bool = False) -> None:
    """Small print, which projector mode hides unless it is essential."""
    text = sentences(*parts)
    if text and (essential or not state.projecting()):
        st.html(tag("p", text, kind="small essential" if essential else "small"))


def lead(text: str) -> None:
    st.html(tag("p", text, kind="lead"))


def heading(text: str) -> None:
    st.html(tag("h4", text, kind="step"))


def notice(text: str) -> None:
    """Something that changes how the whole screen must be read."""
    st.html(tag("p", text, kind="notice", role="status"), width="content")


def verdict(found: Check, sentence: str = "", title: str = "") -> None:
    st.html(markup.verdict(found, sentence, title, GLOSSARY["p-value"]))


def figure(
    drawn: Figure,
    reading: str = "",
    height: int | None = None,
    key: str | None = None,
    on_pick: Callable[[int], None] | None = None,
) -> None:
    zoom = PROJECTOR_ZOOM if state.projecting() else 1.0
    # A single panel follows its container by itself.
    size = {"width": int(width())} if drawn.has_panels else {}
    spec = drawn.spec(zoom=zoom, height=height or drawn.layout.height, **size)

    def picked() -> None:
        selection = st.session_state.get(str(key), {}).get("selection", {})
        if on_pick and (points := selection.get(PICK)) and points[0].get("series"):
            on_pick(int(points[0]["series"]))

    events: dict[str, Any] = {"key": key, "on_select": picked} if on_pick else {}
    description = f"{drawn.y_title} {drawn.x_title}. {reading}".strip(". ") or "Chart"
    st.vega_lite_chart(spec=spec, alt=description, **events)
    dragging.answer()
    if state.projecting():
        small(drawn.note, essential="beyond the axis" in drawn.note)
    else:
        small(reading, drawn.note)


def plot(which: Plot[Any], *arguments: object, **placement: Any) -> None:
    figure(which.figure(*arguments), which.reading, **placement)


def check(found: Check, **placement: Any) -> None:
    plot(plots.for_check(found), found, **placement)


def with_result(drawn: Figure, reading: str = "", **placement: Any) -> None:
    """For a figure whose note is its result."""
    figure(replace(drawn, note=""), reading, **placement)
    lead(drawn.note)
