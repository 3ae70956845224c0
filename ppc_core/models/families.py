"""Distributions of the outcome. To add one, write a class and list it in FAMILIES."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import digamma, expit, gammaln

from ppc_core.arrays import Array
from ppc_core.language.evaluation import unknown
from ppc_core.lazy import lazy
from ppc_core.models.priors import CONSTRAIN, Prior

Terms = tuple[Array, ...]
LARGEST_RATE = 1e15  # NumPy cannot draw Poisson counts from much larger ones, which vague priors produce


@dataclass(frozen=True, eq=False)
class Outcome:
    """Observed values, with what densities would otherwise recompute at every step."""

    values: Array
    trials: Array | float = 1.0

    @lazy
    def log(self) -> Array:
        return np.log(self.values)

    @lazy
    def _distinct(self) -> tuple[Array, Array]:
        return np.unique(self.values, return_inverse=True)

    def per_value(self, function: Callable[[Array, Array], Terms], parameter: Array) -> Terms:
        """function(values, parameter), computed once for each distinct value where that is less work."""
        distinct, index = self._distinct
        if parameter.shape[-1] > 1 or len(distinct) >= index.shape[-1]:
            return function(self.values, parameter)
        tables = function(distinct, parameter)
        if index.size == index.shape[-1]:
            return tuple(table.take(index.ravel(), axis=-1) for table in tables)
        return tuple(np.take_along_axis(table, index, axis=-1) for table in tables)


@dataclass(frozen=True)
class Extra:
    """A parameter beside the mean. Its starting value and prior follow the data, through their spread on the link
    scale: the residual sd for `start`, and the total and residual sd for `prior`."""

    name: str
    symbol: str
    start: Callable[[Any], Any]
    prior: Callable[[float, float], Prior]
    domain: str = "positive"
    other_start: Callable[[Any], Any] | None = None  # in the search for other modes


def _concentration(name: str, symbol: str, factor: float = 1) -> Extra:
    """A parameter that falls as the residual variance on the link scale rises."""
    return Extra(
        name, symbol, lambda sd: factor / sd**2, lambda _, sd: Prior("lognormal", (float(np.log(factor / sd**2)), 2))
    )


SIGMA = Extra("sigma", r"\sigma", lambda sd: sd, lambda total, _: Prior("exponential", (1 / total,)))
NU = Extra("nu", r"\nu", lambda _: 8, lambda *_: Prior("gamma", (2, 0.1)), other_start=lambda _: 2)
ZERO_SHARE = Extra("zero_share", r"\pi", lambda _: 0.15, lambda *_: Prior("beta", (1, 1)), "share")


class Family:
    """`eta` is the linear predictor. Extras arrive on their own scale, in the order of `extras`."""

    name: str
    label: str
    equation: str  # LaTeX, in terms of \mu_i
    kind = "real"  # the values it can give: real, positive, count or binary
    link = "identity"
    extras: tuple[Extra, ...] = ()
    has_trials = False
    has_rival_fits = False  # whether it can write some rows off to fit the others, which may give several modes

    def kernel(self, y: Outcome, eta: Array, *extras: Array) -> Terms:
        """The log density less `constant`, then its slopes in eta and in each unconstrained extra."""
        raise NotImplementedError

    def constant(self, y: Outcome) -> Array | float:
        return 0.0

    def moments(self, eta: Array, trials: Array, *extras: Array) -> Terms:
        """The mean and the variance."""
        raise NotImplementedError

    def sample(self, rng: np.random.Generator, eta: Array, trials: Array, *extras: Array) -> Array:
        raise NotImplementedError

    def constrain(self, extras: Sequence[Array]) -> list[Array]:
        return [CONSTRAIN[extra.domain](value) for extra, value in zip(self.extras, extras, strict=True)]

    def on_link_scale(self, y: Outcome) -> Array:
        """The data as rough values of eta."""
        if self.link == "logit":
            return np.log((y.values + 0.5) / (y.trials - y.values + 0.5))
        if self.kind == "count":
            return np.log(y.values + 0.5)
        return y.log if self.kind == "positive" else y.values

    def __reduce__(self) -> tuple[object, ...]:
        """Families travel to other processes by name."""
        return family_named, (self.name,)

    @property
    def has_spread(self) -> bool:
        """Whether the first extra sets the spread, and so can follow `sigma=`."""
        return bool(self.extras) and self.extras[0] is not ZERO_SHARE


class Normal(Family):
    name, label, equation = "normal", "Normal", r"\mathrm{Normal}(\mu_i, \sigma)"
    extras: tuple[Extra, ...] = (SIGMA,)

    def kernel(self, y: Outcome, eta: Array, *extras: Array) -> Terms:
        (sigma,) = extras
        gap = self.on_link_scale(y) - eta
        slope = gap / sigma**2
        square = gap * slope
        return -0.5 * square - np.log(sigma), slope, square - 1

    def constant(self, y: Outcome) -> Array | float:
        return -0.5 * np.log(2 * np.pi)

    def moments(self, eta: Array, trials: Array, *extras: Array) -> Terms:
        return eta, extras[0] ** 2

    def sample(self, rng: np.random.Generator, eta: Array, trials: Array, *extras: Array) -> Array:
        values = rng.standard_normal(eta.shape)
        values *= extras[0]
        values += eta
        return values


class Lognormal(Normal):
    name, label, equation = "lognormal", "Lognormal", r"\mathrm{Lognormal}(\mu_i, \sigma)"
    kind = "positive"

    def constant(self, y: Outcome) -> Array | float:
        return super().constant(y) - y.log

    def moments(self, eta: Array, trials: Array, *extras: Array) -> Terms:
        mean = np.exp(eta + extras[0] ** 2 / 2)
        return mean, mean**2 * np.expm1(extras[0] ** 2)

    def sample(self, rng: np.random.Generator, eta: Array, trials: Array, *extras: Array) -> Array:
        return np.exp(super().sample(rng, eta, trials, *extras))


class StudentT(Family):
    name, label, equation = "student_t", "Student-t", r"\mathrm{Student}\text{-}t(\nu, \mu_i, \sigma)"
    extras, has_rival_fits = (SIGMA, NU), True

    def kernel(self, y: Outcome, eta: Array, *extras: Array) -> Terms:
        sigma, nu = extras
        half, gap, width = (nu + 1) / 2, y.values - eta, nu * sigma**2
        size = width + gap * gap
        log_ratio, slope = np.log(size / width), (nu + 1) * gap / size
        by_sigma = slope * gap - 1
        value = gammaln(half) - gammaln(nu / 2) - np.log(np.pi * width) / 2 - half * log_ratio
        return value, slope, by_sigma, (nu * (digamma(half) - digamma(nu / 2) - log_ratio) + by_sigma) / 2

    def moments(self, eta: Array, trials: Array, *extras: Array) -> Terms:
        """The centre and the squared scale, since the moments may not exist."""
        return eta, extras[0] ** 2

    def sample(self, rng: np.random.Generator, eta: Array, trials: Array, *extras: Array) -> Array:
        return eta + extras[0] * rng.standard_t(extras[1], eta.shape)


class Gamma(Family):
    name, label, equation = "gamma", "Gamma", r"\mathrm{Gamma}(\alpha, \alpha / \mu_i)"
    kind, link, extras = "positive", "log", (_concentration("shape", r"\alpha"),)

    def kernel(self, y: Outcome, eta: Array, *extras: Array) -> Terms:
        (shape,) = extras
        log_ratio = y.log - eta
        excess = np.exp(log_ratio) - 1
        closeness, log_shape = shape * (log_ratio - excess), np.log(shape)
        value = closeness + (shape * (log_shape - 1) - gammaln(shape))
        return value, shape * excess, closeness + shape * (log_shape - digamma(shape))

    def constant(self, y: Outcome) -> Array | float:
        return -y.log

    def moments(self, eta: Array, trials: Array, *extras: Array) -> Terms:
        mean = np.exp(eta)
        return mean, mean**2 / extras[0]

    def sample(self, rng: np.random.Generator, eta: Array, trials: Array, *extras: Array) -> Array:
        return rng.standard_gamma(extras[0], eta.shape) * np.exp(eta) / extras[0]


def draw_counts(rng: np.random.Generator, rate: Array) -> Array:
    return rng.poisson(np.fmin(rate, LARGEST_RATE)).astype(float)


class Poisson(Family):
    name, label, equation = "poisson", "Poisson", r"\mathrm{Poisson}(\mu_i)"
    kind, link = "count", "log"

    def kernel(self, y: Outcome, eta: Array, *extras: Array) -> Terms:
        mean = np.exp(eta)
        return y.values * eta - mean, y.values - mean

    def constant(self, y: Outcome) -> Array | float:
        return -gammaln(y.values + 1)

    def moments(self, eta: Array, trials: Array, *extras: Array) -> Terms:
        return (np.exp(eta),) * 2

    def sample(self, rng: np.random.Generator, eta: Array, trials: Array, *extras: Array) -> Array:
        return draw_counts(rng, np.exp(eta))


class NegativeBinomial(Poisson):
    name, label, equation = "negative_binomial", "Negative binomial", r"\mathrm{NegBinomial}(\mu_i, \phi)"
    extras = (_concentration("phi", r"\phi"),)

    def kernel(self, y: Outcome, eta: Array, *extras: Array) -> Terms:
        (phi,) = extras
        value, by_phi = y.per_value(self._gamma_terms, phi)
        mean = np.exp(eta)
        total, weight = mean + phi, y.values + phi
        log_total, ratio = np.log(total), weight / total
        value = value + y.values * eta - weight * log_total
        return value, y.values - ratio * mean, phi * (by_phi - log_total - ratio)

    @staticmethod
    def _gamma_terms(count: Array, phi: Array) -> Terms:
        return (
            gammaln(count + phi) + (phi * np.log(phi) - gammaln(phi)),
            digamma(count + phi) + (np.log(phi) + 1 - digamma(phi)),
        )

    def moments(self, eta: Array, trials: Array, *extras: Array) -> Terms:
        mean = np.exp(eta)
        return mean, mean + mean**2 / extras[0]

    def sample(self, rng: np.random.Generator, eta: Array, trials: Array, *extras: Array) -> Array:
        return draw_counts(rng, Gamma().sample(rng, eta, trials, *extras))


class ZeroInflated(Family):
    """A count family mixed with a share of structural zeros."""

    kind, link, has_rival_fits = "count", "log", True

    def __init__(self, counts: Family, label: str) -> None:
        self.counts, self.label = counts, label
        self.name = f"zero_inflated_{counts.name}"
        self.equation = rf"\pi\,\delta_0 + (1 - \pi)\,{counts.equation}"
        self.extras = (*counts.extras, ZERO_SHARE)

    def kernel(self, y: Outcome, eta: Array, *extras: Array) -> Terms:
        *others, share = extras
        value, *slopes = self.counts.kernel(y, eta, *others)
        zero = y.values == 0
        counted = (1 - share) * np.exp(value * zero)
        either = counted + share * zero
        weight = counted / either  # the chance that the value came from the count family
        return np.log(either) + value * ~zero, *(weight * slope for slope in slopes), 1 - share - weight

    def constant(self, y: Outcome) -> Array | float:
        return self.counts.constant(y)

    def moments(self, eta: Array, trials: Array, *extras: Array) -> Terms:
        *others, share = extras
        mean, variance = self.counts.moments(eta, trials, *others)
        return (1 - share) * mean, (1 - share) * (variance + share * mean**2)

    def sample(self, rng: np.random.Generator, eta: Array, trials: Array, *extras: Array) -> Array:
        *others, share = extras
        return self.counts.sample(rng, eta, trials, *others) * (rng.random(eta.shape) >= share)


class Binomial(Family):
    name, label, equation = "binomial", "Binomial", r"\mathrm{Binomial}(n_i, \mu_i)"
    kind, link, has_trials = "count", "logit", True

    def kernel(self, y: Outcome, eta: Array, *extras: Array) -> Terms:
        eta = np.minimum(eta, 700)  # keeps the odds finite
        total = 1 + np.exp(eta)
        return y.values * eta - y.trials * np.log(total), (y.values - y.trials) + y.trials / total

    def constant(self, y: Outcome) -> Array | float:
        return gammaln(y.trials + 1) - gammaln(y.values + 1) - gammaln(y.trials - y.values + 1)

    def moments(self, eta: Array, trials: Array, *extras: Array) -> Terms:
        chance = expit(eta)
        return trials * chance, trials * chance * (1 - chance)

    def sample(self, rng: np.random.Generator, eta: Array, trials: Array, *extras: Array) -> Array:
        return rng.binomial(trials.astype(int), expit(eta)).astype(float)


class Bernoulli(Binomial):
    name, label, equation = "bernoulli", "Logistic", r"\mathrm{Bernoulli}(\mu_i)"
    kind, has_trials = "binary", False

    def sample(self, rng: np.random.Generator, eta: Array, trials: Array, *extras: Array) -> Array:
        return (rng.random(eta.shape) < expit(eta)).astype(float)


class BetaBinomial(Binomial):
    name, label, equation = "beta_binomial", "Beta-binomial", r"\mathrm{BetaBinomial}(n_i, \mu_i, \phi)"
    extras = (_concentration("phi", r"\phi", factor=8),)

    def kernel(self, y: Outcome, eta: Array, *extras: Array) -> Terms:
        (phi,) = extras
        a, b, failures = phi * expit(eta), phi * expit(-eta), y.trials - y.values
        pairs = (y.values, a), (failures, b), (y.trials, phi)
        of_a, of_b, of_phi = (gammaln(count + shape) - gammaln(shape) for count, shape in pairs)
        by_a, by_b, by_phi = (digamma(count + shape) - digamma(shape) for count, shape in pairs)
        return of_a + of_b - of_phi, a * b / phi * (by_a - by_b), a * by_a + b * by_b - phi * by_phi

    def moments(self, eta: Array, trials: Array, *extras: Array) -> Terms:
        mean, variance = super().moments(eta, trials)
        return mean, variance * (extras[0] + trials) / (extras[0] + 1)

    def sample(self, rng: np.random.Generator, eta: Array, trials: Array, *extras: Array) -> Array:
        a, b = (np.maximum(extras[0] * expit(side), 1e-300) for side in (eta, -eta))
        return rng.binomial(trials.astype(int), rng.beta(a, b)).astype(float)


FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (
        Normal(),
        StudentT(),
        Lognormal(),
        Gamma(),
        Poisson(),
        NegativeBinomial(),
        ZeroInflated(Poisson(), "Zero-inflated Poisson"),
        ZeroInflated(NegativeBinomial(), "Zero-inflated negative binomial"),
        Bernoulli(),
        Binomial(),
        BetaBinomial(),
    )
}


def family_named(name: str) -> Family:
    if name not in FAMILIES:
        raise unknown("family", str(name), list(FAMILIES))
    return FAMILIES[name]
