"""Normal approximations to a posterior: the coordinates in which the Hamiltonian move travels."""

from dataclasses import dataclass

import numpy as np

from ppc_core.arrays import Array
from ppc_core.sampling.target import Target

NEWTON_STEPS = 60
STEP_LENGTHS = np.array([0, 2, 1, 0.5, 0.2, 0.05, 0.01, 1e-3, 1e-5])[:, None]
DIFFERENCE = 1e-4
FAR_BELOW, PULL, MOST_PULLS = 8, 0.6, 30  # of starting points: log density; the distance kept at each pull


@dataclass(frozen=True)
class Approximation:
    """position = centre + white @ axes, for each block, where `white` is standard normal."""

    centre: Array
    axes: Array

    def position(self, white: Array) -> Array:
        return self.centre + white @ self.axes

    def whiten(self, position: Array) -> Array:
        return (position - self.centre) @ np.linalg.inv(self.axes)

    def refined(self, white: Array, gradient: Array) -> "Approximation":
        """Improve on this with draws and their gradients, both in its own coordinates.

        The new covariance is the geometric mean of the draws' covariance and the inverse of the gradients'. It
        minimises the Fisher divergence, as in nutpie, and is exact for a normal posterior after few draws.
        """
        _, count, dimension = white.shape
        shrinkage = 0.5 * (dimension + 4) / count * np.eye(dimension)
        spread, curvature = (_covariance(values) + shrinkage for values in (white, gradient))
        root = np.linalg.cholesky(curvature)
        values, vectors = np.linalg.eigh(root.mT @ spread @ root)
        axes = (vectors * np.maximum(values, 1e-12)[:, None] ** 0.25).mT @ np.linalg.inv(root)
        centre = white.mean(axis=1, keepdims=True) + gradient.mean(axis=1, keepdims=True) @ axes.mT @ axes
        return Approximation(self.position(centre), axes @ self.axes)


def laplace(target: Target) -> Approximation:
    return climb(target)[0]


def climb(target: Target) -> tuple[Approximation, Array]:
    """The mode and its curvature, by Newton's method with a line search; and for each block, whether it found one.

    Where the search runs down a funnel and finds no peak, the start and its curvature serve instead.
    """
    blocks, dimension = target.start.shape
    centre = target.start[:, None]
    axes, slope = _local_shape(target, centre, np.tile(np.eye(dimension), (blocks, 1, 1)))
    first = Approximation(centre, axes)
    for _ in range(NEWTON_STEPS):
        candidates = centre + STEP_LENGTHS * (slope @ axes)
        best = np.argmax(np.nan_to_num(target.log_density(candidates), nan=-np.inf), axis=1)
        centre = np.where(best[:, None, None] > 0, candidates[np.arange(blocks), best][:, None], centre)
        if not best.any() or (np.vecdot(slope, slope) < 0.05).all():
            break
        axes, slope = _local_shape(target, centre, axes)
    found = (np.vecdot(slope, slope) < 1)[..., None]
    return Approximation(np.where(found, centre, first.centre), np.where(found, axes, first.axes)), found[:, 0, 0]


def _local_shape(target: Target, centre: Array, axes: Array) -> tuple[Array, Array]:
    """Axes of unit curvature at `centre`, and the slope along them.

    Differences along the previous axes stay accurate however narrow the posterior is.
    """
    _, gradient = target.density(np.concatenate([centre, centre + DIFFERENCE * axes], axis=1))
    curvature = np.nan_to_num((gradient[:, :1] - gradient[:, 1:]) @ axes.mT / DIFFERENCE, posinf=0, neginf=0)
    values, vectors = np.linalg.eigh((curvature + curvature.mT) / 2)
    axes = (vectors / np.sqrt(np.maximum(np.abs(values), 0.1))[:, None]).mT @ axes
    return axes, gradient[:, :1] @ axes.mT


def scatter(target: Target, approximation: Approximation, walkers: int, rng: np.random.Generator) -> Array:
    """Starting points drawn from the approximation, pulled inward where the posterior is far below it."""
    blocks, dimension = target.start.shape
    white = rng.standard_normal((blocks, walkers, dimension))
    peak = target.log_density(approximation.centre)
    for _ in range(MOST_PULLS):
        too_low = ~(target.log_density(approximation.position(white)) > peak - dimension - FAR_BELOW)
        if not too_low.any():
            break
        white[too_low] *= PULL
    return white


def _covariance(values: Array) -> Array:
    centered = values - values.mean(axis=1, keepdims=True)
    return centered.mT @ centered / values.shape[1]
