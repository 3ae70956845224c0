import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import ppc_core as ppc

Y = np.array([0, 1, 1, 2, 2, 2, 3, 5, 0, 1, 4, 2])


def poisson(**changes):
    definition = {
        "priors": {"rate": "gamma(2, 1)"},
        "log_likelihood": lambda y, rate: y * np.log(rate) - rate - special.gammaln(y + 1),
        "simulate": lambda rng, rate: rng.poisson(rate, len(Y)),
    }
    return ppc.Custom(Y, **definition | changes)


@pytest.fixture(scope="module")
def fit():
    return ppc.fit(poisson(data=pd.DataFrame({"x": np.arange(12.0)})))


def test_the_posterior_and_leave_one_out_match_their_closed_forms(fit):
    assert stats.kstest(fit.draws["rate"], stats.gamma(2 + Y.sum(), scale=1 / 13).cdf).statistic < 0.04
    assert ppc.loo(fit).elpd == pytest.approx(stats.nbinom.logpmf(Y, 2 + Y.sum() - Y, 12 / 13).sum(), abs=0.15)


def test_it_gets_checks_plots_calibration_and_a_report(fit):
    replicates = fit.replicate()
    assert {"zeros", "correlation"} <= {found.statistic.key for found in ppc.check_all(replicates)}
    assert ppc.check(replicates, "deviance(y)").verdict == "reasonable"
    assert "stays within" in ppc.plots.loo_pit.figure(replicates).note
    assert 0.35 < ppc.calibrate(fit, ["var(y)"], 30).p_values["var(y)"].mean() < 0.65
    assert ppc.prior_predictive(fit.model).y_rep.mean() == pytest.approx(2, abs=0.1)
    assert "gamma(2, 1)" in str(ppc.report(fit).sections)
    built_in = ppc.fit(ppc.Regression("y ~ 1", {"y": Y}, "poisson", priors={"mean": "gamma(2, 1)"}))
    assert ppc.compare({"custom": fit, "built in": built_in}).difference.min() > -0.15


@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_a_line_under_vague_priors_matches_least_squares(unit):
    x = np.arange(30.0)
    y = unit * (3 + 0.5 * x + np.random.default_rng(0).normal(size=30))
    model = ppc.Custom(
        y,
        {"a": "normal(0, 1e5)", "b": "normal(0, 1e5)", "sd": "lognormal(0, 10)"},
        lambda y, a, b, sd: -0.5 * ((y - a - b * x) / sd) ** 2 - np.log(sd),
        lambda rng, a, b, sd: rng.normal(a + b * x, sd),
    )
    fit, line = ppc.fit(model), stats.linregress(x, y)
    assert fit.diagnostics.converged
    assert stats.kstest(fit.draws["b"], stats.t(28, line.slope, line.stderr).cdf).statistic < 0.05


def test_a_likelihood_with_an_edge_is_sampled_too():
    y = np.array([1.2, 3.9, 0.4, 2.7, 3.1])
    model = ppc.Custom(
        y,
        {"top": "uniform(0, 100)"},
        lambda y, top: np.where(y <= top, -np.log(top), -np.inf),
        lambda rng, top: rng.uniform(0, top, 5),
    )
    fit = ppc.fit(model)
    assert fit.diagnostics.converged
    assert stats.kstest(fit.draws["top"], stats.pareto(4, scale=3.9).cdf).statistic < 0.06


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (
            {"log_likelihood": lambda y, rate: -rate},
            "log_likelihood must return a value for each of the 12.*one number",
        ),
        (
            {"log_likelihood": lambda y, rate: np.where(y == 5, np.nan, -rate)},
            "log_likelihood gave NaN for observation 8",
        ),
        ({"log_likelihood": lambda y, rate: np.full(12, -np.inf)}, "log_likelihood calls the data impossible"),
        ({"log_likelihood": lambda y, mu: y}, r"log_likelihood must be a function of \(y, rate\)"),
        ({"log_likelihood": lambda y, rate: y.sort()}, "log_likelihood failed.*read-only"),
        ({"priors": {"rate": "normal(0, 3)"}}, "log_likelihood gave NaN.*rate = -.*bound them"),
        ({"simulate": lambda rng, rate: rng.poisson(rate, 3)}, r"simulate must return.*shape \(3,\)"),
        ({"simulate": lambda rng, rate: np.full(12, np.nan)}, "simulate gave NaN"),
        ({"simulate": lambda rng, rate: {}[rate]}, "simulate failed at rate = .*KeyError"),
        ({"simulate": None}, "simulate must be a function"),
        ({"priors": {}}, "priors for 1 to"),
        ({"data": pd.DataFrame({"x": [1]})}, "data has 1 rows"),
    ],
)
def test_a_fault_names_its_function(changes, cause):
    with pytest.raises(ppc.InputError, match=cause):
        ppc.fit(poisson(**changes), 1000)
