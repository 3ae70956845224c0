"""Results on the page. Text that may hold a user's words goes through here, and stays text."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.shared import state
from ppc_core import Check, InputError, plots
from ppc_core.export import markup
from ppc_core.export.markup import Html, tag
from ppc_core.lessons import GLOSSARY
from ppc_core.plots import Figure, Plot
from ppc_core.plots.drawing import PICK

PAGE_WIDTH, PHONE_WIDTH, PROJECTOR_ZOOM = 1260, 350, 1.4
CLICKS = """export default function ({ data, parentElement, setTriggerValue }) {
  const holder = parentElement.querySelector("div.clickable")
  const focused = holder.contains(document.activeElement) && document.activeElement.dataset.pick
  holder.innerHTML = data
  for (const button of holder.querySelectorAll("[data-pick]")) {
    button.onclick = () => setTriggerValue("picked", button.dataset.pick)
    if (button.dataset.pick === focused) button.focus()
  }
}"""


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


def in_pairs(count: int) -> list[DeltaGenerator]:
    """Places in rows of two."""
    return [place for _ in range(0, count, 2) for place in st.columns(2, gap="medium")][:count]


def small(*sentences: str, essential: bool = False) -> None:
    """Small print, which projector mode hides unless it is essential."""
    st.html(tag("p", " ".join(filter(None, sentences)), kind="small essential" if essential else "small"))


def lead(text: str) -> None:
    st.html(tag("p", text, kind="lead"))


def heading(text: str) -> None:
    st.html(tag("h4", text, kind="step"))


def verdict(found: Check, sentence: str = "", title: str = "") -> None:
    st.html(markup.verdict(found, sentence, title, GLOSSARY["p-value"]))


def clickable(table: Html, key: str, on_pick: Callable[[str], None]) -> None:
    """A table whose `markup.pick` cells answer to the mouse and the keyboard."""

    def picked() -> None:
        if value := st.session_state[key].get("picked"):
            on_pick(value)

    component = st.components.v2.component(
        "clickable", html='<div class="clickable"></div>', js=CLICKS, isolate_styles=False
    )
    component(data=str(table), key=key, on_picked_change=picked)


def figure(
    drawn: Figure,
    reading: str = "",
    share: float = 1.0,
    height: int | None = None,
    key: str | None = None,
    on_pick: Callable[[int], None] | None = None,
) -> None:
    """`share` is the part of the page's width that the figure gets. Small multiples cannot measure it themselves."""
    phone = "Mobi" in st.context.headers.get("User-Agent", "")
    zoom = PROJECTOR_ZOOM if state.projecting() else 1.0
    width = PHONE_WIDTH if phone else int(PAGE_WIDTH * share)
    spec = drawn.spec(width=width, zoom=zoom, height=height or drawn.layout.height)

    def picked() -> None:
        if on_pick and (points := st.session_state[str(key)]["selection"].get(PICK)) and points[0].get("series"):
            on_pick(int(points[0]["series"]))

    events: dict[str, Any] = {"key": key, "on_select": picked} if on_pick else {}
    description = f"{drawn.y_title} {drawn.x_title}. {reading}".strip(". ") or "Chart"
    st.vega_lite_chart(spec=spec, alt=description, **events)
    if reading or drawn.note:
        clipped = "beyond the axis" in drawn.note
        small(reading * (not clipped or zoom == 1), drawn.note, essential=clipped)


def plot(which: Plot[Any], *arguments: object, **placement: Any) -> None:
    figure(which.figure(*arguments), which.reading, **placement)


def check(found: Check, **placement: Any) -> None:
    plot(plots.discrepancy if found.is_discrepancy else plots.histogram, found, **placement)


def with_result(drawn: Figure, reading: str = "", **placement: Any) -> None:
    """For a figure whose note is its result."""
    figure(replace(drawn, note=""), reading, **placement)
    lead(drawn.note)


def scroll_to_top_on_change(subject: str) -> None:
    if st.session_state.get("scrolled_for", subject) != subject:
        st.html(
            "<script>document.querySelector('[data-testid=stMain]').scrollTo(0, 0)</script>" + tag("i", hidden=subject),
            unsafe_allow_javascript=True,
        )
    st.session_state["scrolled_for"] = subject
