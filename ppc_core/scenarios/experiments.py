"""Simulations of many fits, cut into small jobs so that results can stream in and stop at any time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ppc_core.checks.calibration import CalibrationPlan, Refits, refit
from ppc_core.checks.checking import check_all
from ppc_core.checks.chi_square import DISCREPANCIES
from ppc_core.checks.result import Check
from ppc_core.errors import InputError
from ppc_core.fitting import Fit
from ppc_core.scenarios.froc import FrocScenario
from ppc_core.scenarios.regression import LARGE_N, Scenario
from ppc_core.scenarios.sampling import Sampling, sizes_between
from ppc_core.scenarios.workload import progress, remember

DATASETS = 300
SUBSAMPLES = 12
POWER_SIZES = [20, 50, 100, 200, 500, 1000]
POWER_ROUNDS, POWER_BATCH = 5, 20


@dataclass(frozen=True)
class Experiment:
    """`combine` turns the results of the first few jobs, or of all, into an answer."""

    key: object
    jobs: Sequence[Callable[[], Any]]
    combine: Callable[[list[Any]], Any]

    def job(self, number: int) -> Any:
        return remember((self.key, number), self.jobs[number])

    def result(self) -> Any:
        return self.combine([self.job(number) for number in range(len(self.jobs))])


def _calibration(key: object, fit: Fit, checks: list[Check], datasets: int) -> Experiment:
    plan = CalibrationPlan.of(fit, {found.statistic.label: found for found in checks}, datasets, fit.seed)
    jobs = [partial(plan.run, batch, progress) for batch in range(len(plan.counts))]
    return Experiment(("calibration", key, [found.statistic for found in checks], datasets), jobs, plan.combine)


def calibration(scenario: Scenario, stats: Sequence[str], datasets: int = DATASETS) -> Experiment:
    checks = [replace(scenario, stat=stat).check() for stat in stats]
    return _calibration(scenario.key, scenario.fit(), checks, datasets)


def froc_calibration(scenario: FrocScenario, datasets: int = DATASETS) -> Experiment:
    checks = [scenario.breakdown(measure).check() for measure in DISCREPANCIES]
    return _calibration(scenario.key, scenario.fit(), checks, datasets)


def subsample_sizes(scenario: Scenario) -> list[int]:
    sizes = sizes_between(
        scenario.dataset.smallest_n, min(scenario.dataset.largest_n, 1000 if scenario.dataset.truth else LARGE_N)
    )
    return sorted({sizes[at] for at in np.linspace(min(2, len(sizes) // 3), len(sizes) - 1, 6).round().astype(int)})


def subsamples(scenario: Scenario, stats: Sequence[str]) -> Experiment:
    """p for several random subsamples of each size, as rows of n, sample, statistic, p and converged."""
    statistics = [replace(scenario, stat=stat).statistic for stat in stats]

    def run(sample: int, n: int) -> list[tuple[object, ...]]:
        smaller = replace(scenario, n=n, sampling=Sampling(1000, scenario.sampling.seed + sample, budget=4))
        try:
            checks = check_all(smaller.fit().replicate(), statistics, progress=progress)
        except InputError:  # a subsample can lack a group, or be constant
            return [(n, sample, statistic.label, np.nan, False) for statistic in statistics]
        return [(n, sample, found.statistic.label, found.p_value, found.converged) for found in checks]

    def combine(parts: list[list[tuple[object, ...]]]) -> pd.DataFrame:
        rows = [row for part in parts for row in part]
        return pd.DataFrame(rows, columns=["n", "sample", "statistic", "p", "converged"]).astype({"converged": bool})

    dataset, sizes = scenario.dataset, subsample_sizes(scenario)
    varies = [n for n in sizes if dataset.truth or (n < dataset.largest_n and not dataset.ordered)]
    pairs = [*product([0], sizes), *product(range(1, SUBSAMPLES), varies)]
    key = ("subsamples", dataset, scenario.choice, scenario.dial, scenario.sampling.seed, statistics)
    return Experiment(key, [partial(run, *pair) for pair in pairs], combine)


def power(scenario: Scenario, stats: Sequence[str]) -> Experiment:
    """How often each check flags simulated data, with the flaw and without, and by how much the statistic misses."""
    dataset, seed = scenario.dataset, scenario.sampling.seed
    truth, statistics = dataset.truth, [replace(scenario, stat=stat).statistic for stat in stats]
    if truth is None:
        raise InputError("Power needs a known truth. Choose simulated data.")
    settings = list(product(range(POWER_ROUNDS), POWER_SIZES, (True, False)))

    def run(turn: int, n: int, flawed: bool) -> Refits:
        dial, rng = scenario.dial * flawed, np.random.default_rng([seed, turn, n, 9])
        design = truth.design(n)
        datasets = np.array([truth.outcome(design, dial, rng) for _ in range(POWER_BATCH)], dtype=float)
        model = replace(scenario, choice=dataset.models[0], n=n, dial=dial).model()
        return refit(model, statistics, datasets, int(rng.integers(2**62)), progress)

    def combine(parts: list[Refits]) -> pd.DataFrame:
        rows = []
        for cell in dict.fromkeys(setting[1:] for setting in settings[: len(parts)]):
            found = Refits.joined([part for part, setting in zip(parts, settings, strict=False) if setting[1:] == cell])
            for at, statistic in enumerate(statistics):
                gap = pd.Series(found.gap[found.usable(at), at]).median()
                rows.append((*cell, statistic.label, *found.flag_rate(at), gap, len(found.p), found.unconverged))
        columns = ["n", "flawed", "statistic", "flagged", "error", "gap", "data sets", "unconverged"]
        return pd.DataFrame(rows, columns=columns)

    key = ("power", dataset, scenario.dial, seed, statistics)
    return Experiment(key, [partial(run, *setting) for setting in settings], combine)
