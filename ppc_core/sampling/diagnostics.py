"""R-hat and effective sample size (Vehtari, Gelman, Simpson, Carpenter and Bürkner 2021), for many parameters at once.

arviz-stats takes one parameter at a time, which would cost more than the sampling. The tests compare the two.
"""

from functools import lru_cache

import numpy as np
from scipy import fft, special

from ppc_core.arrays import Array
from ppc_core.batches import slices

SUPERCHAINS = 4
BATCHES = 4  # of each walker's draws
FALSE_ALARMS = 1e-4  # for one parameter, of calling walkers different that are not
NO_VARIANCE = 1e-10  # of normal scores, within rounding
CELLS_AT_ONCE = 2**17


def _halves(draws: Array) -> Array:
    """(..., chain, draw) as (..., half, chain, draw), so that drift shows as disagreement."""
    half = draws.shape[-1] // 2
    return np.stack([draws[..., :half], draws[..., -half:]], axis=-3)


def effective_size(draws: Array) -> Array:
    """ESS of the mean of (..., chain, draw), by Geyer's initial monotone sequence on split chains."""
    total = draws.shape[-2] * draws.shape[-1]
    length = draws.shape[-1] // 2
    if length < 4:
        return np.full(draws.shape[:-2], float(total))
    chains = _halves(draws).reshape(*draws.shape[:-2], -1, length)
    means = chains.mean(axis=-1, keepdims=True)
    padded = fft.next_fast_len(2 * length, real=True)
    spectrum = fft.rfft(chains - means, padded)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=-2)
    autocovariance = fft.irfft(power, padded)[..., : length // 2 * 2] / length
    variance = autocovariance[..., :1] + means.var(axis=-2, ddof=1)
    within = autocovariance[..., :1] * length / (length - 1)
    correlation = 1 - (within - autocovariance) / np.where(variance > 0, variance, np.inf)
    correlation[..., 0] = 1
    pairs = np.minimum.accumulate(correlation[..., ::2] + correlation[..., 1::2], axis=-1)
    time = np.maximum(2 * np.maximum(pairs, 0).sum(axis=-1, dtype=float) - 1, 1 / np.log10(total))
    return np.where(variance[..., 0] > 0, total / time, total)


def _ratio(between: Array, within: Array) -> Array:
    """Values that do not vary at all agree."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(between > NO_VARIANCE, between / within, 0)


def _nested_rhat(draws: Array) -> Array:
    """Walkers are pooled into four superchains: with many short chains plain R-hat exceeds 1.01 by construction."""
    pooled = _halves(draws).reshape(*draws.shape[:-2], 2 * SUPERCHAINS, -1)
    length = pooled.shape[-1]
    between, within = pooled.mean(axis=-1).var(axis=-1, ddof=1), pooled.var(axis=-1, ddof=1).mean(axis=-1)
    return np.sqrt((length - 1) / length + _ratio(between, within))


def _walker_rhat(draws: Array) -> Array:
    """R-hat between single walkers, which pooling would hide. It counts only the disagreement beyond what chance
    allows, judging by how much batches of one walker's draws differ: an analysis of variance."""
    *leading, walkers, length = draws.shape
    means = draws[..., : length - length % BATCHES].reshape(*leading, walkers, BATCHES, -1).mean(axis=-1)
    between, by_chance = means.mean(axis=-1).var(axis=-1, ddof=1), means.var(axis=-1, ddof=1).mean(axis=-1) / BATCHES
    allowance = special.fdtri(walkers - 1, walkers * (BATCHES - 1), 1 - FALSE_ALARMS)
    return np.sqrt(1 + _ratio(between - allowance * by_chance, draws.var(axis=-1).mean(axis=-1)))


@lru_cache(maxsize=8)
def _scores_by_rank(total: int) -> Array:
    """For the ranks 1, 1½, 2, …: the normal score, whether it lies in each 5% tail, and the score of its distance
    from the middle."""
    share = (np.arange(2, 2 * total + 1) / 2 - 0.375) / (total + 0.25)
    folded = np.maximum(np.abs(2 * share - 1), 1 / total)
    return np.array([special.ndtri(share), share <= 0.05, share <= 0.95, special.ndtri(folded)], dtype=np.float32)


def _doubled_ranks(values: Array) -> Array:
    """Twice each value's place in its row, from 0. Equal values share the middle of their places."""
    order = values.argsort()
    ordered = np.take_along_axis(values, order, axis=-1)
    is_new = np.ones(values.shape, bool)
    is_new[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    firsts = np.flatnonzero(is_new)
    sizes = np.diff(firsts, append=values.size)
    doubled = np.repeat(2 * (firsts % values.shape[1]) + sizes - 1, sizes).reshape(values.shape)
    ranks = np.empty_like(order)
    np.put_along_axis(ranks, order, doubled, axis=-1)
    return ranks


def rhat_and_ess(draws: Array) -> Array:
    """Rank-normalised R-hat, bulk ESS and tail ESS of (parameter, walker, iteration), as (3, parameter)."""
    total = draws[0].size
    results = []
    for some in slices(len(draws), CELLS_AT_ONCE // total):
        part = draws[some]
        ranks = _doubled_ranks(part.reshape(len(part), total))
        scores = _scores_by_rank(total).take(ranks.reshape(part.shape), axis=1)
        bulk, low, high = effective_size(scores[:3])
        bulk_and_folded = scores[::3]
        rhat = np.maximum(_nested_rhat(bulk_and_folded), _walker_rhat(bulk_and_folded)).max(axis=0)
        results.append([rhat, bulk, np.minimum(low, high)])
    return np.concatenate(results, axis=1)
