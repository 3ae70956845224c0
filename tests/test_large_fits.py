"""What a fit does only with many rows or columns: batches, special functions, a short warm-up, progress and limits."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import ppc_core as ppc
from ppc_core import progress
from ppc_core.models import tall
from ppc_core.models.families import FAMILIES
from ppc_core.models.likelihood import RowLikelihood
from ppc_core.models.special import log_gamma, log_rising
from ppc_core.sampling.ensemble import Ensemble
from ppc_core.sampling.target import Target
from tests.oracles import assert_gradient_matches
from tests.twins import model_of, simulated


def test_log_gamma_agrees_with_scipy():
    x = np.geomspace(1e-300, 1e8, 20_000)
    value, slope = log_gamma(x)
    np.testing.assert_allclose(value, special.gammaln(x), rtol=1e-13, atol=1e-12)
    np.testing.assert_allclose(slope, special.digamma(x), rtol=1e-13, atol=1e-9)


@pytest.mark.parametrize("counts", [(0, 0), (4, 4), (0, 9), (3, 30), (0, 500)])
def test_log_rising_agrees_with_scipy(counts):
    rng = np.random.default_rng(0)
    x, count = rng.lognormal(0, 2, (4, 1000)), rng.integers(*counts, 1000, endpoint=True).astype(float)
    for found, exact in zip(log_rising(x, count), (special.gammaln, special.digamma), strict=True):
        np.testing.assert_allclose(found, exact(x + count) - exact(x), rtol=1e-9, atol=1e-9)


def assert_batches_sum_to_the_whole(model, rows):
    """The likelihood sorts its rows into batches. The deviance takes them as they come."""
    target, datasets = model.target(model.y[None]), model.y[None]
    positions = target.start + np.random.default_rng(0).normal(0, 0.02, (3, target.start.size))
    prior = model.coordinates.density(lambda weights: (0.0, [0 * each for each in weights]))(positions[None])[0]
    direct = model.predictive(model.parameters(positions[:, None])).deviance(datasets).sum(axis=1) / -2
    assert len(model.y) == rows
    assert np.ptp(target.density(positions[None])[0] - prior - direct) < 1e-6
    return target


@pytest.mark.parametrize("name", FAMILIES)
def test_sorted_batches_give_each_familys_likelihood(name):
    target = assert_batches_sum_to_the_whole(model_of(name, simulated(name, 3500)[0]), 3500)
    assert_gradient_matches(target, tolerance=1e-3, spread=0.02)


@pytest.mark.parametrize("name", ["weibull", "exponential", "lognormal"])
@pytest.mark.parametrize("lowest", [0, 0.1])
def test_censored_batches_get_the_chance_of_their_tail(name, lowest):
    data, _ = simulated(name, 3500)
    low, high = np.quantile(data.y, [lowest, 0.6])
    data = data.assign(side=(data.y > high) * 1 - (data.y < low), y=data.y.clip(low, high))
    target = assert_batches_sum_to_the_whole(model_of(name, data, additions=["cens(side)"]), 3500)
    assert_gradient_matches(target, tolerance=1e-3, spread=0.02)


def counts(rows, columns=1, groups=150):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    return data.assign(y=rng.poisson(3, rows), g=np.char.add("g", (np.arange(rows) % groups).astype(str)))


@pytest.mark.parametrize("family", ["poisson", "normal"])
@pytest.mark.parametrize("groups", [5, 110])
def test_many_columns_beside_groups(family, groups):
    model = ppc.Regression("y ~ . - g + (1 | g) + s(x1 * x0, k = 4)", counts(1100, 10, groups), family)
    assert_gradient_matches(assert_batches_sum_to_the_whole(model, 1100), tolerance=1e-3, spread=0.02)


def test_a_long_series_takes_its_walkers_in_parts():
    model = ppc.Regression("x0 ~ ar(p = 1, by = g)", counts(12_000))
    assert_gradient_matches(assert_batches_sum_to_the_whole(model, 12_000), tolerance=1e-3, spread=0.02)


def test_tall_matrices_in_parts(monkeypatch):
    monkeypatch.setattr(tall, "OPERATIONS_AT_ONCE", 10_000)
    matrix = np.random.default_rng(0).normal(size=(100, 5))
    np.testing.assert_allclose(np.abs(tall.triangle(matrix)), np.abs(np.linalg.qr(matrix, mode="r")))
    np.testing.assert_allclose(tall.gram(matrix), matrix.T @ matrix)
    np.testing.assert_allclose(tall.times(matrix, matrix[:5]), matrix @ matrix[:5])


def test_a_nearly_normal_posterior_costs_about_one_density_a_draw(monkeypatch):
    points, call = [], RowLikelihood.__call__
    monkeypatch.setattr(RowLikelihood, "__call__", lambda self, at: points.append(at[0].shape[1]) or call(self, at))
    data = counts(20_000)
    fit = ppc.fit(ppc.Regression("y ~ 1", data, "poisson", priors={"rate": "gamma(1, 1)"}), draws=1000)
    assert sum(points) < 1250
    assert stats.kstest(np.exp(fit.draws["Intercept"]), stats.gamma(1 + data.y.sum(), 0, 1 / 20_001).cdf).pvalue > 0.001


def test_single_steps_keep_a_skewed_posterior():
    target = Target(lambda u: ((12 * u - np.exp(u)).sum(-1), 12 - np.exp(u)), np.zeros((1, 1)))
    ensemble = Ensemble(target, 400, "hamiltonian", np.random.default_rng(0))
    ensemble.warm_up(lambda _: None)
    assert ensemble.hamiltonian.steps == 1
    draws = ensemble.run(50, 4, lambda _: None).positions.ravel()
    assert stats.kstest(draws, stats.loggamma(12).cdf).pvalue > 0.001


def test_progress_is_reported_for_every_batch_of_rows_and_can_stop_the_search(monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_BEFORE_REPEATING", -1)
    stages = []

    def listen(share, stage):
        stages.append(stage)
        if stages.count("Finding the mode") > 100:
            raise KeyboardInterrupt

    with progress.reporting_to(listen), pytest.raises(KeyboardInterrupt):
        ppc.fit(ppc.Regression("y ~ x0", counts(20_000), "poisson"))
    assert (stages[0], stages[-1]) == ("Building the model", "Finding the mode")
    assert np.getbufsize() == 8192


def test_many_coefficients_need_sufficient_statistics():
    data = counts(1100, groups=501)
    assert ppc.Regression("x0 ~ g", data).coordinates.size == 502
    for options in ({"family": "poisson"}, {"sigma": "x0"}):
        with pytest.raises(ppc.InputError, match=r"50\d coefficients; the limit is 500"):
            ppc.Regression("y ~ g", data, **options)


def test_the_columns_of_all_terms_count_together(monkeypatch):
    monkeypatch.setattr("ppc_core.models.building.sizes.MAX_DESIGN_CELLS", 12 * 300)
    data = counts(300, columns=2, groups=10)
    ppc.Regression("y ~ s(x0) + (x1 | g)", data)
    for formula, sigma in (("y ~ s(x0) + s(x1)", None), ("y ~ s(x0) + x1 + (x1 | g)", None), ("y ~ s(x0)", "s(x1)")):
        with pytest.raises(ppc.InputError, match="300 rows allow at most 12"):
            ppc.Regression(formula, data, sigma=sigma)


def test_too_many_categories_or_draws_for_the_size():
    with pytest.raises(ppc.InputError, match="30 categories allow at most 50,000 rows"):
        ppc.Regression("g ~ x0", counts(50_001, groups=30), "categorical")
    with pytest.raises(ppc.InputError, match="with 153 parameters the limit is 130,718"):
        ppc.fit(ppc.Regression("x0 ~ (1 | g)", counts(300)), draws=200_000)
