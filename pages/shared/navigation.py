"""The pages, and the frame in which each one runs."""

import gc
import warnings
from contextvars import ContextVar
from pathlib import Path

import streamlit as st
from starlette.formparsers import MultiPartParser
from threadpoolctl import threadpool_limits

from pages.shared import browser, dragging, guide_views, show, state, voting, waiting, widgets
from ppc_core import InputError
from ppc_core.export.markup import STYLE
from ppc_core.limits import MAX_FILE_BYTES
from ppc_core.models.regression import RowsLeftOut
from ppc_core.scenarios.fields import DATA, MODES, SCREENS, VOTE, Link, only
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.visit import NoUpload

FOLDER = Path(__file__).parent
PAGE_STYLE = STYLE + (FOLDER / "page.css").read_text(encoding="utf-8")
PROJECTOR_STYLE = (FOLDER / "projector.css").read_text(encoding="utf-8")
_query: ContextVar[Query | None] = ContextVar("query", default=None)  # set while a page runs in its frame

# The matrices are small, so extra threads only spin while other visitors wait.
threadpool_limits(1)
# Otherwise an upload above 1 MB passes through a temporary file on its way in.
MultiPartParser.spool_max_size = 2 * MAX_FILE_BYTES
warnings.filterwarnings("ignore", category=RowsLeftOut)  # the pages say it themselves
gc.freeze()  # or every full collection would walk the libraries' objects, and hold up a click for a tenth of a second


def script(page: str) -> Path:
    return FOLDER.parent / f"{page}.py"


def link(page: str, values: Link, label: str, icon: str) -> None:
    """To a fixed screen, in the same modes."""
    st.page_link(script(page), label=label, icon=icon, query_params=values | only(state.visit().link, MODES))


def opened() -> Query:
    """Every page starts here, and gets the values of its link."""
    query = _query.get()
    if query is None:
        # With a folder named pages, a deep link to a fresh server skips app.py.
        navigate()
        st.stop()
    return query


def navigate() -> None:
    st.set_page_config("PPC Explorer", "📊", layout="wide")
    # No icons: Streamlit would fetch each page's from an outside host, for the browser's tab.
    pages = [
        st.Page(script(name), title=screen.title, url_path=name, default=name == "check")
        for name, screen in SCREENS.items()
    ]
    page = st.navigation(pages, position="hidden")
    state.enter(page.url_path or "check")
    here = state.tab()
    st.html(f"<style>{PAGE_STYLE}{PROJECTOR_STYLE if state.projecting() else ''}</style>")
    browser.menu()
    if here.departure:
        here.departure = ""
        return
    with st.container(key="overlay"):
        query, bar = here.visit.query(dragging.follow(here.visit.link)), waiting.Bar()
    if query.text(VOTE):
        voting.ballot(query.text(VOTE))
        return
    with st.container():
        guide_views.bar(query)
    refusal, here.refusal = here.refusal, None
    if refusal:
        st.toast(show.plain(refusal), icon=":material/error:", duration="infinite")
    outside = _query.set(query)
    with st.container(key="page"), bar.listening():
        try:
            page.run()
        except NoUpload as error:
            _without_upload(error)
        except InputError as error:
            show.problem(error)
        finally:
            _query.reset(outside)
    dragging.answer()
    for complaint in query.complaints.values():
        st.toast(show.plain(complaint), icon=":material/link_off:", duration="long")
    here.visit.disregard(query.complaints)
    here.shown = here.visit.link
    browser.ruler()


def _without_upload(error: NoUpload) -> None:
    st.info(show.plain(error))
    with st.container(horizontal=True):
        widgets.button("Upload your data", lambda: state.go_to("your_data"), icon=":material/upload_file:")
        widgets.action("Show an example instead", {DATA: None})
