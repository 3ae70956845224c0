"""From weights to a value for each row, and back from a slope in the values to one in the weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from ppc_core.arrays import Array

PullBack = Callable[[Array], Array]  # takes a slope in a step's results to the slope in its inputs
# From each predictor's weights (data set, walker, weight) to the log likelihood and its gradient in each.
Likelihood = Callable[[Sequence[Array]], tuple[Array, list[Array]]]
DENSE_COLUMNS = 100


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
        if any(map(sparse.issparse, matrices)):
            return cls(base, sparse.hstack(list(map(sparse.csr_array, matrices)), format="csr"))
        return cls(base, matrices[0] if len(parts) == 1 else np.hstack([np.zeros((len(base), 0)), *matrices]))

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
        return self(weights), self._pull_back

    def _pull_back(self, slope: Array) -> Array:
        return product(slope.sum(axis=-1, keepdims=True) if self.is_constant else slope, self.matrix)

    def rows(self, which: Array) -> "Linear":
        if self.is_constant:
            return self
        matrix = self.matrix[which]
        is_narrow = sparse.issparse(matrix) and matrix.shape[1] <= DENSE_COLUMNS
        return Linear(self.base[which], matrix.toarray() if is_narrow else matrix)

    def fingerprints(self) -> list[Array]:
        """A random mix of a row's columns tells it from other rows without comparing each."""
        if self.is_constant:
            return []
        return [self(np.random.default_rng(0).standard_normal(self.matrix.shape[1]))]


def product(values: Array, matrix: Any) -> Array:
    """values @ matrix as one call, for a sparse matrix too."""
    if len(values) == 1 and isinstance(matrix, np.ndarray):
        return values @ matrix
    leading = values.shape[:-1]
    flat = values.reshape(prod(leading), values.shape[-1]) @ matrix
    return np.ascontiguousarray(flat).reshape(*leading, flat.shape[-1])


def dense(matrix: Any) -> Array:
    return matrix.toarray() if sparse.issparse(matrix) else matrix
