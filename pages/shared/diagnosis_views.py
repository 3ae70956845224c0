"""The diagnosis: its line in the overview, and its own view, with the repairs."""

from dataclasses import replace
from functools import partial

import streamlit as st

from pages.shared import browser, show, state, widgets
from ppc_core import plots
from ppc_core.diagnosis.evidence import statistic_of
from ppc_core.diagnosis.result import CAUTION, Diagnosis, Finding
from ppc_core.export import markup
from ppc_core.formatting import sentences
from ppc_core.scenarios.fields import BEFORE, HIDE_DIAGNOSIS, SOURCE, STAT, VIEW, Changes
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.repairing import before_and_after, mended_finding, outcome_of_repair, prediction_gain, repaired

MOST_SHOWN = 5  # causes, each with its plot
PLOT_HEIGHT = 250


def is_shown(query: Query) -> bool:
    return not query.text(HIDE_DIAGNOSIS)


def is_available(scenario: Scenario, query: Query) -> bool:
    return is_shown(query) and scenario.simulation.can_be_diagnosed()


def line(scenario: Scenario) -> None:
    headline, has_findings = scenario.simulation.headline()
    link = markup.pick("See why, and repair it" if has_findings else "What could it miss?", "diagnosis")
    browser.clickable(
        markup.diagnosis_line(headline, has_findings, link), "diagnosis", lambda view: state.change({VIEW: view})
    )


def view(scenario: Scenario, query: Query) -> None:
    with st.container():
        if pin := query.text(BEFORE):
            browser.scroll_to_top(pin)
            with show.guarded():
                _before_and_after(state.visit().pinned(pin), scenario)
    found = scenario.simulation.diagnosis()
    with st.container():
        if not found.findings:
            st.html(markup.diagnosis_line(found.headline, False))
            show.lead("\n".join(["That is no proof that the model is right.", *found.blind_spots]))
        for place, cause in enumerate(found.causes[:MOST_SHOWN]):
            with st.container(border=True):
                _finding(scenario, found, cause, place)
        if rest := [cause.sentence for cause in found.causes[MOST_SHOWN:]]:
            show.small("Also:", *rest, essential=True)
    if query.text(BEFORE) or any(cause.remedy for cause in found.causes[:MOST_SHOWN]):
        show.small(CAUTION, essential=True)
    show.small(found.scope, essential=not found.findings)


def _finding(scenario: Scenario, found: Diagnosis, cause: Finding, place: int) -> None:
    left, right = show.columns([2, 3])
    with left:
        show.heading(f"{place + 1}. {cause.sentence}" if len(found.causes) > 1 else cause.sentence)
        show.lead(cause.size_sentence)
        show.small(found.echoes_of(cause), essential=True)
        with show.guarded():
            st.html(markup.check_line(cause.check))
            show.small(cause.check_note, essential=True)
        with st.container(horizontal=True, vertical_alignment="center"):
            if cause.remedy:
                label, style = f"Repair: {show.plain(cause.remedy.words)}", "secondary" if place else "primary"
                widgets.button(
                    label, partial(_repair, scenario, cause), icon=":material/build:", type=style, key=f"repair-{place}"
                )
            widgets.action("Open the check", {**_its_check(cause), VIEW: None}, type="tertiary", key=f"open-{place}")
        show.small(cause.repair_note, essential=True)
        if not cause.remedy:
            elsewhere = scenario.dataset.imported
            show.small(
                "Repair it where it was fitted." if elsewhere else "No single change here repairs this.", essential=True
            )
    with right, show.guarded():
        show.figure(*cause.figure, PLOT_HEIGHT)


def _its_check(finding: Finding) -> Changes:
    return {STAT: statistic_of(finding).expression, SOURCE: "new_groups" if finding.hidden_by else None}


def _repair(scenario: Scenario, finding: Finding) -> None:
    """Both are those of the screen that was drawn. If the model or its rows have changed since, the click is void."""
    visit = state.visit()
    if repr(replace(visit.scenario(), source="posterior").simulation) != repr(scenario.simulation):
        return
    choice = repaired(scenario, finding, visit.kept_models())
    if choice:
        before = visit.as_pin(_its_check(finding))
        state.change({**scenario.link_to(choice), BEFORE: before})


def _before_and_after(before: Scenario, after: Scenario) -> None:
    finding = mended_finding(before)
    with st.container(border=True):
        left, right = show.columns([2, 3])
        with left:
            show.heading(f"From “{before.choice.label}” to “{after.choice.label}”")
            gain = st.container()
            checks = before_and_after(before, after)
            show.small(statistic_of(finding).label if finding else before.statistic.label, essential=True)
            for name, found in checks.items():
                st.html(markup.check_line(found, name))
        with right:
            unnamed = replace(before.statistic, label="Statistic")  # its name is too long for half a plot
            checks = {name: replace(found, statistic=unnamed) for name, found in checks.items()}
            show.figure(plots.side_by_side.figure(checks), height=PLOT_HEIGHT - 50)
        with gain:
            show.lead(sentences(outcome_of_repair(finding, after) if finding else "", prediction_gain(before, after)))
