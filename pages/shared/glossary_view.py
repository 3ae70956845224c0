"""The glossary, with a search."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import streamlit as st

from pages.shared import show, state, widgets
from ppc_core.lessons.glossary import sections
from ppc_core.scenarios.query import Query


@dataclass
class Search:
    text: str = ""


def entries(meanings: Mapping[str, str]) -> None:
    st.markdown("\n\n".join(f"**{show.plain(term)}.** {show.plain(meaning)}" for term, meaning in meanings.items()))


def glossary(query: Query) -> None:
    search = state.note(Search)
    style = {"label_visibility": "collapsed", "width": 360, "icon": ":material/search:"}
    widgets.text(
        "Search", search.text, partial(setattr, search, "text"), placeholder="Search, and press Enter", **style
    )
    found = sections(search.text)
    if not found:
        show.lead(f"No entry mentions “{search.text}”.")
        return
    for place, (heading, meanings) in zip(show.columns([1] * len(found)), found.items(), strict=True):
        with place, st.container(key=f"prose-{heading}"):
            show.heading(heading)
            entries(meanings)
