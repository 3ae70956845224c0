"""Controls that always display the value they are given.

Each is for a field of the link, which it changes; or it has just a label, and `on_change` says what to do.
"""

import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from pages.shared import dragging, state
from ppc_core.lessons import GLOSSARY
from ppc_core.readers.files import File
from ppc_core.scenarios.fields import Changes, Field, Number

OnChange = Callable[[Any], object] | None


@dataclass
class Widget:
    """`value` is the last that the page gave it or took from it."""

    key: str
    value: object
    options: str

    def is_touched(self) -> bool:
        return st.session_state.get(self.key, self.value) != self.value


@dataclass
class Widgets:
    by_name: dict[str, Widget] = field(default_factory=dict)


@dataclass
class ExtraMarks:
    """A link's value between a slider's marks stays one of them. New marks would mean a new slider, and lose a drag."""

    by_slider: dict[tuple[str, tuple[float, ...]], float] = field(default_factory=dict)


def _widget(name: str, value: object, options: object = None) -> Widget:
    """A widget lives on, and keeps the focus, only while it holds the right value and has the same options.

    Otherwise a new one takes its place. Setting an old one's value can go unheard by the browser; a default cannot.
    """
    known = state.note(Widgets).by_name
    old = known.get(name)
    if (
        not old
        or (old.value, old.options) != (value, repr(options))
        or old.key not in st.session_state
        or old.is_touched()
    ):
        known[name] = Widget(f"control-{secrets.token_hex(6)}", value, repr(options))
    return known[name]


def _bound(subject: Field | str, value: object, options: object, on_change: OnChange) -> dict[str, Any]:
    name, label = (subject, subject) if isinstance(subject, str) else (subject.key, subject.label)
    widget = _widget(name, value, options)

    def act() -> None:
        chosen = st.session_state[widget.key]
        if on_change:
            on_change(chosen)
        elif isinstance(subject, Field):
            state.change({subject: chosen})
        widget.value = chosen

    explanation = GLOSSARY.get(subject.term) if isinstance(subject, Field) else None
    return {"label": label, "key": widget.key, "on_change": state.queued(act, widget.is_touched), "help": explanation}


def menu(
    subject: Field | str, options: Mapping[Any, str], value: Any, on_change: OnChange = None, **style: Any
) -> None:
    bound = _bound(subject, value, options, on_change)
    st.selectbox(
        options=list(options), index=list(options).index(value), format_func=options.__getitem__, **bound | style
    )


def buttons(
    subject: Field | str, options: Mapping[str, str], value: str, on_change: OnChange = None, **style: Any
) -> None:
    bound = _bound(subject, value, options, on_change)
    bound["label_visibility"] = "collapsed"
    st.segmented_control(
        options=list(options), default=value, format_func=options.__getitem__, required=True, **bound | style
    )


def radio(
    name: str, label: str, options: Mapping[str, str], value: str | None, on_change: OnChange, **style: Any
) -> None:
    """It may start with nothing chosen."""
    bound = _bound(name, value, options, on_change)
    bound["label"] = label
    index = None if value is None else list(options).index(value)
    st.radio(options=list(options), index=index, format_func=options.__getitem__, **bound | style)


def several(
    subject: Field | str, options: Mapping[str, str], values: Sequence[str], on_change: OnChange, **style: Any
) -> None:
    bound = _bound(subject, list(values), options, on_change)
    st.multiselect(options=list(options), default=list(values), format_func=options.__getitem__, **bound | style)


def slider(subject: Field, options: Sequence[float], value: float) -> None:
    extras, name = state.note(ExtraMarks).by_slider, (subject.key, tuple(options))
    if value not in options:
        extras[name] = value
    marks = sorted({*options, extras.get(name, value)})
    _, options, value = drawn = dragging.at_rest(dragging.Slider(subject, marks, value))
    if len(options) == 1:
        st.text_input(subject.label, f"{value:,}", disabled=True)
        return
    bound = _bound(subject, value, options, None)
    dragging.note(bound["key"], drawn)
    st.select_slider(options=options, value=value, format_func="{:,}".format, **bound)


def whole_number(subject: Number | str, value: int, on_change: OnChange = None, **style: Any) -> None:
    bound = _bound(subject, value, None, on_change)
    if isinstance(subject, Number):
        bound.update(min_value=int(subject.least), max_value=int(subject.most))
    st.number_input(value=value, **bound | style)


def text(subject: Field | str, value: str, on_change: OnChange = None, **style: Any) -> None:
    st.text_input(value=value, **_bound(subject, value, None, on_change) | style)


def long_text(label: str, value: str, on_change: OnChange, **style: Any) -> None:
    st.text_area(value=value, **_bound(label, value, None, on_change) | style)


def switch(subject: Field, on: bool, **style: Any) -> None:
    st.toggle(
        value=on, **_bound(subject, on, None, lambda chosen: state.change({subject: 1 if chosen else None})) | style
    )


def checkbox(label: str, on: bool, on_change: OnChange, **style: Any) -> None:
    st.checkbox(value=on, **_bound(label, on, None, on_change) | style)


def uploader(
    label: str, on_upload: Callable[[list[File]], object], types: Sequence[str] = (), many: bool = False
) -> None:
    """It hands its files over and is empty again, so that the page alone says which files are in use."""
    widget = _widget(label, [] if many else None)
    key = widget.key

    def hand_over() -> None:
        sent = st.session_state[key] if many else [st.session_state[key]]
        # A click while the page is still reading a file names that file again, though it was taken.
        uploads = [upload for upload in sent if isinstance(upload, UploadedFile)]
        if not uploads:
            return
        files = [File(upload.name, upload.getvalue()) for upload in uploads]
        context: Any = get_script_run_ctx()
        held = context.uploaded_file_mgr
        try:
            # Streamlit holds these files, and any that other visitors have sent and no run has taken yet.
            waiting = sum(stat.byte_length for stats in held.get_stats().values() for stat in stats)
            state.WORKSPACES.require_room(max(waiting, sum(len(file.content) for file in files)))
            on_upload(files)
        finally:
            for upload in uploads:  # Streamlit would keep its own copy until the tab is closed
                held.remove_file(context.session_id, upload.file_id)

    st.file_uploader(label, list(types) or None, many, key=key, on_change=state.queued(hand_over, widget.is_touched))


def button(label: str, act: state.Action, **style: Any) -> None:
    st.button(label, on_click=state.queued(act), **style)


def action(label: str, changes: Changes, **style: Any) -> None:
    button(label, lambda: state.change(changes), **style)


def named(names: Iterable[str], blank: str = "") -> dict[str, str]:
    """Options that are their own labels, after one for no choice."""
    return ({"": blank} if blank else {}) | {name: name for name in names}
