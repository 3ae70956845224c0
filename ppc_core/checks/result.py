"""A check's p-value, its error, its verdict, and what they mean in words."""

import math
from dataclasses import dataclass

import numpy as np

from ppc_core.arrays import Array
from ppc_core.checks.menu import Statistic
from ppc_core.formatting import number, sentences, with_units
from ppc_core.lazy import lazy
from ppc_core.sampling.diagnostics import effective_size

REASONABLE, FAILURE = 0.05, 0.01  # tail areas (Gelman et al. 2013, Bayesian Data Analysis)
BOUNDARIES = {REASONABLE: ("reasonable", "doubtful"), FAILURE: ("doubtful", "failure")}
SOURCE_NAMES = {"prior": ", prior predictive", "new-group": ", new groups"}
MIDDLE = 0.2
MOSTLY_ABSORBED = 0.38  # then a true model has p outside 0.05 to 0.95 once in a thousand data sets
NEARLY_ALL = 0.95
RELATIVE_NOISE = 1e-13
CONCLUSIONS = {
    "reasonable": "The model reproduces this feature.",
    "doubtful": "The model has trouble with this feature.",
    "uninformative": "So this check says nothing.",
    "failure": "The model does not reproduce this feature.",
}


def flagged(p_values: Array) -> Array:
    """Outside the reasonable range."""
    return np.abs(p_values - 0.5) > 0.5 - REASONABLE + 1e-12


@dataclass(frozen=True, eq=False)
class Check:
    """`observed` is a number, or for a discrepancy D(y, θ) an array with an entry per draw, like `replicated`."""

    statistic: Statistic
    observed: float | Array
    replicated: Array
    chains: int = 1
    converged: bool = True
    noise: float = 0.0  # how far rounding alone can move the observed value
    units: str = ""
    source: str = "posterior"  # of the replicates
    absorbed: float = np.nan  # by the fit: 0 for none of the statistic, ½ for all; measured only where p is middling
    prior_overview: str = ""

    @property
    def is_discrepancy(self) -> bool:
        return np.ndim(self.observed) > 0

    @lazy
    def scores(self) -> Array:
        """For each replicate: 1 above the observed value, ½ tied with it, 0 below it, NaN if undefined."""
        with np.errstate(invalid="ignore"):
            gap = self.replicated - self.observed
            tied = np.isfinite(gap) & (np.abs(gap) <= self.noise + RELATIVE_NOISE * np.abs(self.observed))
        return np.where(tied, 0.5, (np.sign(gap) + 1) / 2)

    @lazy
    def undefined(self) -> int:
        """How many replicates have no value of the statistic. Shares are of the others."""
        return int(np.isnan(self.scores).sum())

    @property
    def defined(self) -> int:
        return len(self.scores) - self.undefined

    def _share(self, score: float) -> float:
        return int(np.sum(self.scores == score)) / self.defined if self.defined else np.nan

    @lazy
    def p_greater(self) -> float:
        return self._share(1)

    @lazy
    def p_equal(self) -> float:
        return self._share(0.5)

    @property
    def p_value(self) -> float:
        return self.p_greater + self.p_equal / 2

    @lazy
    def mcse(self) -> float:
        """Never below one replicate's weight, so that an empty tail does not claim to be exact."""
        if not self.defined:
            return np.nan
        deviations = np.nan_to_num(self.scores - self.p_value) * len(self.scores) / self.defined
        size = effective_size(deviations.reshape(self.chains, -1))
        return max(float(np.sqrt(np.mean(deviations**2) / size)), 1 / self.defined)

    @property
    def verdict(self) -> str:
        if not self.converged:
            return "unconverged"
        if self.source == "prior":
            return "no verdict"  # absurdly wide priors would pass every check
        if not self.p_equal < NEARLY_ALL:
            return "uninformative"
        if not FAILURE <= self.p_value <= 1 - FAILURE:
            return "failure"
        return "doubtful" if flagged(np.array(self.p_value)) else "reasonable"

    @property
    def is_middling(self) -> bool:
        return self.verdict == "reasonable" and MIDDLE < self.p_value < 1 - MIDDLE

    @property
    def can_hardly_fail(self) -> bool:
        """A feature that the fit absorbs lands in the middle, unless a strong prior keeps the fit away from it."""
        return self.is_middling and bool(self.absorbed > MOSTLY_ABSORBED)

    @property
    def borderline(self) -> tuple[str, str] | None:
        """The two verdicts on either side, if p lies within two Monte Carlo errors of the boundary between them."""
        if self.verdict in ("unconverged", "uninformative", "no verdict"):
            return None
        tail = min(self.p_value, 1 - self.p_value)
        nearest = min(BOUNDARIES, key=lambda boundary: abs(tail - boundary))
        return BOUNDARIES[nearest] if abs(tail - nearest) < 2 * self.mcse else None

    @property
    def label(self) -> str:
        """The verdict as every screen and export shows it, with its reservations."""
        if self.can_hardly_fail:
            return "can hardly fail"
        return "borderline" if self.borderline else self.verdict

    @property
    def title(self) -> str:
        return self.statistic.label + SOURCE_NAMES.get(self.source, "")

    @property
    def p_short(self) -> str:
        """p alone. An empty tail reads as a bound, which is looser with under a thousand replicates."""
        p = self.p_value
        if not self.defined:
            return "undefined"
        if p in (0, 1):
            bound = math.ceil(1000 / self.defined) / 1000
            return f"< {bound:g}" if p == 0 else f"> {1 - bound:g}"
        return f"{p:.{max(3, int(np.ceil(-np.log10(min(p, 1 - p)))))}f}"

    @property
    def p_relation(self) -> str:
        """What follows the letter p."""
        return self.p_short if self.p_value in (0, 1) else f"= {self.p_short}"

    @property
    def p_text(self) -> str:
        if not self.defined:
            return "p undefined"
        if self.p_value in (0, 1):
            return f"p {self.p_short} ({int(self.p_value * self.defined):,} of {self.defined:,} higher)"
        decimals = 3 if self.mcse >= 5e-4 else 4 if self.mcse >= 5e-5 else 6
        return f"p = {self.p_short} ± {self.mcse:.{decimals}f}"

    @lazy
    def interval(self) -> tuple[float, float]:
        """The middle 90% of the replicated values."""
        values = self.replicated[~np.isnan(self.replicated)]
        low, high = np.quantile(values, [0.05, 0.95], method="nearest") if len(values) else (np.nan, np.nan)
        return float(low), float(high)

    @lazy
    def typical_observed(self) -> float:
        return float(np.median(self.observed))

    def show(self, value: float) -> str:
        return number(value, self.interval[1] - self.interval[0])

    @property
    def observed_text(self) -> str:
        return with_units(self.show(self.typical_observed), self.units)

    @property
    def interval_text(self) -> str:
        return with_units(" to ".join(map(self.show, self.interval)), self.units)

    @property
    def sentence(self) -> str:
        if not self.converged:
            return "The sampler has not converged, so this p-value cannot be trusted and there is no verdict."
        if not self.defined:
            return "The statistic is undefined on every replicate, so it says nothing."
        left_out = ""
        if self.undefined:
            left_out = f"It is undefined on {self.undefined:,} of {len(self.scores):,} replicates, which are left out."
        if self.source == "prior":
            return sentences(self._prior_range, self.prior_overview, left_out)
        return sentences(self._comparison, self._conclusion, left_out)

    @property
    def _prior_range(self) -> str:
        allowed = f"The priors allow {self.statistic.plural} from {self.interval_text} (middle 90%)"
        return f"{allowed}; the observed one is {self.observed_text}."

    @property
    def _comparison(self) -> str:
        plural, p = self.statistic.plural, self.p_value
        observed = f"the observed {'ones, about ' * self.is_discrepancy}{self.observed_text}"
        if self.verdict == "uninformative":
            return f"Nearly all replicated {plural} equal {observed}."
        if 0.25 <= p <= 0.75:
            side = "often equal" if self.p_equal > 0.5 else "fall on both sides of"
        else:
            how = "almost always" if self.verdict == "failure" else "usually" if self.p_equal < 0.5 else "often"
            side = f"are {how} {'lower' if p < 0.5 else 'higher'} than"
        return f"Replicated {plural} {side} {observed} (90% lie from {self.interval_text})."

    @property
    def _conclusion(self) -> str:
        if self.can_hardly_fail:
            return "The model is fitted to this feature, so the check can hardly fail."
        if self.borderline:
            return f"This is borderline: another seed could tip it between {' and '.join(self.borderline)}."
        return CONCLUSIONS[self.verdict]

    def __repr__(self) -> str:
        return f"{self.title}: {self.p_text}, {self.label}.\n{self.sentence}"
