"""Data sets in which a row follows from earlier outcomes. Each replicate follows its own past."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

import numpy as np

from ppc_core.arrays import Array
from ppc_core.batches import slices
from ppc_core.errors import InputError
from ppc_core.language.categories import LOGICAL_LEVELS, Categories, holds_numbers
from ppc_core.language.evaluation import FACTOR, Scope, Value, unknown
from ppc_core.language.functions import FUNCTIONS
from ppc_core.language.syntax import Node, name_node
from ppc_core.lazy import lazy
from ppc_core.limits import MAX_SERIES_STEPS
from ppc_core.models.formulas.design_matrix import PastFactors
from ppc_core.models.formulas.frame import ModelFrame
from ppc_core.models.formulas.lags import Lag, earlier_rows
from ppc_core.models.outcome import Outcome, of_rows
from ppc_core.progress import repeat_progress

INVERSES: dict[str, Callable[[Array], Array]] = {
    "log": np.exp,
    "log2": np.exp2,
    "log10": lambda values: 10**values,
    "log1p": np.expm1,
    "sqrt": np.square,
}
ROWS_AT_ONCE = 5000
Which = Array | slice  # some rows


@dataclass(frozen=True, eq=False)
class _Column:
    """`source` is the row that each draws on, or −1 where it keeps its observed value, as at a series' start."""

    argument: Node
    is_sum: bool
    source: Array
    observed: Array


class Past:
    """The columns that follow from the outcome, and `steps`: the rows in an order in which they can be drawn."""

    def __init__(self, frame: ModelFrame, y: Outcome, first_code: int, autoregression: Array | None) -> None:
        self.outcome, self.y, self.data = frame.formula.outcome, y.values, frame.data
        self.codes = {"FALSE": 0, "TRUE": 1} | {level: code for code, level in enumerate(y.levels, first_code)}
        self.name = self.outcome.names()[0]
        self.varying = {self.name, *frame.past}
        self.fixed = Scope(frame.data)
        self.labelled = {name for name in self.varying if not holds_numbers(frame.data[name])}
        self.columns = {name: self._column(name, lag, frame) for name, lag in frame.past.items()}
        self._numbers = np.full(len(y.levels) + first_code, np.nan)  # the column's own, for each code
        if y.levels and self.name not in self.labelled:
            self._numbers[y.values.astype(int)] = frame.data[self.name]
        sources = [column.source for column in self.columns.values()]
        self.steps = _steps([*sources, *(() if autoregression is None else autoregression)])

    def _column(self, name: str, lag: Lag, frame: ModelFrame) -> _Column:
        if lag.is_sum:
            source = earlier_rows(lag.series[frame.in_table], 1)
        else:
            source = frame.among_used(earlier_rows(lag.series, lag.steps))
        value = self.fixed.value(name_node(name))
        if isinstance(value, Categories):
            return _Column(lag.argument, False, source, np.array(list(map(self.code_of, value.levels)))[value.codes])
        return _Column(lag.argument, lag.is_sum, source, value[0].astype(float))

    def code_of(self, level: str, is_labelled: bool = True) -> float:
        """The number that stands for a level of the outcome, or of a factor made from it."""
        if level in self.codes and (is_labelled or level in LOGICAL_LEVELS):
            return self.codes[level]
        if is_labelled:
            raise unknown(f"row whose {self.name} is", level, list(self.codes)[2:])
        return float(level)

    def column_of(self, y: Array) -> Array:
        """The outcome's column, from the outcome as it is modelled."""
        if len(self._numbers) > 1 and self.name not in self.labelled:
            return self._numbers[y.astype(int)]
        if self.outcome.is_name or self.name in self.labelled:
            return y
        if self.outcome.is_call(*INVERSES) and self.outcome.children == (name_node(self.name),):
            return INVERSES[self.outcome.value](y)
        raise InputError(f"Replicates give {self.outcome.source}, not {self.name}. Write lag({self.outcome.source}).")

    def history(self, y: Array) -> "History":
        """Of complete data sets."""
        history = History(self, y)
        for rows in self.steps if history.sums else ():
            history.advance(rows)
        return history


class History:
    """Data sets `y` (data set, row), which need to be filled in only before the rows that are asked about."""

    def __init__(self, past: Past, y: Array) -> None:
        self.past, self.y = past, y
        # How far each sum differs from the observed one.
        self.sums = {name: np.zeros(y.shape) for name, column in past.columns.items() if column.is_sum}

    @lazy
    def _observed(self) -> dict[str, Array]:
        scope = History(self.past, self.past.y[None]).at(slice(None))
        return {name: scope.numbers(self.past.columns[name].argument) for name in self.sums}

    def advance(self, rows: Array) -> None:
        """Brings the sums up to these rows."""
        for name, sums in self.sums.items():
            column = self.past.columns[name]
            source = column.source[rows]
            gains = self.at(source).numbers(column.argument) - self._observed[name][:, source]
            sums[:, rows] = np.where(source >= 0, sums[:, source] + gains, 0)

    def at(self, rows: Which) -> "AtRows":
        return AtRows(self, rows)


class AtRows(Scope):
    """Expressions in some rows of a history. Labels count as their codes."""

    def __init__(self, history: History, rows: Which) -> None:
        super().__init__(history.past.data)
        self.history, self.past, self.rows = history, history.past, rows

    def compute(self, node: Node) -> Value:
        past = self.past
        if node.is_name and node.value in past.columns:
            return self._lagged(node.value)
        if node.is_name and node.value == past.name:
            return past.column_of(self.history.y[:, self.rows])
        if node == past.outcome:
            return self.history.y[:, self.rows]
        if past.varying.isdisjoint(node.names()):
            value = past.fixed.value(node)
            return of_rows(value, self.rows) if isinstance(value, np.ndarray) else value
        if node.is_call(*FACTOR):
            return self.value(node.children[0])
        if node.is_operator("[") or (node.kind == "call" and not FUNCTIONS[node.value].is_elementwise):
            raise InputError(f"{node.source} needs a whole series at once, but replicates are drawn row by row.")
        return super().compute(node)

    def _lagged(self, name: str) -> Array:
        column = self.past.columns[name]
        observed, source = column.observed[self.rows], column.source[self.rows]
        if column.is_sum:
            return observed + self.history.sums[name][:, self.rows]
        return np.where(source >= 0, self.history.at(source).numbers(column.argument), observed)

    def matches(self, labels: Node, level: str, equal: bool) -> Array:
        if self.past.varying.isdisjoint(labels.names()):
            return of_rows(self.past.fixed.matches(labels, level, equal), self.rows)
        return self._is_level(labels, level) == equal

    def _is_level(self, variable: Node, level: str) -> Array:
        return self.numbers(variable) == self.past.code_of(level, not self.past.labelled.isdisjoint(variable.names()))

    def multiplier(self, factors: PastFactors) -> Array:
        """Their product, as (data set, row)."""
        product: Array = np.ones((1, 1))
        for variable, level in factors:
            product = product * (self.numbers(variable) if level is None else self._is_level(variable, level))
        return product


@dataclass(frozen=True)
class PastColumn:
    """The rule by which checks compute such a column again from each replicate."""

    past: Past
    name: str

    def of(self, y: Array) -> Array:
        return self.past.history(y).at(slice(None)).numbers(name_node(self.name))


def _steps(sources: Sequence[Array]) -> list[Array]:
    """Each row comes one step after the last row that it draws on."""
    table, sorter = np.transpose(sources), TopologicalSorter[int]()
    for some in slices(len(table), ROWS_AT_ONCE):
        for row, earlier in enumerate(table[some].tolist(), some.start):
            sorter.add(row, *{*earlier} - {-1})
    try:
        sorter.prepare()
    except CycleError:
        raise InputError(
            "lag() follows the order of the rows, and ar() another time. Sort the table by time."
        ) from None
    steps = []
    while rows := sorter.get_ready():
        repeat_progress()
        steps.append(np.array(rows))
        sorter.done(*rows)
    if len(steps) > MAX_SERIES_STEPS:
        raise InputError(f"The series has {len(steps):,} steps; the limit is {MAX_SERIES_STEPS:,}. Take a part of it.")
    return steps
