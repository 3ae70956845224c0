import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import ppc_core as ppc
from ppc_core.language.functions import FUNCTIONS
from ppc_core.language.syntax import parse
from ppc_core.models.curves import DERIVATIVES, Expression
from tests.oracles import FLAT

CRASH = ppc.example("mcycle")
ENZYME = ppc.example("puromycin").query("state == 'treated'")


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
@pytest.mark.parametrize(
    "term", ["poly(times, 4)", "bs(times, df = 7)", "bs(times, knots = c(15, 30), degree = 2)", "ns(times, df = 6)"]
)
def test_bases_fit_as_in_r(term, tmp_path):
    CRASH.to_csv(tmp_path / "crash.csv")
    script = f"library(splines); m <- lm(accel ~ {term}, read.csv('crash.csv')); cat(coef(m), fitted(m))"
    printed = subprocess.run(["Rscript", "-e", script], cwd=tmp_path, capture_output=True, check=True, text=True).stdout
    coefficients, fitted = np.split(np.array(printed.split(), float), [-len(CRASH)])
    model = ppc.Regression(f"accel ~ {term}", CRASH, priors=FLAT)
    estimate = model.maximum_likelihood()
    np.testing.assert_allclose(model.predictive(estimate).expected(model.y)[0], fitted, atol=0.01)
    np.testing.assert_allclose(np.ravel(list(estimate.values()))[:-1], coefficients, atol=0.05)


@pytest.mark.parametrize(("curve", "error"), [(lambda x: np.sin(2 * x), 0.1), (lambda x: 0.3 * x, 0.05)])
def test_a_smooth_bends_as_much_as_the_truth(curve, error):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 6, 400)
    fit = ppc.fit(
        ppc.Regression("y ~ s(t)", pd.DataFrame({"t": 2000 + 100 * x, "y": curve(x) + 0.4 * rng.normal(size=400)}))
    )
    assert fit.diagnostics.converged
    assert np.std(fit.replicate().y_rep.mean(axis=0) - curve(x)) < error
    np.testing.assert_array_equal(fit.replicate(new_groups=True).parameters["s(t)"], fit.draws["s(t)"])


def test_every_function_of_single_values_has_its_derivative():
    assert {name for name, function in FUNCTIONS.items() if function.is_elementwise} - set(DERIVATIVES) == {
        "round",
        "floor",
    }
    calls = [
        f"{name}(a * b)" for name, function in FUNCTIONS.items() if name in DERIVATIVES and function.names == ("x",)
    ]
    others = ["-a + b - a / b", "a^b", "log(a)", "pmin(a, b) * pmax(a, b)^2", "ifelse(a > b, a, b * b) + (a < b) * a"]
    at = np.array([0.4, 0.7])
    for text in [*calls, *others]:
        expression = Expression(parse(text), ["a", "b"])
        fixed = [np.array([node.value]) for node in expression.fixed]
        slopes = optimize.approx_fprime(at, lambda values, e=expression, f=fixed: e.results(values, f)[-1].item())
        partials = expression.partials(expression.results(at, fixed), np.ones(1))
        np.testing.assert_allclose(np.ravel(partials), slopes, atol=1e-5, err_msg=text)


def test_michaelis_menten_matches_a_grid():
    priors = {"top": "normal(200, 100)", "half": "exponential(2)", "precision": "gamma(1e-8, 1e-8)"}
    fit = ppc.fit(ppc.Regression("rate ~ top * conc / (half + conc)", ENZYME, nonlinear=True, priors=priors), 8000)
    top, half = np.ix_(np.linspace(150, 290, 400), np.linspace(0.01, 0.2, 400))
    squares = sum((rate - top * conc / (half + conc)) ** 2 for conc, rate in zip(ENZYME.conc, ENZYME.rate, strict=True))
    weights = squares ** (-len(ENZYME) / 2) * stats.norm.pdf(top, 200, 100) * np.exp(-2 * half)
    for name, grid in (("top", top), ("half", half)):
        assert fit.draws[name].mean() == pytest.approx(
            np.sum(grid * weights) / weights.sum(), abs=0.08 * fit.draws[name].std()
        )


VAGUE, POSITIVE = "normal(0, 1000)", "half_normal(1000)"


@pytest.mark.parametrize(
    ("right", "truth", "priors"),
    [
        ("a / (1 + exp(-(t - b) / c))", (190, 70, 15), (VAGUE, VAGUE, POSITIVE)),
        ("a * exp(-b * exp(-c * t))", (190, 5, 0.03), (POSITIVE, POSITIVE, POSITIVE)),
        ("a - b * c^t", (200, 150, 0.97), (VAGUE, VAGUE, "uniform(0, 1)")),
        ("a * (1 - exp(-(t / b)^c))", (190, 60, 1.5), ("normal(200, 100)", "lognormal(4, 1)", "gamma(2, 1)")),
        ("a + b * pmax(t - c, 0)", (20, 2, 90), (VAGUE, VAGUE, "uniform(0, 150)")),
        ("a + b * sin(2 * pi * t / c)", (20, 30, 37), (VAGUE, POSITIVE, "uniform(10, 100)")),
    ],
)
def test_growth_curves_are_found_from_vague_priors(right, truth, priors):
    t = np.linspace(0, 150, 60)
    names = {"t": t, "exp": np.exp, "sin": np.sin, "pi": np.pi, "pmax": np.maximum} | dict(
        zip("abc", truth, strict=True)
    )
    data = pd.DataFrame(
        {"t": t, "y": eval(right.replace("^", "**"), names) + np.random.default_rng(0).normal(0, 4, 60)}
    )
    fit = ppc.fit(ppc.Regression(f"y ~ {right}", data, nonlinear=True, priors=dict(zip("abc", priors, strict=True))))
    assert fit.diagnostics.converged
    for name, value in zip("abc", truth, strict=True):
        assert abs(fit.draws[name].mean() - value) < 3.5 * fit.draws[name].std() < 0.5 * value


def test_simulated_golf_putts_give_back_the_aiming_error():
    feet = np.arange(2.0, 21)
    holed = np.random.default_rng(0).binomial(300, 2 * stats.norm.cdf(np.arcsin(0.107 / feet) / 0.027) - 1)
    formula = "y | trials(300) ~ 2 * Phi(asin(0.107 / feet) / sigma) - 1"
    options = {"link": "identity", "nonlinear": True, "priors": {"sigma": "half_normal(1)"}}
    fit = ppc.fit(ppc.Regression(formula, pd.DataFrame({"y": holed, "feet": feet}), "binomial", **options))
    assert fit.diagnostics.converged
    assert fit.draws["sigma"].mean() == pytest.approx(0.027, abs=0.0015)


@pytest.mark.parametrize(
    ("right", "priors", "cause"),
    [
        ("a * time", {"a": VAGUE}, "time is no column.*needs a prior.*Did you mean times"),
        ("2 * times", {}, "needs a parameter"),
        ("sigma * times", {"sigma": POSITIVE}, "parameter of the family"),
        ("mean(a * times)", {"a": VAGUE}, "cannot take a parameter"),
        ("log(-a * times)", {"a": POSITIVE}, "has no value"),
        ("a + __import__('os')", {"a": VAGUE}, "no function"),
        ("a + s(times)", {"a": VAGUE}, "no function “s”"),
    ],
)
def test_bad_nonlinear_formulas_are_refused_by_cause(right, priors, cause):
    with pytest.raises(ppc.InputError, match=cause):
        ppc.Regression(f"accel ~ {right}", CRASH, nonlinear=True, priors=priors)


@pytest.mark.parametrize(
    ("right", "cause"),
    [
        ("top * times / (half + times)", "make the formula nonlinear"),
        ("poly(times, 95)", "more than 95 different values"),
        ("bs(times, df = 2)", "df is 2"),
        ("ns(times, knots = c(1, 20))", "inside the data"),
        ("s(times, by = accel)", "no argument “by”"),
        ("te(times)", r"Write s\(x\)"),
    ],
)
def test_bad_curves_are_refused_by_cause(right, cause):
    with pytest.raises(ppc.InputError, match=cause):
        ppc.Regression(f"accel ~ {right}", CRASH)
