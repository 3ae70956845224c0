"""A mixture of two normal distributions, each with its own coefficients and sd."""

from typing import Any

import numpy as np
from scipy.special import expit, log_expit, logit

from ppc_core.arrays import Array
from ppc_core.models.families.normal import Normal
from ppc_core.models.family import DefaultPrior, Family, Parameter, Role, Sigma
from ppc_core.models.links import IDENTITY, LOGIT, Link
from ppc_core.models.outcome import Arrays, Outcome

SPLITS = (0.03, 0.15, 0.35, 0.65, 0.85, 0.97)  # shares of the residuals that a start gives to the first component
NARROW, WIDE, NARROWEST = 0.5, 2.0, 0.05  # times the residual sd


class ComponentSigma(Sigma):
    """A prior with mass near 0 would let a component collapse onto one row."""

    def start(self, residual_sd: Any) -> Any:
        return NARROW * residual_sd

    def default_prior(self, total_sd: float, residual_sd: float) -> DefaultPrior:
        return "lognormal", (float(np.log(NARROW * residual_sd)), 1)


class NormalMixture(Family):
    """`theta` is the share of the first component, whose mean is the lower at the predictors' means."""

    name, label = "normal_mixture", "Mixture of two normals"
    equation = r"\theta\,\mathrm{Normal}(\mu_{1i}, \sigma_1) + (1 - \theta)\,\mathrm{Normal}(\mu_{2i}, \sigma_2)"
    parameters = (
        Parameter("mu1", r"\mu_1", IDENTITY, usual=-0.8),
        Parameter("mu2", r"\mu_2", IDENTITY, usual=0.8),
        ComponentSigma("sigma1", r"\sigma_1", kind="sigma"),
        ComponentSigma("sigma2", r"\sigma_2", kind="sigma"),
        Parameter("theta", r"\theta", LOGIT, Role.SHAPE, usual=0.5, prior=("beta", (2, 2))),
    )
    aliases, ordered, is_routine = ("mixture",), ("mu1", "mu2"), False
    normal = Normal()

    def log_density(self, y: Outcome, *parameters: Array) -> Arrays:
        mean1, mean2, log_sd1, log_sd2, log_odds = parameters
        first, by_mean1, by_sd1 = self.normal.log_density(y, mean1, log_sd1)
        second, by_mean2, by_sd2 = self.normal.log_density(y, mean2, log_sd2)
        lead = first - second + log_odds  # the log odds that the row comes from the first
        lesser = np.exp(-np.abs(lead))
        from_first = np.where(lead > 0, 1, lesser) / (1 + lesser)
        from_second = 1 - from_first
        log_density = np.maximum(first + log_odds, second) + np.log(1 + lesser) + log_expit(-log_odds)
        by_means = from_first * by_mean1, from_second * by_mean2
        return log_density, *by_means, from_first * by_sd1, from_second * by_sd2, from_first - expit(log_odds)

    def constant(self, y: Outcome) -> Array | float:
        return self.normal.constant(y)

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        mean1, mean2, log_sd1, log_sd2, log_odds = parameters
        theta = expit(log_odds)
        within = theta * np.exp(2 * log_sd1) + (1 - theta) * np.exp(2 * log_sd2)
        return theta * mean1 + (1 - theta) * mean2, within + theta * (1 - theta) * (mean1 - mean2) ** 2

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        mean1, mean2, log_sd1, log_sd2, log_odds = parameters
        is_first = rng.random(mean1.shape) < expit(log_odds)
        return self.normal.sample(rng, y, np.where(is_first, mean1, mean2), np.where(is_first, log_sd1, log_sd2))

    def rough_predictors(self, y: Outcome) -> list[Array]:
        return [y.values, y.values]

    def guesses(self, residuals: Array) -> list[list[Array]]:
        """The residuals split at several places, and a narrow component inside a wide one."""
        ordered, rows = np.sort(residuals), residuals.shape[-1]
        sd, guesses = residuals.std(axis=-1, keepdims=True), []
        for split in np.unique(np.clip(np.multiply(SPLITS, rows).astype(int), 1, rows - 1)):
            parts = ordered[..., :split], ordered[..., split:]
            log_sds = (np.log(np.maximum(part.std(axis=-1, keepdims=True), NARROWEST * sd)) for part in parts)
            means = (part.mean(axis=-1, keepdims=True) for part in parts)
            guesses.append([*means, *log_sds, logit(np.full(1, split / rows))])
        for first, second in ((NARROW, WIDE), (WIDE, NARROW)):
            near = NARROWEST * sd
            guesses.append([-near, near, np.log(first * sd), np.log(second * sd), np.log(np.full(1, second / first))])
        return guesses

    @property
    def links(self) -> tuple[Link, ...]:
        return (self.link,)
