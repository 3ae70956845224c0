"""Normal approximations to a posterior: the coordinates in which the Hamiltonian move travels."""

from dataclasses import dataclass

import numpy as np

from ppc_core.arrays import Array
from ppc_core.batches import slices
from ppc_core.progress import repeat_progress
from ppc_core.sampling.target import Target

NEWTON_STEPS = 60
STEP_LENGTHS = np.array([0, 2, 1, 0.5, 0.2, 0.05, 0.01, 1e-3, 1e-5])[:, None]
LONG_STEPS = 4  # the first of those
DIFFERENCE = 1e-4
POINTS_AT_ONCE = 100  # bounds the memory that a density takes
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
        repeat_progress()
        product = root.mT @ spread @ root
        repeat_progress()
        values, vectors = np.linalg.eigh(product)
        repeat_progress()
        axes = (vectors * np.maximum(values, 1e-12)[:, None] ** 0.25).mT @ np.linalg.inv(root)
        repeat_progress()
        centre = white.mean(axis=1, keepdims=True) + gradient.mean(axis=1, keepdims=True) @ axes.mT @ axes
        return Approximation(self.position(centre), axes @ self.axes)


def laplace(target: Target) -> Approximation:
    centres, axes, _ = climb(target, target.start[:, None])
    return Approximation(centres, axes[:, 0])


def climb(target: Target, starts: Array) -> tuple[Array, Array, Array]:
    """From each of `starts` (block, start, dimension), by Newton's method with a line search: a mode, axes of unit
    curvature there, and whether it found one.

    Where the search runs down a funnel and finds no peak, the start and its curvature serve instead.
    """
    blocks, count, dimension = starts.shape
    centres, going = starts.astype(float), np.arange(count)
    first_axes, slopes = _local_shape(target, centres, np.tile(np.eye(dimension), (blocks, count, 1, 1)))
    axes = first_axes.copy()
    for _ in range(NEWTON_STEPS):
        centres[:, going], moved = _line_search(target, centres[:, going], np.vecmat(slopes, axes)[:, going])
        going = going[moved.any(axis=0) & ~(np.vecdot(slopes, slopes)[:, going] < 0.05).all(axis=0)]
        if not len(going):
            break
        axes[:, going], slopes[:, going] = _local_shape(target, centres[:, going], axes[:, going])
    found = np.vecdot(slopes, slopes) < 1
    return np.where(found[..., None], centres, starts), np.where(found[..., None, None], axes, first_axes), found


def _line_search(target: Target, centres: Array, directions: Array) -> tuple[Array, Array]:
    """The best point along each direction, and whether it is a new one. Short steps are tried if long ones fail."""
    candidates = centres[:, :, None] + STEP_LENGTHS * directions[:, :, None]

    def values_at(points: Array) -> Array:
        found = target.log_density(points.reshape(len(points), -1, points.shape[-1]))
        return np.nan_to_num(found, nan=-np.inf).reshape(points.shape[:-1])

    values = values_at(candidates[:, :, :LONG_STEPS])
    if np.isin(values.argmax(axis=-1), (0, LONG_STEPS - 1)).any():
        values = np.concatenate([values, values_at(candidates[:, :, LONG_STEPS:])], axis=-1)
    best = values.argmax(axis=-1)[..., None]
    chosen = np.take_along_axis(candidates, best[..., None], axis=2)[:, :, 0]
    return np.where(best > 0, chosen, centres), best[..., 0] > 0


def _local_shape(target: Target, centres: Array, axes: Array) -> tuple[Array, Array]:
    """Axes of unit curvature at `centres` (block, start, dimension), and the slope along them.

    Differences along the previous axes stay accurate however narrow the posterior is.
    """
    blocks, count, dimension = centres.shape
    new_axes, slopes = np.empty(axes.shape), np.empty(centres.shape)
    for part in slices(count, POINTS_AT_ONCE // (dimension + 1)):
        centre, old = centres[:, part, None], axes[:, part]
        points = np.concatenate([centre, centre + DIFFERENCE * old], axis=2).reshape(blocks, -1, dimension)
        gradients = [target.density(points[:, some])[1] for some in slices(points.shape[1], POINTS_AT_ONCE)]
        gradient = np.concatenate(gradients, axis=1).reshape(blocks, -1, dimension + 1, dimension)
        changes = gradient[:, :, :1] - gradient[:, :, 1:]
        curvature = np.nan_to_num(changes @ old.mT / DIFFERENCE, posinf=0, neginf=0)
        repeat_progress()
        values, vectors = np.linalg.eigh((curvature + curvature.mT) / 2)
        repeat_progress()
        new_axes[:, part] = (vectors / np.sqrt(np.maximum(np.abs(values), 0.1))[:, :, None]).mT @ old
        slopes[:, part] = np.matvec(new_axes[:, part], gradient[:, :, 0])
    return new_axes, slopes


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
