"""The likelihood of a study's counts, in blocks of cells that share their thresholds.

A block's values, along the last axis, are z₁ and the log gaps, and then each linked parameter for each of its cells.
"""

from collections.abc import Sequence

import numpy as np

from ppc_core.arrays import Array
from ppc_core.froc.kind import LOG_GAP, Kind
from ppc_core.models.distribution import TINY

SMALLEST_STARTING_GAP = 0.01


def unpack(values: Array, thresholds: int, cells: int) -> tuple[Array, Array]:
    """The thresholds (threshold, ..., 1) and the linked values (parameter, ..., cell)."""
    steps = np.moveaxis(values[..., :thresholds], -1, 0).copy()
    np.exp(steps[1:], out=steps[1:])
    linked = values[..., thresholds:].reshape(*values.shape[:-1], -1, cells)
    return np.cumsum(steps, axis=0)[..., None], np.moveaxis(linked, -2, 0)


def pack(z: Array, linked: Sequence[Array]) -> Array:
    gaps = np.maximum(np.diff(z, axis=0), SMALLEST_STARTING_GAP)
    return np.concatenate([*z[:1], *np.log(gaps), *linked], axis=-1)


def priors(kind: Kind, thresholds: int, cells: int) -> Array:
    """The means and the sds of a block's values."""
    of_thresholds = [LOG_GAP if at else kind.first_threshold for at in range(thresholds)]
    return np.array(of_thresholds + [each.prior for each in kind.cell_parameters for _ in range(cells)]).T


class Likelihood:
    """`counts` are (term, level, block, cell). One that is NaN is left out: such hits count among the misses."""

    def __init__(self, kind: Kind, counts: Array, n_lesions: int, exposure: int) -> None:
        self.kind, self.thresholds, self.cells = kind, kind.thresholds(counts.shape[1]), counts.shape[-1]
        counts = counts[:, :, :, None]  # an axis for the walkers
        self.unknown_hits, unknown_alarms = np.isnan(counts)
        hits, self.alarms = np.nan_to_num(counts)
        self.lesions = np.concatenate([n_lesions - hits.sum(axis=0, keepdims=True), hits])
        self.exposure = exposure * ~unknown_alarms
        self.leaves_out_hits = self.unknown_hits.any()
        if kind.alarms_follow_thresholds:
            self.alarms, self.exposure = (each.sum(axis=-1, keepdims=True) for each in (self.alarms, self.exposure))

    def start(self) -> Array:
        """(block, value)"""
        exposure = self.exposure.max(axis=0)
        return pack(*self.kind.start(self.lesions, self.alarms, np.maximum(exposure, 1)))[:, 0]

    def __call__(self, values: Array) -> tuple[Array, Array]:
        """The log likelihood (block, walker), and its gradient."""
        rates = self.kind.rates(*unpack(values, self.thresholds, self.cells))
        chances, false_alarms = np.maximum(rates.of_lesions, TINY), np.maximum(rates.false_alarms, TINY)
        if self.leaves_out_hits:
            chances[0] += (chances[1:] * self.unknown_hits).sum(axis=0)
        by_chances = self.lesions / chances
        if self.leaves_out_hits:
            by_chances[1:] += self.unknown_hits * by_chances[0]
        of_hits = (self.lesions * np.log(chances)).sum(axis=0).sum(axis=-1)
        of_alarms = (self.alarms * np.log(false_alarms) - self.exposure * false_alarms).sum(axis=0).sum(axis=-1)
        by_z, by_linked = rates.pull_back(by_chances, self.alarms / false_alarms - self.exposure)
        by_steps = np.cumsum(by_z[::-1], axis=0)[::-1]  # a step lifts every threshold from its own upward
        gradient = np.concatenate([*by_steps, *by_linked], axis=-1)
        gradient[..., 1 : self.thresholds] *= np.exp(values[..., 1 : self.thresholds])
        return of_hits + of_alarms, gradient
