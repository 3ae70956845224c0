"""The views of a FROC check."""

import streamlit as st

from pages.shared import check_views, controls, show, state, widgets
from ppc_core import auc_differences, plots
from ppc_core.checks.chi_square import AXES
from ppc_core.examples.own import OWN
from ppc_core.export import markup
from ppc_core.export.report import AUC_CAVEAT
from ppc_core.lessons import GLOSSARY
from ppc_core.scenarios.froc import FrocScenario
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.workload import remember

THRESHOLDS = {"shared": "Shared by all", "separate": "Separate for each"}


def scenario_of(query: Query) -> FrocScenario:
    if query.text("study") == OWN and OWN not in state.studies():
        st.info(
            "This link needs your own counts, and links do not carry data. Upload them again under “Upload or edit”."
        )
        query.values = {key: value for key, value in query.values.items() if key not in ("study", "lesions")}
    return FrocScenario.from_query(query, state.studies())


def thresholds(scenario: FrocScenario) -> None:
    widgets.menu("Thresholds", "thresholds", THRESHOLDS, scenario.thresholds, ["budget"], help=GLOSSARY["threshold"])


def study(scenario: FrocScenario) -> None:
    titles = {key: example.title for key, example in state.studies().items()}
    widgets.menu("Study", "study", titles, scenario.name, ["lesions", "cell", "reader", "modality", "budget"])


def breakdown(scenario: FrocScenario, query: Query) -> None:
    chi = scenario.breakdown()
    asked = query.number("cell", -1, -1, 10**6)
    cell = asked if 0 <= asked < chi.observed.size else int(chi.contributions.argmax())
    left, right = st.columns([2, 1], gap="large")
    with left:
        show.verdict(chi.check(), chi.location)
        controls.offer_longer_run(scenario.sampling, scenario.fit().diagnostics.problems)
        with st.container(key="wide" if chi.hit_term[0, 0].size > 6 else None):
            drawn = plots.froc.heat_map.figure(chi, cell)
            show.figure(drawn, key="heat_map", on_pick=lambda picked: state.change(cell=picked))
        show.small(plots.froc.heat_map.reading)
    with right:
        show.heading(chi.equation)
        if chi.tail_note:
            show.small(chi.tail_note, f"Deviance: {scenario.breakdown('deviance').equation.lower()}.", essential=True)
        with st.container(border=True):
            title, *lines = chi.explain(cell)
            show.heading(title)
            for line in lines:
                show.lead(line)
            show.small("Click another tile to see its numbers.")
        if (
            scenario.thresholds == "shared"
            and chi.hit_term[0, 0].size > 1
            and chi.check().verdict in ("doubtful", "failure")
        ):
            widgets.action(
                "Try: separate thresholds", {"thresholds": "separate"}, icon=":material/build:", type="primary"
            )
    axes = [axis for axis in AXES[::-1] if len(chi.labels[axis]) > 1]
    for axis, place in zip(axes, show.in_pairs(len(axes)), strict=True):
        with place:
            show.figure(scenario.totals(axis), plots.froc.totals.reading)


def p_value(scenario: FrocScenario, query: Query) -> None:
    chi = scenario.breakdown()
    show.verdict(chi.check())
    left, right = st.columns(2, gap="large")
    with left:
        show.plot(plots.discrepancy, chi.check())
    with right:
        show.plot(plots.froc.distribution, chi)
        show.small(chi.tail_note, essential=True)


def curves(scenario: FrocScenario, query: Query) -> None:
    fit, counts = scenario.fit(), scenario.study
    places = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kind = query.choice("curve", kinds := {"froc": "FROC", "afroc": "AFROC"})
        widgets.buttons("Curve", "curve", kinds, kind, help=GLOSSARY["AFROC"])
        for axis, label, names in (
            ("reader", "Reader", counts.readers),
            ("modality", "Modality for the latent signal", counts.modalities),
        ):
            places[axis] = min(query.number(axis, 0, 0, 10**6), len(names) - 1)
            if len(names) > 1:
                widgets.menu(label, axis, dict(enumerate(names)), places[axis], width=220)
    first, second = (st.container(), st.container()) if len(counts.modalities) > 1 else st.columns(2, gap="large")
    with first:
        show.plot(plots.froc.curves, fit, places["reader"], kind == "afroc")
    with second:
        show.plot(plots.froc.latent, fit, places["modality"], places["reader"], height=270)


def areas(scenario: FrocScenario, query: Query) -> None:
    fit, (_, modalities, readers) = scenario.fit(), scenario.study.hits.shape
    offered = {"modality": modalities > 1 or readers == 1, "reader": readers > 1, "pair": min(modalities, readers) > 1}
    axes = {axis: "Each pair" if axis == "pair" else f"By {axis}" for axis, shown in offered.items() if shown}
    axis = query.text("axis") if query.text("axis") in axes else next(iter(axes))
    if (found := scenario.breakdown().check()).verdict != "reasonable":
        show.verdict(found, "The areas below come from this model, so treat them and their intervals with caution.")
    left, right = st.columns(2, gap="large")
    with left:
        if len(axes) > 1:
            widgets.buttons("Average", "axis", axes, axis, label_visibility="collapsed")
        show.plot(plots.froc.auc, fit, axis)
    with right:
        compared = "modality" if axis == "pair" else axis
        differences = remember(("differences", scenario.key, compared), lambda: auc_differences(fit, compared))
        if len(differences):
            show.heading(f"Differences in AUC, with false alarms per {scenario.per}")
            st.html(markup.differences(differences))
            show.small(AUC_CAVEAT, essential=True)


def model(scenario: FrocScenario, query: Query) -> None:
    fit = scenario.fit()
    left, right = st.columns(2, gap="large")
    with left:
        st.latex(
            r"\begin{gathered} (\text{misses}, H_1, \dots, H_C) \sim \mathrm{Multinomial}(N_L, p) \\"
            r"p_c = \Phi\left(\tfrac{z_{c+1} - \mu}{\sigma}\right) - \Phi\left(\tfrac{z_c - \mu}{\sigma}\right) \\"
            rf"F_c \sim \mathrm{{Poisson}}\big(N_{scenario.per[0].upper()} (\lambda_c - \lambda_{{c+1}})\big), \quad"
            r"\lambda_c = -\log \Phi(z_c) \end{gathered}"
        )
    with right:
        for line in (*fit.model.describe(), repr(fit.diagnostics)):
            show.lead(line)
    show.plot(plots.sampler.traces, fit)
    check_views.estimates(fit)
