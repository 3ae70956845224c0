"""The exponential family, by its mean: a constant hazard."""

import numpy as np

from ppc_core.arrays import Array
from ppc_core.models.distribution import complement
from ppc_core.models.family import LOG_MEAN, Family
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.support import Support


class Exponential(Family):
    name, label, equation = "exponential", "Exponential", r"\mathrm{Exponential}(1 / \mu_i)"
    has_tail, is_routine = True, False
    support, parameters = Support.POSITIVE, (LOG_MEAN,)

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        return self.right_censored(y, 1.0, *parameters)

    def right_censored(self, y: Outcome, is_exact: Array | float, *parameters: Array) -> Arrays:
        (log_mean,) = parameters
        hazard = y.values * np.exp(-log_mean)
        return -is_exact * log_mean - hazard, hazard - is_exact

    def as_prior(self, values: Array, *parameters: Array) -> tuple[Array, Array]:
        slope = -np.exp(-parameters[0])
        return slope * values, np.full(values.shape, slope)

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        mean = np.exp(parameters[0])
        return mean, mean**2

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        (log_mean,) = parameters
        return rng.standard_exponential(log_mean.shape) * np.exp(log_mean)

    def tail(self, y: Outcome, upper: bool, *parameters: Array) -> Array:
        hazard = y.values * np.exp(-parameters[0])
        return np.exp(-hazard) if upper else -np.expm1(-hazard)

    def log_tail(self, y: Outcome, upper: bool, *parameters: Array) -> Arrays:
        hazard = y.values * np.exp(-parameters[0])
        return (-hazard, hazard) if upper else complement(-hazard, hazard)
