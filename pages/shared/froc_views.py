"""The views of a FROC check."""

import streamlit as st

from pages.shared import model_views, show, state, widgets
from ppc_core import plots
from ppc_core.examples.studies import STUDIES
from ppc_core.export import markup
from ppc_core.export.froc import AUC_CAVEAT
from ppc_core.froc.chi_square import AXES
from ppc_core.scenarios.fields import AXIS, CELL, CURVE, LESIONS, MODALITY, READER, STUDY, THRESHOLDS
from ppc_core.scenarios.froc import FrocScenario
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.study_sources import OWN_STUDIES


def _titles() -> dict[str, str]:
    return {key: example.title for key, example in STUDIES.items()} | state.visit().own_titles(OWN_STUDIES)


def note_missing_study(query: Query) -> None:
    """Then the first example takes its place."""
    with st.container():
        if query.text(STUDY) in OWN_STUDIES and query.text(STUDY) not in _titles():
            st.info("This link needs your own counts, and links do not carry data. Upload them under “Upload or edit”.")


def scenario_of(query: Query) -> FrocScenario:
    key = query.text(STUDY)
    if key not in OWN_STUDIES:
        return FrocScenario.from_query(query)
    source = state.visit().source(OWN_STUDIES[key])
    if source.is_empty:
        return FrocScenario.from_query(Query(query.values | {STUDY.key: "", LESIONS.key: ""}))
    return FrocScenario.from_query(query, {key: source.example()})


def thresholds(query: Query) -> None:
    widgets.menu(THRESHOLDS, THRESHOLDS.options, query.choice(THRESHOLDS))


def study(query: Query) -> None:
    def choose(key: str) -> None:
        state.change(state.visit().showing(OWN_STUDIES[key]) if key in OWN_STUDIES else {STUDY: key})

    titles = _titles()
    widgets.menu(STUDY, titles, query.preference(STUDY, titles), choose)


def breakdown(scenario: FrocScenario, query: Query) -> None:
    def pick(tile: int) -> None:
        state.queued(lambda: state.change({CELL: tile}))()

    chi, simulation = scenario.breakdown(), scenario.simulation
    largest = int(chi.contributions.argmax())
    cell = query.whole(CELL, largest)
    cell = cell if cell < chi.observed.size else largest
    left, right = show.columns([2, 1])
    with left:
        show.verdict(chi.check(), chi.location)
        is_wide = chi.hit_term[0, 0].size > 6
        with st.container(key="wide" if is_wide else None):
            drawn = plots.froc.heat_map.figure(chi, cell)
            show.figure(drawn, key="heat_map", on_pick=pick)
        scrolls = is_wide and state.tab().width < show.STACKED_BELOW
        show.small("Scroll sideways for the rest." if scrolls else "", plots.froc.heat_map.reading)
    with right:
        show.heading(chi.equation)
        if chi.tail_note:
            show.small(chi.tail_note, f"Deviance: {simulation.breakdown('deviance').equation.lower()}.", essential=True)
        with st.container(border=True):
            title, *lines = chi.explain(cell)
            show.heading(title)
            for line in lines:
                show.lead(line)
            show.small("Click another tile to see its numbers.")
        if (
            simulation.thresholds == "shared"
            and chi.hit_term[0, 0].size > 1
            and chi.check().verdict in ("doubtful", "failure")
        ):
            widgets.action(
                "Try: separate thresholds", {THRESHOLDS: "separate"}, icon=":material/build:", type="primary"
            )
    axes = [axis for axis in AXES[::-1] if len(chi.labels[axis]) > 1]
    for axis, place in zip(axes, show.in_pairs(len(axes)), strict=True):
        with place:
            show.figure(simulation.totals(scenario.measure, axis), plots.froc.totals.reading)


def p_value(scenario: FrocScenario, query: Query) -> None:
    chi = scenario.breakdown()
    show.verdict(chi.check())
    left, right = show.columns([1, 1])
    with left:
        show.plot(plots.discrepancy, chi.check())
    with right:
        show.plot(plots.froc.distribution, chi)
        show.small(chi.tail_note, essential=True)


def curves(scenario: FrocScenario, query: Query) -> None:
    fit, counts = scenario.fit(), scenario.study
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kind = query.choice(CURVE)
        widgets.buttons(CURVE, CURVE.options, kind, label_visibility="visible")
        places = {}
        for axis, names in ((READER, counts.readers), (MODALITY, counts.modalities)):
            places[axis] = min(query.whole(axis), len(names) - 1)
            if len(names) > 1:
                widgets.menu(axis, dict(enumerate(names)), places[axis], width=220)
    first, second = [st.container(), st.container()] if len(counts.modalities) > 1 else show.columns([1, 1])
    with first:
        show.plot(plots.froc.curves, fit, places[READER], kind == "afroc")
    with second:
        show.plot(plots.froc.latent, fit, places[MODALITY], places[READER], height=270)


def areas(scenario: FrocScenario, query: Query) -> None:
    fit, (_, modalities, readers) = scenario.fit(), scenario.study.hits.shape
    offered = {"modality": modalities > 1 or readers == 1, "reader": readers > 1, "pair": min(modalities, readers) > 1}
    axes = {axis: "Each pair" if axis == "pair" else f"By {axis}" for axis, shown in offered.items() if shown}
    axis = query.preference(AXIS, axes)
    if (found := scenario.breakdown().check()).verdict != "reasonable":
        show.verdict(found, "The areas below come from this model, so treat them and their intervals with caution.")
    left, right = show.columns([1, 1])
    with left:
        if len(axes) > 1:
            widgets.buttons(AXIS, axes, axis)
        show.plot(plots.froc.auc, fit, axis)
    with right:
        compared = "modality" if axis == "pair" else axis
        differences = scenario.simulation.auc_differences(compared)
        if len(differences):
            show.heading(f"Differences in AUC, with false alarms per {scenario.simulation.per}")
            st.html(markup.differences(differences))
            show.small(AUC_CAVEAT, essential=True)


def model(scenario: FrocScenario, query: Query) -> None:
    fit, exposure = scenario.fit(), scenario.simulation.per[0].upper()
    left, right = show.columns([1, 1])
    with left:
        st.latex(
            r"\begin{gathered} (\text{misses}, H_1, \dots, H_C) \sim \mathrm{Multinomial}(N_L, p) \\"
            r"p_c = \Phi\left(\tfrac{z_{c+1} - \mu}{\sigma}\right) - \Phi\left(\tfrac{z_c - \mu}{\sigma}\right) \\"
            rf"F_c \sim \mathrm{{Poisson}}\big(N_{exposure} (\lambda_c - \lambda_{{c+1}})\big), \quad"
            r"\lambda_c = -\log \Phi(z_c) \end{gathered}"
        )
    with right:
        for line in (*fit.model.describe(), repr(fit.diagnostics)):
            show.lead(line)
    show.plot(plots.sampler.traces, fit)


def estimates(scenario: FrocScenario, query: Query) -> None:
    model_views.estimates_of(scenario.fit())
