"""A replicate, made one stage at a time."""

import numpy as np
import streamlit as st

from pages.shared import show, state, widgets
from ppc_core.export import markup
from ppc_core.plots.making import DECIMALS, REPEATS, STAGES, Making, Stage
from ppc_core.scenarios.fields import STAGE, STEP
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario

HEIGHT, HEIGHT_A_PARAMETER = 320, 75  # pixels
WORDS = {
    Stage.DRAW: (
        "Draw the parameters",
        r"Take one set of values from the posterior: $\theta^{(s)} \sim p(\theta \mid y)$. "
        "The orange dots are the real data, which shaped that posterior.",
    ),
    Stage.EXPECT: (
        "Work out what they expect",
        r"Put the real outcomes aside, and keep the predictors. From $\theta^{(s)}$, compute each row's expected "
        r"value $\mu_i$.",
    ),
    Stage.ADD_NOISE: (
        "Add noise",
        r"Scatter a new value around each $\mu_i$, as the model says. Together they are one replicate: "
        r"$y^{\mathrm{rep}} \sim p(y \mid \theta^{(s)})$.",
    ),
    Stage.COMPARE: (
        "Compare it with the data",
        r"Bring back $y$. No single dot should match. The question is whether the two clouds look alike.",
    ),
    Stage.REPEAT: (
        "Repeat with new draws",
        r"Each draw has its own line and its own noise. All the blue dots together come from "
        r"$p(y^{\mathrm{rep}} \mid y)$.",
    ),
}


def making(scenario: Scenario, query: Query) -> None:
    steps = scenario.simulation.steps(scenario.columns.simplest, scenario.columns.x)
    stage, step = Stage(query.whole(STAGE)), min(query.whole(STEP), len(steps))
    order = np.roll(steps.draws, 1 - step)
    made = Making.of(scenario.replicates(), scenario.columns.x, order)
    with st.container(horizontal=True):
        widgets.button("Back", lambda: _go_on(-1), icon=":material/arrow_back:", disabled=stage is Stage.DRAW)
        style = {"icon": ":material/arrow_forward:", "type": "primary", "disabled": stage is Stage.REPEAT}
        widgets.button("Next step", lambda: _go_on(1), **style)
        widgets.action("Another draw", {STEP: step % len(steps) + 1}, icon=":material/casino:")
    title, words = WORDS[stage]
    show.heading(f"Step {stage} of {STAGES}. {title}")
    st.markdown(words)
    parameters, chart, numbers = show.columns([2.4, 4.6, 3.6])
    with chart:
        show.figure(made.figure(stage), height=HEIGHT)
    with parameters:
        show.figure(steps.parameter_figure(step), height=HEIGHT_A_PARAMETER * len(steps.parameters))
        show.small(f"Draw s = {step}. Each grey line spans that parameter's posterior.", essential=True)
    with numbers:
        st.html(markup.frame(made.table(stage), form=_rounded))
        show.small(f"{len(made.table(stage))} of the {scenario.n:,} rows.", essential=True)


def repeats(scenario: Scenario, query: Query) -> None:
    """The last stage alone."""
    replicates = scenario.replicates()
    made = Making.of(replicates, scenario.columns.x, replicates.spread_out(REPEATS))
    show.figure(made.figure(Stage.REPEAT), height=HEIGHT)


def _rounded(value: float) -> str:
    return f"{value:,.{DECIMALS}f}".removesuffix("." + "0" * DECIMALS).replace("-", "−")


def _go_on(stages: int) -> None:
    """From the link as it is now, so that two quick clicks make two steps."""
    state.change({STAGE: min(max(state.visit().query().whole(STAGE) + stages, 1), STAGES)})
