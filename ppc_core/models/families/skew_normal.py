"""The skew-normal family, by its mean, sd and slant, as in brms."""

import numpy as np
from scipy.special import ndtr, owens_t

from ppc_core.arrays import Array
from ppc_core.models.family import MEAN, Family, Parameter, Role, Sigma
from ppc_core.models.links import IDENTITY, LOG_ROOT_TWO_PI
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.special import log_normal_cdf

SLANT = Parameter("alpha", r"\alpha", IDENTITY, Role.SHAPE, usual=1, prior=("normal", (0, 4)), rival_start=-2)
HALF_NORMAL_MEAN = np.sqrt(2 / np.pi)


class SkewNormal(Family):
    name, label, equation = "skew_normal", "Skew-normal", r"\mathrm{SkewNormal}(\mu_i, \sigma, \alpha)"
    parameters = (MEAN, Sigma(), SLANT)
    has_tail = has_additive_errors = True

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        mean, log_sd, alpha = parameters
        offset, scale = _standard(log_sd, alpha)
        gap = (y.values - mean) / scale
        score = gap + offset
        log_tilt, hazard = log_normal_cdf(alpha * score)
        by_score = alpha * hazard - score
        by_log_scale = -1 - by_score * gap
        by_offset = by_score + by_log_scale * offset / (1 - offset**2)
        by_alpha = hazard * score + by_offset * HALF_NORMAL_MEAN / (1 + alpha**2) ** 1.5
        return log_tilt - 0.5 * score * score - np.log(scale), -by_score / scale, by_log_scale, by_alpha

    def constant(self, y: Outcome) -> Array | float:
        return np.log(2) - LOG_ROOT_TWO_PI

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        return parameters[0], np.exp(2 * parameters[1])

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        mean, log_sd, alpha = parameters
        offset, scale = _standard(log_sd, alpha)
        folded, plain = rng.standard_normal((2, *mean.shape))
        return mean + scale * ((alpha * np.abs(folded) + plain) / np.sqrt(1 + alpha**2) - offset)

    def tail(self, y: Outcome, upper: bool, *parameters: Array) -> Array:
        mean, log_sd, alpha = parameters
        offset, scale = _standard(log_sd, alpha)
        score, sign = (y.values - mean) / scale + offset, -1 if upper else 1
        return np.maximum(ndtr(sign * score) - 2 * owens_t(score, sign * alpha), 0)


def _standard(log_sd: Array, alpha: Array) -> tuple[Array, Array]:
    """The mean of the standard skew-normal, and the scale that gives it this sd."""
    offset = HALF_NORMAL_MEAN * alpha / np.sqrt(1 + alpha**2)
    return offset, np.exp(log_sd) / np.sqrt(1 - offset**2)
