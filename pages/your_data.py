"""Bring your own table, or replicates from another program."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.shared import controls, show, state
from pages.shared.navigation import page
from ppc_core import InputError, read_draws, read_table
from ppc_core.examples.dataset import Dataset, ModelChoice
from ppc_core.examples.own import OWN, imported_dataset, own_dataset, suggest_family, write_formula
from ppc_core.language.categories import holds_numbers
from ppc_core.limits import MAX_FILE_BYTES, MAX_ROWS
from ppc_core.models.families import FAMILIES
from ppc_core.readers.files import R_FILES, TEXT_FILES, WORKBOOKS, File
from ppc_core.readers.tables import table_names
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.workload import remember

session = st.session_state
VIEWS = {"table": "Fit a model to your table", "draws": "Check draws from another program"}
DECIMALS = {"": "automatic", ".": "point: 1.5", ",": "comma: 1,5"}
PREVIEW_ROWS = 200


def kept(name: str, *scope: object) -> dict[str, Any]:
    """Widget options that keep its value across pages, for as long as `scope` stays the same."""
    return {"key": f"{name}-{hash(repr(scope)):x}", "persist_state": "session"}


def keep_uploads(name: str) -> None:
    """An uploader forgets its files when the page is left, so they are kept beside it."""
    uploads = session[f"{name}-uploader"]
    uploads = uploads if isinstance(uploads, list) else [uploads] * bool(uploads)
    session[name] = [File(upload.name, upload.getvalue()) for upload in uploads]


def keep_pasted() -> None:
    if session["pasted"].strip():
        session["table"] = [File("pasted.txt", session["pasted"].encode())]


def table_from_user(label: str) -> tuple[File, pd.DataFrame, str] | None:
    """The file, its table with corrected types, and code that reads it."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.file_uploader(
            label, [*TEXT_FILES, *WORKBOOKS, *R_FILES], key="table-uploader", on_change=partial(keep_uploads, "table")
        )
        with st.popover("Or paste", icon=":material/content_paste:"):
            st.text_area(
                "A table with a header row",
                key="pasted",
                height=200,
                width=420,
                on_change=keep_pasted,
                persist_state="session",
            )
    if not session.get("table"):
        show.small(
            f"CSV, TSV, Excel or R files, up to {MAX_ROWS:,} rows and {MAX_FILE_BYTES // 10**6} MB. They stay in "
            "the server's memory, and no other visitor sees them. FROC studies go on the FROC page."
        )
        return None
    file, row = session["table"][0], st.container(horizontal=True)
    names = remember(("sheets", file), partial(table_names, file))
    sheet = (
        row.selectbox("Sheet", names, None, placeholder="the first table", width=170, **kept("sheet", file))
        if len(names) > 1
        else None
    )
    decimal = row.selectbox(
        "Decimal mark", DECIMALS, format_func=DECIMALS.__getitem__, width=140, **kept("decimal", file)
    )
    decimal = decimal or None
    table = remember(("table", file, sheet, decimal), partial(read_table, file, sheet, decimal))
    swapped = row.multiselect(
        "Swap numbers and labels in", list(table), placeholder="no column", **kept("types", file, sheet)
    )
    types = {name: "labels" if holds_numbers(table[name]) else "numbers" for name in swapped if name in table}
    if types:
        table = remember(("table", file, sheet, decimal, types), partial(read_table, file, sheet, decimal, types))
    preview(file, table, table.attrs.get("notes", []))
    options = {"sheet": sheet, "decimal": decimal, "types": types}
    listed = "".join(f", {key}={value!r}" for key, value in options.items() if value)
    code = f"data = ppc.read_table({file.name!r}{listed})"
    return file, table, code


def preview(file: File, table: pd.DataFrame, notes: list[str]) -> None:
    show.lead(f"{file.name}: {len(table):,} rows, {table.shape[1]:,} columns. {' '.join(notes)}")
    kinds = [
        f"{name}: {'numbers' if holds_numbers(table[name]) else 'labels'}" + f", {missing:,} missing" * (missing > 0)
        for name, missing in table.isna().sum().items()
    ]
    shown = table[:PREVIEW_ROWS].set_axis(kinds, axis=1).set_axis(range(1, min(len(table), PREVIEW_ROWS) + 1))
    shown.attrs = {}
    st.dataframe(shown.apply(lambda column: column if holds_numbers(column) else column.astype("str")), height=250)


def outcome_menu(file: File, table: pd.DataFrame, label: str) -> str:
    numeric = [name for name in table if holds_numbers(table[name])]
    options = [name for name in table if name in numeric or table[name].nunique() == 2]
    if not options:
        raise InputError("No column holds numbers or two labels, so none can be the outcome. Check the preview.")
    measured = [name for name in numeric if (table[name].dropna().astype(float) % 1).any()]
    guess = next(iter([name for name in options if name.lower() == "y"] + measured[:1] + numeric[-1:] + options))
    return st.selectbox(label, options, options.index(guess), **kept("outcome", file, list(table)))


def model_from_user(file: File, table: pd.DataFrame) -> ModelChoice:
    with st.container(horizontal=True):
        outcome = outcome_menu(file, table, "Outcome")
        others = [name for name in table if name != outcome]
        group = st.selectbox(
            "Group (varying intercept)", others, None, placeholder="none", **kept("group", file, others)
        )
    predictors = st.multiselect("Predictors", others, placeholder="none", **kept("predictors", file, others))
    labels, suggested = {name: family.label for name, family in FAMILIES.items()}, suggest_family(table[outcome])
    with st.container(horizontal=True):
        family = st.selectbox(
            "Family",
            labels,
            list(labels).index(suggested),
            lambda name: labels[name] + " (suggested)" * (name == suggested),
            **kept("family", file, outcome),
        )
        trials = (
            st.selectbox("Out of how many trials", others, None, **kept("trials", file, others))
            if FAMILIES[family].has_trials
            else None
        )
    written = write_formula(outcome, predictors, group or "", trials or "")
    formula = st.text_input("Formula", written, help=controls.FORMULA_HELP, **kept("formula", file, written))
    return ModelChoice(family, labels[family], formula, family)


def is_ordered(file: File) -> bool:
    return st.checkbox(
        "The rows are a sequence in time", help="Adds checks of runs and autocorrelation.", **kept("ordered", file)
    )


def adopt(dataset: Dataset) -> None:
    """Make the data available on the other pages, and offer the way there."""
    if repr(dataset) != repr(session.get("dataset")):
        state.start_over(data=OWN)
    session["dataset"] = dataset
    scenario = Scenario.from_query(Query({}), {OWN: dataset})
    if not dataset.imported:
        show.small(scenario.model().note, essential=True)
    if st.button("Check this model", icon=":material/query_stats:", type="primary"):
        state.go_to("check", {"data": OWN})


def own_table() -> None:
    left, right = st.columns([3, 2], gap="large")
    with left, show.guarded():
        if found := table_from_user("Your table"):
            file, table, code = found
            with right, show.guarded():
                adopt(own_dataset(file.name, table, model_from_user(file, table), is_ordered(file), code))


def own_draws() -> None:
    left, right = st.columns([3, 2], gap="large")
    found = None
    with left, show.guarded():
        found = table_from_user("The observed data (netCDF brings its own)")
    with right:
        st.file_uploader(
            "The replicates",
            accept_multiple_files=True,
            key="draw_files-uploader",
            on_change=partial(keep_uploads, "draw_files"),
        )
        show.small(
            "JAGS (the CODA index with its chains, or a CSV of Yp[1], Yp[2], …), CmdStan CSVs, a plain matrix, "
            "or ArviZ netCDF."
        )
        options, code, arguments = {}, "", ""
        if found:
            file, table, code = found
            name = outcome_menu(file, table, "Observed column")
            options, arguments = (
                {"y": table[name], "data": table, "name": name},
                f", y=data[{name!r}], data=data, name={name!r}",
            )
        if files := session.get("draw_files"):
            variable = st.text_input("Variable", placeholder="automatic", **kept("variable", files)).strip() or None
            replicates = remember(
                ("draws", files, variable, found and found[0], code, arguments),
                partial(read_draws, files, variable=variable, **options),
            )
            show.lead(f"{replicates}.")
            code += (
                f"\nreplicates = ppc.read_draws({[each.name for each in files]!r}, variable={variable!r}{arguments})"
            )
            adopt(imported_dataset(files[0].name, replicates, is_ordered(files[0]), code.strip()))


with page("your_data", ()) as query:
    view = controls.view_of(query, VIEWS)
    (own_table if view == "table" else own_draws)()
