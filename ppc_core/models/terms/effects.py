"""Effects that share one sd, such as varying intercepts or the bends of a smooth."""

from collections.abc import Sequence

import numpy as np

from ppc_core.arrays import Array
from ppc_core.models.distribution import TINY
from ppc_core.models.model import Parameters
from ppc_core.models.priors import Subject
from ppc_core.models.terms.varying import Evaluation, VaryingTerm


class Effects(VaryingTerm):
    """effect ~ Normal(0, sd). The coordinates are the sd's score, and then one for each effect.

    That one is the effect's distance from a guess at its posterior mean, over a guess at its posterior sd,
    (1/sd² + information)^-½. That is the non-centred form for a group with little data and the centred form for one
    with much, so that neither funnels.
    """

    def _set_up(self, prefix: str, row_information: Array) -> None:
        self.information = row_information @ (self.varying.matrix * self.varying.matrix)
        self.evidence = self.information * self.estimates
        self.size, (self.name,) = 1 + len(self.information), self.names

    @property
    def sd(self) -> Subject:
        return self.subjects[0]

    def _widths(self, variance: Array) -> tuple[Array, Array]:
        """The guess at each posterior sd, and the share of that width's precision which is the prior's."""
        prior_share = 1 / (1 + self.information * variance)
        return np.sqrt(variance * prior_share), prior_share

    def start(self, estimates: Array | None = None) -> Array:
        estimates = self.estimates if estimates is None else estimates
        sd = np.maximum(np.sqrt(np.average(estimates**2, weights=self._trust)), self.least_sds)
        widths, prior_share = self._widths(sd * sd)
        return np.append(self.sd.link(sd), (1 - prior_share) * (estimates - self.estimates) / widths)

    @property
    def _trust(self) -> Array:
        """An estimate from next to no information must not set the starting sd."""
        return np.minimum(self.information, np.median(self.information)) + TINY

    def evaluate(self, coordinates: Array) -> Evaluation:
        flat, leading = coordinates.reshape(-1, self.size), coordinates.shape[:-1]
        scores = flat.T[:1]
        sd = self.sd_link.inverse(scores)
        of_sd, by_score = self.sd_prior(scores, sd)
        variance = np.square(sd.value).T
        widths, prior_share = self._widths(variance)
        means = widths * widths * self.evidence
        effects = means + widths * flat[:, 1:]
        shrinkage = effects / variance
        squares = np.vecdot(shrinkage, effects)

        def pull_back(slope: Array) -> Array:
            by_effects = slope.reshape(effects.shape) - shrinkage
            by_log_sd = np.vecdot(prior_share, by_effects * (effects + means) + 1) + squares - len(self.evidence)
            by_sd = by_score + by_log_sd * sd.slope / sd.value
            return np.concatenate([by_sd.T, by_effects * widths], axis=1).reshape(coordinates.shape)

        log_prior = of_sd + 0.5 * (np.log(prior_share).sum(axis=-1) - squares)
        return Evaluation(effects.reshape(*leading, -1), log_prior.reshape(leading), pull_back)

    def parameters(self, coordinates: Array) -> Parameters:
        sd = self.sd.link.inverse(coordinates[:, :1]).value
        widths = self._widths(sd * sd)[0]
        return {self.sd.name: sd[:, 0], self.name: widths * (widths * self.evidence + coordinates[:, 1:])}

    def covariance_root(self, parameters: Parameters) -> Array:
        return parameters[self.sd.name][None, None]

    def draw_prior(self, draws: int, rng: np.random.Generator) -> Parameters:
        sd = {self.sd.name: self.sd.prior.draw(rng, draws)}
        return sd | self._drawn(sd, rng)

    def draw_groups(self, parameters: Parameters, rng: np.random.Generator) -> Parameters:
        return self._drawn(parameters, rng) if self.groups else {}

    def _drawn(self, parameters: Parameters, rng: np.random.Generator) -> Parameters:
        sd = parameters[self.sd.name][:, None]
        return {self.name: sd * rng.standard_normal((len(sd), len(self.information)))}

    @property
    def labels(self) -> dict[str, Sequence[str]]:
        return self.groups or {self.name: self.design.names}
