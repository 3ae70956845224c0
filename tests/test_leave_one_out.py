import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import stats

import ppc_core as ppc
from ppc_core.checks.pareto import smoothed_weights
from ppc_core.plots.summaries import pit_values
from tests.oracles import FLAT

DATA = ppc.example("fev", n=40)


def exact_predictive(y):
    others = np.array([np.delete(y, at) for at in range(len(y))])
    return stats.t(len(y) - 2, others.mean(axis=1), others.std(axis=1, ddof=1) * np.sqrt(1 + 1 / (len(y) - 1)))


@pytest.mark.parametrize("family", ["normal", "lognormal"])
def test_loo_matches_exact_leave_one_out(family):
    fit = ppc.fit(ppc.Regression("FEV ~ 1", DATA, family, priors=FLAT), draws=20_000)
    values = np.log(fit.y) if family == "lognormal" else fit.y
    exact = exact_predictive(values).logpdf(values) - values * (family == "lognormal")
    np.testing.assert_allclose(ppc.loo(fit).pointwise, exact, atol=0.02, rtol=0.015)
    np.testing.assert_allclose(
        pit_values(fit.replicate(), leave_one_out=True), exact_predictive(values).cdf(values), atol=0.04
    )


def test_smoothing_matches_arviz():
    log_ratios = np.random.default_rng(0).normal(size=(6, 4000)) * np.linspace(0.2, 3, 6)[:, None]
    weights, k = smoothed_weights(log_ratios)
    log_weights, their_k = array_stats.psislw(-log_ratios)
    np.testing.assert_allclose(k, their_k, atol=0.02)
    np.testing.assert_allclose(weights, np.exp(log_weights), rtol=0.03)


def test_comparison_ranks_by_paired_differences():
    scores = {right: ppc.loo(ppc.fit(ppc.Regression(f"FEV ~ {right}", DATA))) for right in ("1", "Ht")}
    table, gaps = ppc.compare(scores), scores["1"].pointwise - scores["Ht"].pointwise
    assert list(table.index) == ["Ht", "1"]
    assert table.loc["1", ["difference", "difference se"]].tolist() == pytest.approx([gaps.sum(), 40 * stats.sem(gaps)])


def test_models_of_different_outcomes_are_not_ranked():
    with pytest.raises(ppc.InputError, match="different outcomes"):
        ppc.compare({left: ppc.fit(ppc.Regression(f"{left} ~ 1", DATA)) for left in ("FEV", "log(FEV)")})
