"""The distribution of a study's counts: multinomial hits and Poisson false alarms."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from ppc_core.arrays import Array
from ppc_core.lazy import lazy
from ppc_core.models.distribution import TINY, draw_counts
from ppc_core.models.model import Predictive

TERMS = ("hits", "false alarms")


@dataclass(frozen=True)
class FrocPredictive(Predictive):
    """Observations are the hits and then the false alarms, each flattened from (confidence, modality, reader)."""

    of_lesions: Array  # chances, (draw, miss and confidence, modality, reader)
    false_alarms: Array  # expected, (draw, confidence, modality, reader)
    n_lesions: int

    @lazy
    def _expected(self) -> Array:
        return flatten(self.n_lesions * self.of_lesions[:, 1:], self.false_alarms)

    def expected(self, y: Array) -> Array:
        return self._expected

    def sample(self, rng: np.random.Generator) -> Array:
        found = rng.multinomial(
            self.n_lesions, np.moveaxis(self.of_lesions / self.of_lesions.sum(1, keepdims=True), 1, -1)
        )
        return flatten(np.moveaxis(found, -1, 1)[:, 1:], draw_counts(rng, self.false_alarms))

    def residual(self, y: Array) -> Array:
        return pearson(y, self._expected)

    def log_density(self, y: Array) -> Array:
        """Of each count given all the others. A level's hits are then binomial among themselves and the misses."""
        hits, false_alarms = y.reshape(2, *self.false_alarms.shape[1:])
        misses = self.n_lesions - hits.sum(axis=0)
        of_hit, of_miss = np.maximum(self.of_lesions[:, 1:], TINY), np.maximum(self.of_lesions[:, :1], TINY)
        ways = gammaln(hits + misses + 1) - gammaln(hits + 1) - gammaln(misses + 1)
        of_hits = ways + hits * np.log(of_hit) + misses * np.log(of_miss) - (hits + misses) * np.log(of_hit + of_miss)
        rates = np.maximum(self.false_alarms, TINY)
        return flatten(of_hits, false_alarms * np.log(rates) - rates - gammaln(false_alarms + 1))

    def deviance(self, y: Array) -> Array:
        """G². The misses have no observation of their own, so their term joins that of the least sure hits."""
        terms = g_squared(y, self._expected)
        hits = y.reshape(-1, 2, *self.false_alarms.shape[1:])[:, 0]
        misses = g_squared(self.n_lesions - hits.sum(axis=1), self.n_lesions * self.of_lesions[:, 0])
        terms[:, : misses[0].size] += misses.reshape(len(terms), -1)
        return terms


def pearson(observed: Array, expected: Array) -> Array:
    """FROC's chi-square divides by the expectation, for hits too. 0/0 counts 0."""
    return (observed - expected) / np.sqrt(np.maximum(expected, TINY))


def g_squared(observed: Array, expected: Array) -> Array:
    """Of counts. Taking 0 for 1 inside the logarithm makes 0 log 0 count 0."""
    return 2 * (observed * np.log(np.maximum(observed, 1) / np.maximum(expected, TINY)) - observed + expected)


def flatten(hits: Array, false_alarms: Array) -> Array:
    return np.concatenate([hits, false_alarms], axis=1).reshape(len(hits), -1)
