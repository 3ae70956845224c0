"""Zeros with a chance of their own, and a family for the values above 0."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from ppc_core.arrays import Array
from ppc_core.models.families.gamma import Gamma
from ppc_core.models.families.lognormal import Lognormal
from ppc_core.models.families.negative_binomial import NegativeBinomial
from ppc_core.models.families.poisson import Poisson
from ppc_core.models.family import ZERO_SHARE, Family
from ppc_core.models.links import Link
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.special import log_one_plus_exp
from ppc_core.models.support import Support
from ppc_core.models.truncation import sample_between

ZERO = Outcome(np.zeros(1))


class Hurdle(Family):
    above: Family
    is_routine = False

    def __init__(self) -> None:
        self.is_count = self.above.support is Support.COUNT
        self.support = Support.COUNT if self.is_count else Support.NON_NEGATIVE
        self.parameters = (*self.above.parameters, replace(ZERO_SHARE, usual=0.3))
        self.equation = rf"\pi\,\delta_0 + (1 - \pi)\,{self.above.equation}"
        if self.is_count:
            self.equation += "_{>0}"

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        *of_above, log_odds = parameters
        above = self.above.log_density(y.without_zeros, *of_above)
        if self.is_count:
            above = tuple(map(np.subtract, above, self.above.log_tail(ZERO, True, *of_above)))
        if y.is_zero.any():  # unlike most batches of many rows, which are sorted
            above = tuple(np.where(y.is_zero, 0, each) for each in above)
        log_total, share = log_one_plus_exp(log_odds)
        return above[0] + (log_odds * y.is_zero - log_total), *above[1:], y.is_zero - share

    def constant(self, y: Outcome) -> Array | float:
        return self.above.constant(y.without_zeros) * (y.values > 0)

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        *of_above, log_odds = parameters
        (mean, variance), weight = self.above.moments(y, *of_above), expit(-log_odds)
        if self.is_count:
            weight = weight / np.exp(self.above.log_tail(ZERO, True, *of_above)[0])
        return weight * mean, weight * (variance + mean**2) - (weight * mean) ** 2

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        *of_above, log_odds = parameters
        values = sample_between(self.above, rng, y, (1 if self.is_count else 0, np.inf), *of_above)
        return np.where(rng.random(values.shape) < expit(log_odds), 0, values)

    def rough_mean(self, y: Outcome) -> Array:
        """Zeros say nothing about it, so they get the others' typical value."""
        rough, is_above = self.above.rough_mean(y.without_zeros), y.values > 0
        typical = np.sum(self.link(rough) * is_above, axis=-1, keepdims=True) / is_above.sum(axis=-1, keepdims=True)
        return np.where(is_above, rough, self.link.inverse(typical).value)

    @property
    def links(self) -> tuple[Link, ...]:
        return self.above.links


class HurdlePoisson(Hurdle):
    name, label, above = "hurdle_poisson", "Hurdle Poisson", Poisson()


class HurdleNegativeBinomial(Hurdle):
    name, label, above = "hurdle_negative_binomial", "Hurdle negative binomial", NegativeBinomial()
    aliases = ("hurdle_negbinomial",)


class HurdleGamma(Hurdle):
    name, label, above, is_routine = "hurdle_gamma", "Hurdle gamma", Gamma(), True


class HurdleLognormal(Hurdle):
    name, label, above, is_routine = "hurdle_lognormal", "Hurdle lognormal", Lognormal(), True
