"""Lessons, mystery data, a glossary and a guide for lecturers."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.shared import (
    browser,
    controls,
    glossary_view,
    guide_views,
    learn_links,
    lesson_view,
    mystery_view,
    navigation,
    progress_view,
    stored_progress,
)
from ppc_core.lessons.lesson import all_lessons
from ppc_core.scenarios.fields import CASE, LEVEL, SCREENS
from ppc_core.scenarios.query import Query

query = navigation.opened()
lessons = all_lessons()
VIEWS: dict[str, Callable[[Query], None]] = {
    "lessons": partial(lesson_view.lesson, lessons=lessons),
    "mystery": mystery_view.mystery_data,
    "glossary": glossary_view.glossary,
    "guide": guide_views.guide,
}

st.html(navigation.FOLDER / "learn.css")
unseen = st.container(key="unseen")
with unseen:
    stored_progress.exchange()
with st.container(horizontal=True, horizontal_alignment="distribute", key="learn-bar"):
    view = controls.view_of(query, SCREENS["learn"].views, learn_links.open_view)
    on_show: object = view
    if view == "lessons":
        on_show = lesson_view.name_of(query, lessons)
    elif view == "mystery":
        on_show = query.choice(LEVEL), query.whole(CASE)
    progress_view.bar(lessons, on_show)
with unseen:
    browser.scroll_to_top(repr(on_show))
progress_view.warn_if_lost()
with st.container(key=f"view-{view}"):
    VIEWS[view](query)
