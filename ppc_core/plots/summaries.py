"""The numbers behind the plots."""

from functools import lru_cache

import numpy as np
from scipy import optimize, special, stats

from ppc_core.arrays import Array
from ppc_core.batches import in_parts
from ppc_core.checks.leave_one_out import loo_weights
from ppc_core.errors import InputError
from ppc_core.models.support import Support
from ppc_core.progress import with_progress
from ppc_core.replicates import Replicates

PLOT_CELLS = 1_500_000
PLOTTING = "Preparing the plot"  # the stage that progress is reported under
FINITE = 1e150
FAR_OUT = 6  # times the range of the middle 80%; for normal data, 17 sds from the mean


def finite(values: Array) -> Array:
    """Overflowed values become merely huge."""
    if values.min(initial=0) >= -FINITE and values.max(initial=0) <= FINITE:
        return values
    return np.clip(np.nan_to_num(values), -FINITE, FINITE)


def require_order(replicates: Replicates) -> None:
    if replicates.design.kind is Support.CATEGORICAL:
        raise InputError("This plot needs values with an order. For labels, use the bars or the calibration curves.")


def some_replicates(replicates: Replicates, most: int = 1000, least: int = 40) -> Array:
    """Enough for a smooth envelope, and fewer as n grows."""
    count = min(most, max(least, PLOT_CELLS // len(replicates.y)))
    return finite(replicates.subset(count))


def quantiles(values: Array, shares: list[float] | Array) -> Array:
    """Order statistics over the first axis, as (share, ...)."""
    return _order_statistics(values, np.asarray(shares) * (len(values) - 1))


def prediction_bounds(y_rep: Array, shares: list[float]) -> Array:
    """Like `quantiles`, but one more replicate would lie below each with that chance, however few there are."""
    return _order_statistics(y_rep, np.clip(np.asarray(shares) * (len(y_rep) + 1) - 1, 0, len(y_rep) - 1))


def _order_statistics(values: Array, places: Array) -> Array:
    ranks = np.round(places).astype(int)
    if values.ndim == 1:
        return np.sort(values)[ranks]
    columns = values.reshape(len(values), -1)
    found = np.empty((len(ranks), columns.shape[1]))
    for part in in_parts(columns.shape[1], len(values)):
        ordered = columns[:, part].T.copy()
        ordered.sort()
        found[:, part] = ordered[:, ranks].T
    return found.reshape(len(ranks), *values.shape[1:])


def of_rows(datasets: Array, rows: Array) -> Array:
    """`datasets[:, rows]` for rising rows, several times faster."""
    return datasets if len(rows) == datasets.shape[1] else datasets.take(rows, axis=1)


def axis_range(observed: Array | float, replicated: Array) -> tuple[float, float]:
    """Covers every observed value and the replicated ones, short of their far tails."""
    is_finite = np.isfinite(replicated)
    values = replicated.ravel() if is_finite.all() else replicated[is_finite]
    low, high = float(np.min(observed)), float(np.max(observed))
    if len(values):
        least, lower, first, third, upper, most = quantiles(
            values[:: len(values) // 100_000 + 1], [0, 0.05, 0.25, 0.75, 0.95, 1]
        )
        reach = 5 * (third - first) if third > first else max(2 * (upper - lower), most - least)
        low, high = min(low, max(least, first - reach)), max(high, min(most, third + reach))
    margin = 0.0 if high - low > 1e-11 * abs(high) else max(abs(high) * 0.05, 0.5 * (high == 0))
    return low - margin, high + margin


def count_beyond(outside: Array, what: str) -> str:
    count = np.count_nonzero(outside)
    return f"{count:,} of {outside.size:,} {what} {'lies' if count == 1 else 'lie'} beyond the axis." if count else ""


def beyond(values: Array, low: float, high: float) -> str:
    return count_beyond((values < low) | (values > high), "replicated values")


def value_step(values: Array) -> float:
    """The spacing of values that lie on a lattice, such as counts or shares; 0 for continuous ones."""
    distinct = np.unique(values[np.isfinite(values)])
    gaps = np.diff(distinct)
    gaps = gaps[gaps > 1e-11 * np.abs(distinct).max(initial=0)]
    if not len(gaps) or (len(distinct) > max(values.size / 2, 3) and np.any(distinct % 1)):
        return 0.0
    steps = gaps / gaps.min()
    return float(gaps.min()) if np.allclose(steps, steps.round(), rtol=0, atol=1e-5) else 0.0


def bin_edges(low: float, high: float, anchor: float, step: float, bins: int) -> Array:
    """Edges with one at `anchor`; for a lattice, whole steps with the anchor inside a bin."""
    width = (high - low) / bins
    if step:
        width, anchor = step * np.ceil((high - low + step) / step / (1.5 * bins)), anchor - step / 2
    return anchor + width * np.arange(np.floor((low - anchor) / width), np.floor((high - anchor) / width) + 2)


def bin_counts(values: Array, edges: Array) -> Array:
    """A histogram of each row, over equal bins. Values outside them are left out."""
    bins = len(edges) - 1
    counts = np.empty((len(values), bins + 2), int)
    for part in in_parts(*values.shape):
        places = np.clip(np.floor((values[part] - edges[0]) / (edges[1] - edges[0])), -1, bins).astype(int)
        places += 1 + (bins + 2) * np.arange(len(places))[:, None]
        counts[part] = np.bincount(places.ravel(), minlength=counts[part].size).reshape(len(places), -1)
    return counts[:, 1:-1]


def bandwidth(y: Array) -> float:
    """Silverman's rule."""
    spread = min(y.std(), np.ptp(np.quantile(y, [0.25, 0.75])) / 1.34) or y.std()
    return float(0.9 * spread * len(y) ** -0.2)


def densities(
    datasets: Array, low: float, high: float, width: float, bounds: tuple[float, float] = (0, np.inf), points: int = 100
) -> tuple[Array, Array]:
    """Kernel densities of each row on one grid. A row that respects a bound is reflected there, with no mass beyond."""
    grid = np.linspace(low, high, points)
    width = max(width, 0.7 * (grid[1] - grid[0]))
    edges = np.linspace(low - 4 * width, high + 4 * width, 4 * points)
    centres = (edges[1:] + edges[:-1])[:, None] / 2
    counts = bin_counts(datasets, edges) / (datasets.shape[1] * width * np.sqrt(2 * np.pi))
    curves, inside = counts @ np.exp(-0.5 * ((grid - centres) / width) ** 2), np.ones((len(datasets), points), bool)
    for bound, side in zip(bounds, (1, -1), strict=True):
        respects = (side * datasets >= side * bound).all(axis=1)
        if np.isfinite(bound) and respects.any():
            curves[respects] += counts[respects] @ np.exp(-0.5 * ((grid + centres - 2 * bound) / width) ** 2)
            inside[respects] &= side * grid >= side * bound
    return grid, curves * inside


def natural_bounds(y: Array) -> tuple[float, float]:
    """Those of positive values, of shares and of percentages."""
    if y.min() < 0:
        return -np.inf, np.inf
    return 0, 1 if y.max() <= 1 else 100 if y.max() <= 100 else np.inf


def far_out(y: Array) -> Array:
    """Values that lie so far from the rest that an axis through them would leave the rest no room."""
    lower, upper = quantiles(y, [0.1, 0.9])
    return (upper > lower) & ((y < lower - FAR_OUT * (upper - lower)) | (y > upper + FAR_OUT * (upper - lower)))


def quantile_residuals(y: Array, y_rep: Array) -> Array:
    """The data and then each replicate, as ranks from 0 to 1 among all of them, with ties broken at random (Dunn and
    Smyth 1996). Under the model every row is uniform."""
    rng, count = np.random.default_rng(0), len(y_rep) + 1
    residuals = np.empty((count, len(y)))
    for rows in in_parts(len(y), count):
        order = argsort_with_random_ties(np.column_stack([y[rows], y_rep[:, rows].T]), rng)
        np.put_along_axis(residuals[:, rows].T, order, (np.arange(count) + rng.random(order.shape)) / count, axis=1)
    return residuals


def argsort_with_random_ties(values: Array, rng: np.random.Generator) -> Array:
    """Of each row."""
    order, is_new = values.argsort(), np.diff(np.sort(values), prepend=np.nan) != 0
    if is_new.all():
        return order
    return np.take_along_axis(order, (is_new.cumsum(axis=1) + rng.random(order.shape)).argsort(), axis=1)


def ecdfs(datasets: Array, grid: Array) -> Array:
    return np.array([np.searchsorted(row, grid, side="right") for row in np.sort(datasets)]) / datasets.shape[1]


def count_edges(y: Array, y_rep: Array, most: int = 50) -> Array:
    """A bin for each whole number where the bulk of the data allows it, even if that leaves a long tail over."""
    low, high = axis_range(y, y_rep)
    low, high = np.ceil(low), np.floor(high)
    width = 1 if np.median(y) - low < most / 2 else np.ceil((high - low + 1) / most)
    return low - 0.5 + width * np.arange(min(most, (high - low) // width + 1) + 1)


def equal_count_bins(x: Array, most: int = 20, fewest_each: int = 12) -> list[Array]:
    """Row numbers in bins along x. Equal values share a bin."""
    cuts = np.unique(quantiles(x, np.linspace(0, 1, int(np.clip(len(x) // fewest_each, 2, most)) + 1)[1:-1]))
    places = np.searchsorted(cuts[cuts < x.max()] if cuts[0] < x.max() else [x.min()], x)
    return [np.flatnonzero(places == place) for place in np.flatnonzero(np.bincount(places))]


def pit_values(replicates: Replicates, leave_one_out: bool = False) -> Array:
    """P(replicate < y) for each observation. Ties, as in counts, are broken at random, from a fixed seed."""
    y = replicates.y
    require_order(replicates)
    draws = replicates.spread_out(int(np.clip(4 * PLOT_CELLS // len(y), 100, 2000)))
    y_rep, chance = replicates.one_step_ahead(draws), np.random.default_rng(0).random(len(y))
    if leave_one_out:
        below, tied = np.empty((2, len(y)))
        for rows, _, weights, _ in loo_weights(replicates, draws):
            below[rows], tied[rows] = (
                np.vecdot(weights, test(y_rep[:, rows], y[rows]).T) for test in (np.less, np.equal)
            )
    else:
        below, tied = (y_rep < y).mean(axis=0), (y_rep == y).mean(axis=0)
    # The observation takes a place among the replicates, which makes the value exactly uniform.
    return (len(draws) * below + chance * (len(draws) * tied + 1)) / (len(draws) + 1)


@lru_cache(maxsize=64)
def uniform_band(n: int, coverage: float = 0.95) -> tuple[Array, Array, Array]:
    """A grid, and limits that the ECDF of n uniform values stays within at all its points at once.

    The pointwise level is found by simulation (Säilynoja, Bürkner and Vehtari 2022).
    """
    points = int(np.clip(n, 10, 50))
    grid = np.arange(1, points) / points
    counts = np.random.default_rng(0).multinomial(n, np.full(points, 1 / points), 2000).cumsum(axis=1)[:, :-1]
    pairs, index = np.unique(counts * points + np.arange(points - 1), return_inverse=True)
    count, share = pairs // points, grid[pairs % points]
    tails = np.minimum(special.bdtr(count, n, share), special.bdtrc(count - 1, n, share))
    level = np.quantile(tails[index].min(axis=1), 1 - coverage) * (1 - 1e-9)
    return grid, stats.binom.ppf(level, n, grid) / n, stats.binom.isf(level, n, grid) / n


def pav(chances: Array, outcomes: Array) -> tuple[Array, Array]:
    """The distinct chances, and for each row of outcomes the best rising curve over them (pool adjacent violators)."""
    distinct, index, sizes = np.unique(chances, return_inverse=True, return_counts=True)
    rates = (np.bincount(index, row) / sizes for row in with_progress(list(outcomes), PLOTTING))
    return distinct, np.array([optimize.isotonic_regression(rate, weights=sizes).x for rate in rates])


def at_most(count: int, total: int) -> Array:
    """A fixed random choice of rows, in order, so that a chart's payload stays bounded."""
    return np.sort(np.random.default_rng(0).permutation(total)[:count])


def shown_rows(y: Array, count: int) -> Array:
    """At most about `count` rows, always with the extremes."""
    return np.union1d(at_most(count, len(y)), [y.argmin(), y.argmax()])


def shown_note(shown: int, total: int) -> str:
    return f"Showing {shown:,} of {total:,} observations." if shown < total else ""
