"""A regression's distribution of the data, given draws of its parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from ppc_core.arrays import Array
from ppc_core.lazy import lazy
from ppc_core.models.distribution import TINY
from ppc_core.models.family import Family, Role
from ppc_core.models.model import Predictive
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.series import AtRows, History, Past
from ppc_core.models.support import Support
from ppc_core.models.wrappers import Autoregressive


@dataclass(frozen=True)
class RowPredictive(Predictive):
    """Independent rows. `values` are those of the family's parameters."""

    family: Family
    observed: Outcome
    values: list[Array]

    @lazy
    def _moments(self) -> Arrays:
        return self.family.moments(self.observed, *self.values)

    @lazy
    def _per_sd(self) -> Array:
        return 1 / np.sqrt(np.maximum(self._moments[1], TINY))

    def sample(self, rng: np.random.Generator) -> Array:
        values = self.family.sample(rng, self.observed, *self.values)
        return self.observed.censoring.apply(rng, values) if self.observed.censoring else values

    def scores(self, y: Array) -> dict[str, Array]:
        partials = self.family.log_density(self.observed.at(y), *self.values)[1:]
        pairs = zip(self.family.parameters, partials, strict=True)
        of_means = {parameter.name: partial for parameter, partial in pairs if parameter.role is Role.MEAN}
        together = reduce(np.add, of_means.values())
        return (
            {self.observed.levels[0]: -together} | of_means
            if self.family.support is Support.CATEGORICAL
            else {"": together}
        )

    def normal_errors(self, y: Array) -> Array | None:
        return self.family.normal_errors(Outcome(y), *self.values)

    def chances(self, y: Array) -> Array:
        return self.family.chances(*self.values)

    def expected(self, y: Array) -> Array:
        return self._moments[0]

    def residual(self, y: Array) -> Array:
        own = self.family.own_residual(Outcome(y), *self.values)
        if own is not None:
            return own
        return (y - self._moments[0]) * self._per_sd

    def deviance(self, y: Array) -> Array:
        outcome = self.observed.at(y)
        return -2 * (self.family.log_density(outcome, *self.values)[0] + self.family.constant(outcome))


@dataclass(frozen=True)
class SeriesPredictive(Predictive):
    """Rows that follow earlier ones. `in_rows` gives each of the family's parameters, from the history so far."""

    family: Family
    observed: Outcome
    past: Past
    in_rows: list[Callable[[AtRows], Array]]
    draws: int

    def given(self, y: Array) -> RowPredictive:
        y = np.atleast_2d(y)
        scope = self.past.history(y).at(slice(None))
        family, values = self.family, [each(scope) for each in self.in_rows]
        if isinstance(family, Autoregressive):
            errors = family.errors(Outcome(y), values[0])
            return RowPredictive(family.inner, self.observed, family.given(errors, slice(None), *values))
        return RowPredictive(family, self.observed, values)

    def sample(self, rng: np.random.Generator) -> Array:
        rows_used, family = len(self.observed.values), self.family
        y, errors = np.zeros((self.draws, rows_used), order="F"), np.zeros((self.draws, rows_used + 1), order="F")
        y[:] = self.observed.values  # so that rows which are looked at before their turn hold possible values
        history, facts = History(self.past, y), self.observed.at(np.zeros(1))
        for rows in self.past.steps:
            history.advance(rows)
            scope, own = history.at(rows), facts.take(rows) if facts.by_row else facts
            values = [each(scope) for each in self.in_rows]
            if isinstance(family, Autoregressive):
                y[:, rows] = drawn = family.inner.sample(rng, own, *family.given(errors, rows, *values))
                errors[:, rows] = family.rough_mean(Outcome(drawn)) - values[0]
            else:
                y[:, rows] = family.sample(rng, own, *values)
        return np.ascontiguousarray(y)

    def expected(self, y: Array) -> Array:
        return self.given(y).expected(y)

    def chances(self, y: Array) -> Array:
        return self.given(y).chances(y)

    def residual(self, y: Array) -> Array:
        return self.given(y).residual(y)

    def deviance(self, y: Array) -> Array:
        return self.given(y).deviance(y)
