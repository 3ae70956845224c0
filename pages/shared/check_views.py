"""The views of one check: the overview, with its pin, and the plots."""

import streamlit as st

from pages.shared import browser, diagnosis_views, model_controls, show, state, widgets
from ppc_core import Check, InputError, plots
from ppc_core.export import markup
from ppc_core.scenarios.fields import EVERY_GROUP, PIN, PLOT, SCALE, SECOND, SPLIT, STAT, X
from ppc_core.scenarios.gallery import GROUPED_PLOTS, ChosenPlot
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario

CHART_HEIGHT, BOXES_HEIGHT, NOTICE_HEIGHT, NARROWEST_WITH_TABLE = 300, 35, 60, 860  # pixels


def result(scenario: Scenario, height: int = CHART_HEIGHT) -> None:
    if not scenario.is_slow_to_check:
        with st.container():
            _verdict_and_chart(scenario.check(), height)
        return
    place = st.empty()
    for rough in scenario.sharpening():
        with place.container():
            st.html(markup.verdict_to_come(rough))
            show.check(rough, height=height)
    with place.container():
        _verdict_and_chart(scenario.check(), height)


def _verdict_and_chart(found: Check, height: int) -> None:
    show.verdict(found)
    show.check(found, height=height)


def all_statistics(scenario: Scenario) -> None:
    table = markup.checks_table(scenario.checks(), scenario.statistic.key)
    browser.clickable(table, "statistics", lambda key: state.change({STAT: key}))


def overview(scenario: Scenario, query: Query) -> None:
    pin = query.text(PIN)
    has_boxes = scenario.typed or model_controls.is_editable(scenario)
    height = CHART_HEIGHT
    if has_boxes:
        height -= BOXES_HEIGHT
    if scenario.source != "posterior" and state.projecting():
        height -= NOTICE_HEIGHT
    # On a projector, a pair of checks needs the whole width.
    is_stacked = (pin and state.projecting()) or show.width() < NARROWEST_WITH_TABLE
    left, right = [st.container(), st.container()] if is_stacked else show.columns([3, 2])
    with left:
        with st.container():
            if pin:
                _beside_pinned(scenario, pin, height)
            else:
                with show.guarded():
                    result(scenario, height)
        _next_steps(scenario, bool(pin))
        if not _has_replicates(scenario):
            return
        _two_plots(scenario)
    with right:
        lead = st.container()  # filled last, so that the search delays nothing else
        all_statistics(scenario)
        hint = scenario.dataset.limit if diagnosis_views.is_shown(query) else ""
        show.small("Click a statistic to see it.", hint)
        with lead, show.guarded():
            if diagnosis_views.is_available(scenario, query):
                diagnosis_views.line(scenario)


def _has_replicates(scenario: Scenario) -> bool:
    try:
        return bool(scenario.checks())
    except InputError:  # the result has said why
        return False


def _check_or_none(scenario: Scenario) -> Check | None:
    try:
        return scenario.check()
    except InputError:
        return None


def _two_plots(scenario: Scenario) -> None:
    offers, figures = scenario.plots(), scenario.overview_figures()
    # Small multiples need the whole width.
    is_stacked = any(figure.has_panels for figure in figures.values())
    for place, key in zip(
        [st.container(), st.container()] if is_stacked else show.columns([1, 1]), figures, strict=True
    ):
        with place:
            show.heading(offers[key].title)
            show.figure(figures[key], offers[key].plot.reading, 280)


def _next_steps(scenario: Scenario, pinned: bool) -> None:
    found = _check_or_none(scenario)
    with st.container(horizontal=True, vertical_alignment="center"):
        if pinned:
            widgets.action("Unpin", {PIN: None}, icon=":material/keep_off:")
        elif found:
            explanation = "Keep this check in view while you change something."
            widgets.button("Pin", _pin, icon=":material/keep:", help=explanation)
        if not found:
            return
        if found.statistic.detects:
            show.small("Detects:", found.statistic.detects)


def _pin() -> None:
    state.change({PIN: state.visit().as_pin()})


def _beside_pinned(scenario: Scenario, pin: str, height: int) -> None:
    """Either side stays in view when the other has a fault."""
    sides: dict[str, Scenario] = {}
    checks: dict[str, Check] = {}
    for place, name in zip(show.columns([1, 1]), ("Pinned", "Now"), strict=True):
        with place, show.guarded():
            sides[name] = side = scenario if name == "Now" else state.visit().pinned(pin)
            checks[name] = found = side.check()
            data = side.dataset.title
            if data == scenario.dataset.title and repr(side.dataset) != repr(scenario.dataset):
                data += " as it was then"
            show.verdict(found, f"{found.title}. {data}; {side.title}.", name)
    subjects = {(repr(sides[name].dataset), found.statistic.expression) for name, found in checks.items()}
    if len(checks) == 2 and len(subjects) == 1:
        show.plot(plots.side_by_side, checks, height=height - 20)
        return
    for place, name in zip(show.columns([1, 1]), ("Pinned", "Now"), strict=True):
        with place:
            if name in checks:
                show.check(checks[name], height=height)


def gallery(scenario: Scenario, query: Query) -> None:
    chosen, columns = ChosenPlot.from_query(scenario, query), scenario.columns
    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.menu(PLOT, {key: each.title for key, each in scenario.plots().items()}, chosen.key, width=290)
        if columns.groups:
            blank = "" if chosen.key in GROUPED_PLOTS else "nothing"
            widgets.menu(SPLIT, widgets.named(columns.groups, blank), chosen.split, width=200)
        if "x" in chosen.offer.takes and columns.numbers:
            along = widgets.named(columns.numbers)
            widgets.menu("Along", along, columns.x, lambda name: state.change({X: name}), width=200)
        if "second" in chosen.offer.takes:
            widgets.menu(SECOND, {key: each.label for key, each in columns.menu.items()}, chosen.second, width=260)
        if chosen.offer.has_scale:
            widgets.menu(SCALE, SCALE.options, chosen.scale, width=160)
        if chosen.has_more_groups:
            widgets.switch(EVERY_GROUP, chosen.every_group)
    with st.container():
        if chosen.substitution:
            show.notice(chosen.substitution)
    show.figure(chosen.figure(), chosen.offer.plot.reading, height=380)
