"""One contract for every family: density, gradient, generator, moments and recovery of known parameters."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import ppc_core as ppc
from ppc_core.models.families import FAMILIES
from ppc_core.models.family import Role
from ppc_core.models.links import LOGIT
from ppc_core.models.outcome import Outcome
from ppc_core.models.priors import FORMS, Prior
from tests.oracles import assert_gradient_matches

EXTRAS = {"sigma": 0.4, "nu": 5.0, "shape": 6.0, "phi": 3.0, "zero_share": 0.25}
TRIALS = 12


class WithZeros:
    def __init__(self, counts, share=EXTRAS["zero_share"]):
        self.counts, self.share = counts, share

    def logpmf(self, y):
        return np.log(self.share * (y == 0) + (1 - self.share) * self.counts.pmf(y))

    def cdf(self, y):
        return self.share * (y >= 0) + (1 - self.share) * self.counts.cdf(y)

    def stats(self):
        mean, square = ((1 - self.share) * self.counts.moment(order) for order in (1, 2))
        return mean, square - mean**2


SCIPY = {
    "normal": lambda eta: stats.norm(eta, 0.4),
    "student_t": lambda eta: stats.t(5, eta, 0.4),
    "lognormal": lambda eta: stats.lognorm(0.4, scale=np.exp(eta)),
    "gamma": lambda eta: stats.gamma(6, scale=np.exp(eta) / 6),
    "poisson": lambda eta: stats.poisson(np.exp(eta)),
    "negative_binomial": lambda eta: stats.nbinom(3, 3 / (3 + np.exp(eta))),
    "zero_inflated_poisson": lambda eta: WithZeros(SCIPY["poisson"](eta)),
    "zero_inflated_negative_binomial": lambda eta: WithZeros(SCIPY["negative_binomial"](eta)),
    "bernoulli": lambda eta: stats.bernoulli(expit(eta)),
    "binomial": lambda eta: stats.binom(TRIALS, expit(eta)),
    "beta_binomial": lambda eta: stats.betabinom(TRIALS, 3 * expit(eta), 3 * expit(-eta)),
}


@pytest.fixture(params=FAMILIES)
def family(request):
    return FAMILIES[request.param]


def truth_of(family):
    return {"Intercept": 1.0, "x": 0.5} | {extra.name: EXTRAS[extra.name] for extra in family.parameters[1:]}


def model_of(family, n, right="x", **options):
    rng = np.random.default_rng(2)
    x, extras = rng.normal(size=n), [extra.link(np.array(EXTRAS[extra.name])) for extra in family.parameters[1:]]
    y = family.sample(rng, Outcome(x, np.full(n, TRIALS)), 1 + 0.5 * x, *extras)
    data = pd.DataFrame({"y": y, "x": x, "n": TRIALS, "g": np.arange(n) % 5, "h": np.arange(n) % 3})
    return ppc.Regression(f"y {'| trials(n)' * family.has_trials} ~ {right}", data, family.name, **options), x


def at_truth(family, model):
    return model.predictive({name: np.array([value]) for name, value in truth_of(family).items()})


def test_density_matches_scipy(family):
    model, x = model_of(family, 200)
    reference = SCIPY[family.name](1 + 0.5 * x)
    expected = reference.logpmf(model.y) if model.design.discrete else reference.logpdf(model.y)
    np.testing.assert_allclose(at_truth(family, model).deviance(model.y)[0] / -2, expected, atol=1e-9)


def test_generator_matches_scipy(family):
    model, x = model_of(family, 20_000)
    reference, rng = SCIPY[family.name](1 + 0.5 * x), np.random.default_rng(3)
    y = at_truth(family, model).sample(rng)[0]
    below = reference.cdf(y - model.design.discrete)
    assert stats.kstest(below + rng.random(len(y)) * (reference.cdf(y) - below), "uniform").pvalue > 0.001


def test_residuals_use_the_familys_moments(family):
    model, x = model_of(family, 50)
    mean, variance = SCIPY[family.name](1 + 0.5 * x).stats()
    scale = 0.4 if family.name == "student_t" else np.sqrt(variance)
    np.testing.assert_allclose(at_truth(family, model).residual(model.y)[0], (model.y - mean) / scale, atol=1e-8)


@pytest.mark.parametrize("right", ["x", "1", "x + offset(h / 10) + (1 | g) + (1 | h)"])
def test_gradient_matches_finite_differences(family, right):
    for sigma in [None, "x", "factor(h)"][: 3 if family.has(Role.SPREAD) else 1]:
        model, _ = model_of(family, 60, right, sigma=sigma)
        assert_gradient_matches(model.target(model.y[None]))
        assert_gradient_matches(model.target(np.array([model.y, model.y[::-1]])))


@pytest.mark.parametrize("right", ["x", "factor(h)"])
def test_the_sampled_density_is_likelihood_times_prior(family, right):
    """Covers the shortcuts: sufficient statistics, merged rows, rows in blocks and tables of distinct counts."""
    texts = {extra.name: "beta(2, 5)" if extra.link == LOGIT else "gamma(2, 3)" for extra in family.parameters[1:]}
    model, _ = model_of(family, 1200, right, priors={"coefficients": "normal(0.3, 0.2)", **texts})
    target = model.target(model.y[None])
    positions = np.random.default_rng(0).normal(0, 0.3, (1, 4, target.start.shape[1]))
    parameters = model.parameters(positions.swapaxes(0, 1))
    direct = model.predictive(parameters).deviance(model.y).sum(axis=1) / -2
    for name, values in parameters.items():
        if name not in texts:
            direct += stats.norm.logpdf(values, 0.3, 0.2)
        elif name == "zero_share":  # sampled as its logit, and the others as their logs
            direct += stats.beta.logpdf(values, 2, 5) + np.log(values * (1 - values))
        else:
            direct += stats.gamma.logpdf(values, 2, scale=1 / 3) + np.log(values)
    assert np.isfinite(direct).all()
    np.testing.assert_allclose(np.diff(target.density(positions)[0][0]), np.diff(direct), atol=1e-6)


def test_known_parameters_are_recovered(family):
    fit = ppc.fit(model_of(family, 1000)[0], draws=2000)
    assert fit.diagnostics.converged
    for name, value in truth_of(family).items():
        assert abs(fit.draws[name].mean() - value) < 3.5 * fit.draws[name].std(), name


def test_varying_intercepts_converge_and_models_pickle(family):
    model = pickle.loads(pickle.dumps(model_of(family, 100, "x + (1 | g)")[0]))
    fit = ppc.fit(model, draws=2000)
    assert fit.diagnostics.converged
    assert fit.posterior["1|g"].shape[2:] == (5,)


PRIORS = {
    "normal": ((1, 2), stats.norm(1, 2)),
    "student_t": ((4, 1, 2), stats.t(4, 1, 2)),
    "cauchy": ((1, 2), stats.cauchy(1, 2)),
    "exponential": ((3,), stats.expon(scale=1 / 3)),
    "gamma": ((2, 3), stats.gamma(2, scale=1 / 3)),
    "lognormal": ((1, 0.5), stats.lognorm(0.5, scale=np.e)),
    "half_normal": ((2,), stats.halfnorm(scale=2)),
    "half_cauchy": ((2,), stats.halfcauchy(scale=2)),
    "beta": ((2, 5), stats.beta(2, 5)),
}


@pytest.mark.parametrize("name", FORMS)
def test_priors_match_scipy(name):
    arguments, reference = PRIORS[name]
    prior, values, h = Prior(name, arguments), reference.ppf(np.linspace(0.05, 0.95, 9)), 1e-6
    log_density, slope = prior.distribution.as_prior(values, *prior.parameters)
    assert np.ptp(log_density - reference.logpdf(values)) < 1e-9
    np.testing.assert_allclose(
        slope, (reference.logpdf(values + h) - reference.logpdf(values - h)) / (2 * h), atol=1e-5
    )
    assert stats.kstest(prior.draw(np.random.default_rng(0), 5000), reference.cdf).pvalue > 0.001
