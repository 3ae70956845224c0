"""What p-values look like when the model is true: simulate data sets, refit each, check each."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.checks.checking import check, compare_all
from ppc_core.checks.menu import Statistic
from ppc_core.checks.result import Check, flagged
from ppc_core.checks.statistics import StatisticLike, as_statistic, as_statistics, listed
from ppc_core.errors import InputError
from ppc_core.fitting import Fit, checked_count, checked_seed, fit_datasets, require_fit
from ppc_core.models.model import Model
from ppc_core.sampling.convergence import ROUGH
from ppc_core.streams import Stream, stream

REFIT_DRAWS = 800
REFIT_BUDGET = 2
LEAST_VARIATION = 1 / np.sqrt(REFIT_DRAWS)  # twice the Monte Carlo error of a refit's p
MAX_DATASETS = 100_000


@dataclass(frozen=True, eq=False)
class Refits:
    """`p` and `gap` (observed less the replicates' median) are (data set, statistic), NaN where undefined."""

    p: Array
    gap: Array
    converged: Array

    @classmethod
    def joined(cls, parts: Sequence["Refits"]) -> "Refits":
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in ("p", "gap", "converged")))

    @property
    def unconverged(self) -> int:
        return int(np.sum(~self.converged))

    def usable(self, statistic: int) -> Array:
        return self.converged & ~np.isnan(self.p[:, statistic])

    def flag_rate(self, statistic: int) -> tuple[float, float]:
        """The share of p-values outside 0.05 to 0.95, and its simulation error."""
        return share(flagged(self.p[self.usable(statistic), statistic]))


def share(events: Array) -> tuple[float, float]:
    """A proportion and its standard error, which stays above 0 at the ends (Agresti and Coull 1998)."""
    smoothed = (events.sum() + 2) / (len(events) + 4)
    return float(events.mean()) if len(events) else np.nan, float(
        np.sqrt(smoothed * (1 - smoothed) / (len(events) + 4))
    )


def refit(model: Model, statistics: Sequence[Statistic], datasets: Array, seed: int) -> Refits:
    """Fit and check every row of `datasets`, in one ensemble, starting from the model's own fit."""
    fits = fit_datasets(model, datasets, REFIT_DRAWS, seed, ROUGH, budget=REFIT_BUDGET)
    p, gap = np.full((2, len(fits), len(statistics)), np.nan)
    for row, fit in enumerate(fits):
        for found in compare_all(fit.replicate(), statistics):
            at = row, [statistic == found.statistic for statistic in statistics]
            with np.errstate(invalid="ignore"):
                gaps = found.observed - found.replicated
            p[at], gap[at] = found.p_value, np.nanmedian(gaps) if found.defined else np.nan
    return Refits(p, gap, np.array([fit.diagnostics.converged for fit in fits]))


def batch_size(model: Model) -> int:
    """Enough data sets to hide Python's overhead, few enough that results arrive steadily."""
    blocks, dimension = model.target(model.y[None]).start.shape
    return int(np.clip(min(10_000 // len(model.y), 400 // (blocks * dimension)), 1, 50))


@dataclass(frozen=True, eq=False)
class Calibration:
    """`checks` are those of the real data, by statistic; `refits` are of the simulated data sets."""

    checks: dict[str, Check]
    refits: Refits

    @property
    def p_values(self) -> dict[str, Array]:
        """For each statistic, a p-value per simulated data set. `refits.converged` says which to trust."""
        return dict(zip(self.checks, self.refits.p.T, strict=True))

    def trusted(self, statistic: str) -> Array:
        return self.p_values[statistic][self.refits.usable(list(self.checks).index(statistic))]

    def calibrated(self, statistic: str) -> tuple[float, float]:
        """The share of simulated p-values below the real one (Hjort, Dahl and Steinbakk 2006), and its error.

        Both are NaN where p barely varies between data sets: ranking it would rank only Monte Carlo noise.
        """
        simulated = self.trusted(statistic)
        if len(simulated) < 2 or simulated.std() < LEAST_VARIATION:
            return np.nan, np.nan
        return share((np.sign(self.checks[statistic].p_value - simulated) + 1) / 2)

    def summary(self) -> pd.DataFrame:
        columns = ["p", "calibrated p", "calibrated se", "share flagged", "flagged se", "data sets"]
        rows = [
            (found.p_value, *self.calibrated(name), *self.refits.flag_rate(at), len(self.trusted(name)))
            for at, (name, found) in enumerate(self.checks.items())
        ]
        return pd.DataFrame(rows, index=list(self.checks), columns=columns)

    def __repr__(self) -> str:
        table = self.summary().to_string(float_format="{:.3f}".format)
        return f"{table}\nUnconverged refits, left out: {self.refits.unconverged} of {len(self.refits.p)}."


@dataclass(frozen=True, eq=False)
class CalibrationPlan:
    """Batches of refits. Each depends only on its number, so any executor and any order give the same results."""

    fit: Fit
    checks: dict[str, Check]
    counts: list[int]
    seed: int

    @classmethod
    def of(cls, fit: Fit, checks: dict[str, Check], datasets: int, seed: int) -> "CalibrationPlan":
        if not fit.diagnostics.converged:
            raise InputError("The fit has not converged, so data simulated from it would mislead. Run it longer first.")
        if not checks:
            raise InputError("Choose at least one statistic to calibrate.")
        size = batch_size(fit.model)
        starts = range(0, checked_count("datasets", datasets, MAX_DATASETS), size)
        return cls(fit, checks, [min(size, datasets - start) for start in starts], seed)

    def run(self, batch: int) -> Refits:
        rng, replicates = stream(Stream.CALIBRATION, self.seed, batch), self.fit.replicate()
        datasets = replicates.predictive(rng.integers(replicates.draws, size=self.counts[batch])).sample(rng)
        statistics = [found.statistic for found in self.checks.values()]
        return refit(self.fit.model, statistics, datasets, int(rng.integers(2**62)))

    def combine(self, batches: Sequence[Refits]) -> Calibration:
        return Calibration(self.checks, Refits.joined(batches))


def calibrate(
    fit: Fit,
    statistics: Sequence[StatisticLike],
    datasets: int = 300,
    seed: int | None = 1,
    executor: Executor | None = None,
) -> Calibration:
    """Simulate data sets from the fitted model, refit each with the same priors, and collect their p-values."""
    require_fit(fit)
    given = listed(statistics)
    as_typed = {as_statistic(each): each for each in given if isinstance(each, str)}
    replicates = fit.replicate()
    checks = {as_typed.get(each, each.label): check(replicates, each) for each in as_statistics(given)}
    plan = CalibrationPlan.of(fit, checks, datasets, checked_seed(seed))
    return plan.combine(list((executor.map if executor else map)(plan.run, range(len(plan.counts)))))
