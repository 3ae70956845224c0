"""From weights to a value for each row, and back from a slope in the values to one in the weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from ppc_core.arrays import Array
from ppc_core.models import tall

PullBack = Callable[[Array], Array]  # takes a slope in a step's results to the slope in its inputs
# From each predictor's weights (data set, walker, weight) to the log likelihood and its gradient in each.
Likelihood = Callable[[Sequence[Array]], tuple[Array, list[Array]]]
DENSE_COLUMNS, FEW_COLUMNS = 100, 8


class RowMap(Protocol):
    def evaluate(self, weights: Array) -> tuple[Array, PullBack]: ...

    def rows(self, which: Array) -> "RowMap": ...

    def fingerprints(self) -> list[Array]:
        """Columns in which two rows agree only if they get the same value, whatever the weights."""


@dataclass(frozen=True)
class Linear:
    """base + matrix @ weights, with a row per observation, or one row for all. `matrix` may be sparse."""

    base: Array
    matrix: Any

    @classmethod
    def joined(cls, base: Array, parts: Sequence["Linear"]) -> "Linear":
        """Their sum, with their weights end to end."""
        base = base + sum(part.base for part in parts)
        matrices = [part.matrix for part in parts]
        full = [each for each in matrices if not sparse.issparse(each)]
        if len(full) == len(matrices):
            return cls(base, _stacked(full, len(base)))
        if sum(each.shape[1] for each in full) < FEW_COLUMNS:
            return cls(base, tall.side_by_side(matrices))
        is_full = np.concatenate([np.full(each.shape[1], not sparse.issparse(each)) for each in matrices])
        rest = [each if sparse.issparse(each) else sparse.csr_array(each.shape) for each in matrices]
        return PartlySparse(base, tall.side_by_side(rest), np.flatnonzero(is_full), _stacked(full, len(base)))

    @property
    def is_constant(self) -> bool:
        return len(self.base) == 1

    def __call__(self, weights: Array) -> Array:
        values = product(weights, self.matrix.T)
        values += self.base
        return values

    def evaluate(self, weights: Array) -> tuple[Array, PullBack]:
        if self.matrix.shape == (1, 1):  # as for one sigma, at every step
            return weights * self.matrix + self.base, lambda slope: slope.sum(axis=-1, keepdims=True) * self.matrix
        return self(weights), self.pull_back

    def pull_back(self, slope: Array) -> Array:
        return product(slope.sum(axis=-1, keepdims=True) if self.is_constant else slope, self.matrix)

    def rows(self, which: Array) -> "Linear":
        if self.is_constant:
            return self
        matrix = self.matrix[which]
        return Linear(
            self.base[which], np.asfortranarray(dense(matrix)) if matrix.shape[1] <= DENSE_COLUMNS else matrix
        )

    def gram(self) -> Array:
        return tall.gram(self.matrix)

    def fingerprints(self) -> list[Array]:
        """A random mix of a row's columns tells it from other rows without comparing each."""
        if self.is_constant:
            return []
        return [self(np.random.default_rng(0).standard_normal(self.matrix.shape[1]))]


@dataclass(frozen=True)
class PartlySparse(Linear):
    """The weights at `places` have their columns in `full`, since a dense product is ten times as fast."""

    places: Array
    full: Array

    def __call__(self, weights: Array) -> Array:
        return super().__call__(weights) + product(weights[..., self.places], self.full.T)

    def pull_back(self, slope: Array) -> Array:
        by_weights = super().pull_back(slope)
        by_weights[..., self.places] = product(slope, self.full)
        return by_weights

    def rows(self, which: Array) -> Linear:
        rest = super().rows(which)
        if sparse.issparse(rest.matrix):
            return PartlySparse(rest.base, rest.matrix, self.places, self.full[which])
        rest.matrix[:, self.places] = self.full[which]
        return rest

    def gram(self) -> Array:
        gram, cross = super().gram(), self.matrix.T @ self.full
        gram[:, self.places] += cross
        gram[self.places] += cross.T
        gram[np.ix_(self.places, self.places)] = tall.gram(self.full)
        return gram


def _stacked(matrices: Sequence[Array], rows: int) -> Array:
    return matrices[0] if len(matrices) == 1 else np.hstack([np.zeros((rows, 0)), *matrices])


def product(values: Array, matrix: Any) -> Array:
    """values @ matrix as one call, for a sparse matrix too."""
    if len(values) == 1 and isinstance(matrix, np.ndarray):
        return values @ matrix
    leading = values.shape[:-1]
    flat = values.reshape(prod(leading), values.shape[-1]) @ matrix
    return np.ascontiguousarray(flat).reshape(*leading, flat.shape[-1])


def dense(matrix: Any) -> Array:
    return matrix.toarray() if sparse.issparse(matrix) else matrix
