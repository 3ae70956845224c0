"""Which rows of a table a model was fitted to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppc_core.language.categories import holds_numbers

MOST_COLUMNS = 20


@dataclass(frozen=True, eq=False)
class Rows:
    """`labels` are the table's own, and `data` holds some of its columns."""

    labels: pd.Index
    data: pd.DataFrame

    @classmethod
    def of(cls, whole: pd.DataFrame, complete: pd.DataFrame) -> "Rows":
        """`complete` counts from 1 where the whole table's labels merely count from 0."""
        labels = complete.index - 1 if _merely_count(whole.index) else complete.index
        return cls(labels, complete.iloc[:, :MOST_COLUMNS])

    def same_as(self, other: "Rows") -> bool:
        """By their labels. Where those merely count, as after reset_index, by most of the columns that both have."""
        if len(self.labels) != len(other.labels):
            return False
        if not _merely_count(self.labels) and not _merely_count(other.labels):
            return self.labels.equals(other.labels)
        shared = [name for name in self.data if name in other.data and self.data[name].nunique(dropna=False) > 1]
        agreeing = [_agree(self.data[name], other.data[name]) for name in shared]
        return 2 * sum(agreeing) >= len(agreeing) if agreeing else self.labels.equals(other.labels)


def _merely_count(labels: pd.Index) -> bool:
    return labels.equals(pd.RangeIndex(len(labels)))


def _agree(first: pd.Series, second: pd.Series) -> bool:
    """Whether they hold the same values, perhaps transformed. Sorted columns share their order whatever their rows."""
    if not np.array_equal(pd.factorize(first, sort=True)[0], pd.factorize(second, sort=True)[0]):
        return False
    if not (first.is_monotonic_increasing and holds_numbers(first) and holds_numbers(second)):
        return True
    return bool(np.corrcoef(first.to_numpy(float), second.to_numpy(float))[0, 1] > 1 - 1e-10)
