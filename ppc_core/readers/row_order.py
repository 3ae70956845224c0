"""Which of ArviZ's observations each row of the user's table is. Labels propose an order, and shared values test it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.language.categories import holds_numbers, numbers_or_text

FEWEST_DISTINCT = 10  # values, for a column of another name not to hold the outcome's by chance
RESCALED = re.compile(r"(?:np\.)?(?:log|log2|log10|log1p|sqrt|scale|center)\((.+)\)")  # these keep the order of values


class Order(NamedTuple):
    """`places` has the observation of each row. It `is_certain` unless the labels on either side merely count."""

    places: Array
    holder: str = ""  # of the labels, if it follows any
    is_certain: bool = False


class Witness(NamedTuple):
    """A column that the user gives, and the same quantity as it is `stored` with the draws."""

    name: str
    own: pd.Series
    stored: pd.Series
    group: str

    def agrees(self, order: Order) -> bool:
        stored = self.stored.iloc[order.places]
        if have_same_values(self.own, stored):
            return _are_equal(self.own, stored)
        return _is_recoded(self.own, stored)

    def objection(self) -> InputError:
        if have_same_values(self.own, self.stored):
            return InputError(
                f"{self.name} holds the draws' {self.group} in another order, so its rows would pair with the wrong "
                "replicates. Put the rows in the order in which they were fitted."
            )
        return InputError(
            f"{self.name} does not match the draws' {self.group} row by row. Give the table that was fitted, in that "
            "order; or drop the column, if it is another quantity."
        )


def orders_by_label(labels: pd.Index, data: pd.DataFrame | None, index: pd.Index | None) -> list[Order]:
    """By a column that is named after the dimension, and by the index, where they hold exactly its `labels`."""
    holders = {}
    if data is not None and labels.name in data:
        holders[f"column {labels.name}"] = pd.Index(data[labels.name])
    if index is not None:
        holders["the index"] = index
    orders = []
    for holder, theirs in holders.items():
        if labels.is_unique and len(theirs) == len(labels) and set(theirs) == set(labels):
            is_certain = theirs.name == labels.name or not (merely_counts(labels) or merely_counts(theirs))
            orders.append(Order(labels.get_indexer(theirs), holder, is_certain))
    return orders


def merely_counts(labels: pd.Index) -> bool:
    return any(labels.equals(pd.RangeIndex(start, start + len(labels))) for start in (0, 1))


def agreeing(orders: Sequence[Order], witnesses: Sequence[Witness]) -> list[Order]:
    """Those that no witness contradicts. There is at least one."""
    found = list(orders)
    for witness in witnesses:
        found = [order for order in found if witness.agrees(order)]
        if not found:
            raise witness.objection()
    return found


def outcome_column(data: pd.DataFrame, name: str, observed: pd.Series) -> object | None:
    """The one that the observed variable is named after, or else the only one that holds its values."""
    rescaled = RESCALED.fullmatch(name)
    column = rescaled[1] if rescaled and name not in data else name
    if column in data:
        return column
    if observed.nunique() < FEWEST_DISTINCT:
        return None
    alike = [column for column, values in data.items() if have_same_values(values, observed)]
    return alike[0] if len(alike) == 1 else None


def have_same_values(first: pd.Series, second: pd.Series) -> bool:
    """In any order."""
    if holds_numbers(first) != holds_numbers(second):
        return False
    return _are_equal(*(pd.Series(np.sort(numbers_or_text(each))) for each in (first, second)))


def _are_equal(first: pd.Series, second: pd.Series) -> bool:
    """Numbers may have been stored in single precision."""
    if holds_numbers(first):
        return np.allclose(numbers_or_text(first), numbers_or_text(second), atol=0, equal_nan=True)
    return np.array_equal(numbers_or_text(first), numbers_or_text(second))


def _is_recoded(own: pd.Series, stored: pd.Series) -> bool:
    """Whether the stored values are the column's on another scale, or codes for its labels."""
    pairs = pd.DataFrame({"own": numbers_or_text(own), "stored": numbers_or_text(stored)}).dropna()
    if holds_numbers(own):
        for rising in (True, False):
            along = pairs.sort_values(["own", "stored"], ascending=[True, rising])["stored"]
            if along.is_monotonic_increasing or along.is_monotonic_decreasing:
                return True
        if own.nunique() > len(own) / 2:  # too many to be labels
            return False
    return bool((pairs.groupby("own")["stored"].nunique() == 1).all())
