"""The negative binomial family, whose variance is quadratic in the mean."""

import numpy as np
from scipy.special import betainc, expit, gammaln

from ppc_core.arrays import Array
from ppc_core.models.distribution import draw_counts
from ppc_core.models.families.gamma import Gamma
from ppc_core.models.family import LOG_MEAN, Concentration, Family
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.special import log_rising
from ppc_core.models.support import Support


class NegativeBinomial(Family):
    name, label, equation = "negative_binomial", "Negative binomial", r"\mathrm{NegBinomial}(\mu_i, \phi)"
    support, parameters = Support.COUNT, (LOG_MEAN, Concentration("phi", r"\phi", kind="shape"))
    aliases, has_tail = ("negbinomial", "nbinom2", "nbinom", "negbin"), True

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        log_mean, log_phi = parameters
        mean, phi = np.exp(log_mean), np.exp(log_phi)
        gamma_terms, their_slope = y.per_value(_gamma_terms, phi)
        total, power = mean + phi, y.values + phi
        log_total, ratio = np.log(total), power / total
        log_density = y.values * log_mean - power * log_total
        log_density += gamma_terms
        by_log_phi = their_slope - log_total
        by_log_phi -= ratio
        by_log_phi *= phi
        ratio *= mean
        return log_density, y.values - ratio, by_log_phi

    def constant(self, y: Outcome) -> Array | float:
        return -gammaln(y.values + 1)

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        mean, phi = map(np.exp, parameters)
        return mean, mean + mean**2 / phi

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        return draw_counts(rng, Gamma().sample(rng, y, *parameters))

    def tail(self, y: Outcome, upper: bool, *parameters: Array) -> Array:
        log_mean, log_phi = parameters
        if upper:
            return betainc(y.values + 1, np.exp(log_phi), expit(log_mean - log_phi))
        return betainc(np.exp(log_phi), y.values + 1, expit(log_phi - log_mean))


def _gamma_terms(phi: Array, count: Array) -> Arrays:
    """The part of the log density that is free of the mean, and its slope in phi."""
    (rising, slope), log_phi = log_rising(phi, count), np.log(phi)
    return rising + phi * log_phi, slope + (log_phi + 1)
