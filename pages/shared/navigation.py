"""The pages, and the frame in which each one runs."""

import time
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st
from starlette.formparsers import MultiPartParser
from threadpoolctl import threadpool_limits

from pages.shared import show, state
from ppc_core import InputError
from ppc_core.export.markup import STYLE
from ppc_core.limits import MAX_FILE_BYTES
from ppc_core.models.regression import RowsLeftOut
from ppc_core.scenarios import workload
from ppc_core.scenarios.query import Query

FOLDER = Path(__file__).parent
# No icons: Streamlit would fetch each page's from an outside host, for the browser's tab.
PAGES = {
    "check": "Check",
    "froc": "FROC",
    "compare": "Compare",
    "sample_size": "Sample size",
    "learn": "Learn",
    "your_data": "Your data",
}
PAGE_STYLE = STYLE + (FOLDER / "page.css").read_text(encoding="utf-8")
PROJECTOR_STYLE = "html { font-size: 20px; } p.small:not(.essential) { display: none; }"
QUIET_SECONDS = 0.5

# The matrices are small, so extra threads only spin while other visitors wait.
threadpool_limits(1)
# Otherwise an upload above 1 MB passes through a temporary file on its way in.
MultiPartParser.spool_max_size = 2 * MAX_FILE_BYTES
warnings.filterwarnings("ignore", category=RowsLeftOut)  # the pages say it themselves


def navigate() -> None:
    st.set_page_config("PPC Explorer", "📊", layout="wide")
    pages = [
        st.Page(state.script(name), title=title, url_path=name, default=name == "check")
        for name, title in PAGES.items()
    ]
    st.session_state["navigated"] = True
    st.navigation(pages, position="top").run()


@contextmanager
def page(name: str, keys: Collection[str]) -> Iterator[Query]:
    """Gives the link's values. `keys` are those that carry over from other pages. Bad input becomes a message."""
    if not st.session_state.get("navigated"):
        # With a folder named pages, a deep link to a fresh server skips app.py.
        navigate()
        st.stop()
    query = state.enter(name, keys)
    st.html(f"<style>{PAGE_STYLE}{PROJECTOR_STYLE * state.projecting()}</style>")
    bar = st.container(key="progress").empty()
    last = time.monotonic() + QUIET_SECONDS

    def report(share: float, stage: str) -> None:
        # Writing to the page is also where Streamlit stops work that a newer click has outdated.
        nonlocal last
        if time.monotonic() > last:
            last = time.monotonic() + 0.15
            bar.progress(min(share, 1.0), stage)

    workload.listener.set(report)
    try:
        yield query
    except InputError as error:
        show.problem(error)
    bar.empty()
    for complaint in query.complaints.values():
        st.toast(show.plain(complaint), icon=":material/link_off:", duration="long")
