"""The user's own data as a data set like the bundled ones."""

import pandas as pd

from ppc_core.errors import InputError
from ppc_core.examples.dataset import Dataset, ModelChoice
from ppc_core.formatting import counted
from ppc_core.language.categories import Categories, holds_numbers
from ppc_core.language.syntax import quote_column, quote_text
from ppc_core.limits import MAX_CATEGORIES
from ppc_core.models.families import FAMILIES
from ppc_core.models.formulas.formula import Formula
from ppc_core.models.suiting import suggested_family
from ppc_core.readers.draws import ImportedReplicates

UPLOAD, IMPORTED = "upload", "draws"


def _has_few_labels(column: pd.Series) -> bool:
    return column.nunique() == 2 or 2 < column.nunique() <= min(MAX_CATEGORIES, len(column) / 2)


def outcome_columns(table: pd.DataFrame) -> list[str]:
    columns = [name for name in table if holds_numbers(table[name]) or _has_few_labels(table[name])]
    if not columns:
        raise InputError(
            "No column holds numbers or labels that repeat, so none can be the outcome. Check the preview."
        )
    return columns


def censoring_conditions(table: pd.DataFrame) -> dict[str, str]:
    """Labels, by what cens() would take. Of two values, either may mean censored, so both are offered."""
    conditions = {}
    for name in (name for name in table if table[name].nunique() in (2, 3)):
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
    called_y = [name for name in columns if name.lower() == "y"]
    numeric = [name for name in columns if holds_numbers(table[name])]
    measured = [name for name in numeric if (table[name].dropna().astype(float) % 1).any()]
    return (called_y or measured or numeric[-1:] or columns)[0]


def own_dataset(title: str, table: pd.DataFrame, ordered: bool, code: str) -> Dataset:
    """Its one model is a start, for the user to build on."""
    formula = f"{quote_column(guess_outcome(table))} ~ 1"
    family = suggested_family(Formula.parse(formula), table) or "normal"
    start = ModelChoice(family, FAMILIES[family].label, formula, family)
    return Dataset(UPLOAD, title, "", "", (start,), table, ordered=ordered, code=code)


def imported_dataset(title: str, replicates: ImportedReplicates, ordered: bool, code: str) -> Dataset:
    story = (
        f"Replicates from another program, read from {replicates.variable} and taken as they are: "
        "check there that its sampler converged."
    )
    models = (ModelChoice("imported", "Fitted elsewhere", "y ~ 1"),)
    table = replicates.design.data
    return Dataset(IMPORTED, title, story, "", models, table, imported=replicates, ordered=ordered, code=code)
