"""Which columns can split the observations into groups, or lie along an axis."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.language.categories import Categories, holds_numbers
from ppc_core.language.evaluation import unknown
from ppc_core.language.syntax import quote_name, quote_text
from ppc_core.models.design import Design
from ppc_core.progress import with_progress

FEW_VALUES, FEWEST_SLOPES = 5, 3
FIRST_ROWS = 100
MOST_GROUPS, MOST_OF_EVERY = 12, 300


@dataclass(frozen=True)
class Every:
    """For `by=`: every group of this column, not only the largest."""

    column: str

    def __str__(self) -> str:
        return self.column


By = str | Every | None


def on_offer(design: Design) -> list[str]:
    """The model's predictors come first."""
    return [name for name in dict.fromkeys([*design.predictors, *design.data]) if name not in design.restated]


def _has_more_values(values: pd.Series, than: int) -> bool:
    """A long column mostly shows it in its first rows."""
    return len(pd.factorize(values.array[:FIRST_ROWS])[1]) > than or values.nunique() > than


def group_columns(design: Design) -> list[str]:
    """Labels that repeat, and numbers with few values."""

    def makes_groups(values: pd.Series) -> bool:
        is_label = not holds_numbers(values) or values.name in design.groups
        return (is_label or not _has_more_values(values, FEW_VALUES)) and 2 <= values.nunique() <= len(values) / 2

    return [
        name for name in with_progress(on_offer(design), "Looking at the columns") if makes_groups(design.data[name])
    ]


def lies_along_axis(values: pd.Series) -> bool:
    return (
        holds_numbers(values)
        and _has_more_values(values, 2)
        and bool(np.isfinite(values.to_numpy(float, na_value=np.nan)).all())
    )


def numeric_columns(design: Design) -> list[str]:
    names = with_progress(on_offer(design), "Looking at the columns")
    return [name for name in names if name not in design.groups and lies_along_axis(design.data[name])]


def slope_columns(design: Design, by: str, first: str | None = None, fewest: int = FEWEST_SLOPES) -> list[str]:
    """The model's predictors, or `first`, that vary within several groups: numbers, and labels of two values."""
    codes, offered = Categories.of(column(design, by)).codes, on_offer(design)
    predictors = (
        [name for name in design.data if name in design.predictors] if design.modelled else offered[:MOST_GROUPS]
    )
    found = []
    for name in dict.fromkeys([first, *predictors]):
        if name in offered and name and name not in (by, *design.groups):
            values = design.data[name]
            is_usable = values.notna().all() and (holds_numbers(values) or values.nunique() == 2)
            if is_usable and _groups_with_variation(values, codes) >= fewest:
                found.append(name)
    return found


def _groups_with_variation(values: pd.Series, groups: Array) -> int:
    codes, any_of_group = pd.factorize(values)[0], np.zeros(len(groups) + 1, int)
    any_of_group[groups] = codes
    return len(np.unique(groups[codes != any_of_group[groups]]))


def slopes_by(design: Design, first: str = "") -> str:
    """A column whose groups each have a slope, preferably `first` or one of the model's; or nothing."""
    groupings = dict.fromkeys(filter(None, [first, *design.groups, *group_columns(design)[:MOST_GROUPS]]))
    return next((name for name in groupings if slope_columns(design, name)), "")


def as_number(design: Design, name: str) -> str:
    """An expression for such a column. Of two labels, the later is 1."""
    values = design.data[name]
    if holds_numbers(values):
        return quote_name(name)
    return f"{quote_name(name)} == {quote_text(Categories.of(values).levels[1])}"


def column(design: Design, name: str) -> pd.Series:
    if name not in design.data:
        raise unknown("column", name, list(design.data))
    return design.data[name]


def split(design: Design, by: By, most: int = MOST_GROUPS) -> dict[str, Array]:
    """The rows of each group, at most the `most` largest. A number with many values is cut into quarters."""
    if not by:
        return {"": np.arange(len(design.data))}
    name, most = str(by), MOST_OF_EVERY if isinstance(by, Every) else most
    values = column(design, name)
    if holds_numbers(values) and name not in design.groups and values.nunique() > MOST_GROUPS:
        values = pd.qcut(values, 4, duplicates="drop")
    groups = Categories.of(values)
    largest = np.sort(np.argsort(-groups.sizes, kind="stable")[:most])
    return {f"{name}: {groups.levels[code]}": np.flatnonzero(groups.codes == code) for code in largest}
