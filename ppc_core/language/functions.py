"""The functions that an expression may call. Each works on arrays (data set, observation), all data sets at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.language.categories import Categories


@dataclass(frozen=True)
class Function:
    """`arguments` says what each one must be: "numbers", a "constant", or the result of another function.

    Naming "sort" or "center" there lets several statistics share that work.
    """

    apply: Callable[..., Any]
    arguments: tuple[str, ...] = ("numbers",)
    optional: int = 0


def mean(values: Array) -> Array:
    return values.sum(axis=-1, keepdims=True) / values.shape[-1]


def dot(first: Array, second: Array) -> Array:
    return np.vecdot(first, second)[..., None]


def variance(centered: Array) -> Array:
    return dot(centered, centered) / (centered.shape[-1] - 1)


def quantile(ordered: Array, probability: float) -> Array:
    """Linear interpolation between order statistics, the default of R and NumPy."""
    if not 0 <= probability <= 1:
        raise InputError(f"A quantile's probability lies between 0 and 1, not {probability:g}.")
    below, weight = divmod(probability * (ordered.shape[-1] - 1), 1)
    low = ordered[..., [int(below)]]
    value = low + weight * (ordered[..., [int(below) + 1]] - low) if weight else low
    return np.where(np.isnan(ordered[..., -1:]), np.nan, value)


def skewness(centered: Array) -> Array:
    squares = centered * centered
    return dot(squares, centered) / centered.shape[-1] / mean(squares) ** 1.5


def kurtosis(centered: Array) -> Array:
    squares = centered * centered
    return dot(squares, squares) / centered.shape[-1] / mean(squares) ** 2 - 3


def correlation(first: Array, second: Array) -> Array:
    return dot(first, second) / np.sqrt(dot(first, first)) / np.sqrt(dot(second, second))


def autocorrelation(centered: Array, lag: float = 1) -> Array:
    if not 1 <= lag < centered.shape[-1] or lag % 1:
        raise InputError(f"The lag must be a whole number from 1 to {centered.shape[-1] - 1}, not {lag:g}.")
    return dot(centered[..., int(lag) :], centered[..., : -int(lag)]) / dot(centered, centered)


def changes(values: Array) -> Array:
    return values[..., 1:] != values[..., :-1]


def longest_run(values: Array) -> Array:
    position = np.arange(1, values.shape[-1], dtype=np.int32)
    run_start = np.maximum.accumulate(position * changes(values), axis=-1)
    return 1.0 + (position - run_start).max(axis=-1, keepdims=True, initial=0)


def group_sds(values: Array, groups: Categories) -> Array:
    deviations = values - groups.means(values)[..., groups.codes]
    variances = groups.means(deviations**2) * groups.sizes / (groups.sizes - 1)
    return np.sqrt(variances[..., groups.sizes > 1])


def between_share(centered: Array, groups: Categories) -> Array:
    """The share of the variance that lies between groups. Large groups weigh more, as in an analysis of variance."""
    means = groups.means(centered)
    return dot(means, means * groups.sizes) / dot(centered, centered)


SORTED, CENTERED, GROUPED = ("sort",), ("center",), ("numbers", "factor")
FUNCTIONS: dict[str, Function] = {
    "mean": Function(mean),
    "median": Function(lambda x: quantile(x, 0.5), SORTED),
    "sd": Function(lambda x: np.sqrt(variance(x)), CENTERED),
    "var": Function(variance, CENTERED),
    "min": Function(lambda x: x.min(axis=-1, keepdims=True)),
    "max": Function(lambda x: x.max(axis=-1, keepdims=True)),
    "range": Function(lambda x: np.ptp(x, axis=-1, keepdims=True)),
    "IQR": Function(lambda x: quantile(x, 0.75) - quantile(x, 0.25), SORTED),
    "quantile": Function(quantile, ("sort", "constant")),
    "skewness": Function(skewness, CENTERED),
    "kurtosis": Function(kurtosis, CENTERED),
    "sum": Function(lambda x: x.sum(axis=-1, keepdims=True)),
    "length": Function(lambda x: np.full((1, 1), float(x.shape[-1]))),
    "cor": Function(correlation, ("center", "center")),
    "autocorrelation": Function(autocorrelation, ("center", "constant"), optional=1),
    "switches": Function(lambda x: changes(x).sum(axis=-1, keepdims=True)),
    "longest_run": Function(longest_run),
    "group_means": Function(lambda x, groups: groups.means(x), GROUPED),
    "group_sds": Function(group_sds, GROUPED),
    "between_share": Function(between_share, ("center", "factor")),
    "sort": Function(np.sort),
    "diff": Function(np.diff),
    "center": Function(lambda x: x - mean(x)),
    "scale": Function(lambda x: x / np.sqrt(variance(x)), CENTERED),
    "I": Function(lambda x: x),
    **{
        name: Function(getattr(np, name))
        for name in ("abs", "sqrt", "exp", "log", "log2", "log10", "log1p", "sin", "cos", "round", "floor")
    },
}
