"""Links: rising maps between a parameter's own range and the whole real line."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from ppc_core.arrays import Array

ROOT_TWO_PI = np.sqrt(2 * np.pi)
LOG_ROOT_TWO_PI = np.log(ROOT_TWO_PI)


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
        value, rest = special.expit(linked), special.expit(-linked)
        return Inverse(value, value * rest, np.log(value * rest), rest - value)


@dataclass(frozen=True)
class ExponentialScore(Link):
    """An sd's normal score under an exponential distribution with this mean.

    The log of a group's sd would have a long tail toward "no group differences", in which walkers lose time.
    """

    mean: float
    lower = 0.0

    def __call__(self, value: Array) -> Array:
        return -special.ndtri_exp(-value / self.mean)

    def inverse(self, linked: Array) -> Inverse:
        multiple = -special.log_ndtr(-linked)
        log_hazard = multiple - 0.5 * linked * linked - LOG_ROOT_TWO_PI
        hazard = np.exp(log_hazard)
        return Inverse(self.mean * multiple, self.mean * hazard, log_hazard + np.log(self.mean), hazard - linked)


IDENTITY, LOG, LOGIT = Identity(), Log(), Logit()
