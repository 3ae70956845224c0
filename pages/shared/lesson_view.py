"""One lesson: its text, its figures and its questions."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from pages.shared import (
    controls,
    data_and_model,
    froc_views,
    glossary_view,
    learn_links,
    navigation,
    quiz,
    show,
    stored_progress,
    widgets,
)
from pages.shared.lesson_figures import CONTROLS, FIGURES, FOR_QUESTIONS, ONCE_ANSWERED
from ppc_core.lessons.lesson import Lesson, Question, lesson_named
from ppc_core.lessons.links import values_of
from ppc_core.lessons.mystery import EASY
from ppc_core.lessons.parts import MOST_CONTROLS, OF_A_STUDY
from ppc_core.lessons.placeholders import FigureLine, fill
from ppc_core.lessons.progress import question_key
from ppc_core.replicates import CAVEATS
from ppc_core.scenarios.fields import CASE, DATA, LESSON, LEVEL, REVEAL, VARIANT, VIEW
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario

PROSE_WIDTH = 736  # pixels, as in the style sheet
OF_THE_PAGE = tuple(each.key for each in (VIEW, LESSON, LEVEL, CASE, VARIANT, DATA))


def name_of(query: Query, lessons: Mapping[str, Lesson]) -> str:
    return lesson_named(query.text(LESSON), lessons) or query.choice(LESSON, lessons)


def lesson(query: Query, lessons: Mapping[str, Lesson]) -> None:
    name, progress = name_of(query, lessons), stored_progress.progress()
    titles = {
        key: f"{number}. {each.title}{' ✓' if progress.has_finished(each) else ''}"
        for number, (key, each) in enumerate(lessons.items(), 1)
    }
    widgets.menu(LESSON, titles, name, learn_links.open_lesson, label_visibility="collapsed", width=520)
    with st.container(key=f"lesson-{list(lessons).index(name)}"):
        _contents(lessons[name], query)
    _way_on(name, lessons)


def _contents(lesson: Lesson, query: Query) -> None:
    variant = query.whole(VARIANT, most=max(len(lesson.variants) - 1, 0))
    start = lesson.values | values_of([*lesson.variants.values(), ""][variant])
    live = Query(start | {key: value for key, value in query.values.items() if key not in OF_THE_PAGE})
    for place, part in enumerate(lesson.parts):
        if part == FigureLine():
            with show.box("main-figure"), show.guarded():
                _main_figure(lesson, variant, live)
            continue
        with show.column_of(PROSE_WIDTH, f"prose-{place}"), show.guarded():
            if isinstance(part, FigureLine):
                fixed = Query(lesson.values | values_of(part.changes))
                FIGURES[part.name](Scenario.from_query(fixed), fixed)
            else:
                st.markdown(lesson.fill(part))
    with st.container(key="prose-terms"), st.expander("Terms in this lesson", type="compact"):
        glossary_view.entries(lesson.terms)
    for place, question in enumerate(lesson.quiz):
        with show.box(f"question-{place}"), show.guarded():
            _question(question, f"Question {place + 1}" if len(lesson.quiz) > 1 else "Question")
    with st.container(key="prose-closing"), show.guarded():
        if lesson.closing:
            st.markdown(lesson.fill(lesson.closing))
    with st.container(), show.guarded():
        if lesson.closing_figure:
            FIGURES[lesson.closing_figure](Scenario.from_query(live), live)


def _main_figure(lesson: Lesson, variant: int, live: Query) -> None:
    scenario, is_study = Scenario.from_query(live), lesson.figure in OF_A_STUDY
    if lesson.variants:
        names = {str(place): name for place, name in enumerate(lesson.variants)}
        widgets.buttons(VARIANT, names, str(variant), wrap=True)
    if lesson.controls:
        for place, control in zip(
            st.columns(MOST_CONTROLS, vertical_alignment="bottom"), lesson.controls, strict=False
        ):
            with place:
                CONTROLS[control](scenario, live)
    with st.container(), show.guarded():
        if is_study:
            data_and_model.of_study(froc_views.scenario_of(live))
        else:
            data_and_model.of_regression(scenario)
    with st.container():
        if not is_study:
            _caveats(scenario)
    with st.container():
        FIGURES[lesson.figure](scenario, live)
    with show.column_of(PROSE_WIDTH, "prose-revealed"):
        if lesson.after_reveal and live.text(REVEAL):
            st.markdown(lesson.fill(lesson.after_reveal))
    full = live.values | values_of(lesson.link)
    navigation.link(lesson.page, full, "Open this in the full page", ":material/open_in_full:")


def _caveats(scenario: Scenario) -> None:
    if scenario.source == "prior":  # the usual button would lead back to the lesson's own source
        show.notice(CAVEATS["prior"])
    else:
        controls.caveats(scenario)


def _question(question: Question, title: str) -> None:
    text = fill(question.text, question.state)
    with st.container(width=PROSE_WIDTH):
        st.markdown(f"**{title}.** {text}")
    if not question.figure:
        _answers(question, text)
        return
    picture, answers = show.columns([3, 2])
    with answers:
        figures = ONCE_ANSWERED if _answers(question, text) else FOR_QUESTIONS
    with picture, show.guarded():
        query = Query(values_of(question.state))
        scenario, is_study = Scenario.from_query(query), question.figure in OF_A_STUDY
        figures[question.figure](scenario, query)
        show.small(froc_views.scenario_of(query).simulation.example.credit if is_study else scenario.dataset.credit)


def _answers(question: Question, label: str) -> bool:
    """Draws them, and says whether one has been checked."""
    answers = question.shuffled
    options = {place: fill(answer.text, question.state) for place, answer in answers.items()}
    given = quiz.ask(question_key(question), label, options, lambda place: bool(answers[place].holds))
    if given:
        quiz.respond(bool(answers[given].holds), fill(answers[given].feedback, question.state))
    return bool(given)


def _way_on(name: str, lessons: Mapping[str, Lesson]) -> None:
    names = list(lessons)
    earlier, later = names[: names.index(name)], names[names.index(name) + 1 :]
    with st.container(horizontal=True):
        if earlier:
            widgets.button("Previous", partial(learn_links.open_lesson, earlier[-1]), icon=":material/arrow_back:")
        if later:
            label, act = f"Next: {show.plain(lessons[later[0]].title)}", partial(learn_links.open_lesson, later[0])
        else:
            label = "Practise on mystery data"
            act = partial(learn_links.open_case, EASY, stored_progress.progress().next_case(EASY))
        widgets.button(label, act, icon=":material/arrow_forward:")
