"""Successes out of known trials, with a chance that varies from row to row."""

import numpy as np
from scipy.special import digamma, gammaln

from ppc_core.arrays import Array
from ppc_core.models.families.beta import beta_shapes
from ppc_core.models.families.binomial import Binomial
from ppc_core.models.family import CHANCE, Concentration
from ppc_core.models.outcome import Arrays, Outcome


class BetaBinomial(Binomial):
    name, label, equation = "beta_binomial", "Beta-binomial", r"\mathrm{BetaBinomial}(n_i, \mu_i, \phi)"
    parameters = (CHANCE, Concentration("phi", r"\phi", factor=8))
    has_tail = False

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        (a, b), phi = beta_shapes(*parameters), np.exp(parameters[1])
        pairs = (y.values, a), (y.trials - y.values, b), (y.trials, phi)
        of_a, of_b, of_phi = (gammaln(count + shape) - gammaln(shape) for count, shape in pairs)
        by_a, by_b, by_phi = (digamma(count + shape) - digamma(shape) for count, shape in pairs)
        return of_a + of_b - of_phi, a * b / phi * (by_a - by_b), a * by_a + b * by_b - phi * by_phi

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        (mean, variance), phi = super().moments(y, *parameters), np.exp(parameters[1])
        return mean, variance * (phi + y.trials) / (phi + 1)

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        return rng.binomial(y.trials.astype(int), rng.beta(*beta_shapes(*parameters))).astype(float)
