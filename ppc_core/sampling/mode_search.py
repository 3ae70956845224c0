"""Finding a posterior's modes from several starts, and weighing them."""

from dataclasses import dataclass

import emcee
import numpy as np
from scipy.special import softmax

from ppc_core.arrays import Array
from ppc_core.sampling.approximation import Approximation, climb, laplace, scatter
from ppc_core.sampling.hamiltonian import HamiltonianMove
from ppc_core.sampling.modes import Modes
from ppc_core.sampling.target import Target

SAME_MODE = 2.0  # sds between two centres, and more in many dimensions
LEAST_WEIGHT = 1e-4  # lighter modes are dropped; the margin allows for the error of a weight
NARROWEST = 1e-9  # a narrower peak is rounding noise at the bottom of a spike, as tied values make one
NARROWEST_START = 1e-5
PROMISING = 10  # how far a start's log weight may lie below the best, and more in many dimensions
PILOTS, PILOT_WALKERS, PILOT_WINDOWS = 3, 24, (6, 10, 16, 16)


@dataclass(frozen=True)
class Candidates:
    """Arrays start (block, candidate). A log weight of −∞ rules one out."""

    centres: Array
    axes: Array
    log_weights: Array

    def chosen(self, order: Array) -> "Candidates":
        block = np.arange(len(order))[:, None]
        return Candidates(self.centres[block, order], self.axes[block, order], self.log_weights[block, order])

    def only(self, kept: Array) -> "Candidates":
        return Candidates(
            self.centres, self.axes, np.where(kept & np.isfinite(self.log_weights), self.log_weights, -np.inf)
        )

    def distinct(self) -> "Candidates":
        """Of those that lie close together, the first."""
        kept, near = np.isfinite(self.log_weights), SAME_MODE + np.sqrt(self.centres.shape[-1]) / 2
        inverses = np.linalg.pinv(self.axes)
        for at in range(1, kept.shape[1]):
            apart = (self.centres[:, at, None, None] - self.centres[:, :at, None]) @ inverses[:, :at]
            kept[:, at] &= ~(kept[:, :at] & (np.linalg.norm(apart[:, :, 0], axis=-1) < near)).any(axis=1)
        return self.only(kept)

    @property
    def widths(self) -> Array:
        """Of the narrowest axis."""
        return np.linalg.norm(self.axes, axis=-1).min(axis=-1)


def find_modes(target: Target) -> Modes:
    blocks, dimension = target.start.shape
    if target.other_starts is None:
        only = laplace(target)
        return Modes(only.centre, only.axes[:, None], np.ones((blocks, 1)))
    starts = np.concatenate([target.start[:, None], target.other_starts], axis=1)
    centres, axes, on_peak = climb(target, starts)
    found = Candidates(centres, axes, target.log_density(centres) + np.linalg.slogdet(axes).logabsdet)
    found = found.only(found.widths > np.where(on_peak, NARROWEST, NARROWEST_START))
    # With group effects, a mode may have no peak for Newton's method to end on. Then only sampling can weigh it.
    best = found.log_weights.max(axis=1, keepdims=True)
    promising = ~on_peak & (found.log_weights > best - PROMISING - dimension / 2)
    if promising[:, 1:].any():
        return _weighed(_piloted(target, found.only(on_peak | promising).distinct()).distinct())
    return _weighed(found.only(on_peak).distinct())


def _piloted(target: Target, found: Candidates) -> Candidates:
    """The first candidate and the best others, each with the approximation and the weight of a short run from it."""
    ranks = np.argsort(-found.log_weights[:, 1:], axis=1, kind="stable")[:, : PILOTS - 1] + 1
    ranks = np.where(np.isfinite(found.chosen(ranks).log_weights), ranks, 0)
    found = found.chosen(np.pad(ranks, ((0, 0), (1, 0))))
    shape, dimension = found.log_weights.shape, found.centres.shape[-1]
    each, rng = _from_each(target, found.centres), np.random.default_rng(0)
    start = Approximation(each.start[:, None], found.axes.reshape(-1, dimension, dimension))
    move = HamiltonianMove(each, start, scatter(each, start, PILOT_WALKERS, rng), rng)
    state = emcee.State(move.state()[0])
    for window in PILOT_WINDOWS:
        for _ in range(window):
            state, accepted = move.propose(None, state)
            move.tune(state, accepted)
        state = move.end_window(refine=True)
    centres, axes = move.approximation.centre, move.approximation.axes
    log_weights = move.log_ratios.mean(axis=1) + np.linalg.slogdet(axes).logabsdet
    piloted = Candidates(centres.reshape(*shape, -1), axes.reshape(found.axes.shape), log_weights.reshape(shape))
    return piloted.only(piloted.widths > NARROWEST)


def _weighed(found: Candidates) -> Modes:
    log_weights = found.log_weights.copy()
    log_weights[np.isinf(log_weights).all(axis=1), 0] = 0  # where all are ruled out, the first must serve
    weights = softmax(log_weights, axis=1)
    weights[weights < LEAST_WEIGHT] = 0
    order = np.argsort(-weights, axis=1, kind="stable")[:, : np.count_nonzero(weights, axis=1).max()]
    weights = np.take_along_axis(weights, order, axis=1)
    found = found.chosen(np.where(weights > 0, order, order[:, :1]))  # the fillers need usable axes
    axes = found.axes
    if order.shape[1] > 1:
        # Triangular axes point alike in all modes, so the same local coordinates mean a like place in each.
        axes = np.linalg.qr(axes)[1]
        axes *= np.sign(np.diagonal(axes, axis1=-2, axis2=-1))[..., None]
    return Modes(found.centres, axes, weights / weights.sum(axis=1, keepdims=True))


def _from_each(target: Target, starts: Array) -> Target:
    """The target with a block for each of `starts` (block, start, dimension)."""
    blocks, _, dimension = starts.shape

    def density(position: Array) -> tuple[Array, Array]:
        values, gradient = target.density(position.reshape(blocks, -1, dimension))
        return values.reshape(position.shape[:2]), gradient.reshape(position.shape)

    def log_density(position: Array) -> Array:
        return target.log_density(position.reshape(blocks, -1, dimension)).reshape(position.shape[:2])

    return Target(density, starts.reshape(-1, dimension), plain_density=log_density)
