"""The user's own data as a data set like the bundled ones."""

from dataclasses import replace
from functools import partial
from numbers import Integral

import numpy as np
import pandas as pd
import pyarrow as pa

from ppc_core.errors import InputError, require_distinct
from ppc_core.examples.dataset import Dataset, Given, ModelChoice
from ppc_core.formatting import counted, sentences
from ppc_core.language.categories import Categories, holds_numbers, level_name
from ppc_core.language.syntax import quote_column, quote_text
from ppc_core.limits import MAX_CATEGORIES
from ppc_core.models.families import FAMILIES
from ppc_core.models.formulas.formula import Formula
from ppc_core.models.regression import Regression
from ppc_core.models.rows import renumbered, row_names
from ppc_core.models.suiting import suggested_family
from ppc_core.readers.draws import ImportedReplicates
from ppc_core.readers.files import File, TableInMemory
from ppc_core.readers.stored_tables import SAVED_ROWS
from ppc_core.replicates import ModelReplicates, Replicates

UPLOAD, IMPORTED, PYTHON = "upload", "draws", "python"
TABLE_FILE = "data.parquet"  # holds a table from Python
FIRST_ROWS = 200


def _has_few_values(column: pd.Series, most: float) -> bool:
    """At least two. A long column with too many shows it in its first rows."""
    return column.iloc[:FIRST_ROWS].nunique() <= most and 2 <= column.nunique() <= most


def outcome_columns(table: pd.DataFrame) -> list[str]:
    most = max(2, min(MAX_CATEGORIES, len(table) / 2))
    columns = [name for name, column in table.items() if holds_numbers(column) or _has_few_values(column, most)]
    if not columns:
        raise InputError(
            "No column holds numbers or labels that repeat, so none can be the outcome. Check the preview."
        )
    return columns


def censoring_conditions(table: pd.DataFrame) -> dict[str, str]:
    """Labels, by what cens() would take. Of two values, either may mean censored, so both are offered."""
    conditions = {}
    for name in (name for name, column in table.items() if _has_few_values(column, 3)):
        groups = Categories.of(table[name])
        if {"left", "right"} & {level.strip().lower() for level in groups.levels}:
            conditions[quote_column(name)] = f"{name} says left or right"
        elif len(groups.levels) == 2:
            for level, size in zip(groups.levels, groups.sizes, strict=True):
                value = level if holds_numbers(table[name]) else quote_text(level)
                conditions[f"{quote_column(name)} == {value}"] = f"{name} is {level} ({counted(size, 'row')})"
    return conditions


def guess_outcome(table: pd.DataFrame) -> str:
    """A column called y, or the first with fractions, or the last with numbers."""
    columns = outcome_columns(table)
    if called_y := [name for name in columns if name.lower() == "y"]:
        return called_y[0]
    numeric = [name for name in columns if holds_numbers(table[name])]
    floats = (name for name in numeric if table[name].dtype.kind == "f")
    measured = (name for name in floats if (table[name].dropna().astype(float) % 1).any())
    return next(measured, numeric[-1] if numeric else columns[0])


def own_dataset(title: str, table: pd.DataFrame, ordered: bool, code: str) -> Dataset:
    """Its one model is a start, for the user to build on."""
    formula = f"{quote_column(guess_outcome(table))} ~ 1"
    family = suggested_family(Formula.parse(formula), table) or "normal"
    start = ModelChoice(family, FAMILIES[family].label, formula, family)
    return Dataset(UPLOAD, title, "", "", (start,), table, ordered=ordered, code=code)


def imported_dataset(title: str, replicates: Replicates, ordered: bool, code: str = "") -> Dataset:
    origin = f", read from {replicates.variable} and" if isinstance(replicates, ImportedReplicates) else ","
    story = f"Replicates from another program{origin} taken as they are: check there that its sampler converged."
    if isinstance(replicates, ModelReplicates):
        story = sentences(f"{replicates}.", replicates.caveat)
    models = (ModelChoice("imported", "Fitted elsewhere", "y ~ 1"),)
    table = replicates.design.data
    return Dataset(IMPORTED, title, story, "", models, table, imported=replicates, ordered=ordered, code=code)


def given_dataset(title: str, given: Given, ordered: bool) -> Dataset:
    """A regression brings its whole table, so that the visitor can go on from it to other models."""
    model = given.model
    if not isinstance(model, Regression):
        models = (ModelChoice(PYTHON, "Custom, from Python", "y ~ 1"),)
        return Dataset(PYTHON, title, "", "", models, model.design.data, given=given, ordered=ordered)
    table = renumbered(model.table.rename(columns=str))  # since `only` goes by position
    choice = ModelChoice(
        PYTHON,
        f"{model.family.label}, from Python",
        model.formula,
        model.family.name,
        model.sigma or "",
        {name: str(text) for name, text in model.chosen_priors.items()},
        zero_share=model.zero_share or "",
        link=model.link or "",
        subset=model.subset or "",
        nonlinear=model.nonlinear,
    )
    dataset = Dataset(PYTHON, title, "", "", (choice,), table, given=given, units=model.design.units, ordered=ordered)
    return saved_with_scripts(dataset)


def saved_with_scripts(dataset: Dataset) -> Dataset:
    """For a table that an exported script could not find anywhere else."""
    assert dataset.table is not None
    files = {TABLE_FILE: partial(as_parquet, renumbered(dataset.table))}
    return replace(dataset, code=f"data = ppc.read_table({TABLE_FILE!r})", code_files=files)


def table_in_memory(table: pd.DataFrame) -> File:
    """For a DataFrame from Python. Its periods become the dates on which they start, as 2026-03 does in a file."""
    if table.empty:
        size = f"{counted(len(table), 'row')} and {counted(table.shape[1], 'column')}"
        raise InputError(f"Your DataFrame is empty: it has {size}.")
    require_distinct(table.columns)
    table = table.copy(deep=False)
    for name, column in table.items():
        if isinstance(column.dtype, pd.PeriodDtype):
            table[name] = column.dt.to_timestamp()
    return File.open(TableInMemory(TABLE_FILE, as_parquet(table)))


def as_parquet(table: pd.DataFrame) -> bytes:
    """It keeps dates, the order of categories and the rows' names. A column of any other objects becomes text."""
    table = table.rename(columns=str)
    require_distinct(table.columns)
    names, unit, sheet = row_names(table)
    table.attrs = {SAVED_ROWS: {"names": list(map(_plain_name, names)), "unit": unit, "sheet": sheet}}
    for name, column in table.items():
        if isinstance(column.dtype, pd.PeriodDtype | pd.IntervalDtype):  # a model takes them for labels
            column = column.astype("category")
        if isinstance(column.dtype, pd.CategoricalDtype):
            table[name] = column.cat.rename_categories(level_name) if column.cat.categories.dtype != bool else column
        elif isinstance(column.dtype, pd.SparseDtype):
            table[name] = np.asarray(column)
        elif not _suits_arrow(column):
            table[name] = column.astype(object).map(level_name, na_action="ignore").astype("str")
    return table.to_parquet()


def _plain_name(name: object) -> int | str:
    return int(name) if isinstance(name, Integral) else str(name)


def _suits_arrow(column: pd.Series) -> bool:
    try:
        pa.array(column)
    except (pa.ArrowException, OverflowError):
        return False
    return True
