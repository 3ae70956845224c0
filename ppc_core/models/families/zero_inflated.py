"""Counts mixed with a share of structural zeros."""

import numpy as np
from scipy.special import expit

from ppc_core.arrays import Array
from ppc_core.models.families.negative_binomial import NegativeBinomial
from ppc_core.models.families.poisson import Poisson
from ppc_core.models.family import ZERO_SHARE, Family
from ppc_core.models.links import LOGIT
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.support import Support


class ZeroInflated(Family):
    counts: Family
    support, has_rival_fits, has_tail = Support.COUNT, True, True

    def __init__(self) -> None:
        self.equation = rf"\pi\,\delta_0 + (1 - \pi)\,{self.counts.equation}"
        self.parameters = (*self.counts.parameters, ZERO_SHARE)

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        *of_counts, log_odds = parameters
        log_density, *partials = self.counts.log_density(y, *of_counts)
        share, rest, _ = LOGIT.tails(log_odds)
        if not y.is_zero.any():  # as in most batches of many rows, which are sorted
            return log_density + np.log(rest), *partials, np.broadcast_to(-share, log_density.shape)
        of_zeros = log_density * y.is_zero
        counted = rest * np.exp(of_zeros)
        either = counted + share * y.is_zero
        from_counts = counted / either  # the chance that the value is no structural zero
        log_density = np.log(either) + (log_density - of_zeros)
        return log_density, *(from_counts * partial for partial in partials), rest - from_counts

    def constant(self, y: Outcome) -> Array | float:
        return self.counts.constant(y)

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        *of_counts, log_odds = parameters
        share, (mean, variance) = expit(log_odds), self.counts.moments(y, *of_counts)
        return (1 - share) * mean, (1 - share) * (variance + share * mean**2)

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        *of_counts, log_odds = parameters
        counts = self.counts.sample(rng, y, *of_counts)
        return counts * (rng.random(counts.shape) >= expit(log_odds))

    def tail(self, y: Outcome, upper: bool, *parameters: Array) -> Array:
        *of_counts, log_odds = parameters
        of_zeros = expit(log_odds) * ((y.values < 0) if upper else (y.values >= 0))
        return of_zeros + expit(-log_odds) * self.counts.tail(y, upper, *of_counts)


class ZeroInflatedPoisson(ZeroInflated):
    name, label, counts = "zero_inflated_poisson", "Zero-inflated Poisson", Poisson()
    aliases = ("zip",)


class ZeroInflatedNegativeBinomial(ZeroInflated):
    name, label, counts = "zero_inflated_negative_binomial", "Zero-inflated negative binomial", NegativeBinomial()
    aliases = ("zero_inflated_negbinomial", "zinb")
