"""A regression's log likelihood and its gradient, for all data sets and walkers at once."""

from collections.abc import Sequence

import numpy as np

from ppc_core.arrays import Array
from ppc_core.batches import slices
from ppc_core.models.family import Family
from ppc_core.models.linear import Likelihood, RowMap
from ppc_core.models.outcome import Outcome
from ppc_core.progress import repeat_progress

ROWS_AT_ONCE, CELLS_AT_ONCE = 1024, 2**15  # keep the temporaries in the processor's cache
BUFFER = 256  # with a buffer longer than a row, NumPy copies what it broadcasts, which takes a fifth more time
WORTH_MERGING = 0.8  # the share of distinct rows below which identical ones are merged


def likelihood(family: Family, y: Outcome, row_maps: Sequence[RowMap]) -> Likelihood:
    """`y` holds values (data set, 1, row). `row_maps` give the family's parameters."""
    return family.summarised(y, row_maps) or RowLikelihood(family, y, row_maps)


def stacked(likelihoods: Sequence[Likelihood]) -> Likelihood:
    """One for all data sets, from one for each."""

    def of_all(weights: Sequence[Array]) -> tuple[Array, list[Array]]:
        results = [each([part[at : at + 1] for part in weights]) for at, each in enumerate(likelihoods)]
        return _joined(results, axis=0)

    return likelihoods[0] if len(likelihoods) == 1 else of_all


class RowLikelihood:
    """The sum over the rows, which suits any family."""

    def __init__(self, family: Family, y: Outcome, row_maps: Sequence[RowMap]) -> None:
        self.family = family
        count = y.values.shape[-1]
        rows, repeats = (np.arange(count), np.ones(count)) if family.couples_rows else _distinct_rows(y, row_maps)
        self.is_merged, self.at_once = len(rows) < count, count if family.couples_rows else ROWS_AT_ONCE
        if not family.couples_rows:  # a family has less to do for a batch of like values
            keys = [y.trials, y.values, *([] if y.censored is None else [y.censored])]
            order = np.lexsort([np.broadcast_to(each, y.values.shape).reshape(-1, count)[0, rows] for each in keys])
            rows, repeats = rows[order], repeats[order]
        self.batches = []
        for batch in slices(len(rows), self.at_once):
            self.batches.append((y.take(rows[batch]), [each.rows(rows[batch]) for each in row_maps], repeats[batch]))

    def __call__(self, weights: Sequence[Array]) -> tuple[Array, list[Array]]:
        if self.at_once > ROWS_AT_ONCE:  # rows that cannot be parted take a few walkers at a time
            parts = slices(weights[0].shape[1], CELLS_AT_ONCE // self.at_once)
            results = [self._of_batch([each[:, part] for each in weights], *self.batches[0]) for part in parts]
            return _joined(results, axis=1)
        if len(self.batches) == 1:
            return self._of_batch(weights, *self.batches[0])
        total, gradients = np.zeros(weights[0].shape[:-1]), [np.zeros(each.shape) for each in weights]
        with np.errstate():  # which also restores the buffer's size
            np.setbufsize(BUFFER)
            for batch in self.batches:
                more, more_gradients = self._of_batch(weights, *batch)
                total, gradients = total + more, list(map(np.add, gradients, more_gradients))
        return total, gradients

    def _of_batch(
        self, weights: Sequence[Array], y: Outcome, row_maps: Sequence[RowMap], repeats: Array
    ) -> tuple[Array, list[Array]]:
        repeat_progress()
        parameters, pull_backs = zip(*(m.evaluate(w) for m, w in zip(row_maps, weights, strict=True)), strict=True)
        log_density, *partials = self.family.log_density(y, *parameters)
        if self.is_merged:
            partials = [partial * repeats for partial in partials]
        return log_density @ repeats, [pull_back(each) for pull_back, each in zip(pull_backs, partials, strict=True)]


def _joined(results: Sequence[tuple[Array, list[Array]]], axis: int) -> tuple[Array, list[Array]]:
    totals, gradients = zip(*results, strict=True)
    return np.concatenate(totals, axis), [np.concatenate(parts, axis) for parts in zip(*gradients, strict=True)]


def _distinct_rows(y: Outcome, row_maps: Sequence[RowMap]) -> tuple[Array, Array]:
    """One row of each set of identical ones, and how often it occurs; all rows where that would save little."""
    count = y.values.shape[-1]
    keys = [*y.by_row.values(), *(column for each in row_maps for column in each.fingerprints())]
    if keys:
        table = np.vstack([each.reshape(-1, count) for each in keys])
        order = np.lexsort(table[::-1])
        ordered = table[:, order]
        firsts = np.flatnonzero(np.append(True, (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)))
        if len(firsts) <= WORTH_MERGING * count:
            return order[firsts], np.diff(firsts, append=count).astype(float)
    return np.arange(count), np.ones(count)
