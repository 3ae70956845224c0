"""Several models of one data set: their checks in a grid, two side by side, and their predictions ranked."""

from dataclasses import replace

import streamlit as st

from pages.shared import browser, controls, downloads, model_controls, navigation, show, state, widgets
from ppc_core import Check, InputError, compare, plots
from ppc_core.checks.leave_one_out import NEEDS_A_LIKELIHOOD, high_k_advice, supports_loo
from ppc_core.export import markup
from ppc_core.export.report import comparison_report
from ppc_core.export.scripts import comparison_script, script_files
from ppc_core.lessons import GLOSSARY
from ppc_core.scenarios.comparison import Comparison, overlays
from ppc_core.scenarios.fields import (
    BY,
    DATA,
    EXPORTED,
    HIDE_DIAGNOSIS,
    MODEL_A,
    MODEL_B,
    SCALE,
    SCREENS,
    SOURCE,
    STAT,
    VIEW,
    N,
    X,
)
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario


def grid(comparison: Comparison, query: Query) -> None:
    rivals, checks = list(comparison.rivals.values()), comparison.checks()

    def open_check(picked: str) -> None:
        place, stat = picked.split(" ", 1)
        rival = rivals[int(place)]
        if stat not in rival.columns.menu:  # it is of another model's predictor
            stat = next(each.statistic.expression for each in checks[rival.choice.label] if each.statistic.key == stat)
        state.go_to("check", {**rival.link_to(rival.choice), STAT: stat, BY: rival.by, X: rival.x, SOURCE: None})

    table = markup.grid(checks, clickable=True)
    browser.clickable(table, "grid", open_check)
    hint = "" if query.text(HIDE_DIAGNOSIS) else rivals[0].dataset.limit
    show.small("Each cell is a p-value, on a strip from 0 to 1. Click one to open that check.", hint)
    if not rivals[0].dataset.listed_models:
        show.small("A model that is named only by its family has the formula above.", essential=True)


def checks_of(pair: list[Scenario]) -> dict[str, Check]:
    return {rival.choice.label: rival.check_of(pair[0].statistic) for rival in pair}


def side_by_side(comparison: Comparison, query: Query) -> None:
    pair = comparison.pair(query)
    for place, side, rival in zip(show.columns([1, 1]), (MODEL_A, MODEL_B), pair, strict=True):
        with place:
            widgets.menu(side, comparison.labels, rival.choice.key, label_visibility="collapsed")
            show.verdict(rival.check_of(pair[0].statistic))
    scale = query.choice(SCALE)
    show.plot(plots.side_by_side, checks_of(pair), scale)
    show.figure(*overlays(pair, scale))
    widgets.menu(SCALE, SCALE.options, scale, width=160)


def leave_one_out(comparison: Comparison, query: Query) -> None:
    scores = {rival.choice.label: rival.loo() for rival in comparison.rivals.values()}
    ranking = compare(scores)
    show.lead(
        "Ranking asks which model predicts best; checking asks whether one model can reproduce the data. "
        "The best of these can still fail its checks."
    )
    st.html(markup.frame(ranking.replace({"converged": {True: "yes", False: "no: do not trust"}})))
    show.small(high_k_advice(ranking), essential=True)
    show.small(f"elpd: {GLOSSARY['elpd']} Pareto k: {GLOSSARY['Pareto k']}")
    left, right = show.columns([1, 1])
    with left:
        show.plot(plots.comparison.differences, ranking)
    with right:
        show.plot(plots.comparison.pareto_k, {name: scores[name] for name in ranking.index})


def one_model(scenario: Scenario) -> None:
    """For one that was fitted elsewhere, or written in Python. It has no rivals here, but it has a score."""
    score, label = replace(scenario, source="posterior").loo(), scenario.choice.label
    ranking = compare({label: score})
    show.lead(
        "No other model can be fitted here to compare with this one. This is its leave-one-out score; to rank it, "
        "give ppc.compare several fits or replicates by name."
    )
    st.html(markup.frame(ranking[["elpd", "se", "largest k", "high k"]]))
    show.small(high_k_advice(ranking), essential=True)
    show.small(f"elpd: {GLOSSARY['elpd']} Pareto k: {GLOSSARY['Pareto k']}")
    show.plot(plots.comparison.pareto_k, {label: score}, height=160)


def export(comparison: Comparison, query: Query) -> None:
    pair, rivals = comparison.pair(query), {rival.choice.label: rival for rival in comparison.rivals.values()}
    report = comparison_report(
        {name: rival.fit() for name, rival in rivals.items()},
        comparison.checks(),
        compare({name: rival.loo() for name, rival in rivals.items()}),
        checks_of(pair),
        [*pair[0].about(not query.text(HIDE_DIAGNOSIS)), comparison.refitted, comparison.about_priors],
    )
    key = query.preference(EXPORTED, comparison.rivals)
    widgets.menu(EXPORTED, comparison.labels, key, width=320, label="Model whose draws and R script to download")
    files = downloads.draws_of(comparison.rivals[key].fit(), comparison.rivals[key].replicates(), f"{key}-")
    caption = f"{pair[0].dataset.title}: {pair[0].rows}"
    script, r = comparison_script(list(rivals.values())), downloads.in_r(comparison.rivals[key])
    downloads.export(query, report, script, files, caption, script_files=script_files(pair[0]), r=r)


VIEWS = {
    "grid": grid,
    "pair": side_by_side,
    "loo": leave_one_out,
    "export": export,
}


def several_models(scenario: Scenario, query: Query, paired: bool) -> None:
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = controls.view_of(query, SCREENS["compare"].views)
        add = model_controls.copy if model_controls.is_editable(scenario) else model_controls.write_own
        widgets.button("Add a model", add, icon=":material/add:")
    with st.container(key=f"view-{view}"):
        comparison = Comparison.of(scenario, state.visit().kept_models())
        if view in ("loo", "export"):
            comparison = comparison.on_shared_rows().rankable()
        with st.container():
            for reason in filter(None, [*comparison.left_out, comparison.refitted, comparison.about_priors]):
                show.notice(reason)
            if paired and scenario.substitution:
                show.notice(scenario.substitution)
            on_show = comparison.pair(query) if view == "pair" else comparison.rivals.values()
            problems = [
                f"for {each.choice.label}, {problem}"
                for each in on_show
                for problem in each.fit().diagnostics.problems[:1]
            ]
            controls.offer_longer_run(scenario.sampling, problems)
        VIEWS[view](comparison, query)


query = navigation.opened()
scenario = controls.scenario_of(query)
paired = query.text(VIEW) in ("pair", "export")
controls.top_row(scenario, *((DATA, STAT, N) if paired else (DATA, N)))
controls.own_words(scenario, with_statistic=paired)
controls.subject(scenario, with_model=False)
if scenario.dataset.takes_formulas:
    several_models(scenario, query, paired)
elif scenario.dataset.imported and not supports_loo(scenario.dataset.imported):
    raise InputError(f"Imported replicates come from one model, so there is none to compare. {NEEDS_A_LIKELIHOOD}")
else:
    one_model(scenario)
