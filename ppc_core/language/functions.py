"""The functions that an expression may call. Each works on arrays (data set, observation), all data sets at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.language.categories import Categories
from ppc_core.language.moments import Moments, center, dot, mean

NO_SPREAD = 1e-20  # of a group's variance, as a share of the largest: it is only rounding


@dataclass(frozen=True)
class Function:
    """`arguments` says what each one must be: "numbers", a "constant", their "moments", or the result of another
    function. Naming "sort" or "moments" there lets several statistics share that work.
    """

    apply: Callable[..., Any]
    arguments: tuple[str, ...] = ("numbers",)
    optional: int = 0
    names: tuple[str, ...] = ("x",)
    is_elementwise: bool = False


def quantile(ordered: Array, probability: float) -> Array:
    """Linear interpolation between order statistics, the default of R and NumPy."""
    if not 0 <= probability <= 1:
        raise InputError(f"A quantile's probability lies between 0 and 1, not {probability:g}.")
    below, weight = divmod(probability * (ordered.shape[-1] - 1), 1)
    low = ordered[..., [int(below)]]
    value = low + weight * (ordered[..., [int(below) + 1]] - low) if weight else low
    return np.where(np.isnan(ordered[..., -1:]), np.nan, value)


def correlation(x: Moments, y: Moments) -> Array:
    return dot(x.centered, y.centered) / np.sqrt(x.sum_of_squares) / np.sqrt(y.sum_of_squares)


def autocorrelation(x: Moments, lag: float = 1) -> Array:
    if not 1 <= lag < x.n or lag % 1:
        raise InputError(f"The lag must be a whole number from 1 to {x.n - 1}, not {lag:g}.")
    return dot(x.centered[..., int(lag) :], x.centered[..., : -int(lag)]) / x.sum_of_squares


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


def between_share(x: Moments, groups: Categories) -> Array:
    """The share of the variance that lies between groups. Large groups weigh more, as in an analysis of variance."""
    means = groups.means(x.centered)
    return dot(means, means * groups.sizes) / x.sum_of_squares


def bimodality(x: Moments) -> Array:
    """1 / (kurtosis − skewness²), with plain kurtosis: ⅓ for a normal, 5/9 for a uniform, and at most 1, which only two
    values reach. Skew and heavy tails lower it."""
    return 1 / (x.kurtosis - x.skewness**2)


def sort(values: Array, by: Array | None = None) -> Array:
    if by is None:
        return np.sort(values)
    return np.take_along_axis(values, np.argsort(by, kind="stable"), axis=-1)


def group_slopes(values: Array, x: Array, groups: Categories) -> Array:
    """The least-squares slope in each group in which x varies."""
    if len(x) > 1:
        raise InputError("group_slopes() takes slopes along a column that is the same in every replicate.")
    centered = x - groups.means(x)[..., groups.codes]
    variances = groups.means(centered**2)[0]
    varies = variances > NO_SPREAD * variances.max()
    return groups.means(values * centered)[..., varies] / variances[varies]


def ntile(values: Array, count: float) -> Array:
    """Which of about `count` equally full bins each value is in. Equal values share one."""
    if len(values) > 1 or not 1 <= count <= values.shape[-1]:
        raise InputError("ntile() takes a column that is the same in every replicate, and a number of bins up to n.")
    cuts = np.nanquantile(values, np.linspace(0, 1, int(count) + 1)[1:-1])
    return np.where(np.isnan(values), np.nan, np.searchsorted(cuts, values) + 1)


def interaction(first: Categories, second: Categories) -> Array:
    """A number for each combination of their levels."""
    return np.where((first.codes < 0) | (second.codes < 0), np.nan, first.codes * len(second.levels) + second.codes)[
        None
    ]


def _of_two(apply: Callable[..., Array]) -> Function:
    return Function(apply, ("numbers", "numbers"), names=("x", "y"), is_elementwise=True)


def _choose(test: Array, yes: Array, no: Array) -> Array:
    return np.where(np.isnan(test), np.nan, np.where(test != 0, yes, no))


ELEMENTWISE: dict[str, Callable[[Array], Array]] = {
    **{name: getattr(np, name) for name in ("abs", "sqrt", "exp", "expm1", "log2", "log10", "log1p", "floor")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan", "tanh")},
    **{"logit": special.logit, "qlogis": special.logit, "inv_logit": special.expit, "plogis": special.expit},
    **{"Phi": special.ndtr, "pnorm": special.ndtr, "I": np.positive},
}
BY_GROUP = ("x", "by")
SORTED, MOMENTS, GROUPED = ("sort",), ("moments",), ("numbers", "factor")
FUNCTIONS: dict[str, Function] = {
    "mean": Function(mean),
    "median": Function(lambda x: quantile(x, 0.5), SORTED),
    "sd": Function(lambda x: np.sqrt(x.variance), MOMENTS),
    "var": Function(lambda x: x.variance, MOMENTS),
    "min": Function(lambda x: x.min(axis=-1, keepdims=True)),
    "max": Function(lambda x: x.max(axis=-1, keepdims=True)),
    "range": Function(lambda x: np.ptp(x, axis=-1, keepdims=True)),
    "IQR": Function(lambda x: quantile(x, 0.75) - quantile(x, 0.25), SORTED),
    "quantile": Function(quantile, ("sort", "constant"), names=("x", "probs")),
    "skewness": Function(lambda x: x.skewness, MOMENTS),
    "kurtosis": Function(lambda x: x.kurtosis - 3, MOMENTS),
    "bimodality": Function(bimodality, MOMENTS),
    "sum": Function(lambda x: x.sum(axis=-1, keepdims=True)),
    "length": Function(lambda x: np.full((1, 1), float(x.shape[-1]))),
    "cor": Function(correlation, ("moments", "moments"), names=("x", "y")),
    "autocorrelation": Function(autocorrelation, ("moments", "constant"), optional=1, names=("x", "lag")),
    "switches": Function(lambda x: changes(x).sum(axis=-1, keepdims=True)),
    "longest_run": Function(longest_run),
    "group_means": Function(lambda x, groups: groups.means(x), GROUPED, names=BY_GROUP),
    "group_sds": Function(group_sds, GROUPED, names=BY_GROUP),
    "between_share": Function(between_share, ("moments", "factor"), names=BY_GROUP),
    "group_slopes": Function(group_slopes, ("numbers", *GROUPED), names=("y", "x", "by")),
    "ntile": Function(ntile, ("numbers", "constant"), names=("x", "n")),
    "interaction": Function(interaction, ("factor", "factor"), names=("x", "y")),
    "sort": Function(sort, ("numbers", "numbers"), 1, BY_GROUP),
    "diff": Function(np.diff),
    "center": Function(center),
    "scale": Function(lambda x: x.centered / np.sqrt(x.variance), MOMENTS),
    "log": Function(
        lambda x, base=np.e: np.log(x) / np.log(base), ("numbers", "constant"), 1, ("x", "base"), is_elementwise=True
    ),
    "round": Function(
        lambda x, digits=0: np.round(x * 10.0**digits) / 10.0**digits,
        ("numbers", "constant"),
        1,
        ("x", "digits"),
        is_elementwise=True,
    ),
    "pmin": _of_two(np.minimum),
    "pmax": _of_two(np.maximum),
    "ifelse": Function(_choose, ("numbers",) * 3, names=("test", "yes", "no"), is_elementwise=True),
    **{name: Function(apply, is_elementwise=True) for name, apply in ELEMENTWISE.items()},
}
