"""What only the browser can do: change page in one step, measure and scroll the page, and click a table."""

import secrets
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import streamlit as st

from pages.shared import state
from ppc_core.export.markup import Html, tag
from ppc_core.scenarios.fields import SCREENS, Field
from ppc_core.scenarios.sources import OWN_DATASETS
from ppc_core.scenarios.study_sources import OWN_STUDIES
from ppc_core.scenarios.visit import address

HOLDER = '<div class="holder"></div>'
NARROWEST_PAGE, WIDEST_PAGE = 200, 4000
# Of keys in the browser's storage. The number is the format's version, so no version reads or harms another's.
PROGRESS_PREFIX, REPORT_PREFIX = "ppc.1.progress.", "ppc.1.report."


@cache
def _script(name: str) -> str:
    return (Path(__file__).parent / "js" / f"{name}.js").read_text(encoding="utf-8")


def _component(name: str) -> Callable[..., Any]:
    return st.components.v2.component(name, html=HOLDER, js=_script(name), isolate_styles=False)


def mount(name: str, key: str, data: object, on_pick: Callable[[Any], object]) -> None:
    """The script answers by setting the trigger `picked`."""

    def picked() -> None:
        if value := st.session_state.get(key, {}).get("picked"):  # it may have left the page meanwhile
            state.queued(partial(on_pick, value))()

    _component(name)(data=data, key=key, on_picked_change=picked)


def held(name: str, data: Callable[[dict[str, Any]], object]) -> None:
    """The script tells what the browser holds by setting the state `held`. `data` takes that, and gives the reply.

    Unlike a pick this is no action, so it cannot outrank a change of address that comes at the same moment.
    """
    told = st.session_state.get(name, {}).get("held")
    _component(name)(data=data(told if isinstance(told, dict) else {}), key=name, on_held_change=lambda: None)


def menu() -> None:
    """Streamlit's own menu drops the link's values, and its change of page takes two steps in the history."""
    here = state.tab()
    links = [
        tag(
            "a",
            screen.title,
            href=address(page, here.visit.link_to(page)),
            data_page=page,
            aria_current=page == here.visit.page and "page",
        )
        for page, screen in SCREENS.items()
    ]
    data = {
        "html": str(tag("nav", tag("h1", "PPC Explorer"), *links, aria_label="Pages")),
        "cookie": f"{state.COOKIE}={here.secret}",
        "departure": here.departure and {"address": here.departure, "id": secrets.token_hex(8)},
    }
    mount("menu", "menu", data, state.go_to)
    if here.forgetting:
        mount("forget", "forget", {"keys": _of_own_data(), "occasion": here.forgetting}, lambda _: None)


def report_keys(subject: Field, key: str) -> dict[str, str]:
    """Where the browser keeps the report's title and notes for this data set or study."""
    return {box: f"{REPORT_PREFIX}{box}.{subject.key}.{key}" for box in ("title", "notes")}


def _of_own_data() -> list[str]:
    kinds = (*OWN_DATASETS.values(), *OWN_STUDIES.values())
    return [key for kind in kinds for key in report_keys(kind.subject, kind.key).values()]


def ruler() -> None:
    """Small multiples cannot follow their container by themselves, so the page reports its width."""

    def resize(width: int) -> None:
        state.tab().width = min(max(int(width), NARROWEST_PAGE), WIDEST_PAGE)

    mount("ruler", "ruler", state.tab().width, resize)


def scroll_to_top(occasion: str) -> None:
    """Once for each `occasion`, for a result that appears above the button that asked for it."""
    mount("scroll", "scroll", {"occasion": occasion, "toTop": True}, lambda _: None)


def scroll_here(occasion: str) -> None:
    """The same, for a result that appears below the screen."""
    mount("scroll", "scroll-here", {"occasion": occasion}, lambda _: None)


def clickable(table: Html, key: str, on_pick: Callable[[str], object]) -> None:
    """A table whose `markup.pick` cells answer to the mouse and the keyboard."""
    mount("clickable", key, str(table), on_pick)
