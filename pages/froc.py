"""FROC: the chi-square of a reader study, broken down."""

from contextlib import suppress
from functools import partial

import streamlit as st

from pages.shared import controls, downloads, froc_counts, froc_views, navigation, show, widgets
from ppc_core import InputError, to_csv
from ppc_core.export.froc import froc_report, froc_script
from ppc_core.export.markup import tag
from ppc_core.formatting import sentences
from ppc_core.lessons import FROC_INTRODUCTION
from ppc_core.scenarios.fields import LESIONS, MEASURE, PER, SCREENS, VIEW
from ppc_core.scenarios.froc import FEWEST_LESIONS, FrocScenario
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.sampling import sizes_between


def export(scenario: FrocScenario, query: Query) -> None:
    fit, example = scenario.fit(), scenario.simulation.example
    report = froc_report(
        fit,
        scenario.breakdown(),
        (example.title, example.story, example.credit),
        breakdown=scenario.simulation.breakdown,
        room=show.width(),
    )
    files = downloads.draws_of(fit, scenario.simulation.replicates())
    files["Counts (CSV)"] = "counts.csv", partial(to_csv, scenario.study.table())
    downloads.export(query, report, froc_script(scenario), files, scenario.caption)


def top_row(query: Query) -> None:
    """Most of it works without a usable study, so that a refused one can be left or mended."""
    study, kind, thresholds, measure, size, more = st.columns(
        [3.6, 1.9, 2.6, 2.2, 2.4, 1.4], vertical_alignment="bottom"
    )
    with study:
        froc_views.study(query)
    with kind:
        froc_views.kind(query)
    with thresholds:
        froc_views.thresholds(query)
    with measure:
        widgets.menu(MEASURE, MEASURE.options, query.choice(MEASURE))
    more = more.popover("More", width="stretch")
    with more:
        widgets.menu(PER, PER.options, query.choice(PER))
    with st.container(), suppress(InputError):  # the view says why
        scenario = froc_views.scenario_of(query)
        example = scenario.simulation.example
        with size:
            sizes = sizes_between(min(FEWEST_LESIONS, example.lesions), example.most_lesions)
            widgets.slider(LESIONS, sizes, scenario.study.n_lesions)
        with more:
            controls.sampling(scenario.simulation.sampling)
            controls.projector_switch()
        story = tag("span", sentences(example.story, example.credit), kind="small")
        st.html(tag("p", f"{scenario.size} False alarms per {scenario.simulation.per}. ", story, kind="subject"))


RESULTS = {
    "breakdown": froc_views.breakdown,
    "p_value": froc_views.p_value,
    "curves": froc_views.curves,
    "auc": froc_views.areas,
    "compare": froc_views.comparison,
    "estimates": froc_views.estimates,
    "model": froc_views.model,
    "export": export,
}

query = navigation.opened()
froc_views.note_missing_study(query)
top_row(query)
view = controls.view_of(query, SCREENS["froc"].views)
with st.container(key=f"view-{view}"):
    if view == "counts":
        froc_counts.view(query)
    elif view == "introduction":
        st.container(key="prose").markdown(FROC_INTRODUCTION)
    else:
        try:
            scenario = froc_views.scenario_of(query)
            scenario.fit()
        except InputError as error:
            show.problem(error)
            widgets.action("Edit the study", {VIEW: "counts"})
        else:
            with st.container():
                controls.offer_longer_run(scenario.simulation.sampling, scenario.fit().diagnostics.problems)
            RESULTS[view](scenario, query)
