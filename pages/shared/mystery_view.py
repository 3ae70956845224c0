"""A mystery case: the tools to examine it, its two questions, and what the student is told after each."""

import random

import streamlit as st

from pages.shared import (
    browser,
    check_views,
    controls,
    data_and_model,
    learn_links,
    lesson_figures,
    quiz,
    show,
    state,
    stored_progress,
    widgets,
)
from ppc_core import plots
from ppc_core.export import markup
from ppc_core.lessons import debrief, glossary, mystery
from ppc_core.lessons.mystery import NONE, Case
from ppc_core.lessons.progress import FLAW, REPAIR, case_key
from ppc_core.scenarios.fields import CASE, LARGEST_NUMBER, LEVEL, STAT, X, only
from ppc_core.scenarios.gallery import ChosenPlot
from ppc_core.scenarios.query import Query

WHICH_FLAW, WHICH_REPAIR = "What does the model miss?", "How would you repair the model?"
CHECK_HEIGHT = 260  # pixels
LEVELS = {
    mystery.EASY: "One predictor, and a large flaw or none.",
    mystery.MEDIUM: "Several columns, so also try Split by and Along.",
    mystery.HARD: "Several columns, and the flaw is small.",
}


def mystery_data(query: Query) -> None:
    level, number = query.choice(LEVEL), query.whole(CASE)
    _case_picker(level, number)
    case = mystery.case(number, level)
    scenario = case.scenario(Query(only(query.values, (STAT, X))))
    data_and_model.of_regression(scenario, every_column=True)
    pictures, checks, question = show.columns([4.6, 4, 2.5])
    with pictures, show.guarded():
        check_views.gallery(scenario, query)
        with st.expander("About this plot", type="compact"):
            show.lead(glossary.PLOTS.get(ChosenPlot.from_query(scenario, query).key, ""))
    with checks, show.guarded():
        _checks(case, query)
    with question:
        key = case_key(FLAW, level, number)
        show.heading(WHICH_FLAW)
        answer = quiz.ask(key, WHICH_FLAW, case.options, case.answer.__eq__, once=True)
        if answer:
            show.lead(f"{'Right' if answer == case.answer else 'Not quite'}. See why below.")
    with st.container():
        if state.screen_note(quiz.Checked).key == key:
            browser.scroll_here(key)
    if answer:
        with show.box("debrief"):
            _debrief(case, answer)
        with show.box("repair"):
            _repair(case)
        widgets.button("Next case", lambda: _open_next(level, number), icon=":material/arrow_forward:", key="next")


def _open_next(level: str, after: int = 0) -> None:
    learn_links.open_case(level, stored_progress.progress().next_case(level, after))


def _case_picker(level: str, number: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.buttons(LEVEL, LEVEL.options, level, _open_next)
        with st.container(horizontal=True, vertical_alignment="center", width="content"):  # these wrap as one
            st.markdown("Case", width="content", help="The same level and number give everyone the same case.")
            style = {"label_visibility": "collapsed", "width": 130}
            widgets.whole_number(CASE, number, lambda chosen: learn_links.open_case(level, chosen), **style)
        widgets.button(
            "Random case",
            lambda: learn_links.open_case(level, random.randint(1, LARGEST_NUMBER)),
            icon=":material/casino:",
        )
        show.small(LEVELS[level], essential=True)


def _checks(case: Case, query: Query) -> None:
    """They stay those of x, whichever column the plots go along."""
    every, scenario = case.checks(), case.scenario(Query(only(query.values, (STAT,))))
    is_typed = scenario.typed and scenario.stat not in every
    labels = {key: found.statistic.label for key, found in every.items()} | {controls.TYPED: "Type your own…"}
    chosen = scenario.stat if scenario.stat in every else "mean"

    def choose(key: str) -> None:
        state.change({STAT: "mean(y)" if key == controls.TYPED else key})

    widgets.menu(STAT, labels, controls.TYPED if is_typed else chosen, choose)
    with st.container():
        if is_typed:
            controls.typed_statistic(scenario)
    found = scenario.check() if is_typed else every[chosen]
    show.verdict(found)
    show.check(found, height=CHECK_HEIGHT)
    lesson_figures.define(found.statistic)
    with st.expander("All checks at once", type="compact"):
        browser.clickable(markup.checks_table(list(every.values()), found.statistic.key), "statistics", choose)


def _debrief(case: Case, answer: str) -> None:
    quiz.respond(answer == case.answer, show.plain(f"{debrief.truth(case)} {debrief.reply(case, answer)}"))
    left, right = show.columns([1, 1])
    with left:
        chosen, sign = debrief.revealing_plot(case)
        show.heading(f"Where it shows. {chosen.title}" if case.kind else chosen.title)
        show.lead(sign)
        show.figure(chosen.figure(), chosen.offer.plot.reading)
    with right:
        show.heading("The other red checks" if case.kind else "The red checks")
        show.lead(debrief.why_red(case))
        if reds := debrief.other_reds(case):
            after = case.checks(case.answer)
            mended = {"With the flaw mended": [after[found.statistic.key] for found in reds]} if case.kind else {}
            st.html(markup.grid({"This model": reds, **mended}))


def _repair(case: Case) -> None:
    left, right = show.columns([1, 1])
    with left:
        key = case_key(REPAIR, case.level, case.number)
        show.heading(WHICH_REPAIR)
        repair = quiz.ask(key, WHICH_REPAIR, case.repairs, case.is_mended_by)
        if not repair:
            return
        quiz.respond(case.is_mended_by(repair), show.plain(debrief.outcome_of(case, repair)))
    if repair != NONE:
        with right:
            show.small(debrief.fitted(case, repair), essential=True)
            if case.kind:
                show.plot(plots.side_by_side, debrief.before_and_after(case, repair), height=CHECK_HEIGHT)
