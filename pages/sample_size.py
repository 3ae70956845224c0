"""Could this check ever fail? Calibration, p against n, and power."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from pages.shared import controls, froc_views, navigation, show, state, widgets
from pages.shared.streaming import stream
from ppc_core import Calibration, InputError, plots
from ppc_core.examples import EXAMPLES
from ppc_core.export import markup
from ppc_core.formatting import number
from ppc_core.lessons import GLOSSARY
from ppc_core.scenarios import experiments
from ppc_core.scenarios.fields import DATA, DIAL, MODEL, SCREENS, SEED, STATS, TRUTH, N, only
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario

MOST_STATISTICS = 4
NO_STATISTICS = ","
SIMULATED = {key: dataset for key, dataset in EXAMPLES.items() if dataset.truth}


def chosen_statistics(scenario: Scenario, query: Query) -> list[str]:
    """The statistic from the Check page leads, beside some that contrast with it."""
    options = {key: entry.label for key, entry in scenario.columns.menu.items()}
    lead = controls.TYPED if scenario.typed else scenario.statistic.key
    options[lead] = scenario.statistic.label
    keys = [key for key in dict.fromkeys(query.text(STATS).split(",")) if key in options]
    # Those chosen for other data may not suit these.
    if not keys and query.text(STATS) != NO_STATISTICS:
        keys = [key for key in dict.fromkeys([lead, "sd", "skewness", "mean"]) if key in options]

    def choose(chosen: list[str]) -> None:
        state.change({STATS: ",".join(chosen) or NO_STATISTICS})

    widgets.several(STATS, options, keys[:MOST_STATISTICS], choose, max_selections=MOST_STATISTICS)
    if not keys:
        raise InputError("Choose at least one statistic.")
    return [scenario.stat if key == controls.TYPED else key for key in keys[:MOST_STATISTICS]]


def draw_calibration(calibration: Calibration) -> None:
    show.plot(plots.sample_size.p_values, calibration, height=250)
    rows = [
        (
            name,
            calibration.checks[name].p_short,
            "none: p barely varies"
            if pd.isna(row["calibrated p"])
            else f"{row['calibrated p']:.3f} ± {row['calibrated se']:.3f}",
            f"{row['share flagged']:.1%} ± {row['flagged se']:.1%}",
            f"{row['data sets']:.0f}",
        )
        for name, row in calibration.summary().iterrows()
    ]
    st.html(markup.table(("Statistic", "p", "Calibrated p", "Outside 0.05–0.95 (uniform: 10%)", "Data sets"), rows))
    refits = calibration.refits
    show.small(
        f"Unconverged refits, left out: {refits.unconverged} of {len(refits.p)}.",
        f"Calibrated p: {GLOSSARY['calibrated p-value']}",
    )


def draw_subsamples(results: pd.DataFrame, sizes: list[int]) -> None:
    show.plot(plots.sample_size.p_against_n, results, sizes)
    fits = results.drop_duplicates(["n", "sample"])
    show.small(f"Unconverged or unusable subsamples, left out: {sum(~fits['converged'])} of {len(fits)}.")


def draw_power(results: pd.DataFrame) -> None:
    show.plot(plots.sample_size.power, results, experiments.POWER_SIZES, height=270)
    gaps = results[results["flawed"]].pivot_table("gap", "statistic", "n", sort=False, dropna=False)
    rows = [(name, *map(number, row)) for name, row in gaps.iterrows()]
    st.html(markup.table(("Size of the misfit: observed − replicated", *(f"n = {n:,}" for n in gaps)), rows))
    fits = results.drop_duplicates(["n", "flawed"])
    show.small(
        "A large n flags even a trivial misfit, so judge its size too.",
        f"Unconverged refits, left out: {fits['unconverged'].sum()} of {fits['data sets'].sum():,}.",
    )


def power(query: Query) -> None:
    truth = query.choice(TRUTH, SIMULATED, query.text(DATA) if query.text(DATA) in SIMULATED else None)
    scenario = Scenario.from_query(Query({DATA.key: truth} | only(query.values, (DIAL, SEED))))
    first, second, third = st.columns([3, 2.5, 6], vertical_alignment="bottom")
    with first:
        widgets.menu(TRUTH, {key: each.title for key, each in SIMULATED.items()}, truth)
    with second:
        controls.dial(scenario)
    with third:
        stats = chosen_statistics(scenario, query)
    show.small(scenario.dataset.story, f"Fitted: {scenario.choice.label}, {scenario.choice.formula}.")
    stream(experiments.power(scenario, stats), draw_power)


def of_a_regression(query: Query, view: str) -> None:
    scenario = replace(controls.scenario_of(query), source="posterior")
    controls.top_row(scenario, *((DATA, MODEL, N) if view == "calibration" else (DATA, MODEL)))
    controls.own_words(scenario)
    controls.subject(scenario, with_rows=view == "calibration")
    if scenario.dataset.imported:
        raise InputError("This page refits the model, and imported replicates come without one. Choose other data.")
    stats = chosen_statistics(scenario, query)
    if view == "calibration":
        with st.container():
            controls.offer_longer_run(scenario.sampling, scenario.fit().diagnostics.problems)
        stream(experiments.calibration(scenario, stats), draw_calibration)
    else:
        sizes = experiments.subsample_sizes(scenario)
        stream(experiments.subsamples(scenario, stats), lambda results: draw_subsamples(results, sizes))


def of_a_study(query: Query) -> None:
    froc_views.note_missing_study(query)
    first, second, third = st.columns(3)
    with first:
        froc_views.study(query)
    with second:
        froc_views.kind(query)
    with third:
        froc_views.thresholds(query)
    scenario = froc_views.scenario_of(query)
    show.small(scenario.size, f"False alarms are per {scenario.simulation.per}.", essential=True)
    with st.container():
        controls.offer_longer_run(scenario.simulation.sampling, scenario.fit().diagnostics.problems)
    stream(experiments.froc_calibration(scenario), draw_calibration)


query = navigation.opened()
view = controls.view_of(query, SCREENS["sample_size"].views)
with st.container(key=f"view-{view}"):
    if view == "power":
        power(query)
    elif view == "froc":
        of_a_study(query)
    else:
        of_a_regression(query, view)
