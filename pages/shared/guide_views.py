"""The lecturer's demos: their lists of stops, and the bar that leads from one stop to the next."""

from itertools import accumulate

import streamlit as st

from pages.shared import browser, controls, show, state, widgets
from ppc_core.export.markup import tag
from ppc_core.lessons.guide import DEMOS, Demo, link_of, numbered, stops_around
from ppc_core.scenarios.fields import HIDE_DIAGNOSIS, PROJECTOR, STOP, VIEW, only
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.visit import address


def guide(query: Query) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        controls.projector_switch()
        show.lead("Each stop has Previous and Next. A presenter's remote works too, as do Page Up and Page Down.")
    for demo in reversed(DEMOS):
        _list(demo)


def _list(demo: Demo) -> None:
    minutes = sum(stop.minutes for stop in demo.stops)
    show.heading(f"{demo.title}, {minutes} minutes" if minutes else demo.title)
    starts = accumulate((stop.minutes for stop in demo.stops), initial=0)
    for start, (number, stop) in zip(starts, numbered(demo).items(), strict=False):
        link, words = st.columns([1, 2], vertical_alignment="center")
        title = f"**{show.plain(stop.title)}**"
        with link:
            st.page_link(
                f"pages/{stop.page}.py",
                label=f"{start} min · {title}" if minutes else title,
                icon=":material/play_circle:",
                query_params=link_of(number, stop, state.visit().link),
            )
        with words:
            show.lead(stop.say)


def bar(query: Query) -> None:
    """On every page, for as long as the link names a stop."""
    number = query.whole(STOP)
    stops = stops_around(number)
    if not stops:
        return

    def go(stride: int) -> None:
        wanted = stops[number + stride]
        state.tab().departure = address(wanted.page, link_of(number + stride, wanted, state.visit().link))

    def to_list() -> None:
        modes = only(state.visit().link, (PROJECTOR, HIDE_DIAGNOSIS))
        state.tab().departure = address("learn", {VIEW.key: "guide"} | modes)

    place = f"{list(stops).index(number) + 1} of {len(stops)}: "
    with st.container(key="demo-bar", horizontal=True, vertical_alignment="center", width="content", gap="xsmall"):
        st.html(tag("p", place, tag("strong", stops[number].title), title=stops[number].say), width="content")
        widgets.button("Previous", lambda: go(-1), disabled=number - 1 not in stops, key="demo-previous")
        widgets.button("Next", lambda: go(1), disabled=number + 1 not in stops, key="demo-next", type="primary")
        widgets.button("All stops", to_list, type="tertiary")
    browser.mount("remote", "remote", None, lambda _: None)
