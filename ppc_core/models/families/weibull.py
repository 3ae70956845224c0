"""The Weibull family, by its mean and shape: a hazard that rises or falls as a power of time."""

import numpy as np
from scipy.special import gammaln

from ppc_core.arrays import Array
from ppc_core.models.distribution import complement
from ppc_core.models.family import LOG_MEAN, Concentration, Family
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.special import log_gamma
from ppc_core.models.support import Support

GUMBEL_SD = np.pi / np.sqrt(6)  # the sd of log y, times the shape


class Weibull(Family):
    name, label = "weibull", "Weibull"
    equation = r"\mathrm{Weibull}(\text{mean } \mu_i, \text{ shape } \kappa)"
    support = Support.POSITIVE
    parameters = (LOG_MEAN, Concentration("shape", r"\kappa", factor=GUMBEL_SD, power=1))
    has_tail = True

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        return self.right_censored(y, 1.0, *parameters)

    def right_censored(self, y: Outcome, is_exact: Array | float, *parameters: Array) -> Arrays:
        log_hazard, by_mean, by_shape = _log_cumulative_hazard(y, *parameters)
        hazard = np.exp(log_hazard)
        by_log_hazard = is_exact - hazard
        log_hazard += parameters[1]
        by_shape *= by_log_hazard
        by_shape += is_exact
        return is_exact * log_hazard - hazard, by_log_hazard * by_mean, by_shape

    def constant(self, y: Outcome) -> Array | float:
        return -y.log

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        mean, shape = map(np.exp, parameters)
        return mean, mean**2 * np.expm1(gammaln(1 + 2 / shape) - 2 * gammaln(1 + 1 / shape))

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        log_mean, power = parameters[0], np.exp(-parameters[1])
        return np.exp(log_mean - gammaln(1 + power) + power * np.log(rng.standard_exponential(log_mean.shape)))

    def tail(self, y: Outcome, upper: bool, *parameters: Array) -> Array:
        hazard = np.exp(_log_cumulative_hazard(y, *parameters)[0])
        return np.exp(-hazard) if upper else -np.expm1(-hazard)

    def log_tail(self, y: Outcome, upper: bool, *parameters: Array) -> Arrays:
        log_hazard, *partials = _log_cumulative_hazard(y, *parameters)
        hazard = np.exp(log_hazard)
        log_survival = -hazard, *(-hazard * partial for partial in partials)
        return log_survival if upper else complement(*log_survival)


def _log_cumulative_hazard(y: Outcome, log_mean: Array, log_shape: Array) -> Arrays:
    """With its partial derivatives."""
    shape = np.exp(log_shape)
    of_scale, by_scale = log_gamma(1 + 1 / shape)
    value = y.log - log_mean + of_scale
    value *= shape
    return value, -shape, value - by_scale
