"""Families that change another: its link, or how it was observed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.models.censoring import LEFT, RIGHT
from ppc_core.models.distribution import TINY, complement
from ppc_core.models.family import DefaultPrior, Family, Parameter, Role
from ppc_core.models.links import IDENTITY, Link
from ppc_core.models.outcome import Arrays, Outcome, of_rows
from ppc_core.models.truncation import sample_between

EDGE = 1e-16  # keeps a chance of 1 off infinite odds
LEAST_ROUGH_MEAN = 0.05  # of the mean size, for values that a log link cannot take
DECLARED = [
    "name", "label", "equation", "support", "parameters", "ordered", "has_trials", "has_tail", "has_additive_errors",
    "takes_known_errors", "has_rival_fits",
]  # fmt: skip


class Wrapper(Family):
    """It is `inner` in all that it does not override."""

    def __init__(self, inner: Family) -> None:
        self.inner = inner
        vars(self).update({name: getattr(inner, name) for name in DECLARED})

    def constant(self, y: Outcome) -> Array | float:
        return self.inner.constant(y)

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        return self.inner.moments(y, *parameters)

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        return self.inner.sample(rng, y, *parameters)

    def tail(self, y: Outcome, upper: bool, *parameters: Array) -> Array:
        return self.inner.tail(y, upper, *parameters)

    def log_tail(self, y: Outcome, upper: bool, *parameters: Array) -> Arrays:
        return self.inner.log_tail(y, upper, *parameters)

    def rough_mean(self, y: Outcome) -> Array:
        return self.inner.rough_mean(y)

    def rough_predictors(self, y: Outcome) -> list[Array]:
        return self.inner.rough_predictors(y)

    def guesses(self, residuals: Array) -> list[list[Array]]:
        return self.inner.guesses(residuals)

    @property
    def natural_link(self) -> Link:
        return self.inner.natural_link


class Relinked(Wrapper):
    """With another link for the mean. Where that gives an impossible mean, the density is 0 and draws take the edge."""

    def __init__(self, inner: Family, link: Link) -> None:
        super().__init__(inner)
        self.parameters = (replace(inner.parameters[0], link=link), *inner.parameters[1:])
        self.has_additive_errors = False

    def _natural(self, linked: Array) -> tuple[Array, Array]:
        """The mean on the natural link's scale, and its slope, which is NaN where the mean is impossible."""
        natural = self.natural_link
        if exact := self.link.log_odds(linked):
            return exact
        mean = self.link.inverse(linked)
        value = natural(np.clip(mean.value, natural.lower + TINY, natural.upper - EDGE))
        is_possible = (mean.value >= natural.lower) & (mean.value <= natural.upper)
        return value, np.where(is_possible, mean.slope / natural.inverse(value).slope, np.nan)

    def _chained(self, function: Callable[..., Arrays], linked: Array, *others: Array) -> Arrays:
        value, slope = self._natural(linked)
        log_chance, by_mean, *partials = function(value, *others)
        return np.where(np.isnan(slope), -np.inf, log_chance), by_mean * slope, *partials

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        return self._chained(partial(self.inner.log_density, y), *parameters)

    def log_tail(self, y: Outcome, upper: bool, *parameters: Array) -> Arrays:
        return self._chained(partial(self.inner.log_tail, y, upper), *parameters)

    def tail(self, y: Outcome, upper: bool, *parameters: Array) -> Array:
        return self.inner.tail(y, upper, self._natural(parameters[0])[0], *parameters[1:])

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        return self.inner.moments(y, self._natural(parameters[0])[0], *parameters[1:])

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        return self.inner.sample(rng, y, self._natural(parameters[0])[0], *parameters[1:])

    def rough_predictors(self, y: Outcome) -> list[Array]:
        mean = self.rough_mean(y)
        return [self.link(np.where(mean > self.link.lower, mean, LEAST_ROUGH_MEAN * np.abs(mean).mean()))]


class Censored(Wrapper):
    """A censored row has the chance of lying at or beyond its value. `Censoring` cuts its replicates."""

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        assert y.censored is not None
        if y.sides == {0}:  # as in most batches of many rows, which are sorted
            return self.inner.log_density(y, *parameters)
        if LEFT not in y.sides and (both := self.inner.right_censored(y, y.is_exact, *parameters)):
            return both
        exact = self.inner.log_density(y, *parameters)
        shape = np.broadcast_shapes(*(each.shape for each in exact))
        results = [np.array(np.broadcast_to(each, shape)) for each in exact]
        for side in (LEFT, RIGHT):
            is_censored = y.censored == side
            rows = np.flatnonzero(is_censored.reshape(-1, shape[-1]).any(axis=0))
            if not len(rows):
                continue
            limits = y.values[..., rows] - (side == RIGHT and self.support.is_discrete)
            at_limits = Outcome(limits, of_rows(y.trials, rows))
            if rows[-1] - rows[0] < len(rows):  # neighbours, as sorted rows are, need no copy
                rows = slice(rows[0], rows[-1] + 1)
            tails = self.inner.log_tail(at_limits, side == RIGHT, *(of_rows(each, rows) for each in parameters))
            for result, tail in zip(results, tails, strict=True):
                result[..., rows] = np.where(is_censored[..., rows], tail, result[..., rows])
        return tuple(results)

    def constant(self, y: Outcome) -> Array | float:
        return np.where(y.censored == 0, self.inner.constant(y), 0)


class Truncated(Wrapper):
    """Only values within the outcome's bounds are seen. Moments stay those of the whole distribution."""

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        pairs = zip(self.inner.log_density(y, *parameters), self._log_mass(y, *parameters), strict=True)
        return tuple(whole - kept for whole, kept in pairs)

    def _log_mass(self, y: Outcome, *parameters: Array) -> Arrays:
        """Of the range between the bounds, and its partial derivatives."""
        if y.lower is None:
            assert y.upper is not None
            return self.inner.log_tail(Outcome(y.upper, y.trials), False, *parameters)
        log_above, *of_above = self.inner.log_tail(
            Outcome(y.lower - self.support.is_discrete, y.trials), True, *parameters
        )
        if y.upper is None:
            return log_above, *of_above
        log_beyond, *of_beyond = self.inner.log_tail(Outcome(y.upper, y.trials), True, *parameters)
        gaps = (np.where(log_beyond > -np.inf, far - near, 0) for far, near in zip(of_beyond, of_above, strict=True))
        within = complement(log_beyond - log_above, *gaps)
        return tuple(map(np.add, (log_above, *of_above), within))

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        bounds = -np.inf if y.lower is None else y.lower, np.inf if y.upper is None else y.upper
        return sample_between(self.inner, rng, y, bounds, *parameters)


class Autoregressive(Wrapper):
    """Each row's mean gains a multiple of earlier rows' errors, as in brms. `earlier` (lag, row) gives those, or −1.

    A series starts from errors of 0; or, if it `is_stationary`, with the spread that it has in the long run.
    """

    couples_rows = True

    def __init__(self, inner: Family, earlier: Array, is_stationary: bool) -> None:
        super().__init__(inner)
        if is_stationary and len(earlier) > 1:
            raise InputError("As in brms, cov = TRUE goes only with ar(p = 1).")
        self.is_stationary = is_stationary
        self.earlier, self.later = earlier, np.full(earlier.shape, -1)
        lags, rows = np.nonzero(earlier >= 0)
        self.later[lags, earlier[lags, rows]] = rows
        # One coefficient is stationary within ±1. Of several, each may lie beyond.
        prior: DefaultPrior = ("uniform", (-1, 1)) if len(earlier) == 1 else ("normal", (0, 1))
        self.parameters += tuple(
            Parameter(f"ar[{lag}]", rf"\rho_{{{lag}}}", IDENTITY, Role.SHAPE, prior=prior, kind="ar")
            for lag in range(1, len(earlier) + 1)
        )

    def given(self, errors: Array, rows: Array | slice, *parameters: Array) -> list[Array]:
        """The inner family's parameters in `rows`. `errors` has a last column of 0, for the start of a series."""
        mean, log_sd, *others = parameters[: -len(self.earlier)]
        if self.is_stationary:
            log_sd = log_sd - 0.5 * np.log1p(-(parameters[-1] ** 2)) * (self.earlier[0, rows] < 0)
        for weight, earlier in zip(parameters[-len(self.earlier) :], self.earlier, strict=True):
            mean = mean + weight * errors[..., earlier[rows]]
        return [mean, log_sd, *others]

    def errors(self, y: Outcome, mean: Array) -> Array:
        return _with_zero(self.rough_mean(y) - mean)

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        errors = self.errors(y, parameters[0])
        log_density, by_given, *partials = self.inner.log_density(y, *self.given(errors, slice(None), *parameters))
        by_mean, padded = by_given, _with_zero(by_given)
        for weight, later in zip(parameters[-len(self.later) :], self.later, strict=True):
            by_mean = by_mean - weight * padded[..., later]
        by_weights = [by_given * errors[..., earlier] for earlier in self.earlier]
        if self.is_stationary:
            by_weights[0] += partials[0] * (self.earlier[0] < 0) * parameters[-1] / (1 - parameters[-1] ** 2)
        return log_density, by_mean, *partials, *by_weights


def _with_zero(values: Array) -> Array:
    return np.concatenate([values, np.zeros((*values.shape[:-1], 1))], axis=-1)
