"""Bounds on a posterior's coordinates, from bounded priors and from parameters that must be in order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.models.links import Between, Inverse
from ppc_core.sampling.target import Density

MARGIN = 0.1  # of a unit step: how far inside its bounds a start lies
OUT_OF_REACH = 1e7  # unit steps; a further bound would only cost precision


class Bound(NamedTuple):
    """The value `shift + coordinates @ direction` lies from `lower` to `upper`."""

    shift: float
    direction: Array
    lower: float
    upper: float


class Bounds:
    """Takes free positions to coordinates that respect the bounds, changing them along the bounds' directions alone.

    Near `anchor` it is the identity. So a bound far from the posterior costs nothing, and one close to it is approached
    smoothly, as by a log or logit transform.
    """

    def __init__(self, bounds: Sequence[Bound], anchor: Array) -> None:
        self.shifts = np.array([bound.shift for bound in bounds])
        self.directions = np.array([bound.direction for bound in bounds])
        steps = np.linalg.norm(self.directions, axis=1)
        if np.linalg.matrix_rank(self.directions / steps[:, None]) < len(bounds):
            raise InputError(
                "Parameters that must be in order cannot all have bounded priors too. Remove those bounds."
            )
        self.moves = np.linalg.pinv(self.directions / steps[:, None]).T / steps[:, None]  # each changes one value by 1
        values = self._values(anchor)
        lower, upper = np.array([bound[2:] for bound in bounds]).T
        lower[lower < values - OUT_OF_REACH * steps], upper[upper > values + OUT_OF_REACH * steps] = -np.inf, np.inf
        margins = MARGIN * np.minimum(steps, upper - lower)
        self.inside = lower + margins, upper - margins
        kinds = np.isfinite(lower) + 2 * np.isfinite(upper)
        self.links = [(own, Between(lower[own], upper[own])) for own in kinds == np.unique(kinds)[:, None]]
        self.anchors = np.clip(values, *self.inside)
        self.origins = self._linked(self.anchors)
        self.rates = 1 / self._inverse(self.origins).slope

    def _values(self, position: Array) -> Array:
        return self.shifts + position @ self.directions.T

    def _linked(self, values: Array) -> Array:
        linked = np.empty(values.shape)
        for own, link in self.links:
            linked[..., own] = link(values[..., own])
        return linked

    def _inverse(self, linked: Array) -> Inverse:
        if len(self.links) == 1:
            return self.links[0][1].inverse(linked)
        parts = np.empty((len(Inverse._fields), *linked.shape))
        for own, link in self.links:
            for part, values in zip(parts, link.inverse(linked[..., own]), strict=True):
                part[..., own] = values
        return Inverse(*parts)

    def _bounded(self, position: Array) -> tuple[Array, Inverse]:
        free = self._values(position)
        bounded = self._inverse(self.origins + (free - self.anchors) * self.rates)
        return position + (bounded.value - free) @ self.moves, bounded

    def coordinates(self, position: Array) -> Array:
        return self._bounded(position)[0]

    def position(self, coordinates: Array) -> Array:
        """The free position of these coordinates, or of the nearest that lie well inside the bounds."""
        values = self._values(coordinates)
        free = self.anchors + (self._linked(np.clip(values, *self.inside)) - self.origins) / self.rates
        return coordinates + (free - values) @ self.moves

    def density(self, of_coordinates: Density) -> Density:
        def density(position: Array) -> tuple[Array, Array]:
            coordinates, bounded = self._bounded(position)
            log_density, gradient = of_coordinates(coordinates)
            by_values = gradient @ self.moves.T
            by_free = (by_values * bounded.slope + bounded.jacobian_slope) * self.rates
            log_jacobian = np.sum(bounded.log_jacobian, axis=-1)
            return log_density + log_jacobian, gradient + (by_free - by_values) @ self.directions

        return density
