"""Which columns can split the observations into groups, or lie along an axis."""

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.language.categories import Categories, holds_numbers
from ppc_core.language.evaluation import unknown
from ppc_core.models.model import Design

FEW_VALUES = 5
MOST_GROUPS = 12


def _in_order(design: Design) -> list[str]:
    return list(dict.fromkeys([*design.predictors, *design.data]))


def group_columns(design: Design) -> list[str]:
    """Labels that repeat, and numbers with few values. The model's predictors come first."""
    data = design.data
    most = {
        name: FEW_VALUES if holds_numbers(data[name]) and name not in design.groups else len(data) / 2 for name in data
    }
    return [name for name in _in_order(design) if 2 <= data[name].nunique() <= min(most[name], len(data) / 2)]


def numeric_columns(design: Design) -> list[str]:
    columns = ((name, design.data[name]) for name in _in_order(design) if name not in design.groups)
    return [
        name
        for name, values in columns
        if holds_numbers(values) and values.nunique() > 2 and np.isfinite(values.astype(float)).all()
    ]


def column(design: Design, name: str) -> pd.Series:
    if name not in design.data:
        raise unknown("column", name, list(design.data))
    return design.data[name]


def split(design: Design, by: str | None, most: int = MOST_GROUPS) -> dict[str, Array]:
    """The rows of each group, at most the `most` largest. A number with many values is cut into quarters."""
    if not by:
        return {"": np.arange(len(design.data))}
    values = column(design, by)
    if holds_numbers(values) and by not in design.groups and values.nunique() > MOST_GROUPS:
        values = pd.qcut(values, 4, duplicates="drop")
    groups = Categories.of(values)
    largest = np.sort(np.argsort(-groups.sizes, kind="stable")[:most])
    return {f"{by}: {groups.levels[code]}": np.flatnonzero(groups.codes == code) for code in largest}
