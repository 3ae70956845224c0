"""Several models of one data set: their checks in a grid, two side by side, and their predictions ranked."""

from dataclasses import replace

import streamlit as st

from pages.shared import controls, downloads, show, state, widgets
from pages.shared.navigation import page
from ppc_core import Check, InputError, compare, plots
from ppc_core.export import markup
from ppc_core.export.report import comparison_report
from ppc_core.export.scripts import comparison_script
from ppc_core.lessons import GLOSSARY
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import KEYS, Scenario

VIEWS = {"grid": "All checks", "pair": "Side by side", "loo": "Leave-one-out", "export": "Export"}


def rivals_of(scenario: Scenario) -> dict[str, Scenario]:
    """Every model that these data allow, by name. They share their groups and predictor, so the rows match."""
    rivals = {}
    for choice in {each.key: each for each in (*scenario.dataset.models, scenario.choice)}.values():
        rival = replace(scenario, choice=choice, source="posterior")
        try:
            rivals[choice.label] = replace(rival, by=rival.columns.by, x=rival.columns.x)
            scenario = rivals[choice.label]
        except InputError as error:
            show.problem(InputError(f"{choice.label} is left out. {error}"))
    if not rivals:
        raise InputError("No model suits these rows. Try a larger sample.")
    return rivals


def grid(rivals: dict[str, Scenario], query: Query) -> None:
    def open_check(picked: str) -> None:
        place, stat = picked.split()
        key = list(rivals.values())[int(place)].choice.key
        kept = KEYS if key == query.text("model") else set(KEYS) - {*controls.OF_THE_MODEL}
        state.go_to("check", {name: query.text(name) for name in kept} | {"model": key, "stat": stat, "source": ""})

    table = markup.grid({name: rival.checks() for name, rival in rivals.items()}, clickable=True)
    show.clickable(table, "grid", open_check)
    show.small("Each cell is a p-value. Click one to open that check.", next(iter(rivals.values())).dataset.limit)


def chosen_pair(rivals: dict[str, Scenario], query: Query) -> list[Scenario]:
    by_key = {rival.choice.key: rival for rival in rivals.values()}
    first, last = next(iter(by_key)), next(reversed(by_key))
    repair = by_key[first].dataset.repair
    defaults = {"a": first, "b": repair if repair in by_key else last}
    return [by_key.get(query.text(side), by_key[key]) for side, key in defaults.items()]


def checks_of(pair: list[Scenario]) -> dict[str, Check]:
    return {rival.choice.label: rival.check_of(pair[0].statistic) for rival in pair}


def side_by_side(rivals: dict[str, Scenario], query: Query) -> None:
    pair, labels = chosen_pair(rivals, query), {rival.choice.key: name for name, rival in rivals.items()}
    checks = checks_of(pair)
    for place, side, rival in zip(st.columns(2, gap="large"), "ab", pair, strict=True):
        with place:
            widgets.menu(f"Model {side.upper()}", side, labels, rival.choice.key, label_visibility="collapsed")
            show.verdict(checks[rival.choice.label])
    show.plot(plots.side_by_side, checks)
    overlay = next(iter(pair[0].plots().values())).plot
    show.figure(plots.Figure.beside({rival.choice.label: rival.figure(overlay) for rival in pair}), overlay.reading)


def leave_one_out(rivals: dict[str, Scenario], query: Query) -> None:
    scores = {name: rival.loo() for name, rival in rivals.items()}
    ranking = compare(scores)
    show.lead(
        "Ranking asks which model predicts best; checking asks whether one model can reproduce the data. "
        "The best of these can still fail its checks."
    )
    st.html(markup.frame(ranking.replace({"converged": {True: "yes", False: "no: do not trust"}})))
    show.small(f"elpd: {GLOSSARY['elpd']} Pareto k: {GLOSSARY['Pareto k']}")
    left, right = st.columns(2, gap="large")
    with left:
        show.plot(plots.comparison.differences, ranking)
    with right:
        show.plot(plots.comparison.pareto_k, {name: scores[name] for name in ranking.index})


def export(rivals: dict[str, Scenario], query: Query) -> None:
    pair = chosen_pair(rivals, query)
    report = comparison_report(
        {name: rival.fit() for name, rival in rivals.items()},
        {name: rival.checks() for name, rival in rivals.items()},
        compare({name: rival.loo() for name, rival in rivals.items()}),
        checks_of(pair),
        pair[0].about,
    )
    one = rivals[st.selectbox("Model whose draws to download", list(rivals), width=320)]
    files = downloads.draws_of(one.fit(), one.replicates(), f"{one.choice.key}-")
    downloads.export(report, comparison_script(list(rivals.values())), files)


with page("compare", KEYS) as query:
    scenario = controls.scenario_of(query)
    paired = query.text("view") in ("pair", "export")
    controls.top_row(scenario, "data", *["stat"] * paired, "n")
    controls.own_words(scenario, with_statistic=paired)
    controls.story(scenario)
    if scenario.dataset.imported:
        raise InputError(
            "Imported replicates come from one model. To compare models, choose data that can be fitted here."
        )
    view = controls.view_of(query, VIEWS)
    with st.container(key=f"view-{view}"):
        rivals = rivals_of(scenario)
        {"grid": grid, "pair": side_by_side, "loo": leave_one_out, "export": export}[view](rivals, query)
        problems = [
            problem for rival in rivals.values() if view != "pair" for problem in rival.fit().diagnostics.problems
        ]
        controls.offer_longer_run(scenario.sampling, problems)
