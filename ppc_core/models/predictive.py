"""A regression's distribution of the data, given draws of its parameters."""

from dataclasses import dataclass

import numpy as np

from ppc_core.arrays import Array
from ppc_core.lazy import lazy
from ppc_core.models.family import Family
from ppc_core.models.model import Predictive
from ppc_core.models.outcome import Arrays, Outcome


@dataclass(frozen=True)
class RowPredictive(Predictive):
    """Independent rows. `values` are those of the family's parameters."""

    family: Family
    observed: Outcome
    values: list[Array]

    @lazy
    def _moments(self) -> Arrays:
        return self.family.moments(self.observed, *self.values)

    def sample(self, rng: np.random.Generator) -> Array:
        return self.family.sample(rng, self.observed, *self.values)

    def expected(self, y: Array) -> Array:
        return self._moments[0]

    def residual(self, y: Array) -> Array:
        return self.family.residual(self.observed.at(y), self._moments)

    def deviance(self, y: Array) -> Array:
        outcome = self.observed.at(y)
        return -2 * (self.family.log_density(outcome, *self.values)[0] + self.family.constant(outcome))
