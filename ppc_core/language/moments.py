"""The central moments of many data sets, each computed once for all the statistics that need it."""

import numpy as np

from ppc_core.arrays import Array
from ppc_core.lazy import lazy


def mean(values: Array) -> Array:
    return values.sum(axis=-1, keepdims=True) / values.shape[-1]


def center(values: Array) -> Array:
    return values - mean(values)


def dot(first: Array, second: Array) -> Array:
    return np.vecdot(first, second)[..., None]


class Moments:
    """Of `values` (data set, observation). Each has the shape (data set, 1)."""

    def __init__(self, values: Array) -> None:
        self.centered, self.shape, self.n = center(values), values.shape, values.shape[-1]
        self.sum_of_squares = dot(self.centered, self.centered)

    @property
    def variance(self) -> Array:
        return self.sum_of_squares / (self.n - 1)

    @lazy
    def _squares(self) -> Array:
        return self.centered * self.centered

    @lazy
    def skewness(self) -> Array:
        return dot(self._squares, self.centered) / self.n / (self.sum_of_squares / self.n) ** 1.5

    @lazy
    def kurtosis(self) -> Array:
        """3 for a normal."""
        return dot(self._squares, self._squares) / self.n / (self.sum_of_squares / self.n) ** 2
