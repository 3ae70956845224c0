"""The normal family, and its likelihood from sufficient statistics."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from ppc_core.arrays import Array
from ppc_core.models import tall
from ppc_core.models.family import MEAN, Family, Sigma
from ppc_core.models.linear import Likelihood, Linear, RowMap
from ppc_core.models.links import LOG_ROOT_TWO_PI
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.special import log_normal_cdf


class Normal(Family):
    name, label, equation = "normal", "Normal", r"\mathrm{Normal}(\mu_i, \sigma)"
    parameters = (MEAN, Sigma())
    aliases: tuple[str, ...] = ("gaussian",)
    has_tail = has_additive_errors = takes_known_errors = True

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        mean, log_sd = parameters
        gap = self.rough_mean(y) - mean
        by_mean = gap * np.exp(-2 * log_sd)
        square = gap * by_mean
        return -0.5 * square - log_sd, by_mean, square - 1

    def constant(self, y: Outcome) -> Array | float:
        return -LOG_ROOT_TWO_PI

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        mean, log_sd = parameters
        return mean, np.exp(2 * log_sd)

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        mean, log_sd = parameters
        values = rng.standard_normal(mean.shape)
        values *= np.exp(log_sd)
        values += mean
        return values

    def tail(self, y: Outcome, upper: bool, *parameters: Array) -> Array:
        score = self.normal_errors(y, *parameters)
        return ndtr(-score if upper else score)

    def log_tail(self, y: Outcome, upper: bool, *parameters: Array) -> Arrays:
        mean, log_sd = parameters
        per_unit = np.exp(-log_sd) * (-1 if upper else 1)
        score = (self.rough_mean(y) - mean) * per_unit
        log_tail, hazard = log_normal_cdf(score)
        return log_tail, -hazard * per_unit, -hazard * score

    def normal_errors(self, y: Outcome, *parameters: Array) -> Array:
        mean, log_sd = parameters
        return (self.rough_mean(y) - mean) * np.exp(-log_sd)

    def summarised(self, y: Outcome, row_maps: Sequence[RowMap]) -> Likelihood | None:
        mean, log_sd = row_maps
        if isinstance(mean, Linear) and isinstance(log_sd, Linear) and log_sd.is_constant:
            return SumOfSquares(self.rough_mean(y), mean, log_sd)
        return None


class SumOfSquares:
    """With a linear mean and one sigma, a step costs the same for any number of rows."""

    def __init__(self, values: Array, mean: Linear, log_sd: Linear) -> None:
        residuals = values[:, 0] - mean.base
        self.log_sd, self.rows = log_sd, values.shape[-1]
        self.gram = tall.gram(mean.matrix)
        self.cross = (residuals @ mean.matrix)[:, None]
        self.squares = np.vecdot(residuals, residuals)[:, None]

    def __call__(self, weights: Sequence[Array]) -> tuple[Array, list[Array]]:
        of_mean, of_sd = weights
        log_sd = of_sd @ self.log_sd.matrix[0] + self.log_sd.base
        unexplained = self.cross - of_mean @ self.gram
        precision = np.exp(-2 * log_sd)
        misfit = precision * (self.squares - np.vecdot(of_mean, self.cross + unexplained))
        by_log_sd = (misfit - self.rows)[..., None] * self.log_sd.matrix[0]
        return -0.5 * misfit - self.rows * log_sd, [unexplained * precision[..., None], by_log_sd]
