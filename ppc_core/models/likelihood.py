"""A regression's log likelihood and its gradient, for all data sets and walkers at once."""

from collections.abc import Sequence

import numpy as np

from ppc_core.arrays import Array
from ppc_core.models.family import Family
from ppc_core.models.linear import Likelihood, RowMap
from ppc_core.models.outcome import Outcome

ROWS_AT_ONCE = 512  # keeps the temporaries in the processor's cache
WORTH_MERGING = 0.8  # the share of distinct rows below which identical ones are merged


def likelihood(family: Family, y: Outcome, row_maps: Sequence[RowMap]) -> Likelihood:
    """`y` holds values (data set, 1, row). `row_maps` give the family's parameters."""
    return family.summarised(y, row_maps) or RowLikelihood(family, y, row_maps)


def stacked(likelihoods: Sequence[Likelihood]) -> Likelihood:
    """One for all data sets, from one for each."""

    def of_all(weights: Sequence[Array]) -> tuple[Array, list[Array]]:
        results = [each([part[at : at + 1] for part in weights]) for at, each in enumerate(likelihoods)]
        totals, gradients = zip(*results, strict=True)
        return np.concatenate(totals), [np.concatenate(parts) for parts in zip(*gradients, strict=True)]

    return likelihoods[0] if len(likelihoods) == 1 else of_all


class RowLikelihood:
    """The sum over the rows, which suits any family."""

    def __init__(self, family: Family, y: Outcome, row_maps: Sequence[RowMap]) -> None:
        self.family = family
        count = y.values.shape[-1]
        rows, repeats = (np.arange(count), np.ones(count)) if family.couples_rows else _distinct_rows(y, row_maps)
        self.is_merged, at_once = len(rows) < count, count if family.couples_rows else ROWS_AT_ONCE
        self.batches = []
        for start in range(0, len(rows), at_once):
            batch = slice(start, start + at_once)
            self.batches.append((y.take(rows[batch]), [each.rows(rows[batch]) for each in row_maps], repeats[batch]))

    def __call__(self, weights: Sequence[Array]) -> tuple[Array, list[Array]]:
        total = np.zeros(weights[0].shape[:-1])
        gradients = [np.zeros(each.shape) for each in weights]
        for y, row_maps, repeats in self.batches:
            parameters, pull_backs = zip(*(m.evaluate(w) for m, w in zip(row_maps, weights, strict=True)), strict=True)
            log_density, *partials = self.family.log_density(y, *parameters)
            total += log_density @ repeats
            for gradient, pull_back, partial in zip(gradients, pull_backs, partials, strict=True):
                gradient += pull_back(partial * repeats if self.is_merged else partial)
        return total, gradients


def _distinct_rows(y: Outcome, row_maps: Sequence[RowMap]) -> tuple[Array, Array]:
    """One row of each set of identical ones, and how often it occurs; all rows where that would save little."""
    count = y.values.shape[-1]
    keys = [*y.by_row.values(), *(column for each in row_maps for column in each.fingerprints())]
    if keys:
        table = np.vstack([each.reshape(-1, count) for each in keys]).T
        _, rows, repeats = np.unique(table, axis=0, return_index=True, return_counts=True)
        if len(rows) <= WORTH_MERGING * count:
            return rows, repeats.astype(float)
    return np.arange(count), np.ones(count)
