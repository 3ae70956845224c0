"""The negative binomial family whose variance is linear in the mean."""

from typing import Any

import numpy as np

from ppc_core.arrays import Array
from ppc_core.models.families.negative_binomial import NegativeBinomial
from ppc_core.models.family import LOG_MEAN, Concentration, Family
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.support import Support


class Excess(Concentration):
    """It starts as for a count of about 3, since the mean is not known here."""

    def start(self, residual_sd: Any) -> Any:
        return np.maximum(3 * residual_sd**2 - 1, 0.5)


class LinearNegativeBinomial(Family):
    """The variance is μ (1 + φ). That is the usual negative binomial with μ / φ in place of its φ."""

    name, label = "nbinom1", "Negative binomial, linear variance"
    equation = r"\mathrm{NegBinomial}(\mu_i, \mu_i / \phi)"
    support, parameters = Support.COUNT, (LOG_MEAN, Excess("phi", r"\phi"))
    has_tail, is_routine = True, False
    usual = NegativeBinomial()

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        log_density, by_mean, by_size = self.usual.log_density(y, *_as_usual(*parameters))
        return log_density, by_mean + by_size, -by_size

    def constant(self, y: Outcome) -> Array | float:
        return self.usual.constant(y)

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        return self.usual.moments(y, *_as_usual(*parameters))

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        return self.usual.sample(rng, y, *_as_usual(*parameters))

    def tail(self, y: Outcome, upper: bool, *parameters: Array) -> Array:
        return self.usual.tail(y, upper, *_as_usual(*parameters))


def _as_usual(log_mean: Array, log_phi: Array) -> Arrays:
    return log_mean, log_mean - log_phi
