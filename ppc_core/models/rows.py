"""Which rows of a table a model uses, and what to call the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppc_core.errors import InputError, listing
from ppc_core.language.categories import holds_numbers, plain_table
from ppc_core.language.evaluation import unknown
from ppc_core.language.rows import RowNames
from ppc_core.limits import MAX_ROWS

MOST_COLUMNS = 20


@dataclass(frozen=True, eq=False)
class Rows:
    """`labels` are the table's own, of the rows used, and `sample` holds some of their columns.

    `left_out` names the others: each is a `unit`, "line" or "row", of the file or its `sheet`.
    """

    labels: pd.Index
    sample: pd.DataFrame
    left_out: list[object]
    unit: str
    sheet: str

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


def complete_rows(whole: pd.DataFrame, outcome: str, columns: Sequence[str]) -> tuple[pd.DataFrame, Rows]:
    """The rows with a value in each of `columns`, indexed by their names.

    Those are its file's own numbers, if it has one; or else its labels, counted from 1 if they count from 0.
    """
    if len(whole) > MAX_ROWS:
        raise InputError(f"The table has {len(whole):,} rows; the limit is {MAX_ROWS:,}. Take a sample.")
    data, in_file = plain_table(whole), whole.attrs.get("rows")
    unit, sheet = "row", ""
    if isinstance(in_file, RowNames) and in_file.still_name(whole):
        data.index, unit, sheet = in_file.numbers[whole.index], in_file.unit, in_file.sheet
    elif _merely_count(data.index):
        data.index += 1
    for name in columns:
        if name not in data:
            raise unknown("column", name, list(data))
    complete = data[list(columns)].notna().to_numpy().all(axis=1)
    if not complete.any():
        raise InputError(f"No row has a value in each of: {listing(columns)}.")
    left_out, data = data.index[~complete].tolist(), data[complete]
    return data, Rows(whole.index[complete], data.drop(columns=outcome).iloc[:, :MOST_COLUMNS], left_out, unit, sheet)


def _merely_count(labels: pd.Index) -> bool:
    return labels.equals(pd.RangeIndex(len(labels)))


def _agree(first: pd.Series, second: pd.Series) -> bool:
    """Whether they hold the same values, perhaps transformed. Sorted columns share their order whatever their rows."""
    if not np.array_equal(pd.factorize(first, sort=True)[0], pd.factorize(second, sort=True)[0]):
        return False
    if not (first.is_monotonic_increasing and holds_numbers(first) and holds_numbers(second)):
        return True
    return bool(np.corrcoef(first.to_numpy(float), second.to_numpy(float))[0, 1] > 1 - 1e-10)
