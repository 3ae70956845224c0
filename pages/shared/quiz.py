"""A question with one right answer."""

from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from pages.shared import state, widgets


@dataclass
class Answers:
    """By question, the answer that the student has committed to."""

    given: dict[str, int | None] = field(default_factory=dict)


def choose(question: str, options: list[str], key: str) -> int | None:
    """The place of the answer, once the student has committed to one. It lasts as long as the tab."""
    given = state.note(Answers).given
    picked = st.radio(f"**{question}**", range(len(options)), given.get(key), options.__getitem__, key=key)
    commit = partial(given.update, {key: picked})
    widgets.button("Check my answer", commit, disabled=picked is None, key=f"{key}-check", type="primary")
    return picked if given.get(key) == picked else None


def respond(right: bool, text: str) -> None:
    if right:
        st.success(f"**Right.** {text}")
    else:
        st.warning(f"**Not quite.** {text}")
