"""Simulations of many fits, cut into small shared jobs so that results can stream in and stop at any time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ppc_core.checks.calibration import CalibrationPlan, Refits, refit
from ppc_core.checks.checking import compare_all
from ppc_core.checks.menu import Statistic
from ppc_core.errors import InputError
from ppc_core.examples.dataset import ModelChoice
from ppc_core.froc.chi_square import DISCREPANCIES
from ppc_core.scenarios.froc import FrocScenario, FrocSimulation
from ppc_core.scenarios.regression import LARGE_N, Scenario
from ppc_core.scenarios.sample import Sample
from ppc_core.scenarios.sampling import Sampling, sizes_between
from ppc_core.scenarios.simulation import Simulation
from ppc_core.scenarios.workload import shared
from ppc_core.streams import Stream, stream

DATASETS = 300
SUBSAMPLES = 12
POWER_SIZES = [20, 50, 100, 200, 500, 1000]
POWER_ROUNDS, POWER_BATCH = 5, 20
Statistics = tuple[Statistic, ...]
Row = tuple[object, ...]


@dataclass(frozen=True)
class Experiment:
    """`combine` turns the results of the first few jobs, or of all, into an answer."""

    jobs: Sequence[partial[Any]]
    combine: Callable[[list[Any]], Any]

    @property
    def key(self) -> str:
        return repr((self.jobs[0], len(self.jobs)))

    def result(self, jobs: int | None = None) -> Any:
        return self.combine([job() for job in self.jobs[:jobs]])


def _statistics(scenario: Scenario, stats: Sequence[str]) -> Statistics:
    return tuple(replace(scenario, stat=stat).statistic for stat in stats)


@shared
def _plan(simulation: Simulation | FrocSimulation, statistics: Statistics, datasets: int) -> CalibrationPlan:
    checks = {statistic.label: simulation.check(statistic) for statistic in statistics}
    return CalibrationPlan.of(simulation.fit(), checks, datasets, simulation.sampling.seed)


@shared
def _batch(simulation: Simulation | FrocSimulation, statistics: Statistics, datasets: int, batch: int) -> Refits:
    return _plan(simulation, statistics, datasets).run(batch)


def _calibration(simulation: Simulation | FrocSimulation, statistics: Statistics, datasets: int) -> Experiment:
    plan = _plan(simulation, statistics, datasets)
    jobs = [partial(_batch, simulation, statistics, datasets, batch) for batch in range(len(plan.counts))]
    return Experiment(jobs, plan.combine)


def calibration(scenario: Scenario, stats: Sequence[str], datasets: int = DATASETS) -> Experiment:
    return _calibration(scenario.simulation, _statistics(scenario, stats), datasets)


def froc_calibration(scenario: FrocScenario, datasets: int = DATASETS) -> Experiment:
    return _calibration(scenario.simulation, tuple(DISCREPANCIES.values()), datasets)


def subsample_sizes(scenario: Scenario) -> list[int]:
    sizes = sizes_between(
        scenario.dataset.smallest_n, min(scenario.dataset.largest_n, 1000 if scenario.dataset.truth else LARGE_N)
    )
    return sorted({sizes[at] for at in np.linspace(min(2, len(sizes) // 3), len(sizes) - 1, 6).round().astype(int)})


@shared
def _subsample(sample: Sample, choice: ModelChoice, statistics: Statistics, number: int) -> list[Row]:
    sample = replace(sample, seed=sample.seed + number)
    try:
        fit = sample.fit(choice, Sampling(1000, sample.seed, budget=4))
        checks = compare_all(fit.replicate(), statistics)
    except InputError:  # a subsample can lack a group, or be constant
        return [(sample.n, number, statistic.label, np.nan, False) for statistic in statistics]
    return [(sample.n, number, found.statistic.label, found.p_value, found.converged) for found in checks]


def subsamples(scenario: Scenario, stats: Sequence[str]) -> Experiment:
    """p for several random subsamples of each size, as rows of n, sample, statistic, p and converged."""

    def combine(parts: list[list[Row]]) -> pd.DataFrame:
        rows = [row for part in parts for row in part]
        return pd.DataFrame(rows, columns=["n", "sample", "statistic", "p", "converged"]).astype({"converged": bool})

    dataset, sizes, statistics = scenario.dataset, subsample_sizes(scenario), _statistics(scenario, stats)
    varies = [
        n
        for n in sizes
        if dataset.truth or (n < dataset.largest_n and not replace(scenario.sample, n=n).is_in_order(scenario.choice))
    ]
    jobs = [
        partial(_subsample, replace(scenario.sample, n=n), scenario.choice, statistics, number)
        for number, n in (*product([0], sizes), *product(range(1, SUBSAMPLES), varies))
    ]
    return Experiment(jobs, combine)


@shared
def _power_batch(sample: Sample, statistics: Statistics, turn: int) -> Refits:
    truth, rng = sample.dataset.truth, stream(Stream.POWER, sample.seed, turn, sample.n)
    assert truth
    design = truth.design(sample.n)
    datasets = np.array([truth.outcome(design, sample.dial, rng) for _ in range(POWER_BATCH)], dtype=float)
    return refit(sample.model(sample.dataset.models[0]), statistics, datasets, int(rng.integers(2**62)))


def power(scenario: Scenario, stats: Sequence[str]) -> Experiment:
    """How often each check flags simulated data, with the flaw and without, and by how much the statistic misses."""
    if scenario.dataset.truth is None:
        raise InputError("Power needs a known truth. Choose simulated data.")
    statistics = _statistics(scenario, stats)
    settings = list(product(range(POWER_ROUNDS), POWER_SIZES, (True, False)))

    def combine(parts: list[Refits]) -> pd.DataFrame:
        rows = []
        for cell in dict.fromkeys(setting[1:] for setting in settings[: len(parts)]):
            found = Refits.joined([part for part, setting in zip(parts, settings, strict=False) if setting[1:] == cell])
            for at, statistic in enumerate(statistics):
                gap = pd.Series(found.gap[found.usable(at), at]).median()
                rows.append((*cell, statistic.label, *found.flag_rate(at), gap, len(found.p), found.unconverged))
        columns = ["n", "flawed", "statistic", "flagged", "error", "gap", "data sets", "unconverged"]
        return pd.DataFrame(rows, columns=columns)

    jobs = [
        partial(_power_batch, replace(scenario.sample, n=n, dial=scenario.dial if flawed else 0.0), statistics, turn)
        for turn, n, flawed in settings
    ]
    return Experiment(jobs, combine)
