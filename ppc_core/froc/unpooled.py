"""The posterior where each value has a prior of its own: shared or separate thresholds."""

import numpy as np
from scipy.special import softmax

from ppc_core.arrays import Array
from ppc_core.froc.likelihood import Likelihood, unpack
from ppc_core.models.families.normal import Normal
from ppc_core.models.model import Parameters
from ppc_core.sampling.target import Target


def _reach(cuts: Array) -> Array:
    """(block, gap, cell): the share of each gap that lies below the anchor of ratings with these standard `cuts`.

    The anchor is an average of the thresholds, in which those amid the ratings weigh most.
    """
    weights = softmax(-(cuts**2), axis=0) if len(cuts) else cuts
    return np.cumsum(weights[:0:-1], axis=0)[::-1].swapaxes(0, 1)


class Unpooled:
    """The coordinates are a block's values, with two changes toward what the counts measure, which keep the posterior
    near a normal one where a level is empty: z₁ gives way to the false alarms' anchor, and μ to its distance from the
    hits' anchor, in units of σ."""

    def __init__(self, priors: Array, observed: Likelihood) -> None:
        self.means, self.sds = priors
        thresholds, cells = observed.thresholds, observed.cells
        self.first, self.log_gaps = slice(min(thresholds, 1)), slice(1, thresholds)  # either may be empty
        self.mu = slice(thresholds, thresholds + cells)
        self.log_sigma = slice(thresholds + cells, thresholds + 2 * cells)
        z, (mu, log_sigma, *_) = unpack(observed.start(), thresholds, cells)
        self.blocks = len(mu)
        self.alarms_reach = _reach(z)
        self.hits_reach = _reach((z - mu) / np.exp(log_sigma)) - self.alarms_reach  # from the false alarms' anchor

    def _anchors(self, position: Array) -> tuple[Array, Array]:
        """The gaps, and the hits' anchors. Positions are (..., block, walker, coordinate)."""
        gaps = np.exp(position[..., self.log_gaps])
        return gaps, position[..., self.first].sum(axis=-1, keepdims=True) + gaps @ self.hits_reach

    def values(self, position: Array) -> Array:
        values, (gaps, anchors) = position.copy(), self._anchors(position)
        values[..., self.first] -= gaps @ self.alarms_reach
        values[..., self.mu] = anchors + position[..., self.mu] * np.exp(position[..., self.log_sigma])
        return values

    def _position(self, values: Array) -> Array:
        position = values.copy()
        position[..., self.first] += np.exp(values[..., self.log_gaps]) @ self.alarms_reach
        position[..., self.mu] -= self._anchors(position)[1]
        position[..., self.mu] /= np.exp(values[..., self.log_sigma])
        return position

    def _by_dataset(self, values: Array) -> Array:
        return values.reshape(-1, self.blocks, *values.shape[1:])

    def draws(self, positions: Array) -> tuple[Array, Parameters]:
        """The values (draw, block, value), and no further parameters."""
        return self.values(positions.swapaxes(0, 1)).swapaxes(0, 1), {}

    def draw_prior(self, draws: int, rng: np.random.Generator) -> tuple[Array, Parameters]:
        return rng.normal(self.means, self.sds, (draws, self.blocks, len(self.means))), {}

    def target(self, likelihood: Likelihood) -> Target:
        prior, log_sds = Normal(), np.log(self.sds)

        def density(flat: Array) -> tuple[Array, Array]:
            position = self._by_dataset(flat)
            values, log_sigma = self.values(position).reshape(flat.shape), position[..., self.log_sigma]
            log_likelihood, by_likelihood = likelihood(values)
            log_prior, by_prior = prior.as_prior(values, self.means, log_sds)
            gradient = self._by_dataset(by_likelihood + by_prior)
            by_first, by_mu = gradient[..., self.first].sum(axis=-1, keepdims=True), gradient[..., self.mu]
            by_gaps = by_mu @ self.hits_reach.mT - by_first * self.alarms_reach.mT
            gradient[..., self.log_gaps] += by_gaps * np.exp(position[..., self.log_gaps])
            gradient[..., self.first] += by_mu.sum(axis=-1, keepdims=True)
            gradient[..., self.mu] *= np.exp(log_sigma)
            gradient[..., self.log_sigma] += 1 + gradient[..., self.mu] * position[..., self.mu]
            log_jacobian = flat[..., self.log_sigma].sum(axis=-1)
            return log_likelihood + log_prior.sum(axis=-1) + log_jacobian, gradient.reshape(flat.shape)

        start = likelihood.start()
        return Target(density, self._position(self._by_dataset(start[:, None])).reshape(start.shape))
