"""Successes out of known trials, with a chance that varies from row to row."""

import numpy as np

from ppc_core.arrays import Array
from ppc_core.models.families.beta import beta_shapes
from ppc_core.models.families.binomial import Binomial
from ppc_core.models.family import CHANCE, Concentration
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.special import log_rising


class BetaBinomial(Binomial):
    name, label, equation = "beta_binomial", "Beta-binomial", r"\mathrm{BetaBinomial}(n_i, \mu_i, \phi)"
    parameters = (CHANCE, Concentration("phi", r"\phi", factor=8))
    has_tail = False

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        (a, b), phi = beta_shapes(*parameters), np.exp(parameters[1])
        (of_a, by_a), (of_b, by_b) = log_rising(a, y.values), log_rising(b, y.trials - y.values)
        of_phi, by_phi = y.of_trials.per_value(log_rising, phi)
        return of_a + of_b - of_phi, a * b / phi * (by_a - by_b), a * by_a + b * by_b - phi * by_phi

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        (mean, variance), phi = super().moments(y, *parameters), np.exp(parameters[1])
        return mean, variance * (phi + y.trials) / (phi + 1)

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        return rng.binomial(y.trials.astype(int), rng.beta(*beta_shapes(*parameters))).astype(float)
