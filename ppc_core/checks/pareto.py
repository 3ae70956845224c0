"""Pareto tails and Pareto-smoothed importance sampling (Vehtari, Simpson, Gelman, Yao and Gabry 2024).

All rows are fitted at once, several times faster than arviz-stats, with which the tests compare the results.
"""

import numpy as np
from scipy.special import softmax

from ppc_core.arrays import Array


def tail_length(draws: int) -> int:
    return int(np.ceil(min(0.2 * draws, 3 * np.sqrt(draws))))


def reliable_k(draws: int) -> float:
    """The tail index above which an average of so many draws cannot be trusted."""
    return min(1 - 1 / np.log10(max(draws, 11)), 0.7)


def fit_tail(excesses: Array) -> tuple[Array, Array]:
    """Shape k and scale of a generalised Pareto for each sorted row, by Zhang and Stephens' (2009) estimate."""
    count = excesses.shape[-1]
    points = 30 + int(np.sqrt(count))
    steps = 1 - np.sqrt(points / (np.arange(points) + 0.5))
    with np.errstate(all="ignore"):
        grid = 1 / excesses[:, -1:] + steps / (3 * excesses[:, [int(count / 4 + 0.5) - 1]])
        shapes = np.column_stack([np.log(1 - rate[:, None] * excesses).mean(axis=-1) for rate in grid.T])
        rate = np.vecdot(grid, softmax(count * (np.log(-grid / shapes) - shapes - 1), axis=-1))
        shape = np.log1p(-rate[:, None] * excesses).mean(axis=-1)
        return (count * shape + 5) / (count + 10), -shape / rate


def tail_index(values: Array) -> float:
    """k of the upper tail. The mean exists for k < 1, and is hard to estimate beyond 0.7."""
    top = np.sort(values)[-tail_length(len(values)) - 1 :]
    return float(np.nan_to_num(fit_tail(top[None, 1:] - top[0])[0][0], nan=np.inf))


def smoothed_weights(log_ratios: Array) -> tuple[Array, Array]:
    """Importance weights (row, draw) that sum to 1 in each row, and each row's k."""
    count = tail_length(log_ratios.shape[-1])
    weights = np.exp(log_ratios - log_ratios.max(axis=-1, keepdims=True))
    rows = np.arange(len(weights))[:, None]
    top = np.argpartition(weights, -count - 1)[:, -count - 1 :]
    top = top[rows, np.argsort(weights[rows, top])]
    cutoff, tail = weights[rows, top[:, :1]], weights[rows, top[:, 1:]]
    shape, scale = (values[:, None] for values in fit_tail(tail - cutoff))
    with np.errstate(all="ignore"):
        smoothed = cutoff + scale * np.expm1(-shape * np.log1p(-(np.arange(count) + 0.5) / count)) / shape
    weights[rows, top[:, 1:]] = np.where(np.isfinite(smoothed), np.minimum(smoothed, 1), tail)
    # Equal weights have no tail to fit, and need none.
    unfitted = np.where(cutoff[:, 0] > 0.99, 0, np.inf)
    return weights / weights.sum(axis=-1, keepdims=True), np.where(np.isnan(shape[:, 0]), unfitted, shape[:, 0])
