"""Coordinates for a block's values, which keep the posterior near a normal one where a level is empty."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ppc_core.arrays import Array
from ppc_core.froc.likelihood import Likelihood, unpack


class Change(NamedTuple):
    """`pull_back` turns a gradient in the values into that in the coordinates, and adds the log Jacobian's."""

    values: Array
    log_jacobian: Array
    pull_back: Callable[[Array], Array]


def _reach(cuts: Array) -> Array:
    """(block, gap, cell): the share of each gap that lies below the anchor of ratings with these standard `cuts`.

    The anchor is an average of the thresholds, in which those amid the ratings weigh most.
    """
    weights = softmax(-(cuts**2), axis=0) if len(cuts) else cuts
    return np.cumsum(weights[:0:-1], axis=0)[::-1].swapaxes(0, 1)


class Anchors:
    """Two changes toward what the counts measure: z₁ gives way to the false alarms' anchor, and μ to its distance
    from the hits' anchor, in units of σ. Arrays are (..., block, walker, value)."""

    def __init__(self, observed: Likelihood) -> None:
        thresholds, cells = observed.thresholds, observed.cells
        self.first, self.log_gaps = slice(min(thresholds, 1)), slice(1, thresholds)  # either may be empty
        self.mu = slice(thresholds, thresholds + cells)
        self.log_sigma = slice(thresholds + cells, thresholds + 2 * cells)
        z, (mu, log_sigma, *_) = unpack(observed.start(), thresholds, cells)
        self.blocks = len(mu)
        self.alarms_reach = _reach(z)
        self.hits_reach = _reach((z - mu) / np.exp(log_sigma)) - self.alarms_reach  # from the false alarms' anchor

    def _hits_anchors(self, position: Array, gaps: Array) -> Array:
        return position[..., self.first].sum(axis=-1, keepdims=True) + gaps @ self.hits_reach

    def change(self, position: Array) -> Change:
        gaps, sigma = np.exp(position[..., self.log_gaps]), np.exp(position[..., self.log_sigma])
        values, distance = position.copy(), position[..., self.mu] * sigma
        values[..., self.first] -= gaps @ self.alarms_reach
        values[..., self.mu] = self._hits_anchors(position, gaps) + distance

        def pull_back(by_values: Array) -> Array:
            by_first, by_mu = by_values[..., self.first].sum(axis=-1, keepdims=True), by_values[..., self.mu]
            gradient = by_values.copy()
            gradient[..., self.first] += by_mu.sum(axis=-1, keepdims=True)
            gradient[..., self.log_gaps] += gaps * (by_mu @ self.hits_reach.mT - by_first * self.alarms_reach.mT)
            gradient[..., self.mu] *= sigma
            gradient[..., self.log_sigma] += by_mu * distance + 1
            return gradient

        return Change(values, position[..., self.log_sigma].sum(axis=-1), pull_back)

    def position(self, values: Array) -> Array:
        position, gaps = values.copy(), np.exp(values[..., self.log_gaps])
        position[..., self.first] += gaps @ self.alarms_reach
        position[..., self.mu] -= self._hits_anchors(position, gaps)
        position[..., self.mu] /= np.exp(values[..., self.log_sigma])
        return position
