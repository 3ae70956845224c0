"""A question with one right answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import streamlit as st

from pages.shared import state, stored_progress, widgets


@dataclass
class Picks:
    """By question, the answer that is marked but not yet checked."""

    marked: dict[str, str] = field(default_factory=dict)


@dataclass
class Checked:
    """The question that was just answered."""

    key: str = ""


def ask(
    key: str, question: str, options: Mapping[str, str], is_right: Callable[[str], bool], once: bool = False
) -> str | None:
    """The answer to respond to, once it is checked. Where the response tells the truth, ask only `once`.

    `question` is for screen readers; the page shows it in its own way.
    """
    marked, attempt = state.note(Picks).marked, stored_progress.progress().attempts.get(key)
    given = attempt.answer if attempt and attempt.answer in options else None
    is_closed = once and given is not None
    picked = given if is_closed else marked.get(key, given)

    def check() -> None:
        if key in marked:
            stored_progress.record(key, marked[key], is_right(marked[key]))
            del marked[key]
            state.screen_note(Checked).key = key

    with st.container():
        widgets.radio(
            key,
            question,
            options,
            picked,
            lambda answer: marked.update({key: answer}),
            disabled=is_closed,
            label_visibility="collapsed",
        )
        widgets.button("Check my answer", check, disabled=picked == given, key=f"check-{key}", type="primary")
    return given if picked == given else None


def respond(is_right: bool, text: str) -> None:
    if is_right:
        st.success(f"**Right.** {text}")
    else:
        st.warning(f"**Not quite.** {text}")
