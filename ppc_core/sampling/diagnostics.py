"""R-hat and effective sample size (Vehtari, Gelman, Simpson, Carpenter and Bürkner 2021), for many parameters at once.

arviz-stats takes one parameter at a time, which would cost more than the sampling. The tests compare the two.
"""

from functools import lru_cache

import numpy as np
from scipy import fft, special

from ppc_core.arrays import Array

SUPERCHAINS = 4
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


def _nested_rhat(draws: Array) -> Array:
    """Walkers are pooled into four superchains: with many short chains plain R-hat exceeds 1.01 by construction."""
    pooled = _halves(draws).reshape(*draws.shape[:-2], 2 * SUPERCHAINS, -1)
    length = pooled.shape[-1]
    between, within = pooled.mean(axis=-1).var(axis=-1, ddof=1), pooled.var(axis=-1, ddof=1).mean(axis=-1)
    return np.sqrt((length - 1) / length + between / within)


@lru_cache(maxsize=8)
def _scores_by_rank(total: int) -> Array:
    """For each rank: its normal score, whether it lies in each 5% tail, and the score of its distance from the
    middle."""
    share = (np.arange(1, total + 1) - 0.375) / (total + 0.25)
    folded = np.maximum(np.abs(2 * share - 1), 1 / total)
    return np.array([special.ndtri(share), share <= 0.05, share <= 0.95, special.ndtri(folded)], dtype=np.float32)


def rhat_and_ess(draws: Array) -> Array:
    """Rank-normalised R-hat, bulk ESS and tail ESS of (parameter, walker, iteration), as (3, parameter)."""
    total = draws[0].size
    results = []
    for part in np.array_split(draws, min(len(draws), draws.size // CELLS_AT_ONCE + 1)):
        order = part.reshape(len(part), total).argsort()
        ranks = np.empty_like(order)
        np.put_along_axis(ranks, order, np.arange(total), axis=-1)
        scores = _scores_by_rank(total).take(ranks.reshape(part.shape), axis=1)
        bulk, low, high = effective_size(scores[:3])
        results.append([_nested_rhat(scores[::3]).max(axis=0), bulk, np.minimum(low, high)])
    return np.concatenate(results, axis=1)
