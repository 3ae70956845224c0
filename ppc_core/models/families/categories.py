"""Outcomes that fall in one of K categories, coded 1 to K: ordered ones, and plain labels."""

from dataclasses import replace
from functools import reduce
from itertools import pairwise

import numpy as np
from scipy.special import softmax

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.models.distribution import TINY
from ppc_core.models.family import CHANCE, Family, Parameter, Role
from ppc_core.models.links import CLOGLOG, IDENTITY, LOGIT, PROBIT, Link
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.support import Support

SPARE_COUNT = 0.5  # keeps a rough share of an empty category above 0
FAR = 1e4  # beyond the outer cutpoints, in place of infinity
DAMPING = 0.5  # of a first Newton step, which overshoots for rare categories


def _shares(y: Outcome) -> Array:
    counts = np.bincount(y.values.astype(int).ravel(), minlength=len(y.levels) + 1)[1:] + SPARE_COUNT
    return counts / counts.sum()


class OfCategories(Family):
    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        """Of the codes."""
        chances = self.chances(*parameters)
        codes = np.arange(1, len(chances) + 1)
        mean = np.tensordot(codes, chances, 1)
        return mean, np.tensordot(codes**2, chances, 1) - mean**2

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        uniform = rng.random(parameters[0].shape)
        return 1.0 + (uniform > self.chances(*parameters)[:-1].cumsum(axis=0)).sum(axis=0)


class Cumulative(OfCategories):
    """A latent value, the predictor plus noise, falls between cutpoints. The link names the noise."""

    name, label, equation = "cumulative", "Ordinal", r"\mathrm{Ordered}(\mu_i, c)"
    support, has_intercept = Support.ORDINAL, False
    aliases = ("ordinal", "ordered_logistic")

    def __init__(self, link: Link = LOGIT) -> None:
        self.parameters = (Parameter("mu", r"\mu", link),)

    def for_outcome(self, y: Outcome, link: Link) -> Family:
        family, names = Cumulative(link), (f"cutpoint[{below}|{above}]" for below, above in pairwise(y.levels))
        cutpoints = tuple(
            Parameter(name, "c", IDENTITY, Role.SHAPE, float(start), ("student_t", (3, 0, 2.5)), kind="cutpoints")
            for name, start in zip(names, link(_shares(y).cumsum()[:-1]), strict=True)
        )
        family.parameters += cutpoints
        family.ordered = tuple(each.name for each in cutpoints)
        return family

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        latent, *cutpoints = parameters
        cuts = np.concatenate([cutpoints[0] - FAR, *cutpoints, cutpoints[-1] + FAR], axis=-1)
        below, above = (_of_category(cuts, y.values - back) - latent for back in (1, 0))
        chance, by_below, by_above = _between(self.link, below, above)
        by_below, by_above = by_below / chance, by_above / chance
        by_cuts = [np.zeros(cutpoints[0].shape)] * len(cutpoints)
        # A batch of sorted rows holds few categories.
        for k in range(max(int(y.values.min()) - 1, 1), min(int(y.values.max()), len(cutpoints)) + 1):
            by_cuts[k - 1] = by_above * (y.values == k) - by_below * (y.values == k + 1)
        return np.log(chance), by_below - by_above, *by_cuts

    def chances(self, *parameters: Array) -> Array:
        latent, *cutpoints = parameters
        at_most = np.array([self.link.inverse(cut - latent).value for cut in cutpoints])
        return np.diff(at_most, axis=0, prepend=0, append=1)

    def rough_predictors(self, y: Outcome) -> list[Array]:
        shares = _shares(y)
        scores = self.link(shares.cumsum() - shares / 2)[y.values.astype(int) - 1]
        return [scores - scores.mean()]

    @property
    def links(self) -> tuple[Link, ...]:
        return LOGIT, PROBIT, CLOGLOG


def _of_category(values: Array, places: Array) -> Array:
    """From values (..., category), each row's own."""
    if places.size == places.shape[-1]:
        return values.take(places.astype(int).ravel(), axis=-1)
    return np.take_along_axis(values, places.astype(int), axis=-1)


def _between(link: Link, below: Array, above: Array) -> Arrays:
    """The chance that the noise lies between them, exact in both tails, and its density at each."""
    (low, rest_low, by_below), (high, rest_high, by_above) = link.tails(below), link.tails(above)
    return np.maximum(np.where(below > 0, rest_low - rest_high, high - low), TINY), by_below, by_above


class Categorical(OfCategories):
    """Each category but the first has its own predictor: its log odds against the first."""

    name, label, equation = "categorical", "Categorical", r"\mathrm{Categorical}(\operatorname{softmax}(0, \mu_i))"
    support = Support.CATEGORICAL
    parameters: tuple[Parameter, ...] = (CHANCE,)
    aliases = ("multinomial",)

    def for_outcome(self, y: Outcome, link: Link) -> Family:
        family = Categorical()
        family.parameters = tuple(replace(CHANCE, name=level) for level in y.levels[1:])
        return family

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        largest = reduce(np.maximum, parameters, np.zeros(1))
        weights = [np.exp(each - largest) for each in parameters]
        total = reduce(np.add, weights, np.exp(-largest))
        log_density, scale = -np.log(total) - largest, -1 / total
        partials = [np.multiply(each, scale, out=each) for each in weights]
        for k in range(max(int(y.values.min()), 2), int(y.values.max()) + 1):  # a batch of sorted rows holds few
            is_observed = y.values == k
            log_density = log_density + parameters[k - 2] * is_observed
            partials[k - 2] = partials[k - 2] + is_observed
        return log_density, *partials

    def chances(self, *parameters: Array) -> Array:
        return softmax(np.array([np.zeros(parameters[0].shape), *parameters]), axis=0)

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        raise InputError("Categories without an order have no expected value. Check a share, as in mean(y == 'a').")

    def own_residual(self, y: Outcome, *parameters: Array) -> Array:
        """The root of the row's part of Pearson's chi-square, summed over the categories. It has no sign."""
        return np.sqrt(np.expm1(np.clip(-self.log_density(y, *parameters)[0], 0, -np.log(TINY))))

    def rough_predictors(self, y: Outcome) -> list[Array]:
        shares = _shares(y)
        first, *others = ((y.values == k) / share for k, share in enumerate(shares, 1))
        return [
            np.log(share / shares[0]) + DAMPING * (each - first) for each, share in zip(others, shares[1:], strict=True)
        ]

    @property
    def links(self) -> tuple[Link, ...]:
        return (LOGIT,)
