"""Columns of labels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.lazy import lazy


def holds_numbers(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column)


@dataclass(frozen=True, eq=False)
class Categories:
    """`codes` index `levels`; a missing label has the code -1."""

    codes: Array
    levels: tuple[str, ...]

    @classmethod
    def of(cls, values: pd.Series | Array) -> "Categories":
        codes, levels = pd.factorize(values, sort=True)
        return cls(codes, tuple(level_name(level) for level in levels))

    @lazy
    def sizes(self) -> Array:
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    @lazy
    def indicators(self) -> sparse.csr_array:
        """Shape (row, level)."""
        rows = np.flatnonzero(self.codes >= 0)
        shape = (len(self.codes), len(self.levels))
        return sparse.csr_array((np.ones(len(rows)), (rows, self.codes[rows])), shape=shape)

    def means(self, values: Array) -> Array:
        return values @ self.indicators / self.sizes


def level_name(level: object) -> str:
    return f"{level:.15g}" if isinstance(level, float) else str(level)


def plain_table(data: pd.DataFrame) -> pd.DataFrame:
    """With text for names and, as in R, dates as days since 1970 and durations as days."""
    data = pd.DataFrame(data).rename(columns=str)
    for name in data.columns[data.columns.duplicated()]:
        raise InputError(f"Two columns are called {name}. Rename one.")
    for name, column in data.select_dtypes(["datetime", "datetimetz"]).items():
        data[name] = column - pd.Timestamp(0, tz=column.dt.tz)
    for name, column in data.select_dtypes("timedelta").items():
        data[name] = column / pd.Timedelta(days=1)
    return data
