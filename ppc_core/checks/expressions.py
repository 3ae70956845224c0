"""Typed statistics: expressions in the outcome, evaluated for many data sets at once."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.language.evaluation import Scope, UnequalSubsets, Value, unknown
from ppc_core.language.syntax import Node, quote_text
from ppc_core.models.model import Predictive
from ppc_core.models.support import Support
from ppc_core.replicates import Replicates


def freeman_tukey(observed: Array, expected: Array) -> Array:
    return (np.sqrt(observed) - np.sqrt(expected)) ** 2


Y = Node("name", "y", source="y")
# Functions of y and the parameters. Each gives a term per observation; the last three are then summed.
MODEL_TERMS: dict[str, Callable[[Predictive, Array], Array]] = {
    "expected": lambda model, y: model.expected(y),
    "residual": lambda model, y: model.residual(y),
    "chi_square": lambda model, y: model.residual(y) ** 2,
    "deviance": lambda model, y: model.deviance(y),
    "freeman_tukey": lambda model, y: freeman_tukey(y, model.expected(y)),
}
CENSORED, DEVIATION = OF_THE_DATA = "censored", "deviation"  # whether each value is; it less its replicates' mean
OF_LABELS = (
    "==",
    "!=",
    "[",
    "switches",
    "longest_run",
    "length",
    "chi_square",
    "deviance",
)  # what takes unordered ones
SUMMED = ("chi_square", "deviance", "freeman_tukey")


def is_outcome(node: Node, name: str) -> bool:
    """Plain y is the outcome. In backticks, `y` is the column of that name."""
    return node == Y or (node.is_name and node.value == name)


@lru_cache(maxsize=4096)
def _mentions(tree: Node, names: frozenset[str]) -> bool:
    return any(node == Y or (node.is_name and node.value in names) for node in tree.walk())


def uses_parameters(tree: Node) -> bool:
    return any(node.is_call(*MODEL_TERMS) for node in tree.walk())


class DataColumns(Scope):
    """The part of an expression that is the same for every data set, on the chosen `rows`."""

    functions = (*Scope.functions, *MODEL_TERMS, *OF_THE_DATA)

    def __init__(self, replicates: Replicates, rows: Array | None = None) -> None:
        data = replicates.design.data
        super().__init__(data if rows is None else data.iloc[rows])
        self.replicates, self.rows, self.outcome = replicates, rows, replicates.design.name
        self.restated = {name: rule for name, rule in replicates.design.restated.items() if rule}
        self._varying = frozenset([self.outcome, *self.restated])

    def uses_outcome(self, tree: Node) -> bool:
        return _mentions(tree, self._varying)

    def column(self, name: str) -> Value:
        if name not in self.data:
            raise unknown("column", name, ["y", *self.data])
        return super().column(name)

    def compute(self, node: Node) -> Value:
        if node.is_call(*MODEL_TERMS, *OF_THE_DATA):
            raise InputError(f"{node.value}() takes y, or a subset of it such as y[x > 0].")
        return super().compute(node)

    def require_meaning(self, tree: Node) -> None:
        """The codes of unordered labels must not be taken for numbers."""
        if self.replicates.design.kind is not Support.CATEGORICAL:
            return
        for node in tree.walk():
            inner = (child.children[0] if child.is_operator("[") else child for child in node.children)
            if node.value not in OF_LABELS and any(is_outcome(each, self.outcome) for each in inner):
                raise InputError(
                    f"The categories of {self.outcome} have no order, so {node.source} means nothing. Check a share, "
                    f"as in mean(y == {quote_text(self.replicates.design.levels[0])})."
                )

    def restrict(self, values: Array) -> Array:
        return values if self.rows is None else values.take(self.rows, axis=-1)


class DataSets(Scope):
    """Data sets `y` (data set, observation) paired with the parameter `draws`. One data set pairs with them all."""

    functions = DataColumns.functions

    def __init__(
        self,
        columns: DataColumns,
        y: Array,
        draws: Sequence[int],
        predictive: Callable[[], Predictive],
        known_terms: dict[str, Array] | None = None,
    ) -> None:
        """`known_terms` are those of all rows, so the scopes of several groups can share them."""
        super().__init__(columns.data)
        self.columns, self.y, self.draws, self.predictive = columns, y, draws, predictive
        self._known_terms = {} if known_terms is None else known_terms

    def compute(self, node: Node) -> Value:
        if is_outcome(node, self.columns.outcome):
            return self.columns.restrict(self.y)
        if node.is_name and node.value in self.columns.restated:
            return self.columns.restrict(self.columns.restated[node.value].of(self.y))
        if not self.columns.uses_outcome(node):
            return self.columns.value(node)
        return self.model_term(node) if node.is_call(*MODEL_TERMS, *OF_THE_DATA) else super().compute(node)

    def matches(self, labels: Node, level: str, equal: bool) -> Array:
        """The outcome's categories go by their labels, as well as by their codes."""
        if not self.columns.uses_outcome(labels):
            return self.columns.matches(labels, level, equal)
        design = self.columns.replicates.design
        if level not in design.levels:
            raise unknown(f"category of {labels.source} called", level, list(design.levels))
        return (self.numbers(labels) == design.levels.index(level) + design.kind.has_categories) == equal

    def _terms(self, function: str) -> Array:
        if function not in self._known_terms:
            self._known_terms[function] = self._new_terms(function)
        return self._known_terms[function]

    def _new_terms(self, function: str) -> Array:
        if function == DEVIATION:
            return self.y - self.columns.replicates.fitted
        if function == "chi_square":  # other statistics have the residuals at hand
            return self._terms("residual") ** 2
        if function != CENSORED:
            return MODEL_TERMS[function](self.predictive(), self.y)
        censoring = self.columns.replicates.design.censoring
        if not censoring:
            raise InputError("censored(y) needs a model with censored values, as in time | cens(lost) ~ x.")
        return censoring.of(self.y) != 0

    def model_term(self, node: Node) -> Array:
        argument = node.children[0]
        subset = argument.is_operator("[")
        if len(node.children) > 1 or not is_outcome(argument.children[0] if subset else argument, self.columns.outcome):
            return self.columns.compute(node)  # which refuses it
        terms = self.columns.restrict(self._terms(node.value))
        terms = self.subset(terms, argument) if subset else terms
        return terms.sum(axis=-1, keepdims=True) if node.value in SUMMED else terms

    def statistic(self, tree: Node) -> Array:
        """One number for each draw."""
        try:
            values = self.numbers(tree)
        except UnequalSubsets:
            return np.concatenate([self._alone(at).statistic(tree) for at in range(len(self.draws))])
        if values.shape[-1] != 1:
            raise InputError(
                f"{tree.source} gives {values.shape[-1]} numbers, but a statistic is one. "
                f"Summarise them, as in mean({tree.source})."
            )
        return values[:, 0] if len(values) == len(self.draws) else np.full(len(self.draws), values.item())

    def _alone(self, at: int) -> "DataSets":
        draw = self.draws[at]
        return DataSets(
            self.columns,
            self.y[[min(at, len(self.y) - 1)]],
            [draw],
            lambda: self.columns.replicates.predictive(slice(draw, draw + 1)),
        )
