"""Tests of the residuals. Each looks for one flaw, says how much mending it would gain, and can take it out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import log_ndtr, ndtri, ndtri_exp

from ppc_core.arrays import Array
from ppc_core.batches import in_parts
from ppc_core.diagnosis import gains
from ppc_core.diagnosis.kinds import Kind
from ppc_core.diagnosis.residuals import LARGEST_SIZE, PRODUCT_CELLS, SEARCHING, Projection, Residuals
from ppc_core.language.categories import Categories
from ppc_core.models.distribution import TINY
from ppc_core.progress import with_progress

ALIASED = 1e-7  # the part of a column that the model's own leave, below which it is one of them
MOSTLY_ALIASED = 0.02
UPPER, ENOUGH_FOR_FAR_TAIL = (0.95, 0.99), 400  # the quantiles by which a statistic's tail is measured; data sets
PRIOR_ROWS = 4  # a group's spread is drawn toward the common one as if by this many rows


@dataclass(frozen=True, eq=False)
class Probe:
    """`form` tells apart the probes of one kind and columns. Methods that take `observed` get only that data set."""

    kind: Kind
    columns: tuple[str, ...] = ()
    form: str = ""

    def statistic(self, residuals: Residuals) -> Array:
        """For each data set; larger is worse."""
        raise NotImplementedError

    @classmethod
    def statistics(cls, probes: Sequence[Self], residuals: Residuals) -> list[Array]:
        """The `statistic` of each, for probes that can share some of the work."""
        return [probe.statistic(residuals) for probe in with_progress(probes, SEARCHING)]

    def normal_score(self, values: Array, reference: Array) -> Array:
        """Of such statistics, roughly, given them for all data sets. The search corrects what is rough about it."""
        shares = UPPER if len(reference) >= ENOUGH_FOR_FAR_TAIL else UPPER[:1]
        middle = np.median(reference)
        scale = np.max((np.quantile(reference, shares) - middle) / ndtri(shares))
        return (values - middle) / scale if scale > 0 else np.zeros(len(values))

    def gain(self, observed: Residuals) -> tuple[float, int]:
        """Twice the log likelihood that mending the flaw would gain, and how many parameters that takes."""
        raise NotImplementedError

    def removed(self, observed: Residuals) -> Residuals:
        return observed

    def size(self, observed: Residuals) -> float:
        """How far the flaw moves a typical row, in sds of its noise."""
        return float(np.std(observed.score - self.removed(observed).score))

    def direction(self, observed: Residuals) -> float:
        """Its sign, where it has one."""
        return 0.0


def statistics_of(probes: Sequence[Probe], residuals: Residuals) -> list[Array]:
    found: dict[Probe, Array] = {}
    for of_type in dict.fromkeys(type(probe) for probe in probes):
        alike = [probe for probe in probes if type(probe) is of_type]
        found.update(zip(alike, of_type.statistics(alike, residuals), strict=True))
    return [found[probe] for probe in probes]


def _mixes(columns: Sequence[Array], projection: Projection) -> tuple[Array, list[tuple[slice, Array]]]:
    """Sets of columns side by side, weighted and of length 1. For each set: its place, and the mixes of its columns
    whose scores are uncorrelated, with variance 1 under the model."""
    ends = np.cumsum([each.shape[1] for each in columns])
    places = [slice(end - each.shape[1], end) for each, end in zip(columns, ends, strict=True)]
    weighted = np.empty((len(projection.root_weights), ends[-1]), order="F")
    for each, place in zip(columns, places, strict=True):
        own = np.multiply(each.T, projection.root_weights, out=weighted[:, place].T)
        own *= 1 / np.maximum(np.sqrt(np.vecdot(own, own)), TINY)[:, None]
    absorbed, mixes = projection.absorbed(weighted), []
    for place in places:
        own, own_absorbed = weighted[:, place], absorbed[:, place]
        values, vectors = np.linalg.eigh(own.T @ own - own_absorbed.T @ own_absorbed)
        mixes.append((place, vectors[:, values > ALIASED] / np.sqrt(values[values > ALIASED])))
    return weighted, mixes


@dataclass(frozen=True, eq=False, kw_only=True)
class Trend(Probe):
    """A score test of a few more columns, which `build` makes when they are wanted."""

    build: Callable[[], Array]

    def _axes(self, residuals: Residuals) -> Array:
        weighted, ((_, mixes),) = _mixes([self.build()], residuals.projection)
        return weighted @ mixes

    def statistic(self, residuals: Residuals) -> Array:
        return self.statistics([self], residuals)[0]

    @classmethod
    def statistics(cls, probes: Sequence[Self], residuals: Residuals) -> list[Array]:
        """One product with many columns costs hardly more than one with a single column."""
        found = []
        for batch in cls._batches(probes):
            weighted, mixes = _mixes(batch, residuals.projection)
            scores = residuals.score @ weighted.astype(np.float32)
            for place, own in mixes:
                squares = np.sum((scores[:, place] @ own) ** 2, axis=1) / residuals.variance
                found.append(_chi_square_score(squares, own.shape[1]) if own.size else np.full(len(scores), -np.inf))
        return found

    @classmethod
    def _batches(cls, probes: Sequence[Self]) -> Iterator[list[Array]]:
        batch, cells = [], 0
        for probe in with_progress(probes, SEARCHING):
            batch.append(probe.build())
            cells += batch[-1].size
            if cells >= PRODUCT_CELLS or probe is probes[-1]:
                yield batch
                batch, cells = [], 0

    def normal_score(self, values: Array, reference: Array) -> Array:
        return values

    def gain(self, observed: Residuals) -> tuple[float, int]:
        scores = observed.score[0] @ self._axes(observed)
        return _likelihood_ratio(float(scores @ scores), observed), len(scores)

    def removed(self, observed: Residuals) -> Residuals:
        axes = self._axes(observed)
        apart = observed.projection.apart(axes)
        return observed.changed(lambda values: values - values @ axes @ apart.T)

    def size_for_new_groups(self, observed: Residuals) -> float:
        axes = self._axes(observed)
        return float(np.std(observed.projection.apart_for_new_groups(axes @ (observed.score[0] @ axes))))

    def direction(self, observed: Residuals) -> float:
        return float(np.sign(observed.score[0] @ (self.build()[:, 0] * observed.projection.root_weights)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Scatter(Probe):
    """A test of whether the groups' means, or their slopes along the column that `x` makes, differ more than chance
    makes them."""

    groups: Categories
    x: Callable[[], Array] | None = None

    def _axes(self, residuals: Residuals) -> Any:
        """A weighted column of length 1 for each group that has one."""
        weights = residuals.projection.root_weights
        if self.x is not None:
            x = self.x()[:, 0]
            centres = self.groups.means(weights**2 * x) / np.maximum(self.groups.means(weights**2), TINY)
            centered = x - centres[self.groups.codes]
            weights = weights * np.where(np.abs(centered) > ALIASED, centered, 0)
        lengths = np.sqrt(weights**2 @ self.groups.indicators)
        axes = self.groups.indicators * (weights / np.maximum(lengths, TINY)[self.groups.codes])[:, None]
        return sparse.csc_array(axes)[:, lengths > 0]

    def _freedom(self, residuals: Residuals, axes: Any) -> float:
        """What the sum of the groups' squared scores would be by chance."""
        projection = residuals.projection
        parts = in_parts(axes.shape[1], projection.columns.shape[1], PRODUCT_CELLS)
        return axes.shape[1] - sum(float(np.sum(projection.absorbed(axes[:, part]) ** 2)) for part in parts)

    def statistic(self, residuals: Residuals) -> Array:
        return self.statistics([self], residuals)[0]

    @classmethod
    def statistics(cls, probes: Sequence[Self], residuals: Residuals) -> list[Array]:
        by_row = residuals.by_row()
        return [probe._statistic(residuals, by_row) for probe in with_progress(probes, SEARCHING)]

    def _statistic(self, residuals: Residuals, by_row: Array) -> Array:
        axes = self._axes(residuals)
        if self._freedom(residuals, axes) < max(1, MOSTLY_ALIASED * axes.shape[1]):
            return np.zeros(len(residuals.score))
        scores = axes.T.astype(np.float32) @ by_row
        return np.cbrt(np.einsum("gd,gd->d", scores, scores) / residuals.variance)

    def gain(self, observed: Residuals) -> tuple[float, int]:
        axes = self._axes(observed)
        squares, freedom = float(np.sum((observed.score @ axes) ** 2)), self._freedom(observed, axes)
        unexplained = (observed.score[0] @ observed.score[0] - squares) / max(observed.score.size - freedom, 1)
        ratio = max(1, squares / freedom / (1 if observed.observed.is_discrete else max(unexplained, TINY)))
        return _likelihood_ratio(squares, observed) - freedom * (1 + np.log(ratio)), 1

    def removed(self, observed: Residuals) -> Residuals:
        """It leaves the groups the differences that chance would give them."""
        axes = self._axes(observed)
        chance = self._freedom(observed, axes) * observed.variance[0] / np.sum((observed.score @ axes) ** 2)
        return observed.changed(lambda values: values - max(0, 1 - np.sqrt(chance)) * (values @ axes) @ axes.T)


@dataclass(frozen=True, eq=False, kw_only=True)
class Spread(Probe):
    """`pattern`, looked for in the sizes of the residuals."""

    pattern: Trend | Scatter

    def statistic(self, residuals: Residuals) -> Array:
        return self.pattern.statistic(residuals.sizes)

    @classmethod
    def statistics(cls, probes: Sequence[Self], residuals: Residuals) -> list[Array]:
        return statistics_of([probe.pattern for probe in probes], residuals.sizes)

    def normal_score(self, values: Array, reference: Array) -> Array:
        return self.pattern.normal_score(values, reference)

    def _log_variances(self, observed: Residuals) -> tuple[Array, int]:
        squares = observed.standard[0].astype(float) ** 2
        if isinstance(self.pattern, Trend):
            columns = self.pattern.build()
            return gains.log_variances(squares, columns), int(np.linalg.matrix_rank(columns))
        groups = self.pattern.groups
        variances = (squares @ groups.indicators + PRIOR_ROWS) / (groups.sizes + PRIOR_ROWS)
        return np.log(variances)[groups.codes], max(1, len(variances) // 2)

    def gain(self, observed: Residuals) -> tuple[float, int]:
        log_variances, parameters = self._log_variances(observed)
        squares = observed.standard[0] ** 2 * np.exp(-log_variances)
        # That of a normal model. Counts' squares vary more than its do, which would inflate it.
        inflation = max(1, squares.var() / 2) if observed.observed.is_discrete else 1
        return float(np.sum(1 - log_variances - squares) / inflation), parameters

    def removed(self, observed: Residuals) -> Residuals:
        sds = np.exp(self._log_variances(observed)[0] / 2)
        return observed.changed(lambda values: values / sds)

    def direction(self, observed: Residuals) -> float:
        return self.pattern.direction(observed.sizes)


@dataclass(frozen=True, eq=False, kw_only=True)
class Memory(Probe):
    """Of each residual with that of the row `earlier`, where there is one; `sign` says which way."""

    earlier: Array
    sign: int

    def _before(self, values: Array) -> Array:
        return np.where(self.earlier >= 0, values.take(self.earlier, axis=1), 0)

    def _correlation(self, residuals: Residuals) -> Array:
        values = np.clip(residuals.standard, -LARGEST_SIZE, LARGEST_SIZE)  # two outliers in a row are no memory
        before = self._before(values)
        return np.vecdot(values, before) / np.maximum(
            np.sqrt(np.vecdot(before, before) * np.vecdot(values, values)), TINY
        )

    def statistic(self, residuals: Residuals) -> Array:
        return self.sign * residuals.in_parts(self._correlation)

    def gain(self, observed: Residuals) -> tuple[float, int]:
        squares = float(self._correlation(observed)[0] ** 2 * (observed.score[0] @ observed.score[0]))
        return _likelihood_ratio(squares, observed), 1

    def removed(self, observed: Residuals) -> Residuals:
        return observed.changed(lambda values: values - self._correlation(observed) * self._before(values))

    def direction(self, observed: Residuals) -> float:
        return self.sign


def _chi_square_score(chi_square: Array, freedom: int) -> Array:
    """The normal score with about the same tail (Wilson and Hilferty 1931). Unlike the tail, it never underflows."""
    if freedom == 1:
        return -ndtri_exp(log_ndtr(-np.sqrt(chi_square.astype(float))) + np.log(2) - ALIASED)
    variance = 2 / (9 * freedom)
    return (np.cbrt(chi_square / freedom) - 1 + variance) / np.sqrt(variance)


def _likelihood_ratio(squares: float, observed: Residuals) -> float:
    """From the sum of squares that a term explains. A continuous model would narrow its spread as well."""
    if observed.observed.is_discrete:
        return squares
    total = float(observed.score[0] @ observed.score[0])
    return -observed.score.size * float(np.log(max(1 - squares / total, ALIASED)))
