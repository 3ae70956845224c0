"""The views of a fitted model: its equations and priors, its estimates, and its sampler."""

from dataclasses import replace
from functools import partial

import streamlit as st

from pages.shared import check_views, model_controls, show, state, widgets
from ppc_core import Fit, plots
from ppc_core.errors import listing
from ppc_core.export import markup
from ppc_core.lessons import GLOSSARY
from ppc_core.models.equations import equations
from ppc_core.models.formulas.design_matrix import INTERCEPT
from ppc_core.models.priors import spelled
from ppc_core.models.terms.coefficients import INTERCEPT_NOTE, MEAN_KEY
from ppc_core.scenarios import choices
from ppc_core.scenarios.fields import MOVE, SOURCE
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.sampling import Sampling

MOST_EDITABLE = 24
BOUNDS_HELP = "To bound one, write as in `normal(0, 1, lb = 0, ub = 2)`."


def model(scenario: Scenario, query: Query) -> None:
    left, right = show.columns([1, 1])
    with left:
        (_custom if scenario.dataset.custom else _regression)(scenario)
    with right, show.guarded():
        if scenario.source != "prior":
            widgets.action("Check the priors alone", {SOURCE: "prior"}, help=GLOSSARY["prior predictive"])
        check_views.result(scenario)


def _custom(scenario: Scenario) -> None:
    heading, *priors = scenario.model().describe()
    show.heading(heading)
    st.code("\n".join(priors), language=None, wrap_lines=True)
    show.small("To change its priors or its likelihood, edit it in Python and explore it again.", essential=True)


def _regression(scenario: Scenario) -> None:
    built = scenario.sample.model_without_priors(scenario.choice)
    show.heading(", ".join([f"{built.family.label}: {built.formula}", *scenario.choice.details]))
    latex, key = equations(built)
    st.latex(latex)
    show.small(key)
    _priors(scenario)


def _priors(scenario: Scenario) -> None:
    choice = scenario.choice
    built, in_use = scenario.sample.model_without_priors(choice), scenario.sample.priors_in_use(choice)
    beside_formula = scenario.sample.curve_parameters(choice) if model_controls.is_editable(scenario) else []
    subjects = [subject for subject in built.subjects(in_use) if subject.name not in beside_formula]
    shown, names = subjects[-MOST_EDITABLE:], [subject.name for subject in subjects]
    show.heading("Priors")
    for subject, place in zip(shown, show.in_pairs(len(shown)), strict=True):
        with place:
            name, text = subject.name, subject.chosen_text(in_use) or str(subject.prior)
            forms = f"One of: {spelled(subject.forms)}. {BOUNDS_HELP}"
            widgets.text(
                f"prior of {name}", text, partial(model_controls.set_prior, name), label=show.plain(name), help=forms
            )
    mean = built.predictors[0].coefficients
    if mean and mean.mean and MEAN_KEY not in names:
        example = "beta(1, 1)" if mean.mean.link.upper == 1 else "gamma(1, 0.1)"
        explanation = f"The prior on Intercept is on the {built.family.link.name} scale. This one is not."
        widgets.button(
            "Put the prior on the mean", partial(model_controls.set_prior, MEAN_KEY, example), help=explanation
        )
    if "centre" in names:
        show.small(GLOSSARY["centre"])
    if built.has_uncentred_prior(names):
        show.small(INTERCEPT_NOTE, essential=True)
    if len(shown) < len(subjects):
        show.small(f"The last {len(shown)} of {len(subjects)} priors.")
    if unused := [name for name in choice.priors if name not in in_use]:
        show.small(f"Set aside, since this model has no such parameter: {listing(unused)}.", essential=True)
    if choices.is_own(choice) and choice.priors.keys() - set(beside_formula):
        widgets.button("Restore the priors", _restore_priors, icon=":material/undo:")


def _restore_priors() -> None:
    scenario = state.visit().scenario()
    if choices.is_written(scenario.choice):
        model_controls.edit(scenario.sample.with_default_priors)
    else:
        model_controls.remove()


def estimates_of(fit: Fit) -> None:
    left, right = show.columns([1, 1])
    with left:
        show.plot(plots.sampler.parameters, fit)
    with right:
        st.html(markup.estimates(fit.summary().drop(columns="median")))
        show.small(f"R-hat: {GLOSSARY['R-hat']} ESS: {GLOSSARY['effective sample size']}")


def estimates(scenario: Scenario, query: Query) -> None:
    estimates_of(scenario.fit())
    if any(name.startswith(f"{INTERCEPT}[") for name in scenario.fit().posterior):
        show.small(GLOSSARY["cutpoint"], essential=True)


def move_switch(scenario: Scenario) -> None:
    widgets.buttons(MOVE, MOVE.options, scenario.sampling.move)


def sampler(scenario: Scenario, query: Query) -> None:
    """The traces, and what slow mixing does to p."""
    settings = scenario.sampling
    with st.container(horizontal=True, vertical_alignment="center"):
        move_switch(scenario)
        show.lead(scenario.fit().diagnostics.figures)
    show.plot(plots.sampler.traces, scenario.fit(), height=180 if state.projecting() else None)
    runs = {settings.move: scenario}
    if settings.move == "stretch":
        runs["hamiltonian"] = replace(scenario, sampling=Sampling(settings.draws, settings.seed))
    checks = {f"{MOVE.options[move]}: {run.check().p_text}": run.check() for move, run in runs.items()}
    show.plot(plots.sampler.p_by_walker, checks, height=110 + 40 * len(runs))
