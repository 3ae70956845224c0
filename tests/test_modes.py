"""Posteriors with several modes, against integration on a grid."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import logsumexp

import ppc_core as ppc
from ppc_core.sampling import hopping
from ppc_core.sampling.ensemble import Ensemble, Run
from ppc_core.sampling.mode_search import find_modes
from ppc_core.sampling.target import Target
from tests.oracles import assert_gradient_matches

WIDE = {"coefficients": "normal(0, 20)", "sigma": "lognormal(0, 2)"}


def share_on_grid(log_density, where):
    return np.exp(logsumexp(log_density, b=np.broadcast_to(where, log_density.shape)) - logsumexp(log_density))


def leveraged(seed, far=4, n=40):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n)
    y = 2 * x + 0.5 * rng.normal(size=n)
    x[:far], y[:far] = rng.normal(7, 0.2, far), -5
    return pd.DataFrame({"x": x, "y": y})


@pytest.mark.parametrize("far", [3, 7, 8, 9, 14])
def test_student_t_weighs_its_two_lines_as_the_grid_does(far):
    data = leveraged(far, far)
    fit = ppc.fit(ppc.Regression("y ~ 0 + x", data, "student_t", priors=WIDE))
    slope, sigma, nu = np.ix_(np.linspace(-1.5, 3, 226), np.geomspace(0.1, 5, 45), np.geomspace(0.2, 150, 35))
    log_density = sum(stats.t.logpdf(y, nu, slope * x, sigma) for x, y in data.to_numpy())
    log_density += stats.norm.logpdf(slope, 0, 20) + stats.norm.logpdf(np.log(sigma), 0, 2)
    log_density += stats.gamma.logpdf(nu, 2, scale=10) + np.log(nu)
    assert fit.diagnostics.converged
    assert np.mean(fit.draws["x"] > 0.8) == pytest.approx(share_on_grid(log_density, slope > 0.8), abs=0.04)


@pytest.mark.parametrize(("formula", "unit"), [("y ~ x + z + g", 1e-6), ("y ~ x + (1 | g)", 1), ("y ~ x * g", 1e6)])
def test_the_main_mode_is_found_beside_other_terms_and_in_any_units(formula, unit):
    data = leveraged(0, 8, 120).assign(z=np.sin(np.arange(120)), g=list("abcd") * 30)
    fit = ppc.fit(ppc.Regression(formula, data.assign(y=data.y * unit), "student_t"), 2000)
    assert fit.diagnostics.converged
    assert np.median(fit.draws["x"]) / unit == pytest.approx(2, abs=0.3)


@pytest.mark.parametrize(("groups", "spread"), [(8, 0), (20, 0.5), (8, 3)])
def test_the_main_mode_of_a_multilevel_model_is_found_though_it_has_no_peak(groups, spread):
    data = leveraged(1, groups // 2, 5 * groups).assign(g=np.arange(5 * groups) % groups)
    data.loc[groups // 2 :, "y"] += spread * np.sin(data.g)
    data.loc[: groups // 2 - 1, "x"] += 8
    fit = ppc.fit(ppc.Regression("y ~ x + (1 | g)", data, "student_t"), 2000)
    assert fit.diagnostics.converged
    assert np.median(fit.draws["x"]) == pytest.approx(2, abs=0.4)


def test_a_common_mean_with_a_spread_for_each_group():
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"y": rng.normal([0] * 12 + [10] * 12, 0.5), "g": list("a" * 12 + "b" * 12)})
    fit = ppc.fit(ppc.Regression("y ~ 1", data, sigma="g", priors=WIDE))
    mean, sigma = np.linspace(-2, 12, 1401)[:, None], np.geomspace(0.05, 60, 150)
    prior = stats.norm.logpdf(np.log(sigma), 0, 2)
    log_density = stats.norm.logpdf(mean[:, 0], 0, 20) + sum(
        logsumexp(prior + sum(stats.norm.logpdf(y, mean, sigma) for y in rows.y), axis=1)
        for _, rows in data.groupby("g")
    )
    expected = share_on_grid(log_density, mean[:, 0] > 5)
    assert fit.diagnostics.converged
    assert 0.02 < expected < 0.98
    assert np.mean(fit.draws["Intercept"] > 5) == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize(("text", "prior"), [("normal(0, 0.93)", stats.norm(0, 0.93)), ("cauchy(0, 1e-4)", None)])
def test_a_prior_at_odds_with_the_data(text, prior):
    y = 10 + stats.norm.ppf((np.arange(20) + 0.5) / 20) * (1 if prior else 9)
    fit = ppc.fit(ppc.Regression("y ~ 1", pd.DataFrame({"y": y}), priors=WIDE | {"Intercept": text}))
    # Even steps in the prior's own probability resolve its peak; even steps in the mean resolve the data's.
    prior = prior or stats.cauchy(0, 1e-4)
    edges = np.union1d(prior.ppf(np.linspace(1e-4, 1 - 1e-4, 2000)), np.linspace(-10, 25, 3501))
    mean, sigma = (edges[1:] + edges[:-1]) / 2, np.geomspace(0.3, 60, 200)
    log_density = sum(stats.norm.logpdf(each, mean[:, None], sigma) for each in y)
    log_density = logsumexp(log_density + stats.norm.logpdf(np.log(sigma), 0, 2), axis=1)
    expected = share_on_grid(log_density + prior.logpdf(mean) + np.log(np.diff(edges)), mean > 5)
    if text.startswith("normal"):
        assert fit.diagnostics.converged
        assert np.mean(fit.draws["Intercept"] > 5) == pytest.approx(expected, abs=0.05)
    else:  # so thin a spike leaves few effective draws in its tails, but the modes get their shares
        assert np.mean(fit.draws["Intercept"] > 5) == pytest.approx(expected, abs=0.01)


def test_tied_values_make_no_mode_of_their_own():
    fit = ppc.fit(ppc.Regression("y ~ 1", pd.DataFrame({"y": [3] * 30 + [1, 2, 2, 4, 4, 5] * 6}), "student_t"), 2000)
    assert fit.diagnostics.converged
    assert fit.draws["sigma"].min() > 0.1


def two_humps(shares):
    """For each block, a narrow normal at 0 and, with that share, a skewed hump far away."""
    log_shares = np.log(np.array([1 - shares, shares]))[..., None]

    def density(position):
        far = position - 30
        humps = log_shares + np.sum([stats.norm.logpdf(position, 0, 0.1), stats.loggamma.logpdf(far, 1)], axis=-1)
        total = logsumexp(humps, axis=0)
        return total, np.sum(np.exp(humps - total)[..., None] * [-position / 0.01, 1 - np.exp(far)], axis=0)

    return Target(density, np.zeros((len(shares), 3)), np.full((len(shares), 1, 3), 29.0))


def sampled(target):
    with np.errstate(all="ignore"):
        ensemble = Ensemble(target, 40, "hamiltonian", np.random.default_rng(0))
        ensemble.warm_up(lambda _: None)
        return ensemble, ensemble.run(200, 1, lambda _: None)


def test_each_block_gets_its_own_modes_with_their_true_shares():
    shares = np.array([1e-9, 0.1, 0.7])
    ensemble, run = sampled(two_humps(shares))
    draws = run.positions[..., 0].reshape(-1, 3)
    np.testing.assert_allclose(np.mean(draws > 10, axis=0), shares, atol=0.02)
    assert stats.kstest(draws[draws[:, 2] > 10, 2] - 30, stats.loggamma(1).cdf).statistic < 0.03
    assert not ensemble.unvisited(run).any()


def test_the_local_gradient_matches_finite_differences():
    target = two_humps(np.array([0.4]))
    modes = find_modes(target)
    near = replace(modes, centres=modes.centres / 100)  # so that their claims overlap
    labels = np.array([[0, 1, 1]])
    assert_gradient_matches(Target(lambda local: near.local_density(target, local, labels), np.zeros((1, 3))))


def test_a_fit_that_misses_a_mode_is_not_converged(monkeypatch):
    monkeypatch.setattr(
        hopping.HoppingMove, "_drawn_labels", lambda self, chances, walkers: np.zeros((1, walkers), int)
    )
    data = pd.DataFrame({"y": np.tile([-1, -0.5, 0.5, 1], 6) + np.repeat([0, 30], 12), "g": list("a" * 12 + "b" * 12)})
    assert "no walker visited a mode" in repr(ppc.fit(ppc.Regression("y ~ 1", data, sigma="g"), budget=1).diagnostics)


def test_walkers_that_hardly_move_are_counted():
    positions = np.random.default_rng(0).normal(size=(40, 100, 2, 3))
    positions[5, 8:, 1] = 0.6
    assert Run(positions, 0, np.zeros(2), np.zeros(2)).stuck.tolist() == [0, 1]
