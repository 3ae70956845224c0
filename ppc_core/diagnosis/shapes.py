"""Probes of the family itself: its shape, its spread and its zeros."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ppc_core.arrays import Array
from ppc_core.diagnosis import gains
from ppc_core.diagnosis.probes import Probe
from ppc_core.diagnosis.residuals import Residuals
from ppc_core.models.distribution import TINY
from ppc_core.models.families import FAMILIES


@dataclass(frozen=True, eq=False, kw_only=True)
class Shape(Probe):
    """Of the residuals' distribution. `measure` takes their skewness and kurtosis, and `rival` would fit them."""

    measure: Callable[[Array, Array], Array]
    rival: str
    sign: int = 0

    def statistic(self, residuals: Residuals) -> Array:
        return self.measure(*residuals.moments)

    def gain(self, observed: Residuals) -> tuple[float, int]:
        return gains.over_normal(FAMILIES[self.rival], observed.standard[0].astype(float), self.sign)

    def size(self, observed: Residuals) -> float:
        values = np.sort(observed.standard[0])
        return float(np.std(values - ndtri((np.arange(len(values)) + 0.5) / len(values))))

    def direction(self, observed: Residuals) -> float:
        return self.sign


@dataclass(frozen=True, eq=False, kw_only=True)
class Dispersion(Probe):
    sign: int

    def statistic(self, residuals: Residuals) -> Array:
        return self.sign * np.log(self._variance(residuals))

    def _variance(self, residuals: Residuals) -> Array:
        if residuals.observed.is_discrete:
            return residuals.variance
        return residuals.in_parts(lambda part: part.normal.var(axis=1)) + TINY

    def gain(self, observed: Residuals) -> tuple[float, int]:
        variance = float(self._variance(observed)[0])
        of_counts = gains.of_overdispersion(observed.observed) if self.sign > 0 else None
        return observed.score.size * (variance - 1 - np.log(variance)) if of_counts is None else of_counts, 1

    def size(self, observed: Residuals) -> float:
        return float(abs(np.sqrt(self._variance(observed)[0]) - 1))


class Zeros(Probe):
    def statistic(self, residuals: Residuals) -> Array:
        return residuals.zeros

    def normal_score(self, values: Array, reference: Array) -> Array:
        return values

    def gain(self, observed: Residuals) -> tuple[float, int]:
        return gains.of_extra_zeros(observed.observed), 1

    def size(self, observed: Residuals) -> float:
        facts = observed.observed
        share = max(0.0, np.mean(facts.y == 0) - facts.zero_chances.mean())
        return float(np.sqrt(share) * np.median(np.abs(facts.fitted)) / max(facts.noise, TINY))
