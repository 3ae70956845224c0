"""The user's own data as a data set like the bundled ones."""

import numpy as np
import pandas as pd

from ppc_core.errors import InputError
from ppc_core.examples.dataset import Dataset, ModelChoice
from ppc_core.language.categories import Categories, holds_numbers
from ppc_core.language.syntax import quote_column
from ppc_core.limits import MAX_CATEGORIES
from ppc_core.models.families import FAMILIES
from ppc_core.models.formulas.response import CENSORING_WORDS
from ppc_core.models.support import Support
from ppc_core.readers.draws import ImportedReplicates

UPLOAD, IMPORTED = "upload", "draws"
LEAST_MEASUREMENT = 5  # whole numbers that all reach this, such as heights, are taken as measurements


def _has_few_labels(column: pd.Series) -> bool:
    return column.nunique() == 2 or 2 < column.nunique() <= min(MAX_CATEGORIES, len(column) / 2)


def outcome_columns(table: pd.DataFrame) -> list[str]:
    columns = [name for name in table if holds_numbers(table[name]) or _has_few_labels(table[name])]
    if not columns:
        raise InputError(
            "No column holds numbers or labels that repeat, so none can be the outcome. Check the preview."
        )
    return columns


def censoring_columns(table: pd.DataFrame) -> list[str]:
    """Those whose values cens() can read."""
    words = {*CENSORING_WORDS, "-1", "0", "1"}
    few = (name for name in table if table[name].nunique() <= 3)
    return [name for name in few if {level.strip().lower() for level in Categories.of(table[name]).levels} <= words]


def guess_outcome(table: pd.DataFrame) -> str:
    """A column called y, or the first with fractions, or the last with numbers."""
    columns = outcome_columns(table)
    called_y = [name for name in columns if name.lower() == "y"]
    numeric = [name for name in columns if holds_numbers(table[name])]
    measured = [name for name in numeric if (table[name].dropna().astype(float) % 1).any()]
    return (called_y or measured or numeric[-1:] or columns)[0]


def suggest_family(outcome: pd.Series) -> str:
    """The simplest family for such values."""
    if not holds_numbers(outcome):
        if outcome.nunique() == 2:
            return "bernoulli"
        return "cumulative" if Categories.of(outcome).is_ordered else "categorical"
    values = outcome.dropna().to_numpy(float)
    kind = Support.of(values)
    if kind == "binary":
        return "bernoulli"
    return "poisson" if kind == "count" and np.min(values) < LEAST_MEASUREMENT else "normal"


def own_dataset(title: str, table: pd.DataFrame, ordered: bool, code: str) -> Dataset:
    """Its one model is a start, for the user to build on."""
    outcome = guess_outcome(table)
    family = suggest_family(table[outcome])
    start = ModelChoice(family, FAMILIES[family].label, f"{quote_column(outcome)} ~ 1", family)
    return Dataset(UPLOAD, title, "", "", (start,), table, ordered=ordered, code=code)


def imported_dataset(title: str, replicates: ImportedReplicates, ordered: bool, code: str) -> Dataset:
    story = (
        f"Replicates from another program, read from {replicates.variable} and taken as they are: "
        "check there that its sampler converged."
    )
    models = (ModelChoice("imported", "Fitted elsewhere", "y ~ 1"),)
    table = replicates.design.data
    return Dataset(IMPORTED, title, story, "", models, table, imported=replicates, ordered=ordered, code=code)
