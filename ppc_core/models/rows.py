"""Which rows of a table a model uses, and what to call the others."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppc_core.errors import InputError, listing
from ppc_core.language.categories import holds_numbers, plain_table
from ppc_core.language.rows import RowNames
from ppc_core.limits import MAX_ROWS

MOST_COLUMNS = 20


@dataclass(frozen=True, eq=False)
class Rows:
    """`labels` are the table's own, of the rows used, and `sample` holds some of their columns.

    `left_out` names those with a missing value: each is a `unit`, "line" or "row", of the file or its `sheet`.
    """

    labels: pd.Index
    sample: pd.DataFrame
    left_out: list[object]
    unit: str = "row"
    sheet: str = ""

    def left_out_note(self, most: int) -> str:
        count = len(self.left_out)
        where = f" of the sheet {self.sheet}" if self.sheet else ""
        if count == 1:
            which = f"has a missing value and is left out: {self.unit} {self.left_out[0]}"
        else:
            which = f"have missing values and are left out: {self.unit}s {listing(self.left_out, most)}"
        return f"{count:,} of {len(self.labels) + count:,} rows {which}{where}."

    def same_as(self, other: "Rows") -> bool:
        """By their labels. Where those merely count, as after reset_index, by most of the columns that both have."""
        if len(self.labels) != len(other.labels):
            return False
        if not _merely_count(self.labels) and not _merely_count(other.labels):
            return self.labels.equals(other.labels)
        shared = [name for name in self.sample if name in other.sample and self.sample[name].nunique(dropna=False) > 1]
        agreeing = [_agree(self.sample[name], other.sample[name]) for name in shared]
        return 2 * sum(agreeing) >= len(agreeing) if agreeing else self.labels.equals(other.labels)


def named_rows(whole: pd.DataFrame) -> tuple[pd.DataFrame, str, str]:
    """The table indexed by its rows' names, with their unit and their sheet."""
    if len(whole) > MAX_ROWS:
        raise InputError(f"The table has {len(whole):,} rows; the limit is {MAX_ROWS:,}. Take a sample.")
    names, unit, sheet = row_names(whole)
    return plain_table(whole).set_axis(names), unit, sheet


def row_names(table: pd.DataFrame) -> tuple[pd.Index, str, str]:
    """Its file's own numbers, if it has one; or else its labels, counted from 1 if they count from 0."""
    in_file = table.attrs.get("rows")
    if isinstance(in_file, RowNames) and in_file.still_name(table):
        return pd.Index(in_file.numbers[table.index]), in_file.unit, in_file.sheet
    return table.index + 1 if _merely_count(table.index) else table.index, "row", ""


def renumbered(table: pd.DataFrame) -> pd.DataFrame:
    """With an index that counts from 0. Its rows keep their names, also in any part of it."""
    names, unit, sheet = row_names(table)
    table = table.reset_index(drop=True)
    table.attrs = {"rows": RowNames.of(table, names.to_numpy(), unit, sheet)}
    return table


def _merely_count(labels: pd.Index) -> bool:
    return labels.equals(pd.RangeIndex(len(labels)))


def _agree(first: pd.Series, second: pd.Series) -> bool:
    """Whether they hold the same values, perhaps transformed. Sorted columns share their order whatever their rows."""
    if not np.array_equal(pd.factorize(first, sort=True)[0], pd.factorize(second, sort=True)[0]):
        return False
    if not (first.is_monotonic_increasing and holds_numbers(first) and holds_numbers(second)):
        return True
    return bool(np.corrcoef(first.to_numpy(float), second.to_numpy(float))[0, 1] > 1 - 1e-10)
