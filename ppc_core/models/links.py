"""Links: rising maps between a parameter's own range and the whole real line."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from ppc_core.arrays import Array
from ppc_core.lazy import lazy

ROOT_TWO_PI = np.sqrt(2 * np.pi)
LOG_ROOT_TWO_PI = np.log(ROOT_TWO_PI)
LARGEST_LOG_ODDS, SMALLEST = 700, 1e-320
LARGEST_PROBIT, CLOGLOG_RANGE = 35, (-700, 6.5)  # beyond these, a chance or its complement underflows


class Inverse(NamedTuple):
    """A parameter, with what the chain rule and a change of variables need. Slopes are in the linked value."""

    value: Array
    slope: Array | float
    log_jacobian: Array | float
    jacobian_slope: Array | float  # of log_jacobian


class Link:
    """Calling it takes a parameter, which lies from `lower` to `upper`, to the real line."""

    name = ""
    latex = ""
    lower, upper = -np.inf, np.inf

    def __call__(self, value: Array) -> Array:
        raise NotImplementedError

    def inverse(self, linked: Array) -> Inverse:
        raise NotImplementedError

    def tails(self, linked: Array) -> tuple[Array, Array, Array]:
        """For a link of chances: the chance, its complement, and its slope, each exact when it is small."""
        raise NotImplementedError

    def log_odds(self, linked: Array) -> tuple[Array, Array] | None:
        """Of the chance, and their slope, for a link that gets them more exactly than by way of the chance."""
        return None


@dataclass(frozen=True)
class Identity(Link):
    name = "identity"

    def __call__(self, value: Array) -> Array:
        return value

    def inverse(self, linked: Array) -> Inverse:
        return Inverse(linked, 1.0, 0.0, 0.0)


@dataclass(frozen=True)
class Log(Link):
    name, latex, lower = "log", r"\log", 0.0

    def __call__(self, value: Array) -> Array:
        return np.log(value)

    def inverse(self, linked: Array) -> Inverse:
        value = np.exp(linked)
        return Inverse(value, value, linked, 1.0)


@dataclass(frozen=True)
class Logit(Link):
    name, latex, lower, upper = "logit", r"\operatorname{logit}", 0.0, 1.0

    def __call__(self, value: Array) -> Array:
        return special.logit(value)

    def inverse(self, linked: Array) -> Inverse:
        value, rest, slope = self.tails(linked)
        return Inverse(value, slope, np.log(np.maximum(slope, SMALLEST)), rest - value)

    def tails(self, linked: Array) -> tuple[Array, Array, Array]:
        odds = np.exp(np.minimum(linked, LARGEST_LOG_ODDS))
        rest = 1 / (1 + odds)
        value = odds * rest
        return value, rest, value * rest


@dataclass(frozen=True)
class Probit(Link):
    name, latex, lower, upper = "probit", r"\Phi^{-1}", 0.0, 1.0

    def __call__(self, value: Array) -> Array:
        return special.ndtri(value)

    def inverse(self, linked: Array) -> Inverse:
        log_slope = -0.5 * linked * linked - LOG_ROOT_TWO_PI
        return Inverse(special.ndtr(linked), np.exp(log_slope), log_slope, -linked)

    def tails(self, linked: Array) -> tuple[Array, Array, Array]:
        return special.ndtr(linked), special.ndtr(-linked), np.exp(-0.5 * linked * linked) / ROOT_TWO_PI

    def log_odds(self, linked: Array) -> tuple[Array, Array]:
        size = np.minimum(np.abs(linked), LARGEST_PROBIT)
        tail = special.ndtr(-size)
        slope = np.exp(-0.5 * size * size) / (ROOT_TWO_PI * tail * (1 - tail))
        return np.copysign(np.log((1 - tail) / tail), linked), slope


@dataclass(frozen=True)
class Cloglog(Link):
    name, latex, lower, upper = "cloglog", r"\operatorname{cloglog}", 0.0, 1.0

    def __call__(self, value: Array) -> Array:
        return np.log(-np.log1p(-value))

    def inverse(self, linked: Array) -> Inverse:
        linked = np.clip(linked, *CLOGLOG_RANGE)
        rate = np.exp(linked)
        return Inverse(-np.expm1(-rate), np.exp(linked - rate), linked - rate, 1 - rate)

    def tails(self, linked: Array) -> tuple[Array, Array, Array]:
        rate = np.exp(np.clip(linked, *CLOGLOG_RANGE))
        rest = np.exp(-rate)
        return -np.expm1(-rate), rest, rate * rest

    def log_odds(self, linked: Array) -> tuple[Array, Array]:
        rate = np.exp(np.clip(linked, *CLOGLOG_RANGE))
        chance = -np.expm1(-rate)
        return np.log(chance) + rate, rate / chance


@dataclass(frozen=True)
class Between(Link):
    """For any range: the identity, the log of the distance from one bound, or the logit of the place between two.

    The bounds may be arrays, each all finite or all infinite.
    """

    lower: Any
    upper: Any

    @lazy
    def _has_lower(self) -> bool:
        return bool(np.isfinite(self.lower).all())

    @lazy
    def _has_upper(self) -> bool:
        return bool(np.isfinite(self.upper).all())

    def __call__(self, value: Array) -> Array:
        if self._has_lower and self._has_upper:
            return LOGIT((value - self.lower) / (self.upper - self.lower))
        if self._has_lower:
            return np.log(value - self.lower)
        return -np.log(self.upper - value) if self._has_upper else value

    def inverse(self, linked: Array) -> Inverse:
        if self._has_lower and self._has_upper:
            width, place = self.upper - self.lower, LOGIT.inverse(linked)
            value, log_jacobian = self.lower + width * place.value, place.log_jacobian + np.log(width)
            return Inverse(value, width * place.slope, log_jacobian, place.jacobian_slope)
        if self._has_lower:
            distance = np.exp(linked)
            return Inverse(self.lower + distance, distance, linked, 1.0)
        if self._has_upper:
            distance = np.exp(-linked)
            return Inverse(self.upper - distance, distance, -linked, -1.0)
        return IDENTITY.inverse(linked)


@dataclass(frozen=True)
class ExponentialScore(Link):
    """An sd's normal score under an exponential distribution with this mean.

    The log of a group's sd would have a long tail toward "no group differences", in which walkers lose time.
    """

    mean: Any  # one, or an array for several sds
    lower = 0.0

    def __call__(self, value: Array) -> Array:
        return -special.ndtri_exp(-value / self.mean)

    def inverse(self, linked: Array) -> Inverse:
        multiple = -special.log_ndtr(-linked)
        log_hazard = multiple - 0.5 * linked * linked - LOG_ROOT_TWO_PI
        hazard = np.exp(log_hazard)
        return Inverse(self.mean * multiple, self.mean * hazard, log_hazard + np.log(self.mean), hazard - linked)


IDENTITY, LOG, LOGIT, PROBIT, CLOGLOG = Identity(), Log(), Logit(), Probit(), Cloglog()
