"""The gamma family, by its mean and shape."""

import numpy as np
from scipy.special import gammainc, gammaincc

from ppc_core.arrays import Array
from ppc_core.models.family import LOG_MEAN, Concentration, Family
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.special import log_gamma
from ppc_core.models.support import Support


class Gamma(Family):
    name, label, equation = "gamma", "Gamma", r"\mathrm{Gamma}(\alpha, \alpha / \mu_i)"
    support, parameters = Support.POSITIVE, (LOG_MEAN, Concentration("shape", r"\alpha"))
    has_tail = True

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        log_mean, log_shape = parameters
        shape, log_ratio = np.exp(log_shape), y.log - log_mean
        excess = np.exp(log_ratio) - 1
        closeness, (of_shape, by_shape) = shape * (log_ratio - excess), log_gamma(shape)
        log_density = closeness + (shape * (log_shape - 1) - of_shape)
        return log_density, shape * excess, closeness + shape * (log_shape - by_shape)

    def as_prior(self, values: Array, *parameters: Array) -> tuple[Array, Array]:
        log_mean, log_shape = parameters
        power, rate = np.expm1(log_shape), np.exp(log_shape - log_mean)
        return power * np.log(values) - rate * values, power / values - rate

    def constant(self, y: Outcome) -> Array | float:
        return -y.log

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        log_mean, log_shape = parameters
        return np.exp(log_mean), np.exp(2 * log_mean - log_shape)

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        log_mean, log_shape = parameters
        return rng.standard_gamma(np.exp(log_shape), log_mean.shape) * np.exp(log_mean - log_shape)

    def tail(self, y: Outcome, upper: bool, *parameters: Array) -> Array:
        log_mean, log_shape = parameters
        return (gammaincc if upper else gammainc)(np.exp(log_shape), y.values * np.exp(log_shape - log_mean))
