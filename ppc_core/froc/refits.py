"""Leave-one-out by refitting. With nearly a parameter for each count, importance sampling would fail."""

import numpy as np
from scipy.special import logsumexp

from ppc_core.arrays import Array
from ppc_core.fitting import Fit, fit_datasets
from ppc_core.models.model import LeftOut
from ppc_core.progress import with_progress
from ppc_core.sampling.convergence import ROUGH

DRAWS = 800
BUDGET = 1  # sampling on takes up to fifty times as long, and moves the elpd by a small part of its standard error


def leave_out_counts(fit: Fit, cells: int) -> LeftOut:
    """Each refit leaves out one count of every cell, and all run in one batch.

    Neighbouring cells lose different counts, so that what they share is still measured. The result counts as
    converged if the two halves of the walkers agree on it to within its standard error.
    """
    counts = len(fit.y) // cells
    count, cell = np.divmod(np.arange(len(fit.y)), cells)
    left_out = (count + cell) % counts == np.arange(counts)[:, None]
    datasets = np.where(left_out, np.nan, fit.y)
    refits = fit_datasets(fit.model, datasets, DRAWS, fit.seed, ROUGH, budget=BUDGET)
    log_densities = np.empty((DRAWS, len(fit.y)))
    for refit, unseen in zip(with_progress(refits, "Leaving out each count"), left_out, strict=True):
        log_densities[:, unseen] = fit.model.predictive(refit.draws).log_density(fit.y)[:DRAWS, unseen]
    pointwise = _log_mean(log_densities)
    first, second = (_log_mean(half).sum() for half in np.split(log_densities, 2))
    return LeftOut(pointwise, bool(abs(first - second) < np.sqrt(len(pointwise)) * pointwise.std()))


def _log_mean(log_values: Array) -> Array:
    return logsumexp(log_values, axis=0) - np.log(len(log_values))
