"""The lognormal family: a normal model of the logarithm."""

import numpy as np

from ppc_core.arrays import Array
from ppc_core.models.families.normal import Normal
from ppc_core.models.links import Link
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.support import Support


class Lognormal(Normal):
    name, label, equation = "lognormal", "Lognormal", r"\mathrm{Lognormal}(\mu_i, \sigma)"
    support = Support.POSITIVE
    aliases, takes_known_errors = (), False

    def rough_mean(self, y: Outcome) -> Array:
        return y.log

    def constant(self, y: Outcome) -> Array | float:
        return super().constant(y) - y.log

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        mean_of_log, variance_of_log = super().moments(y, *parameters)
        mean = np.exp(mean_of_log + variance_of_log / 2)
        return mean, mean**2 * np.expm1(variance_of_log)

    def sample(self, rng: np.random.Generator, y: Outcome, *parameters: Array) -> Array:
        return np.exp(super().sample(rng, y, *parameters))

    @property
    def links(self) -> tuple[Link, ...]:
        return (self.link,)
