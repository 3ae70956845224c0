"""One pass over a FROC study's replicates. Each count's term under each draw would be too much to keep."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from ppc_core.arrays import Array
from ppc_core.batches import in_parts
from ppc_core.checks.expressions import MODEL_TERMS
from ppc_core.progress import report_progress
from ppc_core.replicates import Replicates

QUANTILES = np.array([0.05, 0.5, 0.95])
MOST_SORTED = 2**24  # expectations; beyond, their quantiles are of evenly spaced draws, which are never under 500


class Sums:
    """Of one discrepancy's terms, which have the `shape` (term, confidence, modality, reader)."""

    def __init__(self, shape: tuple[int, ...], draws: int) -> None:
        self.draws = draws
        self.by_level = np.empty((*shape[:2], 2, draws))  # (term, confidence, observed or replicated, draw)
        self.by_cell = np.empty((*shape[2:], 2, draws))  # (modality, reader, observed or replicated, draw)
        self.mean_terms = np.zeros(shape)  # the observed counts'

    def add(self, draws: slice, observed: Array, replicated: Array) -> None:
        """Each is (draw, count)."""
        for side, flat in enumerate((observed, replicated)):
            terms = flat.reshape(-1, *self.mean_terms.shape)
            self.by_level[..., side, draws] = np.einsum("dtcmr->tcd", terms)
            self.by_cell[..., side, draws] = np.einsum("dtcmr->dmr", terms).transpose(1, 2, 0)
        self.mean_terms += observed.sum(axis=0).reshape(self.mean_terms.shape) / self.draws


def sum_up(
    replicates: Replicates, discrepancies: Sequence[str], shape: tuple[int, ...]
) -> tuple[dict[str, Sums], Array]:
    """The sums of each discrepancy, and the `QUANTILES` of each count's expectation."""
    y, sums = replicates.y, {key: Sums(shape, replicates.draws) for key in discrepancies}
    spacing = ceil(replicates.draws * len(y) / MOST_SORTED)
    expected = np.empty((len(y), ceil(replicates.draws / spacing)))
    for chunk in replicates.chunks():
        model, numbers = replicates.predictive(chunk.draws), np.arange(chunk.draws.start, chunk.draws.stop)
        for key, each in sums.items():
            each.add(chunk.draws, MODEL_TERMS[key](model, y), MODEL_TERMS[key](model, chunk.y_rep))
        kept = numbers % spacing == 0
        expected[:, numbers[kept] // spacing] = model.expected(y)[kept].T
        report_progress(chunk.draws.stop / replicates.draws, "Checking replicates")
    for counts in in_parts(*expected.shape):
        expected[counts].sort()
    return sums, expected[:, (QUANTILES * expected.shape[1]).astype(int)].T.reshape(-1, *shape)
