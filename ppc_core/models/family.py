"""What a family adds to its distribution: a name, a link and a default prior for each parameter, and moments."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np

from ppc_core.arrays import Array
from ppc_core.models.distribution import Distribution
from ppc_core.models.linear import Likelihood, RowMap
from ppc_core.models.links import IDENTITY, LOG, LOGIT, Link
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.support import Support

DefaultPrior = tuple[str, tuple[float, ...]]  # a prior's name and arguments
TINY = 1e-300


class Role(Enum):
    """Which formula a parameter follows."""

    MEAN = auto()
    SPREAD = auto()  # sigma=
    ZERO_SHARE = auto()  # zero_share=
    SHAPE = auto()  # none: it is the same in all rows


@dataclass(frozen=True)
class Parameter:
    """`symbol` is LaTeX. `rival_start` takes the place of `usual` in the search for other modes."""

    name: str
    symbol: str
    link: Link
    role: Role = Role.MEAN
    usual: float = 0.0
    prior: DefaultPrior = ("normal", (0, 1))
    rival_start: float | None = None

    def start(self, residual_sd: Any) -> Any:
        """A rough value, given the residual sd on the scale of the mean's link."""
        return self.usual

    def default_prior(self, total_sd: float, residual_sd: float) -> DefaultPrior:
        return self.prior


@dataclass(frozen=True)
class Sigma(Parameter):
    name: str = "sigma"
    symbol: str = r"\sigma"
    link: Link = LOG
    role: Role = Role.SPREAD

    def start(self, residual_sd: Any) -> Any:
        return residual_sd

    def default_prior(self, total_sd: float, residual_sd: float) -> DefaultPrior:
        return "exponential", (1 / total_sd,)


@dataclass(frozen=True)
class Concentration(Parameter):
    """A parameter that is about `factor` over the residual sd to this `power`."""

    link: Link = LOG
    role: Role = Role.SPREAD
    factor: float = 1.0
    power: float = 2.0

    def start(self, residual_sd: Any) -> Any:
        return self.factor / residual_sd**self.power

    def default_prior(self, total_sd: float, residual_sd: float) -> DefaultPrior:
        return "lognormal", (float(np.log(self.start(residual_sd))), self.power)


MEAN, LOG_MEAN, CHANCE = (Parameter("mu", r"\mu", link) for link in (IDENTITY, LOG, LOGIT))
ZERO_SHARE = Parameter("zero_share", r"\pi", LOGIT, Role.ZERO_SHARE, usual=0.15, prior=("beta", (1, 1)))


class Family(Distribution):
    """A subclass in `families/` that sets its own `name` is on offer everywhere.

    Its methods take each of `parameters` on the scale of that one's link.
    """

    name: str
    label: str
    equation: str  # LaTeX, in which the mean is \mu_i
    parameters: tuple[Parameter, ...]
    has_trials = False
    takes_known_errors = False
    has_rival_fits = False  # whether it can write some rows off to fit the others, which may give several modes

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        """The mean and the variance, for the rows of `y`."""
        raise NotImplementedError

    def residual(self, y: Outcome, moments: Arrays) -> Array:
        """The signed terms whose squares sum to chi-square."""
        mean, variance = moments
        return (y.values - mean) / np.sqrt(np.maximum(variance, TINY))

    def rough_mean(self, y: Outcome) -> Array:
        """For each row, a mean that fits it closely and that the link can take."""
        return y.values + 0.5 if self.support is Support.COUNT else y.values

    def rough_predictors(self, y: Outcome) -> list[Array]:
        """The data as rough values of each parameter that follows the main formula, on its link's scale."""
        return [self.link(self.rough_mean(y))]

    def summarised(self, y: Outcome, row_maps: Sequence[RowMap]) -> Likelihood | None:
        """The likelihood from sufficient statistics, where these predictors allow it."""
        return None

    @property
    def link(self) -> Link:
        return self.parameters[0].link

    def has(self, role: Role) -> bool:
        return any(parameter.role is role for parameter in self.parameters)
