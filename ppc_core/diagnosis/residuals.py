"""Residuals of the data, and of data sets that the model makes, on an equal footing.

A true model's data are exchangeable with data sets from one posterior draw (Johnson 2007). Taking out whatever a change
of the mean's parameters could explain, from all alike, then removes that draw's own noise (Neyman 1959).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from ppc_core.arrays import Array
from ppc_core.batches import PART_CELLS, in_parts
from ppc_core.lazy import lazy
from ppc_core.models.design import Design
from ppc_core.models.distribution import TINY
from ppc_core.models.family import Family
from ppc_core.models.linear import dense
from ppc_core.models.model import Predictive
from ppc_core.models.predictive import RowPredictive
from ppc_core.models.support import Support
from ppc_core.plots.summaries import argsort_with_random_ties, finite, quantiles
from ppc_core.progress import with_progress
from ppc_core.replicates import ModelReplicates, Replicates
from ppc_core.streams import Stream, stream

SIMULATED_CELLS, FEWEST_DATASETS, MOST_DATASETS = 2_000_000, 199, 999
CELLS_AT_ONCE = 2**19
PRODUCT_CELLS = 2**21  # a matrix product reads all of its other factor for each part, so those are larger
SIMULATING, SEARCHING = "Simulating for the diagnosis", "Searching for misfit"
HUGE = 1e17  # a thousand of its squares still fit single precision, in which residuals are kept
LARGEST_SIZE = 3  # sds; a larger residual counts as this in tests of the spread, which outliers would decide otherwise
RIDGE = 1e-10


class Projection:
    """Weighted least squares on the model's own columns. The last `effects` of them have standard normal priors."""

    def __init__(self, columns: Any, root_weights: Array, effects: int = 0) -> None:
        self.root_weights, self.effects = root_weights, effects
        weighted = columns * root_weights[:, None]
        self.columns = sparse.csr_array(weighted) if sparse.issparse(weighted) else weighted
        gram = np.zeros((weighted.shape[1], weighted.shape[1]))
        for rows in in_parts(len(root_weights), len(gram), PRODUCT_CELLS):
            some = self.columns[rows]
            gram += dense(some.T @ some)
        prior = np.arange(len(gram)) >= len(gram) - effects
        self._whitener = np.linalg.inv(np.linalg.cholesky(gram + np.diag(prior + RIDGE * gram.diagonal() + TINY)))

    def take_out(self, errors: Array, effects: Array) -> None:
        """Leaves the residuals of `errors` in their place. `effects` (data set, effect) are those that each data
        set's errors are measured from."""
        for part in in_parts(len(errors), errors.shape[1], PRODUCT_CELLS):
            cross = errors[part] @ self.columns
            cross[:, cross.shape[1] - self.effects :] -= effects[part]
            errors[part] -= cross @ self._whitener.T @ self._whitener @ self.columns.T

    def absorbed(self, weighted: Any) -> Array:
        """A root of the part of these columns' Gram matrix that the model's columns explain."""
        return self._whitener @ dense(self.columns.T @ weighted)

    def apart(self, weighted: Array) -> Array:
        """What is left of these columns."""
        return weighted - self.columns @ (self._whitener.T @ self.absorbed(weighted))

    def apart_for_new_groups(self, weighted: Array) -> Array:
        """What the coefficients alone leave. They come first, so the whitener's corner is their own whitener."""
        count = len(self._whitener) - self.effects
        columns, whitener = self.columns[:, :count], self._whitener[:count, :count]
        return weighted - columns @ (whitener.T @ whitener @ dense(columns.T @ weighted))


@dataclass(frozen=True, eq=False)
class Observed:
    """What is known of each observed row. `noise` is a typical row's sd, in the outcome's units."""

    y: Array
    trials: Array | None
    fitted: Array
    noise: float
    zero_chances: Array
    is_discrete: bool
    family: Family | None


@dataclass(frozen=True, eq=False)
class Residuals:
    """Arrays are (data set, row), the observed data first. `level` is the category that they are of, if any.

    `score` says which way each row pulls its mean, and `normal` where it lies in its distribution; under the model,
    both have about sd 1. `zeros` is each data set's excess of zeros, in sds. The baselines are means over all data
    sets, which stay as they are when some are picked or changed.
    """

    score: Array
    normal: Array
    zeros: Array
    projection: Projection
    observed: Observed
    level: str = ""
    variance_baseline: float = 1.0
    size_baseline: Array | float = 0.0

    def calibrated(self, has_spread: bool) -> "Residuals":
        size_baseline = self.sizes.score.mean(axis=0, dtype=float).astype(np.float32) if has_spread else 0.0
        return replace(self, variance_baseline=float(self.variance.mean()), size_baseline=size_baseline)

    def in_parts(self, compute: Callable[["Residuals"], Array], most_cells: int = PART_CELLS) -> Array:
        """Something of each data set, computed for a few at a time."""
        found = np.empty(0)
        for part in in_parts(len(self.score), self.score.shape[1], most_cells):
            values = compute(self.pick(part))
            if not part.start:
                found = np.empty((len(self.score), *values.shape[1:]), values.dtype)
            found[part] = values
        return found

    def pick(self, datasets: slice) -> "Residuals":
        return replace(self, score=self.score[datasets], normal=self.normal[datasets], zeros=self.zeros[datasets])

    def changed(self, change: Callable[[Array], Array]) -> "Residuals":
        return replace(self, score=change(self.score), normal=change(self.normal))

    @lazy
    def variance(self) -> Array:
        """Of each data set's scores, as a multiple of the usual. Rows count by their information."""
        weights = self.projection.root_weights**2
        shares = (weights / weights.sum()).astype(self.score.dtype)
        variances = self.in_parts(lambda part: part.score**2 @ shares).astype(float)
        return np.maximum(variances, TINY) / self.variance_baseline

    @lazy
    def standard(self) -> Array:
        """`normal` with mean 0 and sd 1 in each data set."""
        centered = self.normal - self.normal.mean(axis=1, keepdims=True)
        sds = np.sqrt(np.mean(centered**2, axis=1, keepdims=True))
        return centered / np.maximum(sds, np.finfo(np.float32).tiny)

    @lazy
    def moments(self) -> tuple[Array, Array]:
        """Each data set's skewness and plain kurtosis."""
        skewness, kurtosis = self.in_parts(Residuals._moments).T
        return skewness, np.maximum(kurtosis, 1)

    def _moments(self) -> Array:
        squares = self.standard**2
        return np.column_stack([np.vecdot(squares, self.standard), np.vecdot(squares, squares)]) / squares.shape[1]

    def by_row(self) -> Array:
        """`score` as (row, data set), the order that a sparse product wants."""
        turned = np.empty(self.score.shape[::-1], self.score.dtype)
        for rows in in_parts(len(turned), len(self.score)):
            turned[rows] = self.score[:, rows].T
        return turned

    def _sizes(self) -> Array:
        sizes = np.minimum(np.abs(self.standard), LARGEST_SIZE) - self.size_baseline
        return sizes - sizes.mean(axis=1, keepdims=True)

    @lazy
    def sizes(self) -> "Residuals":
        """The residuals' sizes as residuals, so that a trend in the spread is tested like one in the mean."""
        sizes = self.in_parts(Residuals._sizes)
        ones = np.ones(sizes.shape[1])
        return Residuals(sizes, sizes, self.zeros, Projection(ones[:, None], ones), self.observed)


def has_spread(design: Design) -> bool:
    """One that the mean does not settle."""
    return design.kind not in (Support.BINARY, Support.CATEGORICAL)


def residuals_of(replicates: Replicates) -> list[Residuals]:
    """One, or one for each unordered category."""
    y, design = replicates.y, replicates.design
    count = int(np.clip(SIMULATED_CELLS // len(y), FEWEST_DATASETS, MOST_DATASETS))
    if isinstance(replicates, ModelReplicates):
        rng, model = stream(Stream.DIAGNOSIS, replicates.seed), replicates.model
        at = model.typical_draw(replicates.parameters)
        predictive = replicates.predictive(np.array([at])).given(y)
        datasets = _with_simulated(replicates, at, count, rng)
        scores, errors = _scores(datasets, predictive.scores), _normal_errors(datasets, predictive)
        columns, effects = model.mean_columns({name: values[[at]] for name, values in replicates.parameters.items()})
        observed = _observed(replicates, datasets, predictive)
    else:
        rng, datasets = stream(Stream.DIAGNOSIS), _with_imported(replicates, count)
        scores, errors, columns, effects = {}, None, np.ones((len(y), 1)), np.zeros(0)
        observed = _observed(replicates, datasets, None)
    if errors is None and not design.discrete:
        errors = _normal_scores(datasets, rng)
    if not scores and errors is None:
        scores = _scores(datasets, lambda some: {"": some - observed.fitted})
    elif not scores and errors is not None:
        scores = {"": Scores(errors.copy(), 1.0)}
    effects = np.vstack([effects, rng.standard_normal((len(datasets) - 1, len(effects)))])
    zero_counts = np.array([np.count_nonzero(each == 0) for each in datasets])
    del datasets  # the largest array here
    found = []
    for level, (score, unit) in scores.items():
        zeros, sizes = _excess_zeros(zero_counts, score.sum(axis=1, dtype=float)), _root_mean_square(score)
        projection = Projection(columns, unit * sizes, effects.shape[1])
        score /= sizes.astype(np.float32)
        projection.take_out(score, effects)
        if errors is not None:  # then there is only one level
            projection.take_out(errors, effects)
        residuals = Residuals(score, score if errors is None else errors, zeros, projection, observed, level)
        found.append(residuals.calibrated(has_spread(design)))
    return found


def _with_simulated(replicates: ModelReplicates, draw: int, count: int, rng: np.random.Generator) -> Array:
    """The data, and data sets from one draw. In a series, each value follows the observed ones before it."""
    y = replicates.y
    datasets = np.empty((1 + count, len(y)))
    datasets[0], simulated = y, datasets[1:]
    cells_each = len(y) * (len(replicates.design.levels) if replicates.design.kind.has_categories else 1)
    for part in with_progress(list(in_parts(count, cells_each, CELLS_AT_ONCE)), SIMULATING):
        simulated[part] = finite(replicates.predictive(np.full(part.stop - part.start, draw)).given(y).sample(rng))
    return datasets


def _with_imported(replicates: Replicates, count: int) -> Array:
    y, draws = replicates.y, replicates.spread_out(count)
    datasets = np.empty((1 + len(draws), len(y)))
    datasets[0], imported = y, datasets[1:]
    for part in in_parts(len(draws), len(y)):
        imported[part] = finite(replicates.take(draws[part]))
    return datasets


class Scores(NamedTuple):
    """Single precision has a narrow range, so `values` (data set, row) are multiples of a typical score."""

    values: Array
    unit: float


def _scores(datasets: Array, scores_of: Callable[[Array], dict[str, Array]]) -> dict[str, Scores]:
    """For each level that `scores_of` knows. One that is not finite counts as 0."""
    found = {}
    for level, sample in scores_of(datasets[1:2]).items():
        sizes = np.abs(sample[np.isfinite(sample) & (sample != 0)])
        found[level] = Scores(np.empty(datasets.shape, np.float32), float(np.median(sizes)) if len(sizes) else 1.0)
    for part in in_parts(len(datasets), datasets.shape[1] * len(found)) if found else ():
        for level, scores in scores_of(datasets[part]).items():
            values, unit = found[level]
            values[part] = np.clip(np.where(np.isfinite(scores), scores / unit, 0), -HUGE, HUGE)
    return found


def _normal_errors(datasets: Array, predictive: Predictive) -> Array | None:
    if predictive.normal_errors(datasets[:1]) is None:
        return None
    errors = np.empty(datasets.shape, np.float32)
    for part in in_parts(*datasets.shape):
        errors[part] = predictive.normal_errors(datasets[part])
    return errors


def _observed(replicates: Replicates, datasets: Array, predictive: Predictive | None) -> Observed:
    y, simulated, design = replicates.y, datasets[1:], replicates.design
    means, sds, zeros = np.zeros((3, len(y)))
    for rows in in_parts(len(y), len(simulated)):
        some = simulated[:, rows]
        means[rows], zeros[rows] = some.mean(axis=0), np.sum(some == 0, axis=0)
        if design.discrete:
            sds[rows] = some.std(axis=0)
    if design.kind is Support.CATEGORICAL:
        noise = float(np.sqrt(np.mean(simulated[0] != simulated[1]) / len(design.levels)))
    elif design.discrete:
        noise = float(np.median(sds))
    else:
        noise = float(np.median(np.ptp(quantiles(simulated[:, :: len(y) // 500 + 1], [0.16, 0.84]), axis=0)) / 2)
    family = predictive.family if isinstance(predictive, RowPredictive) else None
    return Observed(y, design.trials, means, noise, (zeros + 0.5) / len(datasets), design.discrete, family)


def _root_mean_square(scores: Array) -> Array:
    """Of each row. One that never varies gets a little, so that it can divide."""
    squares = np.einsum("dr,dr->r", scores, scores).astype(float) / len(scores)
    return np.sqrt(np.maximum(squares, RIDGE * squares.mean() + 1 / HUGE))


def _normal_scores(datasets: Array, rng: np.random.Generator) -> Array:
    """Each value's rank in its row, with ties broken at random, as a standard normal value (Dunn and Smyth 1996)."""
    count, scores = len(datasets), np.empty(datasets.shape, np.float32)
    normal = ndtri((np.arange(count) + 0.5) / count)
    for rows in in_parts(datasets.shape[1], count):
        values = datasets[:, rows].T.copy()
        order, by_rank = argsort_with_random_ties(values, rng), np.tile(normal, (len(values), 1))
        # A rank cannot say how far out the outermost value is, so its tail is carried on to it, as if it were heavy.
        for places in ([0, 1, count // 10], [-1, -2, -1 - count // 10]):
            outermost, second, inner = np.take_along_axis(values, order[:, places], axis=1).T
            beyond = np.log1p(np.nan_to_num((outermost - second) / (second - inner), posinf=0, neginf=0))
            by_rank[:, places[0]] = normal[places[1]] + beyond * (normal[places[1]] - normal[places[2]])
        np.put_along_axis(values, order, by_rank, axis=1)
        scores[:, rows] = values.T
    return scores


def _excess_zeros(counts: Array, pulls: Array) -> Array:
    """Beyond what each data set's pull on the mean would explain."""
    zeros = counts - counts[1:].mean()
    excess = zeros - pulls * (zeros[1:] @ pulls[1:]) / max(pulls[1:] @ pulls[1:], TINY)
    return excess / np.sqrt(excess[1:].var() + 0.5)  # so that one zero, where none is expected, is no alarm yet
