"""The Student-t family, for heavy tails."""

import numpy as np
from scipy.special import digamma, gammaln, stdtr

from ppc_core.arrays import Array
from ppc_core.models.family import MEAN, Family, Parameter, Role, Sigma
from ppc_core.models.links import LOG
from ppc_core.models.outcome import Arrays, Outcome

DEGREES = Parameter("nu", r"\nu", LOG, Role.SHAPE, usual=8, prior=("gamma", (2, 0.1)), rival_start=2)


class StudentT(Family):
    name, label, equation = "student_t", "Student-t", r"\mathrm{Student}\text{-}t(\nu, \mu_i, \sigma)"
    parameters = (MEAN, Sigma(), DEGREES)
    aliases = ("student", "t")
    has_tail = has_additive_errors = takes_known_errors = has_rival_fits = True

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        centre, log_scale, log_nu = parameters
        nu, gap = np.exp(log_nu), y.values - centre
        power, width = (nu + 1) / 2, nu * np.exp(2 * log_scale)
        size = width + gap * gap
        log_ratio, by_centre = np.log(size / width), (nu + 1) * gap / size
        by_scale = by_centre * gap - 1
        by_nu = (nu * (digamma(power) - digamma(nu / 2) - log_ratio) + by_scale) / 2
        log_density = gammaln(power) - gammaln(nu / 2) - np.log(np.pi * width) / 2 - power * log_ratio
        return log_density, by_centre, by_scale, by_nu

    def as_prior(self, values: Array, *parameters: Array) -> tuple[Array, Array]:
        centre, log_scale, log_nu = parameters
        gap, power = values - centre, -1 - np.exp(log_nu)
        size = np.exp(log_nu + 2 * log_scale) + gap * gap
        return power / 2 * np.log(size), power * gap / size

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        """The centre and the squared scale, since the moments may not exist."""
        centre, log_scale, _ = parameters
        return centre, np.exp(2 * log_scale)

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        centre, log_scale, log_nu = parameters
        return centre + np.exp(log_scale) * rng.standard_t(np.exp(log_nu), centre.shape)

    def tail(self, y: Outcome, upper: bool, *parameters: Array) -> Array:
        centre, log_scale, log_nu = parameters
        score = (y.values - centre) * np.exp(-log_scale)
        return stdtr(np.exp(log_nu), -score if upper else score)
