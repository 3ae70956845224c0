"""Nonlinear formulas: an expression in columns and named parameters, with its gradient."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from scipy import linalg
from scipy.special import xlogy

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing
from ppc_core.language.arguments import bind
from ppc_core.language.evaluation import BINARY, PI, UNARY
from ppc_core.language.functions import FUNCTIONS
from ppc_core.language.syntax import COMPARISONS, Node
from ppc_core.models.linear import PullBack, RowMap
from ppc_core.models.links import ROOT_TWO_PI
from ppc_core.models.model import Parameters
from ppc_core.models.outcome import of_rows
from ppc_core.models.predictor import Predictor
from ppc_core.models.series import AtRows
from ppc_core.models.terms.coefficients import Coefficients

# For each function or operator, its partial derivatives, from its result and its arguments.
DERIVATIVES: dict[str, Callable[..., tuple[Any, ...]]] = {
    "+": lambda _, *summands: (1,) * len(summands),
    "-": lambda _, *both: (1, -1)[-len(both) :],
    "*": lambda _, a, b: (b, a),
    "/": lambda result, _, b: (1 / b, -result / b),
    "^": lambda result, a, b: (b * a ** (b - 1), xlogy(result, a)),
    "I": lambda *_: (1,),
    "abs": lambda _, x: (np.sign(x),),
    "sqrt": lambda result, _: (0.5 / result,),
    "exp": lambda result, _: (result,),
    "expm1": lambda result, _: (result + 1,),
    "log": lambda _, x, base=np.e: (1 / (x * np.log(base)), 0),
    "log2": lambda _, x: (1 / (x * np.log(2)),),
    "log10": lambda _, x: (1 / (x * np.log(10)),),
    "log1p": lambda _, x: (1 / (1 + x),),
    "sin": lambda _, x: (np.cos(x),),
    "cos": lambda _, x: (-np.sin(x),),
    "tan": lambda result, _: (1 + result**2,),
    "asin": lambda _, x: (1 / np.sqrt(1 - x**2),),
    "acos": lambda _, x: (-1 / np.sqrt(1 - x**2),),
    "atan": lambda _, x: (1 / (1 + x**2),),
    "tanh": lambda result, _: (1 - result**2,),
    **dict.fromkeys(("logit", "qlogis"), lambda _, x: (1 / (x * (1 - x)),)),
    **dict.fromkeys(("inv_logit", "plogis"), lambda result, _: (result * (1 - result),)),
    **dict.fromkeys(("Phi", "pnorm"), lambda _, x: (np.exp(-0.5 * x * x) / ROOT_TWO_PI,)),
    "pmin": lambda _, a, b: (a <= b, a > b),
    "pmax": lambda _, a, b: (a >= b, a < b),
    "ifelse": lambda _, test, *__: (0, test != 0, test == 0),
    **dict.fromkeys((*COMPARISONS, "&", "|", "!"), lambda _, *operands: (0,) * len(operands)),
}


class Expression:
    """`names` are its parameters. `fixed` are the largest parts without any, which the columns alone decide."""

    def __init__(self, tree: Node, names: Sequence[str]) -> None:
        self.names = list(names)
        self.fixed: list[Node] = []
        self.steps: list[tuple[Node, list[int]]] = []  # each with the places of its arguments' results
        self._add(tree)

    def _add(self, node: Node) -> int:
        arguments: list[int] = []
        if set(self.names).isdisjoint(node.names()):
            self.fixed.append(node)
        elif node.is_name:
            pass
        elif node.value not in DERIVATIVES:
            raise InputError(
                f"In a nonlinear formula, {node.source} cannot take a parameter. These can: {listing(DERIVATIVES, 40)}."
            )
        elif node.kind == "call":
            function = FUNCTIONS[node.value]
            given = bind(node, function.names, len(function.names) - function.optional)
            arguments = list(map(self._add, given.values()))
        else:
            arguments = list(map(self._add, node.children))
        self.steps.append((node, arguments))
        return len(self.steps) - 1

    def results(self, values: Array, fixed: Sequence[Array]) -> list[Array]:
        """Of each step, for parameters (..., parameter). The last is the expression's."""
        results: list[Array] = []
        of_columns = iter(fixed)
        for node, places in self.steps:
            arguments = [results[at] for at in places]
            if not places:
                is_parameter = node.is_name and node.value in self.names
                results.append(values[..., self.names.index(node.value), None] if is_parameter else next(of_columns))
            elif node.kind == "call":
                results.append(FUNCTIONS[node.value].apply(*arguments))
            else:
                result = UNARY[node.value](*arguments) if len(places) == 1 else reduce(BINARY[node.value], arguments)
                results.append(result.astype(float, copy=False))
        return results

    def partials(self, results: list[Array], slope: Array) -> list[Array]:
        """For each parameter, `slope` times the expression's partial derivative in each row. By the chain rule, from
        the last step back."""
        slopes, partials = {len(results) - 1: slope}, [0 * slope for _ in self.names]
        for at in reversed(range(len(results))):
            node, places = self.steps[at]
            if places:
                derivatives = DERIVATIVES[node.value](results[at], *(results[each] for each in places))
                for place, derivative in zip(places, derivatives, strict=False):
                    if self._varies(place):
                        chained = slopes[at] * derivative
                        # A branch that is not taken, or a power of 0, has no slope even if its derivative has no value.
                        slopes[place] = np.where(np.isfinite(chained), chained, 0)
            elif self._varies(at):
                partials[self.names.index(node.value)] += slopes[at]
        return partials

    def _varies(self, place: int) -> bool:
        node, places = self.steps[place]
        return bool(places) or (node.is_name and node.value in self.names)


@dataclass(frozen=True)
class Curve:
    """The row map of an expression, whose parameters are `shift + weights @ scale`."""

    expression: Expression
    fixed: list[Array]
    shift: Array
    scale: Array
    zeros: Array  # one for each row

    def evaluate(self, weights: Array) -> tuple[Array, PullBack]:
        results = self.expression.results(self.shift + weights @ self.scale, self.fixed)

        def pull_back(slope: Array) -> Array:
            return np.stack([each.sum(axis=-1) for each in self.expression.partials(results, slope)], -1) @ self.scale.T

        return results[-1] + self.zeros, pull_back

    def rows(self, which: Array) -> "Curve":
        return replace(self, fixed=[of_rows(each, which) for each in self.fixed], zeros=self.zeros[which])

    def fingerprints(self) -> list[Array]:
        return [each for each in self.fixed if len(each) > 1]


@dataclass(frozen=True, eq=False, kw_only=True)
class CurvePredictor(Predictor):
    """`fixed` are the observed values of the expression's fixed parts. `rivals` are other places to search from."""

    coefficients: Coefficients
    expression: Expression
    fixed: list[Array]
    rivals: Array

    def row_map(self, scope: AtRows | None = None) -> RowMap:
        fixed = [scope.numbers(node)[0] for node in self.expression.fixed] if scope else self.fixed
        return Curve(self.expression, fixed, self.coefficients.shift, self.coefficients.scale, self.offset)

    def at_start(self) -> Array:
        return self.row_map().evaluate(self.coefficients.start())[0]

    def _values(self, parameters: Parameters, fixed: list[Array], zeros: Array) -> Array:
        values = np.column_stack([parameters[name] for name in self.expression.names])
        return self.expression.results(values, fixed)[-1] + zeros

    def values(self, parameters: Parameters) -> Array:
        return self._values(parameters, self.fixed, self.offset)

    def in_rows(self, parameters: Parameters) -> Callable[[AtRows], Array]:
        return lambda scope: self._values(
            parameters, list(map(scope.numbers, self.expression.fixed)), self.offset[scope.rows]
        )

    def columns_at(self, draw: Parameters) -> Array:
        results = self.expression.results(np.hstack([draw[name] for name in self.expression.names]), self.fixed)
        return linalg.orth(np.transpose(self.expression.partials(results, self.offset + 1)) @ self.coefficients.scale.T)

    def other_starts(self) -> Array:
        return self.rivals


def curve_parameters(curve: Node, columns: Container[str]) -> list[str]:
    return [name for name in dict.fromkeys(curve.names()) if name not in columns and name != PI.value]
