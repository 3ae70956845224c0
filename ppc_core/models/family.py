"""What a family adds to its distribution: a name, a link and a default prior for each parameter, and moments."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np

from ppc_core.arrays import Array
from ppc_core.models.distribution import Distribution
from ppc_core.models.linear import Likelihood, RowMap
from ppc_core.models.links import CLOGLOG, IDENTITY, LOG, LOGIT, PROBIT, Link
from ppc_core.models.outcome import Arrays, Outcome
from ppc_core.models.support import Support

DefaultPrior = tuple[str, tuple[float, ...]]  # a prior's name and arguments

LINKS_FROM: dict[Link, tuple[Link, ...]] = {
    IDENTITY: (IDENTITY, LOG),
    LOG: (LOG, IDENTITY),
    LOGIT: (LOGIT, PROBIT, CLOGLOG, LOG, IDENTITY),
}


class Role(Enum):
    """Which formula a parameter follows."""

    MEAN = auto()
    SPREAD = auto()  # sigma=
    ZERO_SHARE = auto()  # zero_share=
    SHAPE = auto()  # none: it is the same in all rows


@dataclass(frozen=True)
class Parameter:
    """`symbol` is LaTeX. `rival_start` takes the place of `usual` in the search for other modes.

    A prior named `kind` reaches all parameters of that kind. For a mean, `usual` is a shift in residual sds.
    """

    name: str
    symbol: str
    link: Link
    role: Role = Role.MEAN
    usual: float = 0.0
    prior: DefaultPrior = ("normal", (0, 1))
    rival_start: float | None = None
    kind: str = ""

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
    aliases: tuple[str, ...] = ()  # its names in brms and R
    ordered: tuple[str, ...] = ()  # parameters whose values, at the predictors' means, must rise
    is_routine = True  # whether Compare tries it unasked
    has_trials = False
    has_intercept = True  # or else its own parameters take the intercept's place
    has_additive_errors = False  # whether `rough_mean` is the first parameter plus an error that is free of it
    has_sufficient_statistics = False  # whether `summarised` can do without the rows, given one spread for all
    couples_rows = False
    takes_known_errors = False
    has_rival_fits = False  # whether it can write some rows off to fit the others, which may give several modes

    def moments(self, y: Outcome, *parameters: Array) -> Arrays:
        """The mean and the variance, for the rows of `y`."""
        raise NotImplementedError

    def own_residual(self, y: Outcome, *parameters: Array) -> Array | None:
        """For a family without moments, the terms whose squares sum to chi-square."""
        return None

    def normal_errors(self, y: Outcome, *parameters: Array) -> Array | None:
        """The errors in sds, for a family in which they are exactly normal."""
        return None

    def chances(self, *parameters: Array) -> Array:
        """Of each category, along a new first axis, for a family of categories."""
        raise NotImplementedError

    def rough_mean(self, y: Outcome) -> Array:
        """For each row, a mean that fits it closely and that the link can take."""
        return y.values + 0.5 if self.support is Support.COUNT else y.values

    def rough_predictors(self, y: Outcome) -> list[Array]:
        """The data as rough values of each parameter that follows the main formula, on its link's scale."""
        return [self.link(self.rough_mean(y))]

    def summarised(self, y: Outcome, row_maps: Sequence[RowMap]) -> Likelihood | None:
        """The likelihood from sufficient statistics, where these predictors allow it."""
        return None

    def guesses(self, residuals: Array) -> list[list[Array]]:
        """For a family with several means, places to search from: a shift for each, and then its other parameters."""
        return []

    def for_outcome(self, y: Outcome, link: Link) -> "Family":
        """The family for this outcome, where its categories decide the parameters. It may take up the link itself."""
        return self

    @property
    def link(self) -> Link:
        return self.parameters[0].link

    @property
    def natural_link(self) -> Link:
        """The one on whose scale the density is written."""
        return self.link

    @property
    def links(self) -> tuple[Link, ...]:
        """Those on offer for the mean, the default first."""
        return LINKS_FROM[self.natural_link]

    @property
    def has_edge(self) -> bool:
        """Whether its link can give a mean that is impossible."""
        return self.link.lower < self.natural_link.lower or self.link.upper > self.natural_link.upper

    def has(self, role: Role) -> bool:
        return any(parameter.role is role for parameter in self.parameters)
