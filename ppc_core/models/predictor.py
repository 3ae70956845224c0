"""The value of one of a family's parameters in each row."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ppc_core.arrays import Array
from ppc_core.models.family import Parameter
from ppc_core.models.linear import Linear, RowMap
from ppc_core.models.model import Parameters
from ppc_core.models.outcome import of_rows
from ppc_core.models.series import AtRows
from ppc_core.models.terms.coefficients import Coefficients
from ppc_core.models.terms.term import Term
from ppc_core.models.terms.varying import VaryingTerm


@dataclass(frozen=True, eq=False)
class Predictor:
    """The offset plus its terms, on the scale of the parameter's link. One that all rows share has one offset."""

    parameter: Parameter
    offset: Array
    coefficients: Coefficients | None = None
    effects: tuple[VaryingTerm, ...] = ()

    @property
    def terms(self) -> list[Term]:
        return [self.coefficients, *self.effects] if self.coefficients else list(self.effects)

    @property
    def varies(self) -> bool:
        return len(self.offset) > 1

    def row_map(self, scope: AtRows | None = None) -> RowMap:
        """From its terms' weights, end to end. `scope` is the history of a data set other than the observed one."""
        multiplier = (lambda past: scope.multiplier(past)[0] + np.zeros(len(self.offset))) if scope else None
        return Linear.joined(self.offset, [term.linear(term.design.values_for(multiplier)) for term in self.terms])

    def at_start(self) -> Array:
        """Its rough values, without any effects."""
        if not self.coefficients:
            return self.offset
        return self.offset + self.coefficients.at_start(self.coefficients.design.values)

    def values(self, parameters: Parameters) -> Array:
        """(draw, row)"""
        return self._sum(parameters, [term.design.values for term in self.terms], self.offset)

    def _sum(self, parameters: Parameters, columns: list[Array], offset: Array) -> Array:
        parts = [term.contribution(parameters, own) for term, own in zip(self.terms, columns, strict=True)]
        values = parts.pop() if parts else np.zeros((len(next(iter(parameters.values()))), len(offset)))
        for part in parts:
            values += part
        if offset.any():
            values += offset
        return values

    def in_rows(self, parameters: Parameters) -> Callable[[AtRows], Array]:
        """Its values in some rows of any history: a sum of fixed parts, each times what it takes from the past."""
        designs, parts = [term.design for term in self.terms], {}
        for past in dict.fromkeys([(), *(each.past for design in designs for each in design.coefficients)]):
            columns = [design.fixed * [each.past == past for each in design.coefficients] for design in designs]
            parts[past] = np.asfortranarray(self._sum(parameters, columns, 0 * self.offset if past else self.offset))
        fixed = parts.pop(())

        def values(scope: AtRows) -> Array:
            total = of_rows(fixed, scope.rows)
            for past, part in parts.items():
                total = total + part[:, scope.rows] * scope.multiplier(past)
            return total

        return values

    def columns_at(self, draw: Parameters) -> Array:
        """Its partial derivatives in its coefficients, or columns that span the same."""
        return self.coefficients.design.orthonormalised[0] if self.coefficients else np.ones((len(self.offset), 1))

    def other_starts(self) -> Array | None:
        """Its coefficients at other fits that it knows of."""
        return None

    def with_priors(self, chosen: Mapping[str, str]) -> Self:
        coefficients = self.coefficients.with_priors(chosen) if self.coefficients else None
        return replace(
            self, coefficients=coefficients, effects=tuple(term.with_priors(chosen) for term in self.effects)
        )
