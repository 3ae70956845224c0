"""All that Streamlit's session holds: one `Tab`. A control only queues an action, and the next run applies it."""

import re
import secrets
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ppc_core import InputError
from ppc_core.scenarios import tried
from ppc_core.scenarios.fields import PROJECTOR, Changes, Link
from ppc_core.scenarios.visit import Visit
from ppc_core.scenarios.workspace import Workspaces

Action = Callable[[], object]
Note = TypeVar("Note")
COOKIE = "ppc_workspace"
COOKIE_VERSION = 1
USUAL_WIDTH = 1302  # of a page in a window of 1366 pixels
WORKSPACES = Workspaces(is_open=lambda tab: not runtime.exists() or runtime.get_instance().is_active_session(tab))
threading.Thread(target=WORKSPACES.keep_sweeping, daemon=True).start()


@dataclass
class Tab:
    secret: str
    visit: Visit
    shown: Link = field(default_factory=dict)  # the link that the address bar stands for
    actions: deque[tuple[Action, Callable[[], object]]] = field(default_factory=deque)
    acting: threading.Lock = field(default_factory=threading.Lock)
    refusal: InputError | None = None  # of the last action
    departure: str = ""  # the address of another page to go to
    forgetting: str = ""  # names the last request to forget, which the browser must follow too
    width: int = USUAL_WIDTH
    notes: dict[type, Any] = field(default_factory=dict)
    screen_notes: dict[type, Any] = field(default_factory=dict)


def tab() -> Tab:
    if "tab" not in st.session_state:
        secret = str(st.context.cookies.get(COOKIE))
        if not re.fullmatch(rf"{COOKIE_VERSION}\.[0-9a-f]{{64}}", secret):
            secret = f"{COOKIE_VERSION}.{secrets.token_hex(32)}"
        st.session_state["tab"] = Tab(secret, Visit(WORKSPACES.of(secret)))
    return st.session_state["tab"]


def visit() -> Visit:
    return tab().visit


def note(kind: type[Note]) -> Note:
    """What a part of a page remembers outside the link, for as long as the tab is open.

    `kind` must come from a module: a page's own script defines its classes anew on every run.
    """
    return tab().notes.setdefault(kind, kind())


def screen_note(kind: type[Note]) -> Note:
    """The same, until the link changes."""
    return tab().screen_notes.setdefault(kind, kind())


def queued(action: Action, if_still: Callable[[], object] = lambda: True) -> Callable[[], None]:
    """A callback for a widget. A newer click can cut a callback short, but not this one, so no edit is lost.

    After a run that was cut short, Streamlit also calls back for widgets that nobody touched; `if_still` tells.
    """
    return partial(tab().actions.append, (action, if_still))


def change(changes: Changes) -> None:
    visit().change(changes)


def go_to(page: str, changes: Changes | None = None) -> None:
    tab().departure = visit().leave_for(page, changes)


def forget() -> None:
    visit().forget()
    tried.forget_models(visit().workspace)
    tab().notes.clear()
    tab().forgetting = secrets.token_hex(8)


def projecting() -> bool:
    return visit().link.get(PROJECTOR.key) == "1"


def enter(page: str) -> None:
    """Brings the visit up to date: from the queued actions, or else from the address bar."""
    here = tab()
    with here.acting:  # the run that this one replaces may still be at work
        context = get_script_run_ctx()
        here.visit.workspace = WORKSPACES.of(here.secret, context.session_id if context else "")
        before = here.visit.page, here.shown
        acted = any(if_still() for _, if_still in list(here.actions)) or here.visit.link != here.shown
        if acted and page == here.visit.page:
            _act(here)
        else:
            here.actions.clear()
            here.visit.arrive(page, st.query_params.to_dict())
        here.shown = here.visit.link
        if (page, here.shown) != before:
            here.screen_notes.clear()
        if page == "check":
            tried.note_model(here.visit)


def _act(here: Tab) -> None:
    """All the actions together make one step in the browser's history."""
    while here.actions:
        action, if_still = here.actions[0]
        try:
            if if_still():
                action()
        except InputError as error:
            here.refusal = error
        here.actions.popleft()
    if here.visit.link != here.shown:
        st.query_params.from_dict(here.visit.link)
