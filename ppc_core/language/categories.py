"""Columns of labels."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing, require_distinct
from ppc_core.lazy import lazy

LOGICAL_LEVELS = ("FALSE", "TRUE")
SIGN_ORDER = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"  # Unicode's default collation


def holds_numbers(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column)


def is_logical(column: pd.Series) -> bool:
    return pd.api.types.is_bool_dtype(column) and holds_numbers(column)  # a factor of True and False is not


@dataclass(frozen=True, eq=False)
class Categories:
    """`codes` index `levels`; a missing label has the code -1."""

    codes: Array
    levels: tuple[str, ...]
    is_ordered: bool = False

    @classmethod
    def of(cls, values: pd.Series | Array) -> "Categories":
        codes, levels = pd.factorize(values, sort=True)
        names = tuple(level_name(level) for level in levels)
        if isinstance(values.dtype, pd.CategoricalDtype):
            return cls(codes, names, bool(values.dtype.ordered))
        if not all(isinstance(level, str) for level in levels):
            return cls(codes, names)
        order = sorted(range(len(names)), key=lambda at: _dictionary_order(names[at]))
        places = np.append(np.argsort(order), -1)  # the last is for missing labels
        return cls(places[codes], tuple(names[at] for at in order))

    @lazy
    def sizes(self) -> Array:
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    @lazy
    def indicators(self) -> sparse.csr_array:
        """Shape (row, level)."""
        rows = np.flatnonzero(self.codes >= 0)
        shape = (len(self.codes), len(self.levels))
        return sparse.csr_array((np.ones(len(rows)), (rows, self.codes[rows])), shape=shape)

    def in_order(self, levels: Sequence[str], name: str) -> "Categories":
        """With these levels, which must include all that occur."""
        if len(set(levels)) < len(levels):
            raise InputError(f"The levels of {name} list one twice: {listing(levels)}.")
        if unlisted := [level for level in self.levels if level not in levels]:
            raise InputError(f"The levels of {name} must include {listing(unlisted)}.")
        kept = [level for level in levels if level in self.levels]
        places = np.array([*map(kept.index, self.levels), -1])  # the last is for missing labels
        return Categories(places[self.codes], tuple(kept), is_ordered=True)

    def within(self, outer: "Categories") -> "Categories":
        """Each combination that occurs."""
        pairs, codes = np.unique(outer.codes * len(self.levels) + self.codes, return_inverse=True)
        places = zip(*np.divmod(pairs, len(self.levels)), strict=True)
        return Categories(codes, tuple(f"{outer.levels[first]}:{self.levels[second]}" for first, second in places))

    def as_column(self) -> pd.Categorical:
        return pd.Categorical(
            np.array([*self.levels, None])[self.codes], list(dict.fromkeys(self.levels)), self.is_ordered
        )

    def means(self, values: Array) -> Array:
        return values @ self.indicators / self.sizes


def _dictionary_order(label: str) -> tuple[object, ...]:
    """As R sorts: signs, digits, letters. Accents only break ties, and then case, with small letters first."""
    decomposed = unicodedata.normalize("NFKD", label)
    letters = [sign for sign in decomposed.casefold() if not unicodedata.combining(sign)]
    ranks = [(sign.isalnum(), SIGN_ORDER.find(sign), sign) for sign in letters]
    return ranks, decomposed.casefold(), decomposed.swapcase()


def level_name(level: object) -> str:
    return f"{level:.15g}" if isinstance(level, float) else str(level)


def numbers_or_text(column: pd.Series) -> Array:
    """As netCDF can hold them. A missing label is empty."""
    if holds_numbers(column):
        return column.to_numpy(float, na_value=np.nan)
    return column.astype(object).map(level_name, na_action="ignore").fillna("").to_numpy(str)


def date_columns(data: pd.DataFrame) -> tuple[str, ...]:
    return tuple(map(str, data.select_dtypes(["datetime", "datetimetz"])))


def plain_table(data: pd.DataFrame) -> pd.DataFrame:
    """With text for names and, as in R, dates as days since 1970 and durations as days. Lists become text."""
    data = pd.DataFrame(data).rename(columns=str)
    require_distinct(data.columns)
    for name, column in data.select_dtypes(["datetime", "datetimetz"]).items():
        data[name] = column - pd.Timestamp(0, tz=column.dt.tz)
    for name, column in data.select_dtypes("timedelta").items():
        data[name] = column / pd.Timedelta(days=1)
    for name, column in data.items():
        if column.dtype == object and not all(map(pd.api.types.is_hashable, column)):
            data[name] = column.map(str, na_action="ignore")
    return data
