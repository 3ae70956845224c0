"""The posterior where each value has a prior of its own: shared or separate thresholds."""

import numpy as np

from ppc_core.arrays import Array
from ppc_core.froc.anchors import Anchors
from ppc_core.froc.likelihood import Likelihood
from ppc_core.models.model import Parameters
from ppc_core.sampling.target import Target


class Unpooled:
    def __init__(self, priors: Array, observed: Likelihood) -> None:
        self.means, self.sds = priors
        self.coordinates = Anchors(observed)

    def _by_dataset(self, values: Array) -> Array:
        return values.reshape(-1, self.coordinates.blocks, *values.shape[1:])

    def draws(self, positions: Array) -> tuple[Array, Parameters]:
        """The values (draw, block, value), and no further parameters."""
        return self.coordinates.change(positions.swapaxes(0, 1)).values.swapaxes(0, 1), {}

    def draw_prior(self, draws: int, rng: np.random.Generator) -> tuple[Array, Parameters]:
        return rng.normal(self.means, self.sds, (draws, self.coordinates.blocks, len(self.means))), {}

    def _prior(self, values: Array) -> tuple[Array, Array]:
        standard = (values - self.means) / self.sds
        return -np.vecdot(standard, standard) / 2, -standard / self.sds

    def target(self, likelihood: Likelihood) -> Target:
        def density(position: Array) -> tuple[Array, Array]:
            change = self.coordinates.change(self._by_dataset(position))
            values = change.values.reshape(position.shape)
            log_likelihood, by_likelihood = likelihood(values)
            log_prior, by_prior = self._prior(values)
            log_jacobian = change.log_jacobian.reshape(log_prior.shape)
            gradient = change.pull_back(self._by_dataset(by_likelihood + by_prior))
            return log_likelihood + log_prior + log_jacobian, gradient.reshape(position.shape)

        start = likelihood.start()
        return Target(density, self.coordinates.position(self._by_dataset(start[:, None])).reshape(start.shape))
