"""The beta family, for shares between 0 and 1, by its mean and concentration."""

import numpy as np
from scipy.special import betainc, expit

from ppc_core.arrays import Array
from ppc_core.models.distribution import TINY
from ppc_core.models.family import CHANCE, Concentration, Family
from ppc_core.models.links import LOGIT
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.special import log_gamma
from ppc_core.models.support import Support

INSIDE = 1e-16  # small shapes give draws that round to 0 or 1


def beta_shapes(log_odds: Array, log_phi: Array) -> tuple[Array, Array]:
    """The usual a and b."""
    phi, (mean, rest, _) = np.exp(log_phi), LOGIT.tails(log_odds)
    return phi * mean + TINY, phi * rest + TINY


class Beta(Family):
    name, label, equation = "beta", "Beta", r"\mathrm{Beta}(\mu_i \phi, (1 - \mu_i) \phi)"
    has_tail = True
    support, parameters = Support.PROPORTION, (CHANCE, Concentration("phi", r"\phi", factor=5))

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        a, b = beta_shapes(*parameters)
        phi, log_rest = np.exp(parameters[1]), np.log1p(-y.values)
        (of_a, by_a), (of_b, by_b), (of_phi, by_phi) = map(log_gamma, (a, b, phi))
        by_a, by_b = y.log - by_a, log_rest - by_b
        log_density = a * y.log + b * log_rest + of_phi - of_a - of_b
        return log_density, a * b / phi * (by_a - by_b), a * by_a + b * by_b + phi * by_phi

    def constant(self, y: Outcome) -> Array | float:
        return -y.log - np.log1p(-y.values)

    def as_prior(self, values: Array, *parameters: Array) -> tuple[Array, Array]:
        (a, b), rest = beta_shapes(*parameters), 1 - values
        return (a - 1) * np.log(values) + (b - 1) * np.log(rest), (a - 1) / values - (b - 1) / rest

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        log_odds, log_phi = parameters
        mean = expit(log_odds)
        return mean, mean * (1 - mean) / (1 + np.exp(log_phi))

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        return rng.beta(*beta_shapes(*parameters)).clip(TINY, 1 - INSIDE)

    def tail(self, y: Outcome, upper: bool, *parameters: Array) -> Array:
        (a, b), values = beta_shapes(*parameters), np.clip(y.values, 0, 1)
        return betainc(b, a, 1 - values) if upper else betainc(a, b, values)
