from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ppc_core as ppc
from ppc_core.checks.calibration import refit
from ppc_core.checks.statistics import as_statistic
from ppc_core.scenarios import experiments
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario
from tests.oracles import FLAT, conjugate_replicates


@pytest.fixture(scope="module")
def fit():
    return ppc.fit(ppc.Regression("y ~ 1", pd.DataFrame({"y": np.random.default_rng(0).normal(size=30)}), priors=FLAT))


def test_each_refit_gives_the_conjugate_p_value(fit):
    rng = np.random.default_rng(1)
    datasets = rng.normal(rng.normal(0, 5, (40, 1)), rng.lognormal(size=(40, 1)), (40, 30))
    exact = [np.mean(conjugate_replicates(y, 10_000, rng).min(axis=1) > y.min()) for y in datasets]
    errors = refit(fit.model, [as_statistic("min(y)")], datasets, seed=1).p[:, 0] - exact
    assert abs(errors.mean()) < 0.01
    assert np.abs(errors).max() < 0.07


def test_known_rates_under_a_true_normal_model(fit):
    found = ppc.calibrate(fit, ["mean(y)", "sd(y)", "min(y)", "skewness(y)"], datasets=1000)
    summary = found.summary()
    assert summary["share flagged"].tolist() == pytest.approx([0, 0, 0.01, 0.1], abs=0.025)
    assert found.refits.unconverged < 30
    # Skewness is a pivot, so its p is uniform already; the mean's p varies only by Monte Carlo noise.
    assert stats.kstest(found.p_values["skewness(y)"], "uniform").pvalue > 0.001
    assert summary.loc["skewness(y)", "calibrated p"] == pytest.approx(summary.loc["skewness(y)", "p"], abs=0.05)
    assert np.isnan(summary.loc["mean(y)", "calibrated p"])


def test_processes_give_the_same_results(fit):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        here, there = (ppc.calibrate(fit, ["max(y)"], 120, 3, executor).p_values["max(y)"] for executor in (None, pool))
    assert len(here) == 120
    assert np.array_equal(here, there)


def test_froc_chi_square_is_conservative():
    found = ppc.calibrate(ppc.fit(ppc.Froc(ppc.example_study("chakraborty3"))), ["chi_square(y)"], 100)
    assert found.summary()["share flagged"].item() < 0.05
    assert 0.35 < np.median(found.p_values["chi_square(y)"]) < 0.65


def test_an_unconverged_fit_is_not_calibrated(fit):
    with pytest.raises(ppc.InputError, match="not converged"):
        ppc.calibrate(ppc.fit(fit.model, move="stretch", budget=1), ["sd(y)"])


def test_power_rises_with_n_and_false_alarms_do_not(monkeypatch):
    monkeypatch.setattr(experiments, "POWER_SIZES", [20, 200])
    table = experiments.power(Scenario.from_query(Query({"data": "skew", "seed": "77"})), ["skewness", "sd"]).result()
    rates = table.set_index(["statistic", "flawed", "n"])["flagged"]
    assert rates["Skewness", True, 20] < 0.7 < 0.95 < rates["Skewness", True, 200]
    assert rates["Skewness", False, 200] == pytest.approx(0.1, abs=0.09)
    assert rates["Standard deviation"].max() == 0


def test_p_against_n_repeats_the_check_page():
    scenario = Scenario.from_query(Query({"data": "newcomb", "stat": "max"}))
    rows = experiments.subsamples(scenario, ["max"]).result()
    first = rows[rows["sample"] == 0].iloc[1]
    assert first["p"] == pytest.approx(replace(scenario, n=int(first["n"])).check().p_value, abs=0.05)
    assert rows[rows["n"] == first["n"]]["p"].std() > 0.05
