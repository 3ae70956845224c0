"""The score, Continue, and the way to clear them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import streamlit as st

from pages.shared import learn_links, quiz, show, state, stored_progress, widgets
from ppc_core.export import markup
from ppc_core.lessons.lesson import Lesson
from ppc_core.lessons.mystery import EASY
from ppc_core.lessons.progress import FLAW, REPAIR, Progress
from ppc_core.scenarios.fields import LEVEL

KEPT = "Only first answers count. They are kept in this browser, and nowhere else."
NOT_KEPT = "This browser's storage is off or full, so your answers will be lost on a reload."


@dataclass
class Clearing:
    is_asked_for: bool = False


def bar(lessons: Mapping[str, Lesson], on_show: object) -> None:
    """`on_show` is a lesson's name, or a case's level and number."""
    progress = stored_progress.progress()
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        with st.container(width="content"):
            if progress.attempts and not state.projecting():
                _continue(progress, lessons, on_show)
        with st.popover(_summary(progress, lessons, isinstance(on_show, tuple)), icon=":material/flag:", key="score"):
            _details(progress, lessons)


def _summary(progress: Progress, lessons: Mapping[str, Lesson], of_cases: bool) -> str:
    score = progress.of_cases(FLAW) if of_cases else progress.of_lessons(lessons.values())
    if not score.answered:
        return "Your progress"
    return f"{'Cases' if of_cases else 'Lessons'}: {score} right"


def _continue(progress: Progress, lessons: Mapping[str, Lesson], on_show: object) -> None:
    case, name = progress.case_in_hand(LEVEL.options), progress.next_lesson(lessons)
    if name and not case:
        place, act = f"lesson {list(lessons).index(name) + 1}", partial(learn_links.open_lesson, name)
    else:
        case = case or (EASY, progress.next_case(EASY))
        place, act = f"{case[0]} case {case[1]}", partial(learn_links.open_case, *case)
    if (case or name) != on_show:
        widgets.button(f"Continue: {place}", act, icon=":material/play_arrow:", type="primary")


def _details(progress: Progress, lessons: Mapping[str, Lesson]) -> None:
    finished = sum(map(progress.has_finished, lessons.values()))
    show.heading(f"{finished} of {len(lessons)} lessons finished")
    rows = [("Questions in lessons", progress.of_lessons(lessons.values()))]
    for level, title in LEVEL.options.items():
        rows.append((f"{title} cases: the flaw", progress.of_cases(FLAW, level)))
        rows.append((f"{title} cases: the repair", progress.of_cases(REPAIR, level)))
    st.html(markup.table(("", "Right at first try"), rows))
    show.small(KEPT if stored_progress.is_kept() else NOT_KEPT, essential=True)
    if not state.screen_note(Clearing).is_asked_for:
        ask = partial(_ask_to_clear, True)
        widgets.button("Clear my progress", ask, icon=":material/delete:", disabled=not progress.attempts)
        return
    show.lead("Delete all your answers, to lessons and to cases? This cannot be undone.")
    with st.container(horizontal=True):
        widgets.button("Keep them", partial(_ask_to_clear, False))
        widgets.button("Delete them", _clear, icon=":material/delete:")


def _ask_to_clear(is_asked_for: bool) -> None:
    state.screen_note(Clearing).is_asked_for = is_asked_for


def _clear() -> None:
    _ask_to_clear(False)
    stored_progress.clear()
    state.note(quiz.Picks).marked.clear()


def warn_if_lost() -> None:
    with st.container():
        if not stored_progress.is_kept():
            show.notice(NOT_KEPT)
