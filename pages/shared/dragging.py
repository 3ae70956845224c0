"""While a slider is held, the page shows its value. The link waits for the release, so a drag is one step back."""

import time
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.shared import browser, state
from ppc_core.export.markup import tag
from ppc_core.scenarios.fields import Field, Link, changed

SECONDS_FOR_NEXT_PLACE = 0.2


class Slider(NamedTuple):
    subject: Field
    options: Sequence[float]
    value: float  # in the link


class Drag(NamedTuple):
    slider: Slider
    value: float
    id: int


@dataclass
class Sliders:
    """Those of the screen, by their widgets' keys, and the drag that the next run is to show."""

    by_key: dict[str, Slider] = field(default_factory=dict)
    reported: Drag | None = None


_drag: ContextVar[Drag | None] = ContextVar("drag", default=None)
_answer: ContextVar[DeltaGenerator | None] = ContextVar("answer", default=None)


def follow(link: Link) -> Link:
    """Every run starts with this, and gets the link to show."""
    sliders = state.screen_note(Sliders)
    drag, sliders.reported = sliders.reported, None
    browser.mount("drag", "drag", None, _hear)
    _drag.set(drag)
    _answer.set(st.container(key="answer"))
    return changed(link, {drag.slider.subject: drag.value}) if drag else link


def _hear(report: dict[str, Any]) -> None:
    sliders = state.screen_note(Sliders)
    slider, place = sliders.by_key.get(report["key"]), report["place"]
    if slider and place in range(len(slider.options)):
        sliders.reported = Drag(slider, slider.options[place], report["id"])


def at_rest(slider: Slider) -> Slider:
    """A held slider must stay as it was drawn. Another would take its place, and leave the hand empty."""
    drag = _drag.get()
    return drag.slider if drag and drag.slider.subject is slider.subject else slider


def note(key: str, slider: Slider) -> None:
    state.screen_note(Sliders).by_key[key] = slider


def answer() -> None:
    """Says that the drag's chart is on its way, and lets the next place cut this run short before it draws more."""
    drag, place = _drag.get(), _answer.get()
    _answer.set(None)
    if drag and place:
        place.html(tag("span", data_answers=drag.id))
        time.sleep(SECONDS_FOR_NEXT_PLACE)
