"""One contract for every family: density, generator, moments, tails, links, and recovery of known parameters."""

import numpy as np
import pytest
from scipy import stats

import ppc_core as ppc
from ppc_core.models.families import FAMILIES, family_named
from tests.oracles import assert_gradient_matches
from tests.twins import TWINS, at_values, log_density, model_of, simulated, truth_of

WITH_TAILS = [name for name, family in FAMILIES.items() if family.has_tail]
INVERSE_LINKS = {
    "identity": lambda eta: eta,
    "log": np.exp,
    "logit": stats.logistic.cdf,
    "probit": stats.norm.cdf,
    "cloglog": stats.gumbel_l.cdf,
}


def assert_follows(y, cdf, is_discrete):
    below = cdf(y - 1) if is_discrete else cdf(y) * (y != 0)
    places = below + np.random.default_rng(1).random(len(y)) * (cdf(y) - below)
    assert stats.kstest(places, "uniform").pvalue > 0.001


@pytest.mark.parametrize("name", FAMILIES)
def test_density_matches_scipy(name):
    data, twin = simulated(name, 200)
    model = model_of(name, data)
    found = at_values(model, truth_of(name)).deviance(model.y)[0] / -2
    np.testing.assert_allclose(found, log_density(twin, model.y), atol=1e-8)


@pytest.mark.parametrize("name", FAMILIES)
def test_generator_matches_scipy(name):
    data, twin = simulated(name, 10_000)
    model = model_of(name, data)
    assert_follows(
        at_values(model, truth_of(name)).sample(np.random.default_rng(3))[0], twin.cdf, model.design.discrete
    )


@pytest.mark.parametrize("name", FAMILIES)
def test_residuals_use_the_familys_moments(name):
    data, twin = simulated(name, 50)
    model, (mean, variance) = model_of(name, data), twin.stats()
    expected = (model.y - mean) / (0.4 if name == "student_t" else np.sqrt(variance))
    if name == "categorical":  # the root of Pearson's sum over a row's categories
        expected = np.sqrt((((twin.values == model.y[:, None]) - twin.chances) ** 2 / twin.chances).sum(axis=1))
    np.testing.assert_allclose(at_values(model, truth_of(name)).residual(model.y)[0], expected, atol=1e-7)


@pytest.mark.parametrize("name", FAMILIES)
def test_known_parameters_are_recovered(name):
    fit = ppc.fit(model_of(name, simulated(name, 1000)[0]), draws=2000)
    assert fit.diagnostics.converged
    for parameter, value in truth_of(name).items():
        assert abs(fit.draws[parameter].mean() - value) < 3.5 * fit.draws[parameter].std(), parameter


@pytest.mark.parametrize("name", WITH_TAILS)
def test_censored_rows_get_the_chance_of_their_tail(name):
    data, twin = simulated(name, 200)
    low, high = np.quantile(data.y, [0.25, 0.75], method="nearest")
    data = data.assign(side=(data.y >= high) * 1 - (data.y <= low), y=data.y.clip(low, high))
    model, y = model_of(name, data, additions=["cens(side)"]), data.y.to_numpy()
    chances = [twin.cdf(y), np.exp(log_density(twin, y)), 1 - twin.cdf(y - model.design.discrete)]
    found = at_values(model, truth_of(name)).deviance(model.y)[0] / -2
    np.testing.assert_allclose(np.exp(found), np.choose(data.side + 1, chances), rtol=1e-6, atol=1e-12)
    assert_gradient_matches(model.target(np.array([model.y, model.y[::-1]])), tolerance=1e-4)


@pytest.mark.parametrize("name", WITH_TAILS)
@pytest.mark.parametrize("shares", [(0.3, None), (None, 0.7), (0.3, 0.8), (0.93, None)], ids=str)
def test_truncation_keeps_the_rest_in_proportion(name, shares):
    data, _ = simulated(name, 3000)
    low, high = (share and np.quantile(data.y, share, method="nearest") for share in shares)
    low = low - 1 if low == data.y.max() else low
    bounds = [f"{side} = {bound:.17g}" for side, bound in (("lb", low), ("ub", high)) if bound is not None]
    low, high = -np.inf if low is None else low, np.inf if high is None else high
    data = data[data.y.between(low, high)]
    model, twin = (
        model_of(name, data, additions=[f"trunc({', '.join(bounds)})"]),
        TWINS[name](1 + 0.5 * data.x.to_numpy()),
    )
    below = twin.cdf(np.full(len(data), low - model.design.discrete))
    mass, predictive = twin.cdf(np.full(len(data), high)) - below, at_values(model, truth_of(name))
    np.testing.assert_allclose(
        predictive.deviance(model.y)[0] / -2, log_density(twin, model.y) - np.log(mass), atol=1e-5
    )
    drawn = predictive.sample(np.random.default_rng(0))[0]
    assert low <= drawn.min() <= drawn.max() <= high
    assert_follows(drawn, lambda y: (twin.cdf(y) - below) / mass, model.design.discrete)
    assert_gradient_matches(model.target(model.y[None]), tolerance=1e-3, spread=0.05)


@pytest.mark.parametrize(("name", "bound"), [("normal", 6), ("poisson", 40), ("gamma", 30), ("normal", -4)])
def test_a_bound_far_in_the_tail_is_met_exactly(name, bound):
    data, _ = simulated(name, 2000)
    sign, twin = np.sign(bound), TWINS[name](np.ones(2000))
    side = "lb" if sign > 0 else "ub"
    model = model_of(name, data.assign(y=bound + sign * data.h), additions=[f"trunc({side} = {bound})"])
    drawn = at_values(model, truth_of(name) | {"x": 0}).sample(np.random.default_rng(0))[0]
    cdf = (
        (lambda y: 1 - twin.sf(y) / twin.sf(bound - model.design.discrete))
        if sign > 0
        else (lambda y: twin.cdf(y) / twin.cdf(bound))
    )
    assert_follows(drawn, cdf, model.design.discrete)


@pytest.mark.parametrize(
    ("name", "link"), [(name, link.name) for name, family in FAMILIES.items() for link in family.links[1:]]
)
def test_each_link_gives_its_mean(name, link):
    data, _ = simulated(name, 300)
    model, natural = model_of(name, data, link=link), FAMILIES[name].link
    level = -0.8 if link == "log" and natural.name == "logit" else 0.6
    predictive = at_values(model, truth_of(name) | {"Intercept": level, "x": 0.1})
    if name == "cumulative":
        at_most = INVERSE_LINKS[link](-1 - 0.1 * data.x)
        np.testing.assert_allclose(predictive.chances(model.y)[0, 0], at_most, atol=1e-9)
        expected = np.log(np.take_along_axis(predictive.chances(model.y)[:, 0], model.y[None].astype(int) - 1, 0)[0])
    else:
        expected = log_density(TWINS[name](natural(INVERSE_LINKS[link](level + 0.1 * data.x.to_numpy()))), model.y)
    np.testing.assert_allclose(predictive.deviance(model.y)[0] / -2, expected, atol=1e-7)
    assert_gradient_matches(model_of(name, data, "z", link=link).target(model.y[None]), spread=0.01, tolerance=1e-4)


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        *[("gaussian", "normal"), ("student", "student_t"), ("Beta", "beta"), ("Gamma", "gamma")],
        *[("negbinomial()", "negative_binomial"), ("hurdle_negbinomial", "hurdle_negative_binomial")],
        *[("zero_inflated_negbinomial", "zero_inflated_negative_binomial"), ("Student-t", "student_t")],
    ],
)
def test_families_go_by_their_brms_names_too(spelling, name):
    assert family_named(spelling).name == name


def test_a_misspelt_family_gets_the_right_suggestion():
    with pytest.raises(ppc.InputError, match="Did you mean negative_binomial"):
        family_named("negbinomal")
