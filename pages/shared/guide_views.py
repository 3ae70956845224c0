"""The lecturer's demo: its list of stops."""

from itertools import accumulate

import streamlit as st

from pages.shared import controls, navigation, show
from ppc_core.lessons.guide import GUIDE
from ppc_core.scenarios.query import Query


def guide(query: Query) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        controls.projector_switch()
        show.lead(f"A demo of {sum(stop.minutes for stop in GUIDE)} minutes. The browser's Back button returns here.")
    for start, stop in zip(accumulate((stop.minutes for stop in GUIDE), initial=0), GUIDE, strict=False):
        link, words = st.columns([2, 5], vertical_alignment="center")
        with link:
            navigation.link(stop.page, stop.values, f"{start} min · **{stop.title}**", ":material/play_circle:")
        with words:
            show.lead(stop.say)
