"""Controls whose value is a part of the link. Each shows the value it is given, and writes changes to the URL."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import streamlit as st

from pages.shared import state

Changes = Callable[[Any], Mapping[str, object]]


def _bound(key: str, value: object, options: object, resets: Iterable[str], changes: Changes | None) -> dict[str, Any]:
    # New options make a new widget, since the browser remembers a choice by its label.
    name = f"{key}-{hash(repr(options)):x}" if options else key
    if name not in st.session_state or st.session_state[name] != value:
        st.session_state[name] = value

    def write() -> None:
        chosen = st.session_state[name]
        state.change(**{**dict.fromkeys(resets), **(changes(chosen) if changes else {key: chosen})})

    return {"key": name, "on_change": write}


def menu(
    label: str,
    key: str,
    options: Mapping[Any, str],
    value: object,
    resets: Iterable[str] = (),
    changes: Changes | None = None,
    **style: Any,
) -> None:
    """`resets` are the link's values that no longer apply after a change; `changes` says what else to write."""
    st.selectbox(
        label, list(options), format_func=options.__getitem__, **_bound(key, value, options, resets, changes), **style
    )


def buttons(
    label: str, key: str, options: Mapping[str, str], value: str, resets: Iterable[str] = (), **style: Any
) -> None:
    bound = _bound(key, value, options, resets, None)
    st.segmented_control(label, list(options), format_func=options.__getitem__, required=True, **bound, **style)


def several(label: str, key: str, options: Mapping[str, str], values: Sequence[str], **style: Any) -> None:
    bound = _bound(key, list(values), options, (), lambda chosen: {key: ",".join(chosen) or ","})
    st.multiselect(label, list(options), format_func=options.__getitem__, **bound, **style)


def slider(label: str, key: str, options: Sequence[float], value: float, **style: Any) -> None:
    options = sorted({*options, value})
    if len(options) == 1:
        st.text_input(label, f"{value:,}", disabled=True, **style)
        return
    st.select_slider(label, options, format_func="{:,}".format, **_bound(key, value, options, (), None), **style)


def whole_number(
    label: str, key: str, value: int, least: int, most: int, resets: Iterable[str] = (), **style: Any
) -> None:
    st.number_input(label, least, most, **_bound(key, value, None, resets, None), **style)


def text(
    label: str, key: str, value: str, resets: Iterable[str] = (), changes: Changes | None = None, **style: Any
) -> None:
    st.text_input(label, **_bound(key, value, None, resets, changes), **style)


def switch(label: str, key: str, on: bool, **style: Any) -> None:
    st.toggle(label, **_bound(key, on, None, (), lambda chosen: {key: 1 if chosen else None}), **style)


def action(label: str, changes: Mapping[str, object], **style: Any) -> None:
    st.button(label, on_click=state.change, kwargs=dict(changes), **style)


def named(names: Iterable[str], blank: str = "") -> dict[str, str]:
    """Options that are their own labels, after one for no choice."""
    return ({"": blank} if blank else {}) | {name: name for name in names}
