"""The figures and controls that a lesson can name."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from pages.shared import (
    check_views,
    controls,
    demos,
    froc_views,
    making_view,
    model_controls,
    model_views,
    show,
    widgets,
)
from ppc_core import plots
from ppc_core.checks.menu import Statistic
from ppc_core.export import markup
from ppc_core.lessons import glossary, quantities
from ppc_core.plots.false_alarms import false_alarms
from ppc_core.scenarios.fields import PLOT, SOURCE
from ppc_core.scenarios.gallery import ChosenPlot
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario

Part = Callable[[Scenario, Query], None]
PLOT_HEIGHT = 340


def define(statistic: Statistic) -> None:
    if definition := glossary.definition(statistic):
        show.small(f"{statistic.label}:", definition)


def check(scenario: Scenario, query: Query) -> None:
    check_views.result(scenario)
    define(scenario.statistic)


def statistic(scenario: Scenario, query: Query) -> None:
    """Without its p-value and verdict, which the student is to read off."""
    show.figure(plots.for_check(scenario.check()).figure(scenario.check()))


def plot(scenario: Scenario, query: Query) -> None:
    chosen = ChosenPlot.from_query(scenario, query)
    show.heading(chosen.title)
    show.figure(chosen.figure(), chosen.offer.plot.reading, PLOT_HEIGHT)


def _bare(drawn: plots.Figure) -> None:
    show.figure(replace(drawn, note=""), height=PLOT_HEIGHT)


def bare_plot(scenario: Scenario, query: Query) -> None:
    chosen = ChosenPlot.from_query(scenario, query)
    show.heading(chosen.title)
    _bare(chosen.figure())


def _plot_of(key: str) -> Part:
    return lambda scenario, query: plot(scenario, Query(query.values | {PLOT.key: key}))


def _beside(first: Part, second: Part) -> Part:
    def draw(scenario: Scenario, query: Query) -> None:
        for place, part in zip(show.columns([1, 1]), (first, second), strict=True):
            with place:
                part(scenario, query)

    return draw


def steps(scenario: Scenario, query: Query) -> None:
    demos.step_through(scenario, query)
    define(scenario.statistic)


def table(scenario: Scenario, query: Query) -> None:
    check_views.all_statistics(scenario)
    show.small("Click a statistic to see it, with its definition.")


def diagnosis(scenario: Scenario, query: Query) -> None:
    found = scenario.simulation.diagnosis()
    st.html(markup.diagnosis_line(found.headline, bool(found.findings)))
    every_check(scenario, query)


def every_check(scenario: Scenario, query: Query) -> None:
    st.html(markup.checks_table(scenario.checks()))


def walkers(scenario: Scenario, query: Query) -> None:
    show.verdict(scenario.check())
    show.plot(plots.sampler.traces, scenario.fit(), height=200)
    show.plot(plots.sampler.p_by_walker, {"p": scenario.check()}, height=150)


def calibration(scenario: Scenario, query: Query) -> None:
    found = quantities.calibration(scenario)
    show.plot(plots.sample_size.p_values, found)
    show.heading(quantities.calibration_in_words(scenario))
    define(scenario.statistic)


def bootstrap(scenario: Scenario, query: Query) -> None:
    checks = {
        "Posterior predictive": scenario.check(),
        "Parametric bootstrap": replace(scenario, source="bootstrap").check(),
    }
    show.figure(plots.side_by_side.figure(checks), "The same statistic, simulated both ways.")


def froc_counts(scenario: Scenario, query: Query) -> None:
    counts = froc_views.scenario_of(query).study.table()
    names = {"modality": "Modality", "reader": "Reader"}
    names = {column: name for column, name in names.items() if counts[column].nunique() > 1}
    names |= {"confidence": "Confidence level", "hits": "Hits", "false_alarms": "False alarms"}
    st.html(markup.frame(counts[list(names)].rename(columns=names)))


FIGURES: dict[str, Part] = {
    "check": check,
    "statistic": statistic,
    "plot": plot,
    "table": _beside(check, table),
    "plot_and_check": _beside(plot, check),
    "density_and_qq": _beside(_plot_of("density"), _plot_of("qq")),
    "residuals_and_pit": _beside(_plot_of("residuals_x"), _plot_of("pit")),
    "line_up": demos.line_up,
    "replicate": making_view.making,
    "repeats": making_view.repeats,
    "plug_in": demos.plug_in,
    "steps": steps,
    "diagnosis": diagnosis,
    "false_alarms": lambda scenario, _: show.plot(false_alarms, quantities.calibration_of_all(scenario)),
    "walkers": walkers,
    "calibration": calibration,
    "bootstrap": bootstrap,
    "froc": lambda _, query: froc_views.p_value(froc_views.scenario_of(query), query),
    "froc_counts": froc_counts,
}
# Without the verdicts and the lines on how to read them, which may be the answer.
FOR_QUESTIONS: dict[str, Part] = FIGURES | {
    "plot": bare_plot,
    "plug_in": demos.plug_in_charts,
    "diagnosis": every_check,
    "walkers": lambda scenario, _: _bare(plots.sampler.traces.figure(scenario.fit())),
    "calibration": lambda scenario, _: _bare(plots.sample_size.p_values.figure(quantities.calibration(scenario))),
    "froc": lambda _, query: _bare(plots.discrepancy.figure(froc_views.scenario_of(query).breakdown().check())),
}
ONCE_ANSWERED: dict[str, Part] = FOR_QUESTIONS | {"diagnosis": diagnosis}


def _plot_menu(scenario: Scenario, query: Query) -> None:
    titles = {key: offer.title for key, offer in scenario.plots().items()}
    widgets.menu(PLOT, titles, ChosenPlot.from_query(scenario, query).key)


def _source_menu(scenario: Scenario, query: Query) -> None:
    offered = {key: title for key, title in SOURCE.options.items() if key != "new_groups" or scenario.model().groups}
    widgets.menu(SOURCE, offered, scenario.source if scenario.source in offered else "posterior")


CONTROLS: dict[str, Part] = {
    "model": lambda scenario, _: model_controls.listed_menu(scenario),
    "stat": lambda scenario, _: controls.statistic(scenario, custom=False),
    "plot": _plot_menu,
    "n": lambda scenario, _: controls.sample_size(scenario),
    "dial": lambda scenario, _: controls.dial(scenario),
    "source": _source_menu,
    "move": lambda scenario, _: model_views.move_switch(scenario),
    "study": lambda _, query: froc_views.study(query),
    "kind": lambda _, query: froc_views.kind(query),
    "thresholds": lambda _, query: froc_views.thresholds(query),
}
