import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ppc_core as ppc
from ppc_core.models.priors import FORMS, Prior
from tests.oracles import PRIORS

ARGUMENTS = {1: (2,), 2: (2, 3), 3: (4, 1, 2)}
COUNTS = pd.DataFrame({"y": [0, 1, 0, 2, 0, 1], "t": [1, 2, 0.5, 3, 1, 1], "n": 4})
FALLING = pd.DataFrame({"x": np.arange(12.0) - 5.5, "y": [5, 3, 6, 4, 4, 5, 3, 4, 2, 5, 3, 3]})


@pytest.mark.parametrize("name", FORMS)
def test_priors_match_scipy(name):
    arguments = ARGUMENTS[len(FORMS[name].arguments)]
    prior, reference, h = Prior(name, arguments), PRIORS[name](*arguments), 1e-6
    values = reference.ppf(np.linspace(0.05, 0.95, 9))
    log_density, slope = prior.distribution.as_prior(values, *prior.parameters)
    assert np.ptp(log_density - reference.logpdf(values)) < 1e-9
    np.testing.assert_allclose(
        slope, (reference.logpdf(values + h) - reference.logpdf(values - h)) / (2 * h), atol=1e-4
    )
    assert stats.kstest(prior.draw(np.random.default_rng(0), 5000), reference.cdf).pvalue > 0.001
    for shares in ((0.2, 0.6), (0.999, 0.9999), (1e-5, 1e-4)):
        lower, upper = reference.ppf(shares)
        drawn = Prior(name, arguments, lower, upper).draw(np.random.default_rng(0), 2000)
        assert stats.kstest(reference.cdf(drawn), stats.uniform(shares[0], np.ptp(shares)).cdf).pvalue > 0.001


@pytest.mark.parametrize(
    ("formula", "options", "exact"),
    [
        ("y ~ 1", {"family": "poisson", "priors": {"mean": "gamma(2, 3)"}}, stats.gamma(6, scale=1 / 9)),
        (
            "y ~ 1 + offset(log(t))",
            {"family": "poisson", "priors": {"rate": "gamma(2, 3)"}},
            stats.gamma(6, scale=1 / 11.5),
        ),
        (
            "y ~ 1",
            {"family": "poisson", "link": "identity", "priors": {"Intercept": "gamma(2, 3)"}},
            stats.gamma(6, scale=1 / 9),
        ),
        ("y | trials(n) ~ 1", {"family": "binomial", "priors": {"mean": "uniform(0, 1)"}}, stats.beta(5, 21)),
        (
            "y | trials(n) ~ 1",
            {"family": "binomial", "link": "probit", "priors": {"mean": "beta(2, 2)"}},
            stats.beta(6, 22),
        ),
        (
            "y | trials(n) ~ 1",
            {"family": "binomial", "link": "identity", "priors": {"Intercept": "beta(1, 1)"}},
            stats.beta(5, 21),
        ),
    ],
)
def test_a_prior_on_the_rate_gives_the_conjugate_posterior(formula, options, exact):
    fit = ppc.fit(ppc.Regression(formula, COUNTS, **options), 8000)
    rate = fit.model.family.link.inverse(fit.draws["Intercept"]).value
    assert fit.diagnostics.converged
    assert stats.kstest(rate, exact.cdf).statistic < 2 / np.sqrt(fit.diagnostics.min_ess)


@pytest.mark.parametrize(
    ("text", "prior"),
    [
        ("lognormal(0, 1)", stats.lognorm(1)),
        ("normal(0, 1, lb = 0)", stats.halfnorm()),
        ("normal(0, 1, upper = -0.3)", stats.truncnorm(-np.inf, -0.3)),
        ("uniform(-0.1, 0.05)", stats.uniform(-0.1, 0.15)),
        ("uniform(-1e6, 1e6)", stats.uniform(-1e6, 2e6)),
        ("half_t(3, 0.5)", PRIORS["half_t"](3, 0.5)),
    ],
)
def test_bounded_priors_match_a_grid(text, prior):
    priors = {"x": text, "sigma": "uniform(0, 1.3)", "centre": "normal(0, 1000)"}
    fit = ppc.fit(ppc.Regression("y ~ x", FALLING, priors=priors), 8000)
    slope, sigma = np.ix_(np.arange(-1.5, 1.5, 0.001) + 0.0005, np.arange(0.3, 1.3, 0.005) + 0.0025)
    squares = sum((y - FALLING.y.mean() - slope * x) ** 2 for x, y in FALLING.to_numpy())
    weights = prior.pdf(slope) * sigma**-11 * np.exp(-squares / (2 * sigma**2))
    assert fit.diagnostics.converged
    assert fit.draws["sigma"].max() < 1.3
    for name, grid in (("x", slope), ("sigma", sigma)):
        exact = np.sum(grid * weights) / weights.sum()
        assert fit.draws[name].mean() == pytest.approx(exact, abs=0.1 * fit.draws[name].std())


def test_a_prior_is_cut_where_its_parameter_ends():
    model = ppc.Regression("y ~ x", FALLING, priors={"sigma": "student_t(3, 0, 2.5)"})
    assert str(model.priors["sigma"]) == "student_t(3, 0, 2.5, lb = 0)"
    drawn = ppc.prior_predictive(model).parameters["sigma"]
    assert stats.kstest(drawn, PRIORS["half_t"](3, 2.5).cdf).pvalue > 0.001


@pytest.mark.parametrize(
    ("priors", "cause"),
    [
        ({"sigma": "uniform(-2, -1)"}, "no possible value"),
        ({"x": "uniform(2, 1)"}, "no possible value"),
        ({"x": "normal(0, 1, lb = 1, ub = 1)"}, "no possible value"),
        ({"x": "normal(0, 1, 3)"}, "takes 2 arguments"),
        ({"x": "normal(0, 1, least = 3)"}, "no argument “least”"),
        ({"x": "lkj(2)"}, "no prior for x"),
        ({"mean": "gamma(1, 1)"}, "no parameter “mean”"),
    ],
)
def test_bad_priors_are_refused_by_cause(priors, cause):
    with pytest.raises(ppc.InputError, match=cause):
        ppc.Regression("y ~ x", FALLING, priors=priors)
