"""The visitor's files on a page."""

from collections.abc import Callable

import streamlit as st

from pages.shared import show, state, widgets
from ppc_core.limits import LARGE_UPLOAD_BYTES, LARGE_UPLOAD_MINUTES, WORKSPACE_HOURS
from ppc_core.readers.files import File, TableInMemory
from ppc_core.scenarios.workspace import HANDED_OVER

ABOUT_HANDED_OVER = (
    "Forgetting also takes the data that the app was started on off your menus. They stay in memory until it stops, "
    "and the address that it printed brings them back."
)
ABOUT_LARGE = f"Uploads as large as yours go {LARGE_UPLOAD_MINUTES} minutes after you close the last tab."


def in_use(file: File, remove: Callable[[], object], key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/description: **{show.plain(file.label)}**", width="content")
        label = "Remove table" if isinstance(file, TableInMemory) else "Remove file"
        widgets.button(label, remove, key=key, type="tertiary", icon=":material/close:")


def privacy() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.button(
            "Forget my data",
            state.forget,
            icon=":material/delete:",
            disabled=state.visit().workspace.is_empty,
            help="Deletes all your uploads and models at once. Back does not bring the uploads back.",
        )
        show.small(
            "Your uploads and models stay in the server's memory, for this browser only, until "
            f"{WORKSPACE_HOURS} hours after your last click. A reload keeps them.",
            ABOUT_LARGE if state.visit().workspace.size() > LARGE_UPLOAD_BYTES else "",
            ABOUT_HANDED_OVER if HANDED_OVER else "",
            essential=True,
        )
