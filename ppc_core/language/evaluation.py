"""The value of a syntax tree, given a table of columns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing
from ppc_core.language.arguments import bind
from ppc_core.language.categories import Categories, holds_numbers, is_logical, level_name
from ppc_core.language.functions import FUNCTIONS
from ppc_core.language.moments import Moments
from ppc_core.language.syntax import COMPARISONS, Node

Value = Any  # an array (data set, observation), either of length 1 where it does not vary; Categories; or text

BINARY = {
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power},
    **{"==": np.equal, "!=": np.not_equal, "&": np.logical_and, "|": np.logical_or, "||": np.logical_or},
    **{"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal},
}
UNARY = {"-": np.negative, "+": np.positive, "!": np.logical_not}
ISO_DATE, SECONDS_A_DAY = re.compile(r"\d{4}-\d\d-\d\d"), 86_400
FACTOR = ("factor", "as.factor", "C", "ordered")
PI = Node("name", "pi")


class UnequalSubsets(Exception):
    """A subset such as y[y > 3] differs between data sets, so they must be taken one at a time."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence, with a space before it; or nothing."""
    by_lower_case = {option.lower(): option for option in known}
    close = get_close_matches(name.lower(), list(by_lower_case), n=1)
    return f" Did you mean {by_lower_case[close[0]]}?" if close else ""


def unknown(what: str, name: str, known: list[str]) -> InputError:
    choices = f" Choose from: {listing(known, 45)}." if known else ""
    return InputError(f"There is no {what} “{name}”.{did_you_mean(name, known)}{choices}")


class Scope:
    """Evaluates trees, each distinct subtree once. Call it with NumPy's floating-point warnings off."""

    functions = tuple(FUNCTIONS)

    def __init__(self, data: pd.DataFrame) -> None:
        self.data = data
        self._values: dict[Node, Value] = {}

    def value(self, node: Node) -> Value:
        if node not in self._values:
            self._values[node] = self.compute(node)
        return self._values[node]

    def numbers(self, node: Node) -> Array:
        value = self.value(node)
        if not isinstance(value, np.ndarray):
            raise InputError(f"{node.source} is text, but numbers are needed here. Compare it, as in x == 'a'.")
        return value.astype(float, copy=False)

    def constant(self, node: Node) -> float:
        value = self.numbers(node)
        if value.size != 1:
            raise InputError(f"{node.source} must be one fixed number here.")
        return float(value.item())

    def compute(self, node: Node) -> Value:
        if node.kind == "number":
            return np.full((1, 1), node.value)
        if node.kind == "text":
            return node.value
        if node.kind == "moments":
            return Moments(self.numbers(node.children[0]))
        if node.kind in ("dot", "argument"):
            raise InputError(f"“{node.source}” has no meaning here.")
        if node == PI and PI.value not in self.data:
            return np.full((1, 1), np.pi)
        if node.is_name:
            return self.column(node.value)
        if node.is_call(*FACTOR):
            return self.factor(node)
        if node.is_call("I") and len(node.children) == 1:
            return self.value(node.children[0])  # a condition stays one
        if node.kind == "call":
            return self.call(node)
        if node.value == "[":
            return self.subset(self.value(node.children[0]), node)
        return self.operate(node)

    def column(self, name: str) -> Value:
        if name not in self.data:
            raise unknown("column", name, list(self.data))
        column = self.data[name]
        if is_logical(column) and not column.hasnans:
            return column.to_numpy(bool)[None]
        return column.to_numpy(float, na_value=np.nan)[None] if holds_numbers(column) else Categories.of(column)

    @staticmethod
    def items(node: Node) -> Sequence[Node]:
        """Those of c(…), or the one."""
        return node.children if node.is_call("c") else (node,)

    def factor(self, node: Node) -> Categories:
        given = bind(node, ("x", "levels", "ordered"))
        value = self.value(given["x"])
        if isinstance(value, np.ndarray) and len(value) == 1:
            value = Categories.of(self._as_logical(given["x"], value[0]))
        if not isinstance(value, Categories):
            raise InputError(f"{node.source} must name one column that holds the groups.")
        if "levels" in given:
            levels = (
                each.value if each.kind == "text" else self.constant(each) for each in self.items(given["levels"])
            )
            return value.in_order(list(map(level_name, levels)), given["x"].source)
        is_ordered = node.value == "ordered" or ("ordered" in given and self.constant(given["ordered"]))
        return replace(value, is_ordered=True) if is_ordered else value

    def _as_logical(self, node: Node, values: Array) -> pd.Series | Array:
        """A logical column with missing values is computed as numbers, but its levels stay False and True."""
        if node.is_name and node.value in self.data and self.data[node.value].dtype == "boolean":
            return pd.Series(values).astype("boolean")
        return values

    def call(self, node: Node) -> Array:
        if node.value not in FUNCTIONS:
            raise unknown("function", node.value, list(self.functions))
        function = FUNCTIONS[node.value]
        given = bind(node, function.names, len(function.names) - function.optional)
        arguments = [self.argument(*pair) for pair in zip(function.arguments, given.values(), strict=False)]
        lengths = {_length(argument) for argument in arguments if not isinstance(argument, float)}
        _require_one_length(node, lengths - {1} if function.is_elementwise else lengths)
        if 0 in lengths:
            return np.full((1, 1), 0.0 if node.value in ("sum", "length") else np.nan)
        return function.apply(*arguments)

    def argument(self, form: str, node: Node) -> Value:
        if form == "numbers":
            return self.numbers(node)
        if form == "constant":
            return self.constant(node)
        return self.value(Node("moments" if form == "moments" else "call", form, (node,), node.source))

    def subset(self, whole: Value, node: Node) -> Value:
        index = self.value(node.children[1])
        if isinstance(whole, str) or not isinstance(index, np.ndarray):
            raise InputError(f"In {node.source}, put a condition between the brackets, as in y[x == 'a'].")
        if len(index) > 1:
            raise UnequalSubsets
        if index.dtype == bool or (index.size > 1 and np.isin(np.nan_to_num(index), (0, 1)).all()):
            _require_one_length(node, {_length(whole), _length(index)})
            rows = np.flatnonzero(index == 1)
        elif index.size == 1 and 1 <= index.item() <= _length(whole) and index.item() % 1 == 0:
            rows = index[0].astype(int) - 1
        else:
            raise InputError(f"In {node.source}, give a condition, or one position from 1 to {_length(whole)}.")
        if isinstance(whole, Categories):
            return Categories.of(pd.Series(pd.Categorical.from_codes(whole.codes[rows], whole.levels)))
        return whole.take(rows, axis=-1)

    def operate(self, node: Node) -> Array:
        if node.value in ("==", "!="):
            for labels, level in (node.children, node.children[::-1]):
                if self._date(level, labels) is not None:
                    break
                if level.kind == "text" or (level.kind == "number" and isinstance(self.value(labels), Categories)):
                    return self.matches(labels, level_name(level.value), node.value == "==")
        operators = UNARY if len(node.children) == 1 else BINARY
        if node.value not in operators:
            raise InputError(f"“{node.value}” belongs in a formula and has no meaning in {node.source}.")
        operands = self._compared(node) if node.value in COMPARISONS else list(map(self.numbers, node.children))
        _require_one_length(node, {_length(operand) for operand in operands} - {1})
        result = operators[node.value](*operands) if len(operands) == 1 else reduce(BINARY[node.value], operands)
        if result.dtype != bool:
            return result
        # As in R, a condition on a missing value is missing too, unless the other side of & or | settles it.
        missing = reduce(np.logical_or, map(np.isnan, operands))
        if node.value in ("&", "|", "||") and missing.any():
            for operand in operands:
                missing = missing & (np.isnan(operand) | ((operand != 0) == (node.value == "&")))
        return _with_missing(result, missing)

    def _compared(self, node: Node) -> list[Array]:
        """Both sides as numbers. Dates count in days, and the levels of an ordered factor by their place."""
        for step in (1, -1):
            column, given = node.children[::step]
            if (days := self._date(given, column)) is not None:
                return [self.numbers(column), np.full((1, 1), days)][::step]
            groups = self.value(column)
            if isinstance(groups, Categories) and groups.is_ordered and given.kind in ("text", "number"):
                level = level_name(given.value)
                if level not in groups.levels:
                    raise unknown(f"row whose {column.source} is", level, list(groups.levels))
                places = np.where(groups.codes < 0, np.nan, groups.codes)[None]
                return [places, np.full((1, 1), float(groups.levels.index(level)))][::step]
        return list(map(self.numbers, node.children))

    def _date(self, given: Node, column: Node) -> float | None:
        """Text such as '2024-01-30' in days since 1970, if it is compared with numbers."""
        if given.kind != "text" or not ISO_DATE.match(given.value) or not isinstance(self.value(column), np.ndarray):
            return None
        try:
            return float(np.datetime64(given.value, "s").astype(float) / SECONDS_A_DAY)
        except ValueError:
            raise InputError(f"{given.source} is no date. Write year, month and day, as in '2024-01-30'.") from None

    def matches(self, labels: Node, level: str, equal: bool) -> Array:
        groups = self.argument("factor", labels)
        if level not in groups.levels:
            raise unknown(f"row whose {labels.source} is", level, list(groups.levels))
        return _with_missing((groups.codes == groups.levels.index(level)) == equal, groups.codes < 0)[None]


def _with_missing(condition: Array, missing: Array) -> Array:
    return np.where(missing, np.nan, condition) if missing.any() else condition


def _length(value: Array | Moments | Categories) -> int:
    return len(value.codes) if isinstance(value, Categories) else value.shape[-1]


def _require_one_length(node: Node, lengths: set[int]) -> None:
    if len(lengths) > 1:
        raise InputError(f"The parts of {node.source} differ in length ({listing(sorted(lengths))}).")
