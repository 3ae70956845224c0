"""The modes of a posterior, each with a normal approximation and a weight."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from ppc_core.arrays import Array
from ppc_core.lazy import lazy
from ppc_core.sampling.approximation import Approximation
from ppc_core.sampling.target import Target

WEIGHT_THAT_MATTERS = 0.01
DEGREES = 4  # of the t densities that divide the space among the modes; their long tails make soft borders


@dataclass(frozen=True)
class Modes:
    """Arrays start (block, mode), the heaviest mode first. Blocks with fewer modes fill up with weightless ones.

    Near a mode, position = centre + local @ axes, where `local` is about standard normal.
    """

    centres: Array
    axes: Array
    weights: Array

    @property
    def count(self) -> int:
        return self.weights.shape[1]

    @property
    def heaviest(self) -> Approximation:
        return Approximation(self.centres[:, :1], self.axes[:, 0])

    @lazy
    def _inverses(self) -> Array:
        return np.linalg.inv(self.axes)

    @lazy
    def _log_volumes(self) -> Array:
        return np.linalg.slogdet(self.axes).logabsdet

    def position(self, local: Array, labels: Array) -> Array:
        """(block, walker, dimension), for walkers that each belong to the mode in `labels` (block, walker)."""
        return _chosen(self.centres[:, :, None] + local[:, None] @ self.axes, labels)

    def _claims(self, position: Array) -> tuple[Array, Array]:
        """The log of each mode's share of each position (block, mode, walker), and its gradient."""
        local = (position[:, None] - self.centres[:, :, None]) @ self._inverses
        power, spread = DEGREES + position.shape[-1], DEGREES + np.vecdot(local, local)
        with np.errstate(divide="ignore"):
            log_claims = (np.log(self.weights) - self._log_volumes)[..., None] - power / 2 * np.log(spread)
        gradients = -(power / spread)[..., None] * local @ self._inverses.mT
        log_shares = log_claims - logsumexp(log_claims, axis=1, keepdims=True)
        return log_shares, gradients - (np.exp(log_shares)[..., None] * gradients).sum(axis=1, keepdims=True)

    def located(self, position: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """Local coordinates and labels for these positions, each label drawn by the modes' shares there."""
        log_shares = self._claims(position)[0]
        labels = np.argmax(log_shares + rng.gumbel(size=log_shares.shape), axis=1)
        return _chosen((position[:, None] - self.centres[:, :, None]) @ self._inverses, labels), labels

    def label_density(self, position: Array, labels: Array) -> Array:
        """What `local_density` adds to the target's log density."""
        return _chosen(self._claims(position)[0] + self._log_volumes[..., None], labels)

    def local_density(self, target: Target, local: Array, labels: Array) -> tuple[Array, Array]:
        """The joint log density of a label and local coordinates. Summed over the labels, it is the target's."""
        position = self.position(local, labels)
        log_density, gradient = target.density(position)
        log_shares, share_gradients = self._claims(position)
        log_density = log_density + _chosen(log_shares + self._log_volumes[..., None], labels)
        gradient = gradient + _chosen(share_gradients, labels)
        return log_density, _chosen(gradient[:, None] @ self.axes.mT, labels)

    def unvisited(self, positions: Array) -> Array:
        """For each block, the weight of the modes that matter and that hold none of its (block, draw, dimension)."""
        nearest = self._claims(positions)[0].argmax(axis=1)
        visited = (nearest[:, None] == np.arange(self.count)[:, None]).any(axis=-1)
        return np.sum(self.weights, axis=1, where=~visited & (self.weights >= WEIGHT_THAT_MATTERS))


def _chosen(by_mode: Array, labels: Array) -> Array:
    """From (block, mode, walker, ...), each walker's own mode."""
    blocks, walkers = labels.shape
    by_mode = np.broadcast_to(by_mode, (*by_mode.shape[:2], walkers, *by_mode.shape[3:]))
    return by_mode[np.arange(blocks)[:, None], labels, np.arange(walkers)]
