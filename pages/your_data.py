"""Bring your own table, or replicates from another program."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from pages.shared import controls, files, model_controls, navigation, show, state, widgets
from pages.shared.table_input import table_input
from ppc_core import InputError
from ppc_core.examples.dataset import ModelChoice
from ppc_core.language.categories import Categories, holds_numbers
from ppc_core.models.families import FAMILIES
from ppc_core.models.formulas.parts import FormulaParts
from ppc_core.models.support import Support
from ppc_core.readers.files import File
from ppc_core.scenarios import choices
from ppc_core.scenarios.fields import DATA, SCREENS, VIEW, changed
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.sources import OWN_DATASETS, DrawFiles, FromPython, TableFile
from ppc_core.scenarios.visit import KINDS_BY_VIEW

VIEWS = {KINDS_BY_VIEW[view].key: title for view, title in SCREENS["your_data"].views.items()}
Revise = Callable[..., None]  # takes new values for some of a source's fields


def ordered_box(ordered: bool, revise: Revise) -> None:
    explanation = "Adds checks of runs and autocorrelation."
    widgets.checkbox("The rows are a sequence in time", ordered, lambda on: revise(ordered=on), help=explanation)


def check_button() -> None:
    widgets.button("Check this model", lambda: state.go_to("check", {}), icon=":material/query_stats:", type="primary")


def edit_formula(edit: Callable[[FormulaParts, Any], FormulaParts], value: object) -> None:
    model_controls.set_formula(str(edit(FormulaParts.of(state.visit().scenario().choice.formula), value)))


def column_menu(label: str, names: list[str], chosen: str, edit: Callable[[FormulaParts, Any], FormulaParts]) -> None:
    widgets.menu(label, widgets.named(filter(None, [*names, chosen]), "none"), chosen, partial(edit_formula, edit))


def columns_menu(
    label: str, names: list[str], chosen: list[str], edit: Callable[[FormulaParts, Any], FormulaParts]
) -> None:
    widgets.several(label, widgets.named([*names, *chosen]), chosen, partial(edit_formula, edit), placeholder="none")


def formula_menus(choice: ModelChoice, source: TableFile) -> None:
    """They show the formula's parts."""

    def set_outcome(name: str) -> None:
        edit_formula(FormulaParts.with_outcome, name)
        scenario = state.visit().scenario()
        family = scenario.sample.suggested_family(scenario.choice.formula) or scenario.choice.family
        model_controls.edit(lambda each: choices.with_family(each, family))

    if choice.nonlinear:
        return
    try:
        parts = FormulaParts.of(choice.formula)
    except InputError:  # the model's own message follows
        return
    others, family = [name for name in source.columns() if name != parts.outcome], FAMILIES[choice.family]
    with st.container(horizontal=True):
        widgets.menu("Outcome", widgets.named([*source.outcome_columns(), parts.outcome]), parts.outcome, set_outcome)
        column_menu("Group (varying intercept)", others, parts.group, FormulaParts.with_group)
    columns_menu("Predictors", others, parts.predictors, FormulaParts.with_predictors)
    if parts.group and (parts.predictors or parts.slopes):
        columns_menu("Slopes that vary by group", parts.predictors, parts.slopes, FormulaParts.with_slopes)
    if family.has_trials or parts.trials:
        column_menu("Out of how many trials", others, parts.trials, FormulaParts.with_trials)
    outcome = source.table().get(parts.outcome)
    if outcome is None:
        return
    may_be_a_time = holds_numbers(outcome) and outcome.min() > 0 and not parts.trials
    conditions = source.censoring_conditions(parts.outcome) if may_be_a_time else {}
    if conditions or parts.censoring:
        options = widgets.named(filter(None, [parts.censoring]), "no row") | conditions
        widgets.menu("Censored where", options, parts.censoring, partial(edit_formula, FormulaParts.with_censoring))
    if family.support is Support.ORDINAL and not holds_numbers(outcome):
        labels = list(Categories.of(outcome).levels)
        columns_menu("Labels, from the lowest to the highest", labels, parts.levels, FormulaParts.with_levels)


def model_input(scenario: Scenario, source: TableFile) -> None:
    choice = scenario.choice
    with st.container():
        formula_menus(choice, source)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model_controls.formula_box(choice)
        model_controls.reference()
    model_controls.curve_priors(scenario)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model_controls.family_menu(scenario, marks_suggested=True)
        model_controls.parameter_boxes(choice)
        with st.popover("Options"):
            model_controls.rare_options(choice)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model_controls.keeping(choice)
    model_controls.menu(scenario)


def change_table(change: Callable[[TableFile], TableFile]) -> None:
    state.visit().use_table(change(state.visit().source(TableFile)))


def revise_table(**values: Any) -> None:
    change_table(partial(replace, **values))


def own_table(query: Query) -> None:
    source, table = state.visit().source(TableFile), None
    left, right = show.columns([3, 2])
    with left, show.guarded():
        table = table_input("Your table", source, change_table)
    if state.visit().is_on_unnoticed_correction():
        state.queued(state.visit().restore_settings)()
        st.rerun()
    if table is None:
        return
    with right, show.guarded():
        scenario = Scenario.from_query(query, {source.key: source.dataset()})
        model_input(scenario, source)
        ordered_box(source.ordered, revise_table)
        note = scenario.sample.model_without_priors(scenario.choice).note
        check_button()
        show.small(note, essential=True)
        controls.left_out(scenario)


def revise_draws(**values: Any) -> None:
    state.visit().use_draws(replace(state.visit().source(DrawFiles), **values))


def change_observed(change: Callable[[TableFile], TableFile]) -> None:
    revise_draws(observed=change(state.visit().source(DrawFiles).observed))


def add_draws(uploads: list[File]) -> None:
    state.visit().use_draws(state.visit().source(DrawFiles).with_draws(uploads))


def remove_draws(file: File) -> None:
    revise_draws(draws=tuple(each for each in state.visit().source(DrawFiles).draws if each is not file))


def name_menu(label: str, names: list[str], chosen: str, automatic: str, field: str) -> None:
    value = chosen if chosen in names else ""
    widgets.menu(label, widgets.named(names, automatic), value, lambda name: revise_draws(**{field: name}))


def pairing_menus(source: DrawFiles) -> None:
    """Which variable holds the replicates, and which the observed values. They stay when the automatic choice fails."""
    variable = column = "automatic"
    with suppress(InputError):
        variable = f"automatic: {replace(source, variable='').replicates().variable}"
    with suppress(InputError):
        column = f"automatic: {replace(source, column='').observed_column()}"
    stored = source.stored_variables()
    with st.container(horizontal=True):
        if variables := source.variables():
            name_menu("Variable", variables, source.variable, variable, "variable")
        if columns := source.observed_columns():
            name_menu(
                "Observed column", columns, source.column, "as in the netCDF file" if stored else column, "column"
            )
        if stored and source.column not in columns:
            name_menu("Observed variable", stored, source.stored, "automatic", "stored")


def own_draws(query: Query) -> None:
    source = state.visit().source(DrawFiles)
    left, right = show.columns([3, 2])
    with left, show.guarded():
        table_input("The observed data (netCDF brings its own)", source.observed, change_observed)
    with right, show.guarded():
        widgets.uploader("The replicates", add_draws, many=True)
        for place, file in enumerate(source.draws):
            files.in_use(file, partial(remove_draws, file), f"remove-draws-{place}")
        if not source.draws:
            show.small(
                "JAGS (the CODA index with its chains, or a CSV of Yp[1], Yp[2], …), CmdStan CSVs, ArviZ netCDF, "
                "or a plain matrix as text or .rds. From brms or rstanarm, save posterior_predict(fit) with saveRDS. "
                "A variable called log_lik adds leave-one-out."
            )
            return
        pairing_menus(source)
        show.lead(source.replicates().summary)
        ordered_box(source.ordered, revise_draws)
        check_button()


def from_python() -> None:
    """What `explore` was given is no upload, so the forms below do not show it."""
    source = state.visit().source(FromPython)
    if source.is_empty:
        return

    def check_it() -> None:
        state.go_to("check", state.visit().showing(FromPython))

    with st.container(border=True):
        show.lead(source.summary)
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.button("Check it", check_it, icon=":material/query_stats:")
            show.small("What you upload below joins it in the Data menu.", essential=True)


def switch_view(key: str) -> None:
    visit = state.visit()
    visit.open(changed(visit.link, {**visit.showing(OWN_DATASETS[key]), VIEW: None}))


query = navigation.opened()
kind = query.text(DATA)
from_python()
widgets.buttons(VIEW, VIEWS, kind, switch_view)
try:
    with st.container(key=f"view-{kind}"):
        (own_table if kind == TableFile.key else own_draws)(query)
finally:  # a file whose reading was stopped must be as easy to forget
    files.privacy()
