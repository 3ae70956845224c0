"""Effects that share one sd, such as varying intercepts."""

from collections.abc import Sequence

import numpy as np

from ppc_core.arrays import Array
from ppc_core.models.linear import Linear
from ppc_core.models.links import ExponentialScore
from ppc_core.models.model import Parameters
from ppc_core.models.priors import Prior, Subject
from ppc_core.models.terms.term import Evaluation, Term
from ppc_core.models.terms.varying import Varying

LEAST_STARTING_SD = 0.1  # units


class Effects(Term):
    """effect ~ Normal(0, sd). The coordinates are the sd's score, and then one for each effect.

    That one is the effect over a guess at its posterior sd, (1/sd² + information)^-½: the non-centred form for a
    group with little data and the centred form for one with much, so that neither funnels.

    `row_information` is what each row tells about the predictor, and `estimates` are rough effects. `total_sd` is the
    predictor's spread, and `unit` a small step in it.
    """

    def __init__(
        self, varying: Varying, row_information: Array, estimates: Array, total_sd: float, unit: float
    ) -> None:
        self.varying, self.design, self.estimates = varying, varying.design, estimates
        self.name, self.least_sd = f"1|{varying.label}", LEAST_STARTING_SD * unit
        self.information = row_information @ (varying.matrix * varying.matrix)
        self.size = 1 + len(self.information)
        sd = f"sd({varying.label})"
        self.subjects = self.defaults = [
            Subject(sd, (sd,), Prior("exponential", (1 / total_sd,)), ExponentialScore(total_sd))
        ]

    @property
    def sd(self) -> Subject:
        return self.subjects[0]

    def _widths(self, sd: Array) -> tuple[Array, Array]:
        """effect / coordinate, and the share of that width's precision which is the prior's."""
        prior_share = 1 / (1 + self.information * (sd * sd))
        return sd * np.sqrt(prior_share), prior_share

    def start(self, estimates: Array | None = None) -> Array:
        """Each effect at its estimate, shrunken."""
        estimates = self.estimates if estimates is None else estimates
        sd = np.array([max(estimates.std(), self.least_sd)])
        widths, prior_share = self._widths(sd)
        return np.append(self.sd.link(sd), (1 - prior_share) * estimates / widths)

    def evaluate(self, coordinates: Array) -> Evaluation:
        sd, standard = self.sd.link.inverse(coordinates[..., :1]), coordinates[..., 1:]
        of_sd, by_score = self.sd.log_density(sd)
        widths, prior_share = self._widths(sd.value)
        shrinkage = prior_share * standard
        squares = shrinkage * standard  # (effect / sd)²

        def pull_back(slope: Array) -> Array:
            by_standard = slope * widths
            by_log_sd = np.vecdot(by_standard, shrinkage) + np.vecdot(1 - prior_share, squares - 1)
            return np.concatenate([by_score + by_log_sd[..., None] * sd.slope / sd.value, by_standard - shrinkage], -1)

        log_prior = of_sd[..., 0] + 0.5 * (np.log(prior_share) - squares).sum(axis=-1)
        return Evaluation(widths * standard, log_prior, pull_back)

    def linear(self, columns: Array) -> Linear:
        matrix = self.varying.matrix if columns is self.design.values else self.varying.matrix_for(columns)
        return Linear(np.zeros(len(columns)), matrix)

    def parameters(self, coordinates: Array) -> Parameters:
        sd = self.sd.link.inverse(coordinates[:, :1]).value
        return {self.sd.name: sd[:, 0], self.name: self._widths(sd)[0] * coordinates[:, 1:]}

    def contribution(self, parameters: Parameters, columns: Array) -> Array:
        return self.varying.contribution([parameters[self.name]], columns)

    def draw_prior(self, draws: int, rng: np.random.Generator) -> Parameters:
        sd = {self.sd.name: self.sd.prior.draw(rng, draws)}
        return sd | self.draw_groups(sd, rng)

    def draw_groups(self, parameters: Parameters, rng: np.random.Generator) -> Parameters:
        sd = parameters[self.sd.name][:, None]
        return {self.name: sd * rng.standard_normal((len(sd), len(self.information)))}

    @property
    def groups(self) -> dict[str, Sequence[str]]:
        return {self.name: self.varying.groups.levels}
