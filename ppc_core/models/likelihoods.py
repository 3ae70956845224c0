"""Log likelihoods of a regression and their gradients, for (data set, walker) at once."""

from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from scipy import sparse

from ppc_core.arrays import Array
from ppc_core.models.families import Family, Outcome

ROWS_AT_ONCE = 512  # keeps the temporaries in the processor's cache
DENSE_COLUMNS = 100


@dataclass(frozen=True)
class Linear:
    """base + matrix @ coefficients, with a row per observation, or one row for all. `matrix` may be sparse."""

    base: Array
    matrix: Any

    def __call__(self, coefficients: Array) -> Array:
        values = _product(coefficients, self.matrix.T)
        values += self.base
        return values

    def pull_back(self, slope: Array) -> Array:
        """A slope in the values as a slope in the coefficients."""
        return _product(slope if len(self.base) > 1 else slope.sum(axis=-1, keepdims=True), self.matrix)

    def rows(self, which: Array | slice) -> "Linear":
        if len(self.base) == 1:
            return self
        matrix = self.matrix[which]
        small = sparse.issparse(matrix) and matrix.shape[1] <= DENSE_COLUMNS
        return Linear(self.base[which], matrix.toarray() if small else matrix)


def _product(values: Array, matrix: Any) -> Array:
    leading = values.shape[:-1]
    flat = values.reshape(prod(leading), values.shape[-1]) @ matrix
    return np.ascontiguousarray(flat).reshape(*leading, -1)


class RowLikelihood:
    """Any family. `linears` give eta and then each unconstrained extra; coefficients come in the same order."""

    def __init__(self, family: Family, datasets: Array, trials: Array, linears: list[Linear]) -> None:
        self.family = family
        rows, repeats = _distinct_rows(datasets, trials, linears)
        self.parts = []
        for start in range(0, len(rows), ROWS_AT_ONCE):
            which = rows[start : start + ROWS_AT_ONCE]
            outcome = Outcome(datasets[:, None, which].copy(), trials[which])
            weights = repeats[start : start + ROWS_AT_ONCE]
            self.parts.append((outcome, [linear.rows(which) for linear in linears], weights))
        self.merged = len(rows) < len(trials)

    def __call__(self, coefficients: list[Array]) -> tuple[Array, list[Array]]:
        height = np.zeros(coefficients[0].shape[:-1])
        gradients = [np.zeros(part.shape) for part in coefficients]
        for outcome, linears, weights in self.parts:
            eta, *extras = (linear(part) for linear, part in zip(linears, coefficients, strict=True))
            value, *slopes = self.family.kernel(outcome, eta, *self.family.constrain(extras))
            height += value @ weights
            for gradient, linear, slope in zip(gradients, linears, slopes, strict=True):
                gradient += linear.pull_back(slope * weights if self.merged else slope)
        return height, gradients


def _distinct_rows(datasets: Array, trials: Array, linears: list[Linear]) -> tuple[Array, Array]:
    """One row of each set of identical ones, and how often it occurs; all rows where that would save little."""
    rng = np.random.default_rng(0)
    # A random mix of a row's coefficients tells it from other rows without comparing every column.
    mixes = [linear(rng.standard_normal(linear.matrix.shape[1])) for linear in linears if len(linear.base) > 1]
    keys = np.column_stack([*datasets, trials, *mixes])
    _, rows, repeats = np.unique(keys, axis=0, return_index=True, return_counts=True)
    if len(rows) > 0.8 * len(trials):
        return np.arange(len(trials)), np.ones(len(trials))
    return rows, repeats.astype(float)


class GaussianLikelihood:
    """Normal errors with one sigma, from sufficient statistics: a step costs the same for any number of rows."""

    def __init__(self, family: Family, datasets: Array, trials: Array, linears: list[Linear]) -> None:
        mean, self.log_sigma = linears
        residuals = family.on_link_scale(Outcome(datasets)) - mean.base
        gram = mean.matrix.T @ mean.matrix
        self.gram = gram.toarray() if sparse.issparse(gram) else gram
        self.cross = (residuals @ mean.matrix)[:, None]
        self.squares = np.vecdot(residuals, residuals)[:, None]
        self.rows = datasets.shape[1]

    def __call__(self, coefficients: list[Array]) -> tuple[Array, list[Array]]:
        slopes, log_sigma = coefficients[0], coefficients[1][..., 0] + self.log_sigma.base
        pull = self.cross - slopes @ self.gram
        precision = np.exp(-2 * log_sigma)
        misfit = precision * (self.squares - np.vecdot(slopes, self.cross + pull))
        return -0.5 * misfit - self.rows * log_sigma, [pull * precision[..., None], (misfit - self.rows)[..., None]]
