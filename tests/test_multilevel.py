import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ppc_core as ppc

SLEEP = ppc.example("sleepstudy")


def panel(groups, size, sds, correlation, seed=0, shift=0):
    rng = np.random.default_rng(seed)
    first, other = rng.normal(size=(2, groups, 1))
    x = rng.normal(size=(groups, size))
    slopes = 1 + sds[1] * (correlation * first + np.sqrt(1 - correlation**2) * other)
    y = sds[0] * first + slopes * x + rng.normal(size=x.shape)
    return pd.DataFrame({"y": y.ravel(), "x": x.ravel() + shift, "g": np.arange(groups).repeat(size)})


def test_varying_slopes_match_importance_sampling_of_the_marginal_model():
    """The effects and coefficients of a normal model integrate out, which leaves four parameters."""
    data, rng = panel(6, 6, (1, 0.7), 0.6), np.random.default_rng(0)
    priors = {"coefficients": "normal(0, 3)", "sd": "half_normal(1)", "sigma": "lognormal(0, 0.3)", "cor": "lkj(2)"}
    fit = ppc.fit(ppc.Regression("y ~ x + (x | g)", data, priors=priors), 12_000)
    first, second = np.abs(rng.normal(size=(2, 20_000, 1, 1)))
    cor, sigma = 2 * rng.beta(2, 2, first.shape) - 1, rng.lognormal(0, 0.3, first.shape)
    x, same = data.x.to_numpy(), data.g.to_numpy() == data.g.to_numpy()[:, None]
    between = first**2 + second**2 * np.outer(x, x) + cor * first * second * np.add.outer(x, x)
    covariance = 9 * (1 + np.outer(x, x)) + same * between + sigma**2 * np.eye(len(x))
    misfit = np.linalg.solve(covariance, data.y.to_numpy()) @ data.y.to_numpy() + np.linalg.slogdet(covariance)[1]
    for name, values in {"sd(g)": first, "sd(x|g)": second, "cor(1,x|g)": cor, "sigma": sigma}.items():
        exact = np.average(values.ravel(), weights=np.exp((misfit.min() - misfit) / 2))
        assert fit.draws[name].mean() == pytest.approx(exact, abs=0.1 * fit.draws[name].std()), name


@pytest.mark.parametrize(
    "data",
    [
        panel(3, 10, (1, 1), 0),
        panel(20, 8, (0, 0), 0),
        panel(20, 8, (2, 0), 0),
        panel(20, 30, (2, 2), 1),
        panel(20, 30, (2, 2), -0.99),
        panel(15, 8, (100, 50), 0.3),
        panel(15, 8, (1, 1), 0, shift=20),
    ],
    ids=["three groups", "no variance", "no slopes", "correlation 1", "correlation -0.99", "tiny noise", "far from 0"],
)
def test_hard_cases_converge(data):
    assert ppc.fit(ppc.Regression("y ~ x + (x | g)", data)).diagnostics.converged


@pytest.mark.parametrize(
    ("right", "names"),
    [
        ("(x | g)", "sd(g) sd(x|g) cor(1,x|g) 1|g x|g"),
        ("(x || g)", "sd(g) sd(x|g) 1|g x|g"),
        ("(0 + x | g) + (1 | g)", "sd(g) sd(x|g) 1|g x|g"),
        ("(x - 1 | g)", "sd(x|g) x|g"),
        ("(1 | g/h)", "sd(g) sd(g:h) 1|g 1|g:h"),
        ("(1 | g:h)", "sd(g:h) 1|g:h"),
        ("(0 + h | g)", "sd(h[a]|g) sd(h[b]|g) cor(h[a],h[b]|g) h[a]|g h[b]|g"),
    ],
)
def test_effects_are_named_as_the_formula_writes_them(right, names):
    model = ppc.Regression(f"y ~ {right}", panel(4, 6, (1, 1), 0).assign(h=["a", "b"] * 12))
    assert list(ppc.prior_predictive(model, 2).parameters)[2:] == names.split()


def test_nesting_equals_a_column_of_the_combinations():
    data = panel(6, 8, (1, 1), 0).assign(h=[1, 2] * 24)
    nested = ppc.fit(ppc.Regression("y ~ x + (1 | g/h)", data), 1000)
    by_hand = ppc.fit(ppc.Regression("y ~ x + (1 | g) + (1 | both)", data.assign(both=10 * data.g + data.h)), 1000)
    np.testing.assert_allclose(nested.table(), by_hand.table())
    assert nested.model.groups["1|g:h"][:3] == ("0:1", "0:2", "1:1")


def test_new_groups_have_the_fitted_covariance():
    fit = ppc.fit(ppc.Regression("y ~ x + (x | g)", panel(30, 20, (2, 1), -0.8)))
    new, old = fit.replicate(new_groups=True).parameters, fit.draws
    covariance = np.mean(old["cor(1,x|g)"] * old["sd(g)"] * old["sd(x|g)"])
    assert np.mean(new["1|g"] * new["x|g"]) == pytest.approx(covariance, rel=0.03)
    assert np.mean(new["x|g"] ** 2) == pytest.approx(np.mean(old["sd(x|g)"] ** 2), rel=0.03)
    assert np.abs(new["x|g"].mean(axis=0)).max() < 0.1


@pytest.mark.parametrize("eta", [0.7, 3])
def test_correlations_drawn_from_lkj_have_its_margins(eta):
    data = panel(4, 9, (1, 1), 0).assign(z=lambda table: table.x**2)
    drawn = ppc.prior_predictive(ppc.Regression("y ~ (x + z | g)", data, priors={"cor(g)": f"lkj({eta})"})).parameters
    for name in ("cor(1,x|g)", "cor(1,z|g)", "cor(x,z|g)"):
        assert stats.kstest(drawn[name], stats.beta(eta + 0.5, eta + 0.5, -1, 2).cdf).pvalue > 0.001


def test_the_spread_of_slopes_is_that_of_each_groups_own_line():
    replicates = ppc.fit(ppc.Regression("Reaction ~ Days + (1 | Subject)", SLEEP), 1000).replicate()
    slopes = [np.polyfit(rows.Days, rows.Reaction, 1)[0] for _, rows in SLEEP.groupby("Subject")]
    assert ppc.check(replicates, "sd(group_slopes(y, Days, by = Subject))").observed == pytest.approx(
        np.std(slopes, ddof=1)
    )
    first = ppc.plots.lines.figure(replicates).layers[1].columns
    assert np.diff(first["y"]) / np.diff(first["x"]) == pytest.approx(slopes[0])


def test_a_spread_and_zeros_may_vary_between_groups():
    rng, g = np.random.default_rng(0), np.arange(15).repeat(60)
    log_sds, log_odds = rng.normal(size=(2, 15))
    y = rng.lognormal(0, np.exp(0.5 * log_sds[g])) * (rng.logistic(size=900) > log_odds[g])
    model = ppc.Regression("y ~ 1", pd.DataFrame({"y": y, "g": g}), "hurdle_lognormal", "(1 | g)", zero_share="(1 | g)")
    fit = ppc.fit(model, 2000)
    assert fit.diagnostics.converged
    for name, truth in (("log sigma: 1|g", log_sds), ("logit zero_share: 1|g", log_odds)):
        assert np.corrcoef(fit.draws[name].mean(axis=0), truth)[0, 1] > 0.9


@pytest.mark.parametrize(
    ("right", "cause"),
    [
        ("Days + Days | Subject", "in brackets"),
        ("(0 | Subject)", "no effect to vary"),
        ("(Days | Subject) + (1 | Subject)", "twice"),
        ("(1 | log(Days))", "A group is a column"),
        ("(s(Days) | Subject)", "cannot vary"),
        ("(Subject | Days)", "limit is 12"),
        ("(1 | Subject:Days)", "differs in every row"),
    ],
)
def test_bad_effects_are_refused_by_cause(right, cause):
    with pytest.raises(ppc.InputError, match=cause):
        ppc.Regression(f"Reaction ~ {right}", SLEEP)
