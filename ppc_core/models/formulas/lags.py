"""Columns that hold what earlier rows had: from lag() and past_sum(), or shifted by hand."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, islice

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.language.arguments import bind
from ppc_core.language.categories import Categories, holds_numbers
from ppc_core.language.evaluation import Scope
from ppc_core.language.syntax import Node
from ppc_core.models.formulas.bases import whole_argument
from ppc_core.models.formulas.formula import PAST
from ppc_core.progress import with_progress

MOST_HAND_LAGS, MOST_ID_COLUMNS = 12, 6
HAND_LAGS = [sign * size for size in range(1, MOST_HAND_LAGS + 1) for sign in (1, -1)]
FIRST_ROWS = 100  # rule out most columns cheaply
FEWEST_CHANGES, LEAST_EVIDENCE = 3, 12  # the second is minus the log of the chance of matching by accident


@dataclass(frozen=True, eq=False)
class Lag:
    """The value of `argument` in the row `steps` before, or its sum over all rows before; within each of `series`."""

    argument: Node
    steps: int
    series: Array  # a code for each row of the whole table
    is_sum: bool = False

    def column(self, table: pd.DataFrame) -> pd.Series:
        value = Scope(table).value(self.argument)
        if isinstance(value, str) or (isinstance(value, np.ndarray) and value.shape != (1, len(table))):
            raise InputError(f"{self.argument.source} must give one value for each row.")
        if self.is_sum:
            numbers = pd.Series(np.nan_to_num(Scope(table).numbers(self.argument)[0]))
            column = numbers.groupby(self.series).cumsum().groupby(self.series).shift(fill_value=0)
        else:
            values = pd.Series(value.as_column() if isinstance(value, Categories) else value[0].astype(float))
            column = values.groupby(self.series).shift(self.steps)
        return column.where(self.series >= 0).set_axis(table.index)


def earlier_rows(series: Array, steps: int, times: Array | None = None) -> Array:
    """For each row, the one that many steps before it in its series, or with negative steps after it; or −1."""
    narrow = pd.to_numeric(series, downcast="integer")  # NumPy sorts short integers in linear time
    order = np.argsort(narrow, kind="stable") if times is None else np.lexsort([times, series])
    order, steps = order[:: np.sign(steps)], abs(steps)
    earlier, later, before = np.full(len(series), -1), order[steps:], order[:-steps]
    earlier[later] = np.where(series[later] == series[before], before, -1)
    return earlier


def series_of(given: Mapping[str, Node], table: pd.DataFrame) -> Array:
    """Each row's series, by the argument `by`."""
    return Scope(table).argument("factor", given["by"]).codes if "by" in given else np.zeros(len(table), int)


def with_lag_columns(tree: Node, table: pd.DataFrame, lags: dict[str, Lag]) -> Node:
    """The tree with a column in place of each lag() and past_sum(). Those join `table`, and their rules `lags`."""

    def rewrite(node: Node) -> Node:
        if not node.is_call(*PAST):
            return node
        is_sum = node.value == "past_sum"
        given = bind(node, ("x", "by") if is_sum else ("x", "k", "by"))
        steps = whole_argument(given, "k", 1, Scope(table), most=max(1, len(table) - 1))
        lags[node.source] = Lag(given["x"], steps, series_of(given, table), is_sum)
        table[node.source] = lags[node.source].column(table)
        return Node("name", node.source, source=node.source)

    return tree.rewritten(rewrite)


def shifted_columns(table: pd.DataFrame, outcome: Node, names: Sequence[str]) -> dict[str, Lag]:
    """Those of `names` that are the outcome some rows earlier, or with negative steps later, in all rows that can tell.

    The rows are one series, or one for each value of another column.
    """
    value = Scope(table).value(outcome)
    if isinstance(value, Categories):
        y = np.where(value.codes < 0, np.nan, value.codes)
        places = {level: float(at) for at, level in enumerate(value.levels)}
        columns = {name: table[name].astype(object).map(places) for name in names if not holds_numbers(table[name])}
    elif isinstance(value, np.ndarray) and value.shape == (1, len(table)):
        y, columns = value[0].astype(float), {name: table[name] for name in names if holds_numbers(table[name])}
    else:
        return {}
    seen = pd.Index(y).unique()
    candidates = {
        name: column.to_numpy(float, na_value=np.nan)
        for name, column in with_progress(list(columns.items()), "Looking for lags")
        if _count_among(column.array[-FIRST_ROWS:], seen) > min(len(y), FIRST_ROWS) / 4
    }
    found: dict[str, Lag] = {}
    matrix = np.array(list(candidates.values()))
    for series in _possible_series(table) if candidates else ():
        for steps in with_progress(HAND_LAGS, "Looking for lags"):
            earlier = earlier_rows(series, steps)
            rows = np.flatnonzero(earlier >= 0)
            differs = np.abs(matrix[:, rows[:FIRST_ROWS]] - y[earlier[rows[:FIRST_ROWS]]]) > 0
            for name in compress(candidates, ~differs.any(axis=1)):
                if name not in found and _is_copy(candidates[name], rows, y, earlier[rows]):
                    found[name] = Lag(outcome, steps, series)
    return found


def _count_among(values: pd.api.extensions.ExtensionArray, seen: pd.Index) -> int:
    numbers = values.to_numpy(float, na_value=np.nan)
    return int((seen.get_indexer(numbers[~np.isnan(numbers)]) >= 0).sum())


def _possible_series(table: pd.DataFrame) -> Iterator[Array]:
    yield np.zeros(len(table), int)
    codes = (pd.factorize(column)[0] for _, column in table.items())
    yield from islice((each for each in codes if 0 < each.max() < len(table) / 2), MOST_ID_COLUMNS)


def _is_copy(column: Array, rows: Array, y: Array, sources: Array) -> bool:
    """Whether the column's `rows` hold the outcome's `sources`, by more than chance, and not merely its own rows."""
    if (np.abs(column[rows] - y[sources]) > 0).any():
        return False
    copied, own = (y[each][~np.isnan(column[rows] + y[sources])] for each in (sources, rows))
    counts = np.unique(copied, return_counts=True)[1]
    evidence = -counts @ np.log(counts / max(len(copied), 1))
    return bool(evidence > LEAST_EVIDENCE and np.sum(np.abs(copied - own) > 0) >= FEWEST_CHANGES)
