"""The Poisson family."""

import numpy as np
from scipy.special import gammainc, gammaincc, gammaln

from ppc_core.arrays import Array
from ppc_core.models.distribution import draw_counts
from ppc_core.models.family import LOG_MEAN, Family
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.support import Support


class Poisson(Family):
    name, label, equation = "poisson", "Poisson", r"\mathrm{Poisson}(\mu_i)"
    support, parameters = Support.COUNT, (LOG_MEAN,)
    has_tail = True

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        (log_mean,) = parameters
        mean = np.exp(log_mean)
        return y.values * log_mean - mean, y.values - mean

    def constant(self, y: Outcome) -> Array | float:
        return -gammaln(y.values + 1)

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        mean = np.exp(parameters[0])
        return mean, mean

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        return draw_counts(rng, np.exp(parameters[0]))

    def tail(self, y: Outcome, upper: bool, *parameters: Array) -> Array:
        return (gammainc if upper else gammaincc)(y.values + 1, np.exp(parameters[0]))
