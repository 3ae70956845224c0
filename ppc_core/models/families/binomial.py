"""Successes out of known trials, or of one."""

import numpy as np
from scipy.special import betainc, expit, gammaln

from ppc_core.arrays import Array
from ppc_core.models.family import CHANCE, Family, Parameter
from ppc_core.models.links import LARGEST_LOG_ODDS
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.support import Support


class Binomial(Family):
    name, label, equation = "binomial", "Binomial", r"\mathrm{Binomial}(n_i, \mu_i)"
    support, has_trials, has_tail = Support.COUNT, True, True
    parameters: tuple[Parameter, ...] = (CHANCE,)

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        log_odds = np.minimum(parameters[0], LARGEST_LOG_ODDS)
        total = 1 + np.exp(log_odds)
        return y.values * log_odds - y.trials * np.log(total), (y.values - y.trials) + y.trials / total

    def constant(self, y: Outcome) -> Array | float:
        return gammaln(y.trials + 1) - gammaln(y.values + 1) - gammaln(y.trials - y.values + 1)

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        chance = expit(parameters[0])
        return y.trials * chance, y.trials * chance * (1 - chance)

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        return rng.binomial(y.trials.astype(int), expit(parameters[0])).astype(float)

    def tail(self, y: Outcome, upper: bool, *parameters: Array) -> Array:
        (log_odds,), successes = parameters, np.minimum(y.values, y.trials)
        if upper:
            return betainc(successes + 1, y.trials - successes, expit(log_odds))
        return betainc(y.trials - successes, successes + 1, expit(-log_odds))

    def rough_mean(self, y: Outcome) -> Array:
        return (y.values + 0.5) / (y.trials + 1)


class Bernoulli(Binomial):
    name, label, equation = "bernoulli", "Logistic", r"\mathrm{Bernoulli}(\mu_i)"
    support, has_trials, has_tail = Support.BINARY, False, False
    aliases = ("logistic",)

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        (log_odds,) = parameters
        return (rng.random(log_odds.shape) < expit(log_odds)).astype(float)
