"""What makes a report fit to hand in: a title, a name, notes, and the models that came before."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from pages.shared import browser, show, state, widgets
from ppc_core import InputError, Report
from ppc_core.examples.dataset import ModelChoice
from ppc_core.examples.studies import STUDIES
from ppc_core.export import history
from ppc_core.scenarios.fields import BEFORE, DATA, HIDE_DIAGNOSIS, PIN, STUDY
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.tried import models_tried
from ppc_core.scenarios.visit import FIRST_DATA

USUAL_MODELS = 6  # the first that was tried, and the latest ones


@dataclass
class Typed:
    """By its key in the browser's storage, what is in each box. This copy serves where storage is switched off."""

    texts: dict[str, str] = field(default_factory=dict)


@dataclass
class Picked:
    """By data set and label, the models that the visitor has put into the report, or taken out."""

    included: dict[tuple[str, str], bool] = field(default_factory=dict)


def applied(report: Report) -> Report:
    """Draws the boxes, and gives the report to download."""
    name, title, notes = _boxes(report.title)
    report = replace(
        report, title=title or report.title, author=name, notes=notes, figures=dict(report.figures), history={}
    )
    with st.container():
        if state.visit().page in ("check", "compare"):
            _add_history(report)
    return report


def _boxes(usual_title: str) -> list[str]:
    """One name serves all reports. The title and the notes belong to the data."""
    visit, texts = state.visit(), state.note(Typed).texts
    subject, first = (STUDY, next(iter(STUDIES))) if visit.page == "froc" else (DATA, FIRST_DATA)
    keys = {"name": f"{browser.REPORT_PREFIX}name"} | browser.report_keys(subject, visit.query().text(subject, first))

    def reply(held: dict[str, Any]) -> object:
        texts.update({key: str(held[key]) for key in keys.values() if key in held})
        known = {key: texts.get(key, "") for key in keys.values()}
        return {"keys": keys, "known": known, "usualTitle": usual_title, "prefix": browser.REPORT_PREFIX}

    browser.held("hand_in", reply)
    return [texts.get(key, "").strip() for key in keys.values()]


def _add_history(report: Report) -> None:
    visit = state.visit()
    scenario, query = visit.scenario(), visit.query()
    every = [] if scenario.dataset.imported or visit.page == "compare" else models_tried(visit)
    tried, with_diagnosis = _pick_models(scenario, every), not query.text(HIDE_DIAGNOSIS)
    earlier = [choice for choice in tried if choice.definition != scenario.choice.definition]
    if earlier:
        history.add_models_tried(report, scenario, tried, with_diagnosis, left_out=len(every) - len(tried))
    with _unless_unusable("the check before and after"):
        if query.text(BEFORE):
            before = visit.pinned(query.text(BEFORE))
            history.add_before_and_after(report, before, scenario, with_diagnosis)
        elif earlier and tried[0] is earlier[0] and scenario.source == "posterior":
            first = replace(scenario, choice=earlier[0], stat=scenario.statistic.expression)
            if first.model().design.name == scenario.model().design.name:
                history.add_before_and_after(report, first, scenario, with_diagnosis=False)
    with _unless_unusable("the pinned check"):
        if query.text(PIN):
            history.add_pinned(report, visit.pinned(query.text(PIN)), scenario)


@contextmanager
def _unless_unusable(what: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        show.notice(f"The report leaves out {what}. {error}")


def _pick_models(scenario: Scenario, tried: list[ModelChoice]) -> list[ModelChoice]:
    """Those tried, less any that the visitor takes out. The model on show always stays."""
    included, data = state.note(Picked).included, scenario.dataset.key
    others = [choice.label for choice in tried if choice.definition != scenario.choice.definition]
    usual = [*others[:1], *others[2 - USUAL_MODELS :]]
    picked = [label for label in others if included.get((data, label), label in usual)]
    if others:
        widgets.several(
            "Other models tried, for the report",
            widgets.named(others),
            picked,
            lambda labels: included.update({(data, label): label in labels for label in others}),
        )
    return [choice for choice in tried if choice.label in picked or choice.label not in others]
