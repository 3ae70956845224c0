"""Bring your own table, or replicates from another program."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.shared import files, model_controls, navigation, show, state, widgets
from ppc_core import InputError
from ppc_core.examples.dataset import ModelChoice
from ppc_core.examples.own import outcome_columns, suggest_family
from ppc_core.formatting import sentences
from ppc_core.language.categories import holds_numbers
from ppc_core.limits import MAX_FILE_BYTES, MAX_ROWS
from ppc_core.models.families import FAMILIES
from ppc_core.readers.files import R_FILES, TEXT_FILES, WORKBOOKS, File
from ppc_core.scenarios import choices
from ppc_core.scenarios.fields import DATA, FAMILY, VIEW, changed
from ppc_core.scenarios.formula_parts import FormulaParts
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.sources import OWN_DATASETS, DrawFiles, TableFile

VIEWS = {TableFile.key: "Fit a model to your table", DrawFiles.key: "Check draws from another program"}
DECIMALS = {"": "automatic", ".": "point: 1.5", ",": "comma: 1,5"}
PREVIEW_ROWS = 200
PASTED = "pasted.txt"
Revise = Callable[..., None]  # takes new values for some of a source's fields


def table_input(label: str, source: TableFile, revise: Revise) -> pd.DataFrame | None:
    """The file, how to read it, and a preview."""

    def paste(text: str) -> None:
        if text.strip():
            revise(file=File(PASTED, text.encode()))

    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.uploader(label, lambda uploads: revise(file=uploads[0]), [*TEXT_FILES, *WORKBOOKS, *R_FILES])
        with st.popover("Or paste", icon=":material/content_paste:"):
            pasted = source.file.content.decode() if source.file and source.file.name == PASTED else ""
            widgets.long_text("A table with a header row", pasted, paste, height=200, width=420)
    if not source.file:
        show.small(
            f"CSV, TSV, Excel or R files, up to {MAX_ROWS:,} rows and {MAX_FILE_BYTES // 10**6} MB.",
            "FROC studies go on the FROC page.",
        )
        return None
    files.in_use(source.file, partial(revise, file=None), "remove-table")
    with st.container(horizontal=True):
        if len(sheets := source.sheets()) > 1:
            sheet = source.sheet if source.sheet in sheets else ""
            options = widgets.named(sheets, "the first table")
            widgets.menu("Sheet", options, sheet, lambda name: revise(sheet=name), width=170)
        widgets.menu("Decimal mark", DECIMALS, source.decimal, lambda mark: revise(decimal=mark), width=140)
        if columns := replace(source, swapped=()).columns():
            widgets.several(
                "Swap numbers and labels in",
                widgets.named(columns),
                [name for name in source.swapped if name in columns],
                lambda names: revise(swapped=tuple(names)),
                placeholder="no column",
            )
    table = source.table()
    preview(table)
    return table


def preview(table: pd.DataFrame) -> None:
    show.lead(sentences(f"{len(table):,} rows, {table.shape[1]:,} columns.", *table.attrs.get("notes", [])))
    headings = []
    for name, missing in table.isna().sum().items():
        kind = "numbers" if holds_numbers(table[name]) else "labels"
        headings.append(f"{name}: {kind}, {missing:,} missing" if missing else f"{name}: {kind}")
    shown = table[:PREVIEW_ROWS].set_axis(headings, axis=1).set_axis(range(1, min(len(table), PREVIEW_ROWS) + 1))
    shown.attrs = {}
    st.dataframe(shown.apply(lambda column: column if holds_numbers(column) else column.astype("str")), height=250)


def ordered_box(ordered: bool, revise: Revise) -> None:
    explanation = "Adds checks of runs and autocorrelation."
    widgets.checkbox("The rows are a sequence in time", ordered, lambda on: revise(ordered=on), help=explanation)


def check_button() -> None:
    widgets.button("Check this model", lambda: state.go_to("check", {}), icon=":material/query_stats:", type="primary")


def edit_formula(edit: Callable[[FormulaParts, Any], FormulaParts], value: object) -> None:
    model_controls.edit(lambda choice: replace(choice, formula=str(edit(FormulaParts.of(choice.formula), value))))


def formula_menus(choice: ModelChoice, table: pd.DataFrame) -> dict[str, str]:
    """They show the formula's parts. Gives the families' labels, with the one suggested for the outcome."""

    def set_outcome(name: str) -> None:
        edit_formula(FormulaParts.with_outcome, name)
        model_controls.edit(lambda each: choices.with_family(each, suggest_family(table[name])))

    try:
        parts = FormulaParts.of(choice.formula)
    except InputError:  # the model's own message follows
        return dict(FAMILY.options)
    others = [name for name in table if name != parts.outcome]
    with st.container(horizontal=True):
        widgets.menu("Outcome", widgets.named([*outcome_columns(table), parts.outcome]), parts.outcome, set_outcome)
        groups = widgets.named(filter(None, [*others, parts.group]), "none")
        widgets.menu("Group (varying intercept)", groups, parts.group, partial(edit_formula, FormulaParts.with_group))
    set_predictors = partial(edit_formula, FormulaParts.with_predictors)
    predictors = widgets.named([*others, *parts.predictors])
    widgets.several("Predictors", predictors, parts.predictors, set_predictors, placeholder="none")
    if FAMILIES[choice.family].has_trials or parts.trials:
        trials = widgets.named(filter(None, [*others, parts.trials]), "none")
        widgets.menu("Out of how many trials", trials, parts.trials, partial(edit_formula, FormulaParts.with_trials))
    labels = dict(FAMILY.options)
    if parts.outcome in table and not parts.trials:
        labels[suggest_family(table[parts.outcome])] += " (suggested)"
    return labels


def model_input(scenario: Scenario, table: pd.DataFrame) -> None:
    choice = scenario.choice
    with st.container():
        families = formula_menus(choice, table)
    model_controls.formula_box(choice)
    with st.container(horizontal=True):
        model_controls.family_menu(choice, families)
        model_controls.spread_box(choice)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model_controls.keeping(choice)
    model_controls.menu(scenario)


def revise_table(**values: Any) -> None:
    state.visit().use_table(replace(state.visit().source(TableFile), **values))


def own_table(query: Query) -> None:
    source, table = state.visit().source(TableFile), None
    left, right = show.columns([3, 2])
    with left, show.guarded():
        table = table_input("Your table", source, revise_table)
    if table is None:
        return
    with right, show.guarded():
        scenario = Scenario.from_query(query, {source.key: source.dataset()})
        model_input(scenario, table)
        ordered_box(source.ordered, revise_table)
        note = scenario.sample.model_without_priors(scenario.choice).note
        check_button()
        show.small(note, essential=True)


def revise_draws(**values: Any) -> None:
    state.visit().use_draws(replace(state.visit().source(DrawFiles), **values))


def revise_observed(**values: Any) -> None:
    revise_draws(observed=replace(state.visit().source(DrawFiles).observed, **values))


def add_draws(uploads: list[File]) -> None:
    state.visit().use_draws(state.visit().source(DrawFiles).with_draws(uploads))


def remove_draws(file: File) -> None:
    revise_draws(draws=tuple(each for each in state.visit().source(DrawFiles).draws if each is not file))


def own_draws(query: Query) -> None:
    source, table = state.visit().source(DrawFiles), None
    left, right = show.columns([3, 2])
    with left, show.guarded():
        table = table_input("The observed data (netCDF brings its own)", source.observed, revise_observed)
    with right, show.guarded():
        widgets.uploader("The replicates", add_draws, many=True)
        for place, file in enumerate(source.draws):
            files.in_use(file, partial(remove_draws, file), f"remove-draws-{place}")
        show.small(
            "JAGS (the CODA index with its chains, or a CSV of Yp[1], Yp[2], …), CmdStan CSVs, a plain matrix, "
            "or ArviZ netCDF."
        )
        if table is not None:
            options = widgets.named(outcome_columns(table), "as in the netCDF file" if source.is_netcdf else "")
            widgets.menu("Observed column", options, source.observed_column(), lambda name: revise_draws(column=name))
        if source.draws:
            widgets.text(
                "Variable", source.variable, lambda text: revise_draws(variable=text.strip()), placeholder="automatic"
            )
            show.lead(f"{source.dataset().imported}.")
            ordered_box(source.ordered, revise_draws)
            check_button()


def switch_view(key: str) -> None:
    visit = state.visit()
    visit.open(changed(visit.link, {**visit.showing(OWN_DATASETS[key]), VIEW: None}))


query = navigation.opened()
kind = query.text(DATA)
widgets.buttons(VIEW, VIEWS, kind, switch_view)
with st.container(key=f"view-{kind}"):
    (own_table if kind == TableFile.key else own_draws)(query)
files.privacy()
