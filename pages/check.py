"""The home page: one model, one statistic, and every way to look at them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import streamlit as st

from pages.shared import (
    check_views,
    controls,
    demos,
    diagnosis_views,
    downloads,
    model_views,
    navigation,
    show,
    state,
    widgets,
)
from ppc_core import InputError
from ppc_core.export.report import check_report
from ppc_core.export.scripts import check_script, script_files
from ppc_core.scenarios import crowd
from ppc_core.scenarios.fields import DATA, MODEL, PLOT, SCALE, SCREENS, SPLIT, STAT, VIEW, N
from ppc_core.scenarios.gallery import ChosenPlot
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario

View = Callable[[Scenario, Query], None]


def export(scenario: Scenario, query: Query) -> None:
    replicates, checks = scenario.replicates(), scenario.led_checks()
    fit = scenario.fit() if scenario.fitted else None
    diagnosis = scenario.simulation.diagnosis() if diagnosis_views.is_available(scenario, query) else None
    report = check_report(replicates, checks, fit, scenario.about(diagnosis_views.is_shown(query)), diagnosis)
    if any(map(query.text, (PLOT, SPLIT, SCALE))):
        chosen = ChosenPlot.from_query(scenario, query)
        with suppress(InputError):  # Plots says why
            report.figures[chosen.title] = chosen.figure(), chosen.offer.plot.reading
    stem = "prior-" if scenario.source == "prior" else ""
    files = downloads.draws_of(fit, replicates, stem)
    script, r = check_script(scenario, bool(diagnosis)), downloads.in_r(scenario)
    downloads.export(query, report, script, files, scenario.caption, stem, script_files(scenario), r)


VIEWS: dict[str, View] = {
    "overview": check_views.overview,
    "diagnosis": diagnosis_views.view,
    "plots": check_views.gallery,
    "steps": demos.step_through,
    "line_up": demos.line_up,
    "plug_in": demos.plug_in,
    "model": model_views.model,
    "estimates": model_views.estimates,
    "sampler": model_views.sampler,
    "export": export,
}
DEMOS = ("steps", "line_up", "plug_in")
OF_THE_POSTERIOR = ("plug_in", "estimates", "sampler")
NEED_A_MODEL = ("model", *OF_THE_POSTERIOR)


def introduction() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        show.lead(
            "A posterior predictive check asks whether replicates, data sets simulated from the fitted model, look "
            "like the real data."
        )
        navigation.link("learn", {}, "New to this? Start with lesson 1", ":material/school:")


def tabs(query: Query, titles: dict[str, str]) -> str:
    """The demos share one tab, which opens a second row of buttons."""
    view, first_demo = query.choice(VIEW, titles), DEMOS[0]
    main = {key: title for key, title in titles.items() if key not in DEMOS[1:]} | {first_demo: "Demos"}
    with st.container(horizontal=True, key="tabs"):
        widgets.buttons(VIEW, main, first_demo if view in DEMOS else view)
        if view in DEMOS:
            offered = {key: titles[key] for key in DEMOS if key in titles}
            widgets.buttons("Demo", offered, view, lambda key: state.change({VIEW: key}))
    return view


query = navigation.opened()
scenario = controls.scenario_of(query)
if query.text(VIEW, "overview") == "overview":
    crowd.spread_the_load(scenario, state.tab().secret)
if not state.projecting():
    introduction()
controls.top_row(scenario, DATA, MODEL, STAT, N, sources=True)
controls.own_words(scenario)
controls.subject(scenario)
imported = scenario.dataset.imported
titles = {key: title for key, title in SCREENS["check"].views.items() if not (imported and key in NEED_A_MODEL)}
if not diagnosis_views.is_shown(query):
    del titles["diagnosis"]
view = tabs(query, titles)
if view in (*OF_THE_POSTERIOR, "diagnosis"):
    scenario = replace(scenario, source="posterior")
controls.caveats(scenario)
with st.container(key=f"view-{view}"):
    VIEWS[view](scenario, query)
controls.credit(scenario)
