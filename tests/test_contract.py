"""One contract for every model, and so for every kind of term in every family."""

import pickle

import numpy as np
import pytest
from scipy import stats

import ppc_core as ppc
from ppc_core.models.families import FAMILIES
from ppc_core.models.family import Role
from tests.oracles import PRIORS, assert_gradient_matches
from tests.twins import model_of, simulated

CURVE = {"nonlinear": True, "priors": {"a": "normal(1, 1)", "b": "gamma(2, 2)"}}
TERMS = {
    "intercept": ("1", {}),
    "groups": ("x + offset(h / 10) + (1 | g) + (1 | h)", {}),
    "nested": ("(1 | h/g)", {}),
    "slopes": ("x + (x | g)", {}),
    "three slopes": ("x + (x + z | g)", {"priors": {"cor": "lkj(2.5)", "sd": "half_normal(1)"}}),
    "uncorrelated": ("x + (x || g)", {}),
    "lone slope": ("(0 + x | g)", {"priors": {"sd": "uniform(0.05, 3)"}}),
    "bases": ("poly(x, 2) + ns(z, 2)", {}),
    "smooth": ("s(x, k = 5)", {}),
    "bounded": ("x + z", {"priors": {"x": "lognormal(0, 1)", "z": "normal(0, 1, lb = -0.5, ub = 2)"}}),
    "spread": ("x", {"sigma": "z + (x | g)"}),
    "spread by level": ("x", {"sigma": "factor(h)"}),
    "zeros": ("x", {"zero_share": "z + (1 | g)"}),
    "curve": ("a + x * b / (z + b)", CURVE),
    "lags": ("lag(y, by = h) + past_sum(y > 1):x + (0 + lag(y, 2) | g)", {}),
    "autoregression": ("x + ar(p = 2, by = h)", {}),
    "stationary": ("x + ar(by = h, cov = TRUE)", {}),
}


def suits(name, term):
    family = FAMILIES[name]
    needs = {
        "spread": family.has(Role.SPREAD),
        "spread by level": family.has(Role.SPREAD),
        "zeros": family.has(Role.ZERO_SHARE),
        "curve": not family.support.has_categories and not family.ordered,
        "autoregression": family.has_additive_errors,
        "stationary": family.has_additive_errors,
    }
    return needs.get(term, True)


def regression(name, term):
    right, options = TERMS[term]
    if name in ("bernoulli", "beta"):
        right = right.replace("y > 1", "y > 0.5")
    return model_of(name, simulated(name, 60)[0], right, **options)


def custom():
    y = np.array([0.5, 1.2, 3.1, 0.7])
    return ppc.Custom(
        y,
        {"mean": "normal(0, 2)", "sd": "uniform(0.1, 4)"},
        lambda y, mean, sd: stats.norm.logpdf(y, mean, sd),
        lambda rng, mean, sd: rng.normal(mean, sd, 4),
    )


REGRESSIONS = [(name, term) for name in FAMILIES for term in TERMS if suits(name, term)]
OTHERS = {
    "FROC": lambda: ppc.Froc(ppc.example_study("odd_reader", 30)),
    "FROC, separate": lambda: ppc.Froc(ppc.example_study("chakraborty3"), "separate"),
    "custom": custom,
}


def assert_contract(model, tolerance=1e-4):
    rng = np.random.default_rng(0)
    target = model.target(model.y[None])
    parameters = model.parameters(np.repeat(target.start[None], 3, axis=0))
    predictive = model.predictive(parameters)
    replicates = predictive.sample(rng)
    assert replicates.shape == predictive.deviance(model.y).shape == (3, len(model.y))
    assert np.isfinite(predictive.deviance(replicates)).all()
    assert_gradient_matches(target, tolerance=tolerance, spread=0.1)
    # Refits in one batch must each be the refit of their own data set.
    batch, alone = model.target(np.array([model.y, replicates[0]])), model.target(replicates[:1])
    both, own = (each.density(each.start[:, None] + 0.01) for each in (batch, alone))
    for in_batch, by_itself in zip(both, own, strict=True):
        np.testing.assert_allclose(in_batch[len(alone.start) :], by_itself, rtol=1e-6, atol=1e-6)
    with np.errstate(all="ignore"):
        prior = model.draw_prior(3, rng)
    assert {name: each.shape for name, each in prior.items()} == {name: each.shape for name, each in parameters.items()}
    for name, values in parameters.items():
        assert tuple(map(len, model.axis_labels(name))) == values.shape[1:]


@pytest.mark.parametrize(("name", "term"), REGRESSIONS)
def test_a_regression_keeps_the_contract(name, term):
    assert_contract(pickle.loads(pickle.dumps(regression(name, term))))


@pytest.mark.parametrize("name", OTHERS)
def test_the_other_models_keep_the_contract(name):
    assert_contract(OTHERS[name](), tolerance=1e-3)


def log_prior(model, values):
    """Of one draw, from scipy.stats and the definitions."""
    total = 0.0
    for name, prior in model.priors.items():
        if prior.name != "lkj":
            total += PRIORS[prior.name](*prior.arguments).logpdf(values[name])
    for term in (term for predictor in model.predictors for term in predictor.effects):
        sds = np.array([values[subject.name] for subject in term.subjects if subject.prior.name != "lkj"])
        correlations, names = np.eye(len(sds)), getattr(term, "correlation_names", [])
        if names:
            correlations[np.tril_indices(len(sds), -1)] = [values[name] for name in names]
            correlations += np.tril(correlations, -1).T
            total += (term.subjects[-1].prior.arguments[0] - 1) * np.linalg.slogdet(correlations)[1]
        effects = np.array([values[name] for name in term.names]).T
        total += stats.multivariate_normal(cov=correlations * np.outer(sds, sds)).logpdf(effects).sum()
    return total


@pytest.mark.parametrize(
    ("name", "term"),
    [pair for pair in REGRESSIONS if pair[1] in ("intercept", "groups") or pair[0] in ("normal", "hurdle_poisson")],
)
def test_the_sampled_density_is_likelihood_times_prior(name, term):
    """With the Jacobian by differences. It covers the shortcuts too: sufficient statistics and merged rows."""
    model = regression(name, term)
    chosen = TERMS[term][1].get("priors", {})
    if model.predictors[0].coefficients and term != "curve":
        model = model.with_priors({"coefficients": "normal(0.3, 2)"} | chosen)
    target, found = model.target(model.y[None]), []
    size = target.start.shape[1]
    for position in target.start + np.random.default_rng(0).normal(0, 0.2, (3, size)):
        near = model.parameters((position + 1e-6 * np.vstack([np.zeros(size), np.eye(size), -np.eye(size)]))[:, None])
        flat = np.column_stack([values for key, values in near.items() if not key.startswith("Intercept[")])
        log_jacobian = np.linalg.slogdet(flat[1 : size + 1] - flat[size + 1 :])[1]
        log_likelihood = model.predictive(near).deviance(model.y)[0].sum() / -2
        direct = log_likelihood + log_prior(model, {key: values[0] for key, values in near.items()}) + log_jacobian
        found.append(target.density(position[None, None])[0].item() - direct)
    assert np.ptp(found) < 1e-4


@pytest.mark.parametrize("name", FAMILIES)
def test_varying_slopes_converge_in_every_family(name):
    fit = ppc.fit(model_of(name, simulated(name, 100)[0], "x + (x | g)"), draws=1000)
    assert fit.diagnostics.converged
    assert all(values.shape[2:] == (5,) for key, values in fit.posterior.items() if key.endswith("|g"))
