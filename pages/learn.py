"""Lessons, mystery data, a glossary and a guide for lecturers."""

import random
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from urllib.parse import parse_qsl

import streamlit as st

from pages.shared import (
    browser,
    check_views,
    controls,
    demos,
    froc_views,
    guide_views,
    model_controls,
    model_views,
    navigation,
    quiz,
    show,
    state,
    widgets,
)
from ppc_core import plots
from ppc_core.export import markup
from ppc_core.language.evaluation import unknown
from ppc_core.lessons import GLOSSARY, mystery
from ppc_core.lessons.lesson import Lesson, lesson_files
from ppc_core.lessons.quantities import CALIBRATION_DATASETS
from ppc_core.scenarios import experiments
from ppc_core.scenarios.fields import CASE, DATA, LARGEST_NUMBER, LESSON, STAT, VIEW, X, only
from ppc_core.scenarios.gallery import ChosenPlot
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario


def overlay(scenario: Scenario, query: Query) -> None:
    chosen = ChosenPlot.from_query(scenario, query)
    show.figure(chosen.figure(), chosen.offer.plot.reading, 380)


def beside_check(other: Callable[[Scenario, Query], None]) -> Callable[[Scenario, Query], None]:
    def draw(scenario: Scenario, query: Query) -> None:
        left, right = show.columns([1, 1])
        with left:
            check_views.result(scenario)
        with right:
            other(scenario, query)

    return draw


def calibration(scenario: Scenario, query: Query) -> None:
    result = experiments.calibration(scenario, [scenario.stat], CALIBRATION_DATASETS).result()
    show.plot(plots.sample_size.p_values, result)


def bootstrap(scenario: Scenario, query: Query) -> None:
    checks = {
        "Posterior predictive": scenario.check(),
        "Parametric bootstrap": replace(scenario, source="bootstrap").check(),
    }
    show.figure(plots.side_by_side.figure(checks), "The same statistic, simulated both ways.")


FIGURES: dict[str, Callable[[Scenario, Query], None]] = {
    "check": lambda scenario, _: check_views.result(scenario),
    "table": beside_check(lambda scenario, _: check_views.all_statistics(scenario)),
    "plot_and_check": beside_check(overlay),
    "line_up": demos.line_up,
    "plug_in": demos.plug_in,
    "steps": demos.step_through,
    "calibration": calibration,
    "bootstrap": bootstrap,
    "froc": lambda _, query: froc_views.p_value(froc_views.scenario_of(query), query),
}
CONTROLS: dict[str, Callable[[Scenario, Query], None]] = {
    "model": lambda scenario, _: model_controls.listed_menu(scenario),
    "stat": lambda scenario, _: controls.statistic(scenario, custom=False),
    "n": lambda scenario, _: controls.sample_size(scenario),
    "dial": lambda scenario, _: controls.dial(scenario),
    "move": lambda scenario, _: model_views.move_switch(scenario),
    "study": lambda _, query: froc_views.study(query),
    "thresholds": lambda _, query: froc_views.thresholds(query),
}


def open_lesson(name: str) -> None:
    state.visit().open({LESSON.key: name})


def open_case(number: int) -> None:
    state.visit().open({VIEW.key: "mystery", CASE.key: str(number)})


def open_view(view: str) -> None:
    """A lesson's controls and a case's use the same fields, so neither's carry over."""
    state.visit().open(only(state.visit().link, (LESSON, CASE)) | {VIEW.key: view})


def lessons(query: Query) -> None:
    found = {name: Lesson.read(path) for name, path in lesson_files().items()}
    name = query.choice(LESSON, found)
    lesson, titles = found[name], {key: f"{at}. {each.title}" for at, (key, each) in enumerate(found.items(), 1)}
    for wanted, known in ((lesson.figure, FIGURES), *((control, CONTROLS) for control in lesson.controls)):
        if wanted not in known:
            raise unknown("figure or control", wanted, list(known))
    widgets.menu(LESSON, titles, name, open_lesson, label_visibility="collapsed", width=460)
    with st.container(key="prose"):
        st.markdown(lesson.fill(lesson.body))
        with st.expander("Terms in this lesson", type="compact"):
            glossary_of(lesson.terms)
    fixed = (VIEW.key, LESSON.key, CASE.key, DATA.key)
    live = Query(lesson.values | {key: value for key, value in query.values.items() if key not in fixed})
    scenario = Scenario.from_query(live)
    with show.box(f"figure-{name}"), show.guarded():
        for place, control in zip(st.columns(3, vertical_alignment="bottom"), lesson.controls, strict=False):
            with place:
                CONTROLS[control](scenario, live)
        if lesson.figure != "froc":
            controls.caveats(scenario)
        FIGURES[lesson.figure](scenario, live)
        full = live.values | dict(parse_qsl(lesson.link))
        navigation.link(lesson.page, full, "Open this in the full page", ":material/open_in_full:")
    with st.container(key="prose-question"):
        picked = quiz.choose(
            lesson.fill(lesson.question), [lesson.fill(answer.text) for answer in lesson.answers], f"answer-{name}"
        )
        if picked is not None:
            answer = lesson.answers[picked]
            quiz.respond(bool(answer.holds), lesson.fill(answer.feedback))
        if lesson.closing:
            st.markdown(lesson.fill(lesson.closing))
    if lesson.closing_figure in FIGURES:
        FIGURES[lesson.closing_figure](scenario, live)
    later = list(found)[list(found).index(name) + 1 :]
    if later:
        widgets.button(
            f"Next: {found[later[0]].title}", partial(open_lesson, later[0]), icon=":material/arrow_forward:"
        )
    else:
        widgets.button("Practise on mystery data", partial(open_view, "mystery"), icon=":material/arrow_forward:")
    show.scroll_to_top_on_change(name)


def mystery_data(query: Query) -> None:
    number = query.whole(CASE)
    case = mystery.case(number)
    scenario = case.scenario(Query(only(query.values, (STAT, X))))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.whole_number(CASE, number, open_case, width=150, help="The same number gives everyone the same case.")
        widgets.button("Random case", lambda: open_case(random.randint(1, LARGEST_NUMBER)), icon=":material/casino:")
        show.lead(
            f"{case.dataset.story} We fit a {scenario.choice.label} model, {scenario.choice.formula}. What, if "
            "anything, does it miss?"
        )
    checks, pictures, answer = show.columns([4, 4, 2.6])
    with checks, show.guarded():
        controls.statistic(scenario)
        controls.typed_statistic(scenario)
        controls.caveats(scenario)
        check_views.result(scenario)
    with pictures, show.guarded():
        check_views.gallery(scenario, query)
    with answer:
        picked = quiz.choose("Name the flaw", case.options, f"case-{number}")
        if picked is not None:
            quiz.respond(case.options[picked] == case.answer, f"The truth: {case.answer.lower()}. {case.explanation}")
    if picked is not None and (alarms := case.alarms()):
        show.heading("The checks that would have shown it" if case.flawed else "The checks that raise doubt by chance")
        browser.clickable(
            markup.checks_table(alarms, scenario.statistic.key), "alarms", lambda key: state.change({STAT: key})
        )


def glossary_of(terms: dict[str, str]) -> None:
    st.markdown("\n\n".join(f"**{term}.** {meaning}" for term, meaning in terms.items()))


def glossary(query: Query) -> None:
    with st.container(key="prose"):
        glossary_of(GLOSSARY)


VIEWS = {
    "lessons": ("Lessons", lessons),
    "mystery": ("Mystery data", mystery_data),
    "glossary": ("Glossary", glossary),
    "guide": ("For lecturers", guide_views.guide),
}

query = navigation.opened()
view = controls.view_of(query, {key: title for key, (title, _) in VIEWS.items()}, open_view)
with st.container(key=f"view-{view}"):
    VIEWS[view][1](query)
