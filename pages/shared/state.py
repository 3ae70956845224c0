"""A screen's state lives in its URL. For uploaded data, whose column names are private, it lives in the session."""

from collections.abc import Collection, Mapping
from pathlib import Path

import streamlit as st

from ppc_core.examples import EXAMPLES
from ppc_core.examples.dataset import Dataset
from ppc_core.examples.own import OWN
from ppc_core.examples.studies import STUDIES, StudyExample
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import KEYS

PUBLIC = ("data", "view", "plot", "n", "source", "draws", "seed", "move", "budget", "projector")


def script(page: str) -> Path:
    return Path(__file__).parents[1] / f"{page}.py"


def _is_private(values: Mapping[str, str]) -> bool:
    return values.get("data") == OWN or f"data={OWN}" in values.get("pin", "")


def current() -> dict[str, str]:
    values = st.query_params.to_dict()
    hidden = st.session_state.get("hidden", {})
    return hidden | values if _is_private(hidden | values) else values


def _shareable(values: Mapping[str, object]) -> dict[str, str]:
    """What may go in the URL. The rest is put away in the session."""
    texts = {key: str(value) for key, value in values.items() if value not in (None, "")}
    hidden = {key: text for key, text in texts.items() if key not in PUBLIC and _is_private(texts)}
    st.session_state["hidden"] = hidden
    return {key: text for key, text in texts.items() if key not in hidden}


def change(**changes: object) -> None:
    """One step in the browser's history. None removes a value."""
    st.query_params.from_dict(_shareable(current() | changes))


def linked(values: Mapping[str, object]) -> dict[str, str]:
    """A link's values, staying in projector mode."""
    return {key: str(value) for key, value in values.items()} | ({"projector": "1"} if projecting() else {})


def go_to(page: str, values: Mapping[str, object]) -> None:
    st.switch_page(script(page), query_params=_shareable(linked(values)))


def enter(page: str, keys: Collection[str]) -> Query:
    """The menu's links carry no values, so a page takes its own from where the visitor last set them."""
    keys = {*keys, "projector"}
    memory = st.session_state.setdefault("memory", {})
    if st.session_state.get("page", page) != page and not st.query_params:
        carried = _shareable({key: value for key, value in memory.items() if key in keys})
        if carried:
            st.query_params.from_dict(carried)
    values = current()
    st.session_state["page"] = page
    st.session_state["memory"] = {key: value for key, value in memory.items() if key not in keys} | {
        key: value for key, value in values.items() if key in keys
    }
    return Query(values)


def start_over(**values: str) -> None:
    """Forget the regression that other pages would carry over."""
    memory = {key: value for key, value in st.session_state["memory"].items() if key not in KEYS}
    st.session_state.update(memory=memory | values, hidden={})


def projecting() -> bool:
    return st.query_params.get("projector") == "1"


def datasets() -> dict[str, Dataset]:
    own = st.session_state.get("dataset")
    return EXAMPLES | ({OWN: own} if own else {})


def studies() -> dict[str, StudyExample]:
    own = st.session_state.get("own_study")
    return STUDIES | ({OWN: own} if own else {})
