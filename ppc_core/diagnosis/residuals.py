"""Residuals of the data, and of data sets that the model makes, on an equal footing.

A true model's data are exchangeable with data sets from one posterior draw (Johnson 2007). Taking out whatever a change
of the mean's parameters could explain, from all alike, then removes that draw's own noise (Neyman 1959).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import ndtri

from ppc_core.arrays import Array
from ppc_core.lazy import lazy
from ppc_core.models.distribution import TINY
from ppc_core.models.family import Family
from ppc_core.models.linear import dense
from ppc_core.models.model import Predictive
from ppc_core.models.predictive import RowPredictive
from ppc_core.models.support import Support
from ppc_core.plots.summaries import finite, quantiles, some_replicates
from ppc_core.progress import report_progress
from ppc_core.replicates import ModelReplicates, Replicates
from ppc_core.streams import Stream, stream

SIMULATED_CELLS, FEWEST_DATASETS, MOST_DATASETS = 2_000_000, 199, 999
CELLS_AT_ONCE = 2**19
LARGEST_SIZE = 3  # sds; a larger residual counts as this in tests of the spread, which outliers would decide otherwise
RIDGE = 1e-10


class Projection:
    """Weighted least squares on the model's own columns. The last `effects` of them have standard normal priors."""

    def __init__(self, columns: Any, root_weights: Array, effects: int = 0) -> None:
        self.root_weights, self.effects = root_weights, effects
        self.columns = columns * root_weights[:, None]
        gram = dense(self.columns.T @ self.columns)
        prior = np.arange(len(gram)) >= len(gram) - effects
        self._whitener = np.linalg.inv(np.linalg.cholesky(gram + np.diag(prior + RIDGE * gram.diagonal() + TINY)))

    def residuals(self, errors: Array, effects: Array) -> Array:
        """`effects` (data set, effect) are those that each data set's errors are measured from."""
        cross = errors @ self.columns
        cross[:, cross.shape[1] - self.effects :] -= effects
        return (errors - cross @ self._whitener.T @ self._whitener @ self.columns.T).astype(np.float32)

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

    def calibrated(self) -> "Residuals":
        return replace(self, variance_baseline=float(self.variance.mean()), size_baseline=self.sizes.score.mean(axis=0))

    def pick(self, datasets: slice) -> "Residuals":
        return replace(self, score=self.score[datasets], normal=self.normal[datasets], zeros=self.zeros[datasets])

    def changed(self, change: Callable[[Array], Array]) -> "Residuals":
        return replace(self, score=change(self.score), normal=change(self.normal))

    @lazy
    def variance(self) -> Array:
        """Of each data set's scores, as a multiple of the usual. Rows count by their information."""
        weights = self.projection.root_weights**2
        return np.maximum(self.score**2 @ (weights / weights.sum()), TINY) / self.variance_baseline

    @lazy
    def standard(self) -> Array:
        """`normal` with mean 0 and sd 1 in each data set."""
        centered = self.normal - self.normal.mean(axis=1, keepdims=True)
        return centered / np.maximum(centered.std(axis=1, keepdims=True), np.finfo(np.float32).tiny)

    @lazy
    def moments(self) -> tuple[Array, Array]:
        """Each data set's skewness and plain kurtosis."""
        squares, rows = self.standard**2, self.standard.shape[1]
        return np.vecdot(squares, self.standard) / rows, np.maximum(np.vecdot(squares, squares) / rows, 1)

    @lazy
    def by_row(self) -> Array:
        """`score` as (row, data set), the order that a sparse product wants."""
        return np.ascontiguousarray(self.score.T)

    @lazy
    def sizes(self) -> "Residuals":
        """The residuals' sizes as residuals, so that a trend in the spread is tested like one in the mean."""
        sizes = np.minimum(np.abs(self.standard), LARGEST_SIZE) - self.size_baseline
        sizes -= sizes.mean(axis=1, keepdims=True)
        ones = np.ones(sizes.shape[1])
        return Residuals(sizes, sizes, self.zeros, Projection(ones[:, None], ones), self.observed)


def residuals_of(replicates: Replicates) -> list[Residuals]:
    """One, or one for each unordered category."""
    y, design = replicates.y, replicates.design
    count = int(np.clip(SIMULATED_CELLS // len(y), FEWEST_DATASETS, MOST_DATASETS))
    if isinstance(replicates, ModelReplicates):
        rng, model = stream(Stream.DIAGNOSIS, replicates.seed), replicates.model
        at = model.typical_draw(replicates.parameters)
        predictive = replicates.predictive(np.array([at])).given(y)
        datasets = np.vstack([y, *_simulated(replicates, at, count, rng)])
        scores, errors = predictive.scores(datasets), predictive.normal_errors(datasets)
        columns, effects = model.mean_columns({name: values[[at]] for name, values in replicates.parameters.items()})
        observed = _observed(replicates, datasets, predictive)
    else:
        rng, datasets = stream(Stream.DIAGNOSIS), np.vstack([y, some_replicates(replicates, count, count)])
        scores, errors, columns, effects = {}, None, np.ones((len(y), 1)), np.zeros(0)
        observed = _observed(replicates, datasets, None)
    if errors is None and not design.discrete:
        errors = _normal_scores(datasets, rng)
    if not scores:
        scores = {"": datasets - observed.fitted if errors is None else errors}
    effects = np.vstack([effects, rng.standard_normal((len(datasets) - 1, len(effects)))])
    found = []
    for level, score in scores.items():
        score = np.nan_to_num(score, posinf=0, neginf=0)
        root_weights = _root_mean_square(score)
        projection = Projection(columns, root_weights, effects.shape[1])
        standard = projection.residuals(score / root_weights, effects)
        normal = standard if errors is None else projection.residuals(errors, effects)
        zeros = _excess_zeros(datasets, score.sum(axis=1))
        found.append(Residuals(standard, normal, zeros, projection, observed, level).calibrated())
    return found


def _simulated(replicates: ModelReplicates, draw: int, count: int, rng: np.random.Generator) -> Iterator[Array]:
    """From one draw. In a series, each value follows the observed ones before it."""
    at_once = max(1, CELLS_AT_ONCE // len(replicates.y))
    for done in range(0, count, at_once):
        yield finite(replicates.predictive(np.full(min(at_once, count - done), draw)).given(replicates.y).sample(rng))
        report_progress(done / count, "Simulating for the diagnosis")


def _observed(replicates: Replicates, datasets: Array, predictive: Predictive | None) -> Observed:
    y, simulated, design = datasets[0], datasets[1:], replicates.design
    if design.kind is Support.CATEGORICAL:
        noise = float(np.sqrt(np.mean(simulated[0] != simulated[1]) / len(design.levels)))
    elif design.discrete:
        noise = float(np.median(simulated.std(axis=0)))
    else:
        noise = float(np.median(np.ptp(quantiles(simulated[:, :: len(y) // 500 + 1], [0.16, 0.84]), axis=0)) / 2)
    zero_chances = (np.sum(simulated == 0, axis=0) + 0.5) / len(datasets)
    family = predictive.family if isinstance(predictive, RowPredictive) else None
    return Observed(y, design.trials, simulated.mean(axis=0), noise, zero_chances, design.discrete, family)


def _root_mean_square(scores: Array) -> Array:
    """Of each row. One that never varies gets a little, so that it can divide."""
    squares = np.mean(scores**2, axis=0)
    return np.sqrt(np.maximum(squares, RIDGE * squares.mean() + TINY))


def _normal_scores(datasets: Array, rng: np.random.Generator) -> Array:
    """Each value's rank in its row, with ties broken at random, as a standard normal value (Dunn and Smyth 1996)."""
    shuffled = rng.permuted(np.tile(np.arange(len(datasets)), (datasets.shape[1], 1)), axis=1)
    order = np.take_along_axis(shuffled, np.take_along_axis(datasets.T, shuffled, axis=1).argsort(), axis=1)
    by_rank = np.tile(ndtri((np.arange(len(datasets)) + 0.5) / len(datasets)), (len(order), 1))
    # A rank cannot say how far out the outermost value is, so its tail is carried on to it, as if it were a heavy one.
    tenth = len(datasets) // 10
    for places in ([0, 1, tenth], [-1, -2, -1 - tenth]):
        outermost, second, inner = np.take_along_axis(datasets.T, order[:, places], axis=1).T
        beyond = np.log1p(np.nan_to_num((outermost - second) / (second - inner), posinf=0, neginf=0))
        by_rank[:, places[0]] = by_rank[:, places[1]] + beyond * (by_rank[:, places[1]] - by_rank[:, places[2]])
    scores = np.empty(order.shape)
    np.put_along_axis(scores, order, by_rank, axis=1)
    return scores.T


def _excess_zeros(datasets: Array, pulls: Array) -> Array:
    """Beyond what each data set's pull on the mean would explain."""
    zeros = np.sum(datasets == 0, axis=1) - np.sum(datasets[1:] == 0) / (len(datasets) - 1)
    excess = zeros - pulls * (zeros[1:] @ pulls[1:]) / max(pulls[1:] @ pulls[1:], TINY)
    return excess / np.sqrt(excess[1:].var() + 0.5)  # so that one zero, where none is expected, is no alarm yet
