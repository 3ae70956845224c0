"""The views of a FROC check."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from pages.shared import browser, model_views, show, state, widgets
from pages.shared.streaming import stream
from ppc_core import plots
from ppc_core.errors import InputError
from ppc_core.export import froc_tables, markup
from ppc_core.froc.model import froc_model, suitable_thresholds
from ppc_core.scenarios.fields import (
    AXIS,
    CELL,
    CURVE,
    KIND,
    LESIONS,
    MEASURE,
    MODALITY,
    READER,
    STUDY,
    THRESHOLDS,
    VIEW,
)
from ppc_core.scenarios.froc import FrocScenario
from ppc_core.scenarios.froc_comparison import FrocComparison, froc_comparison, rivals
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.study_menu import StudyMenu, Written
from ppc_core.scenarios.study_sources import OWN_STUDIES, OwnStudy


def study_menu() -> StudyMenu:
    return StudyMenu(state.visit(), state.note(Written))


def own_study(query: Query) -> OwnStudy | None:
    """A lesson's query may name an example while the link does not."""
    return study_menu().shown if query.text(STUDY) in OWN_STUDIES else None


def note_missing_study(query: Query) -> None:
    """Then the first example takes its place."""
    with st.container():
        if query.text(STUDY) in OWN_STUDIES and not own_study(query):
            st.info("This link needs your own counts, and links do not carry data. Add them under “Enter or upload”.")


def scenario_of(query: Query) -> FrocScenario:
    if source := own_study(query):
        return FrocScenario.from_query(query, {source.key: source.example()})
    if query.text(STUDY) in OWN_STUDIES:
        return FrocScenario.from_query(Query(query.values | {STUDY.key: "", LESIONS.key: ""}))
    return FrocScenario.from_query(query)


def kind(query: Query) -> None:
    widgets.menu(KIND, KIND.options, query.choice(KIND))


def thresholds(query: Query) -> None:
    options, chosen = THRESHOLDS.options, query.choice(THRESHOLDS)
    with suppress(InputError):  # the view says why
        scenario = scenario_of(query)
        options = {key: options[key] for key in suitable_thresholds(scenario.study)}
        chosen = scenario.simulation.thresholds
    widgets.menu(THRESHOLDS, options, chosen, disabled=len(options) == 1)


def study(query: Query) -> None:
    titles, shown = study_menu().titles, own_study(query)
    current = shown.listed_as if shown else query.preference(STUDY, titles)
    widgets.menu(STUDY, titles, current, lambda key: study_menu().choose(key))


def offer_next_model(scenario: FrocScenario) -> None:
    suggestion = scenario.next_to_try()
    if suggestion is None:
        show.small("This is the most flexible model here. Look for a count that was entered wrongly.", essential=True)
        return
    next_kind, next_thresholds = suggestion
    what = f"the {next_kind} model" if next_kind != scenario.simulation.kind else f"{next_thresholds} thresholds"
    widgets.action(
        f"Try: {what}", {KIND: next_kind, THRESHOLDS: next_thresholds}, icon=":material/build:", type="primary"
    )


def breakdown(scenario: FrocScenario, query: Query) -> None:
    def pick(tile: int) -> None:
        state.queued(lambda: state.change({CELL: tile}))()

    chi = scenario.breakdown()
    largest = int(chi.contributions.argmax())
    cell = query.whole(CELL, largest)
    cell = cell if cell < chi.observed.size else largest
    left, right = show.columns([2, 1])
    with left:
        show.verdict(chi.check(), chi.location)
        room = show.width() / (show.PROJECTOR_ZOOM if state.projecting() else 1)
        show.figure(
            plots.froc.heat_map.figure(chi, cell, room), plots.froc.heat_map.reading, key="heat_map", on_pick=pick
        )
    with right:
        show.heading(chi.equation)
        show.small(chi.tail_note, essential=True)
        with st.container(border=True):
            title, *lines = chi.explain(cell)
            show.heading(title)
            for line in lines:
                show.lead(line)
            show.small("Click another tile to see its numbers.")
        if misfit := scenario.misfit():
            if misfit.statistic.key != scenario.measure:
                st.html(markup.check_line(misfit.check(), f"But by the {misfit.statistic.label.lower()}"))
            offer_next_model(scenario)
    axes = froc_tables.varying_axes(chi)
    for axis, place in zip(axes, show.in_pairs(len(axes)), strict=True):
        with place:
            st.html(froc_tables.totals(chi, axis))


def p_value(scenario: FrocScenario, query: Query) -> None:
    chi = scenario.breakdown()
    show.verdict(chi.check(), f"{chi.equation}. Of the replicated totals, 90% lie from {chi.check().interval_text}.")
    left, right = show.columns([1, 1])
    with left:
        show.plot(plots.discrepancy, chi.check())
    with right:
        show.plot(plots.froc.distribution, chi)
        show.small(chi.tail_note, essential=True)


def curves(scenario: FrocScenario, query: Query) -> None:
    fit, counts = scenario.fit(), scenario.study
    with st.container(horizontal=True, vertical_alignment="bottom"):
        curve = query.choice(CURVE)
        widgets.buttons(CURVE, CURVE.options, curve, label_visibility="visible")
        places = {}
        for axis, names in ((READER, counts.readers), (MODALITY, counts.modalities)):
            places[axis] = min(query.whole(axis), len(names) - 1)
            if len(names) > 1:
                widgets.menu(axis, dict(enumerate(names)), places[axis], width=220)
    left, right = show.columns([3, 2])
    with left:
        groups = plots.froc.modality_groups(fit)
        for group in groups:
            drawn = scenario.simulation.figure(
                plots.froc.curves, reader=places[READER], afroc=curve == "afroc", modalities=group
            )
            fitted = replace(drawn, layout=replace(drawn.layout, width=int(show.width())))
            show.figure(fitted, plots.froc.curves.reading if group == groups[0] else "")
    with right:
        show.plot(plots.froc.latent, fit, places[MODALITY], places[READER], height=330)


def areas(scenario: FrocScenario, query: Query) -> None:
    _, modalities, readers = scenario.study.hits.shape
    offered = {"modality": modalities > 1 or readers == 1, "reader": readers > 1, "pair": min(modalities, readers) > 1}
    axes = {axis: "Each pair" if axis == "pair" else f"By {axis}" for axis, shown in offered.items() if shown}
    axis = query.preference(AXIS, axes)
    found, misfit = scenario.simulation.areas(axis), scenario.misfit()
    withheld = froc_tables.why_not_compared(scenario.breakdown(), misfit)
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(axes) > 1:
            widgets.buttons(AXIS, axes, axis)
        if misfit:
            offer_next_model(scenario)
        if withheld:
            show.notice(withheld)
    left, right = show.columns([1, 1])
    with left:
        st.html(froc_tables.areas(found))
        show.small("" if found.marked is None else froc_tables.BEYOND_THE_DATA, essential=True)
    with right:
        show.figure(scenario.simulation.figure(plots.froc.auc, axis=axis), plots.froc.auc.reading)
    if found.differences and not withheld:
        show.heading(f"Differences in AUC, with false alarms per {scenario.simulation.per}")
        show.lead(found.conclusion)
        st.container(key="differences").html(froc_tables.differences(found))
        can_pool = scenario.simulation.thresholds != "pooled" and readers > 1 and axis != "reader"
        show.small(froc_tables.PAIRING, "For a new reader, choose pooled readers." if can_pool else "", essential=True)


def comparison(scenario: FrocScenario, query: Query) -> None:
    def open_model(name: str) -> None:
        if chosen := rivals(scenario).get(name):
            state.change({KIND: chosen.kind, THRESHOLDS: chosen.thresholds, VIEW: None})

    def draw(found: FrocComparison) -> None:
        browser.clickable(froc_tables.comparison(found, scenario.model_name), "models", open_model)
        show.lead(found.conclusion)
        show.small(
            "The shaded model is the one chosen above; click another to open it.",
            f"p is of the {MEASURE.options[scenario.measure].lower()}.",
            "The elpd says how well each count is predicted "
            "by a refit without it; higher is better. A model can pass its check and still predict badly, if it has "
            "nearly a parameter for each count.",
            essential=True,
        )

    stream(froc_comparison(scenario), draw)


def model(scenario: FrocScenario, query: Query) -> None:
    fit = scenario.fit()
    left, right = show.columns([1, 1])
    with left:
        st.latex(froc_model(fit).equations)
    with right:
        for line in (*fit.model.describe(), repr(fit.diagnostics)):
            show.lead(line)
    show.plot(plots.sampler.traces, fit)


def estimates(scenario: FrocScenario, query: Query) -> None:
    model_views.estimates_of(scenario.fit())
