"""The value of one of a family's parameters in each row."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ppc_core.arrays import Array
from ppc_core.models.family import Parameter
from ppc_core.models.linear import Linear, RowMap
from ppc_core.models.model import Parameters
from ppc_core.models.terms.coefficients import Coefficients
from ppc_core.models.terms.effects import Effects
from ppc_core.models.terms.term import Term


@dataclass(frozen=True, eq=False)
class Predictor:
    """The offset plus its terms, on the scale of the parameter's link. One that all rows share has one offset."""

    parameter: Parameter
    offset: Array
    coefficients: Coefficients | None = None
    effects: tuple[Effects, ...] = ()

    @property
    def terms(self) -> list[Term]:
        return [self.coefficients, *self.effects] if self.coefficients else list(self.effects)

    @property
    def varies(self) -> bool:
        return len(self.offset) > 1

    def row_map(self) -> RowMap:
        """From its terms' weights, end to end."""
        return Linear.joined(self.offset, [term.linear(term.design.values) for term in self.terms])

    def at_start(self) -> Array:
        """Its rough values, without any effects."""
        if not self.coefficients:
            return self.offset
        return self.offset + self.coefficients.linear(self.coefficients.design.values).base

    def values(self, parameters: Parameters) -> Array:
        """(draw, row)"""
        parts = [term.contribution(parameters, term.design.values) for term in self.terms]
        draws = len(next(iter(parameters.values())))
        values = parts.pop() if parts else np.zeros((draws, len(self.offset)))
        for part in [*parts, self.offset] if self.offset.any() else parts:
            values += part
        return values

    def with_priors(self, chosen: Mapping[str, str]) -> Self:
        coefficients = self.coefficients.with_priors(chosen) if self.coefficients else None
        return replace(
            self, coefficients=coefficients, effects=tuple(term.with_priors(chosen) for term in self.effects)
        )
