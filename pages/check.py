"""The home page: one model, one statistic, and every way to look at them."""

import streamlit as st

from pages.shared import check_views, controls, demos, downloads
from pages.shared.navigation import page
from ppc_core.export.report import check_report
from ppc_core.export.scripts import check_script
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import KEYS, Scenario


def export(scenario: Scenario, query: Query) -> None:
    replicates, lead = scenario.replicates(), scenario.check()
    fit = scenario.fit() if scenario.fitted else None
    checks = [lead, *(found for found in scenario.checks() if found.statistic != lead.statistic)]
    report = check_report(replicates, checks, fit, scenario.about)
    title, figure, key = st.session_state.get("last_plot", (None, None, None))
    if key == scenario.key:
        report.figures[title] = figure
    downloads.export(report, check_script(scenario), downloads.draws_of(fit, replicates))


VIEWS = {
    "overview": ("Overview", check_views.overview),
    "plots": ("Plots", check_views.gallery),
    "steps": ("Step through", demos.step_through),
    "line_up": ("Line-up", demos.line_up),
    "plug_in": ("Plug-in", demos.plug_in),
    "model": ("Model and priors", check_views.model),
    "sampler": ("Sampler", check_views.sampler),
    "export": ("Export", export),
}
NEED_A_MODEL = ("plug_in", "model", "sampler")

with page("check", KEYS) as query:
    scenario = controls.scenario_of(query)
    imported = scenario.dataset.imported
    controls.top_row(scenario, "data", "model", "stat", "n", sources=True)
    controls.own_words(scenario)
    controls.story(scenario)
    view = controls.view_of(
        query, {key: title for key, (title, _) in VIEWS.items() if not (imported and key in NEED_A_MODEL)}
    )
    if view != "steps":
        st.session_state["playing"] = False
    with st.container(key=f"view-{view}"):
        VIEWS[view][1](scenario, query)
    controls.credit(scenario)
