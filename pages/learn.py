"""Lessons, mystery data, a glossary and a guide for lecturers."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate
from urllib.parse import parse_qsl

import streamlit as st

from pages.shared import check_views, controls, demos, froc_views, show, state, widgets
from pages.shared.navigation import page
from ppc_core import plots
from ppc_core.export import markup
from ppc_core.language.evaluation import unknown
from ppc_core.lessons import GLOSSARY, mystery
from ppc_core.lessons.guide import GUIDE
from ppc_core.lessons.lesson import CALIBRATION_DATASETS, Lesson, lesson_files
from ppc_core.scenarios import experiments
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario

session = st.session_state


def overlay(scenario: Scenario, query: Query) -> None:
    offers = scenario.plots()
    offer = offers[query.choice("plot", offers)]
    show.figure(
        scenario.figure(offer.plot, **dict.fromkeys(offer.takes, scenario.columns.x)), offer.plot.reading, 0.5, 380
    )


def beside_check(other: Callable[[Scenario, Query], None]) -> Callable[[Scenario, Query], None]:
    def draw(scenario: Scenario, query: Query) -> None:
        left, right = st.columns(2, gap="large")
        with left:
            check_views.result(scenario, 0.5)
        with right:
            other(scenario, query)

    return draw


def calibration(scenario: Scenario, query: Query) -> None:
    result = experiments.calibration(scenario, [scenario.stat], CALIBRATION_DATASETS).result()
    show.plot(plots.sample_size.p_values, result, share=0.6)


def bootstrap(scenario: Scenario, query: Query) -> None:
    checks = {
        "Posterior predictive": scenario.check(),
        "Parametric bootstrap": replace(scenario, source="bootstrap").check(),
    }
    show.figure(plots.side_by_side.figure(checks), "The same statistic, simulated both ways.", 0.8)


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
    "model": lambda scenario, _: controls.model(scenario, custom=False),
    "stat": lambda scenario, _: controls.statistic(scenario, custom=False),
    "n": lambda scenario, _: controls.sample_size(scenario),
    "dial": lambda scenario, _: controls.dial(scenario),
    "move": lambda scenario, _: check_views.move_switch(scenario),
    "study": lambda _, query: froc_views.study(froc_views.scenario_of(query)),
    "thresholds": lambda _, query: froc_views.thresholds(froc_views.scenario_of(query)),
}


def choose(question: str, options: list[str], key: str) -> int | None:
    """The place of the answer, once the student has committed to one. It lives in the session only."""
    picked = st.radio(f"**{question}**", range(len(options)), None, options.__getitem__, key=key)
    if st.button("Check my answer", disabled=picked is None, key=f"{key}-check", type="primary"):
        session[f"{key}-given"] = picked
    return picked if picked is not None and session.get(f"{key}-given") == picked else None


def respond(right: bool, text: str) -> None:
    (st.success if right else st.warning)(f"**{'Right.' if right else 'Not quite.'}** {text}")


def only(query: Query, **values: object) -> dict[str, object]:
    """Changes that clear the rest of the link."""
    return dict.fromkeys(query.values.keys() - {"view", "projector"}) | values


def lessons(query: Query) -> None:
    found = {name: Lesson.read(path) for name, path in lesson_files().items()}
    name = query.choice("lesson", found)
    lesson, titles = found[name], {key: f"{at}. {each.title}" for at, (key, each) in enumerate(found.items(), 1)}
    for wanted, known in ((lesson.figure, FIGURES), *((control, CONTROLS) for control in lesson.controls)):
        if wanted not in known:
            raise unknown("figure or control", wanted, list(known))
    widgets.menu(
        "Lesson",
        "lesson",
        titles,
        name,
        changes=lambda key: only(query, lesson=key),
        label_visibility="collapsed",
        width=460,
    )
    with st.container(key="prose"):
        st.markdown(lesson.fill(lesson.body))
        with st.expander("Terms in this lesson", type="compact"):
            glossary_of(lesson.terms)
    live = Query(
        lesson.values | {key: value for key, value in query.values.items() if key not in ("view", "lesson", "data")}
    )
    scenario = Scenario.from_query(live)
    with st.container(border=True, key=f"figure-{name}"), show.guarded():
        for place, control in zip(st.columns(3, vertical_alignment="bottom"), lesson.controls, strict=False):
            with place:
                CONTROLS[control](scenario, live)
        FIGURES[lesson.figure](scenario, live)
        st.page_link(
            state.script(lesson.page),
            label="Open this in the full page",
            icon=":material/open_in_full:",
            query_params=state.linked(live.values | dict(parse_qsl(lesson.link))),
        )
    with st.container(key="prose-question"):
        picked = choose(
            lesson.fill(lesson.question), [lesson.fill(answer.text) for answer in lesson.answers], f"answer-{name}"
        )
        if picked is not None:
            answer = lesson.answers[picked]
            respond(bool(answer.holds), lesson.fill(answer.feedback))
        if lesson.closing:
            st.markdown(lesson.fill(lesson.closing))
    if lesson.closing_figure in FIGURES:
        FIGURES[lesson.closing_figure](scenario, live)
    later = list(found)[list(found).index(name) + 1 :]
    changes = only(query, lesson=later[0]) if later else only(query, view="mystery")
    widgets.action(
        f"Next: {found[later[0]].title}" if later else "Practise on mystery data",
        changes,
        icon=":material/arrow_forward:",
    )
    show.scroll_to_top_on_change(name)


def mystery_data(query: Query) -> None:
    number = query.number("case", 1, 1, mystery.LARGEST_CASE)
    case = mystery.case(number)
    scenario = case.scenario(Query({"stat": query.text("stat")}))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.whole_number(
            "Case",
            "case",
            number,
            1,
            mystery.LARGEST_CASE,
            ["stat", "plot"],
            width=150,
            help="The same number gives everyone the same case.",
        )
        widgets.action(
            "Random case",
            only(query, case=secrets.randbelow(mystery.LARGEST_CASE) + 1),
            icon=":material/casino:",
            key="random",
        )
        show.lead(
            f"{case.dataset.story} We fit a {scenario.choice.label} model, {scenario.choice.formula}. What, if "
            "anything, does it miss?"
        )
    checks, pictures, answer = st.columns([4, 4, 2.6], gap="medium")
    with checks, show.guarded():
        controls.statistic(scenario)
        controls.own_words(scenario)
        check_views.result(scenario, 0.36)
    with pictures, show.guarded():
        check_views.gallery(scenario, query, 0.36)
    with answer:
        picked = choose("Name the flaw", case.options, f"case-{number}")
        if picked is not None:
            respond(case.options[picked] == case.answer, f"The truth: {case.answer.lower()}. {case.explanation}")
    if picked is not None and (alarms := case.alarms()):
        show.heading("The checks that would have shown it" if case.flawed else "The checks that raise doubt by chance")
        show.clickable(
            markup.checks_table(alarms, scenario.statistic.key), "alarms", lambda key: state.change(stat=key)
        )


def glossary_of(terms: dict[str, str]) -> None:
    st.markdown("\n\n".join(f"**{term}.** {meaning}" for term, meaning in terms.items()))


def glossary(query: Query) -> None:
    with st.container(key="prose"):
        glossary_of(GLOSSARY)


def guide(query: Query) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.switch("Projector mode", "projector", state.projecting())
        show.lead(f"A demo of {sum(stop.minutes for stop in GUIDE)} minutes. The browser's Back button returns here.")
    for start, stop in zip(accumulate((stop.minutes for stop in GUIDE), initial=0), GUIDE, strict=False):
        link, words = st.columns([2, 5], vertical_alignment="center")
        link.page_link(
            state.script(stop.page),
            label=f"{start} min · **{stop.title}**",
            icon=":material/play_circle:",
            query_params=state.linked(stop.values),
        )
        with words:
            show.lead(stop.say)


VIEWS = {
    "lessons": ("Lessons", lessons),
    "mystery": ("Mystery data", mystery_data),
    "glossary": ("Glossary", glossary),
    "guide": ("For lecturers", guide),
}

with page("learn", ("lesson", "case")) as query:
    view = controls.view_of(query, {key: title for key, (title, _) in VIEWS.items()}, ("stat", "model", "n", "plot"))
    with st.container(key=f"view-{view}"):
        VIEWS[view][1](query)
