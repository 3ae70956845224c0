"""Categories, mixtures and censored values, beyond the families' contract."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ppc_core as ppc
from ppc_core.models.censoring import Censoring, kaplan_meier
from ppc_core.models.formulas.formula import Formula
from ppc_core.models.suiting import suitable_families

RATINGS = pd.DataFrame({"r": ["low", "high", "mid", "low", "mid", "low"] * 5, "x": np.arange(30.0)})
LUNG = ppc.example("lung_cancer")


@pytest.mark.parametrize(
    ("left", "column"),
    [
        ("ordered(r, levels = c('low', 'mid', 'high'))", RATINGS.r),
        ("r", pd.Categorical(RATINGS.r, ["low", "mid", "high"], ordered=True)),
        ("r", pd.Categorical(RATINGS.r, ["low", "mid", "high"])),
        ("r", RATINGS.r.map({"low": "2 = low", "mid": "9 = mid", "high": "10 = high"})),
        ("r", RATINGS.r.map({"low": 0, "mid": 5, "high": 10})),
    ],
)
def test_ordered_labels_are_coded_from_the_lowest(left, column):
    assert ppc.Regression(f"{left} ~ x", RATINGS.assign(r=column), "cumulative").y[:3].tolist() == [1, 3, 2]


def test_labels_are_never_ordered_by_the_alphabet():
    for column in (RATINGS.r, RATINGS.r.astype("category")):
        with pytest.raises(ppc.InputError, match=r"no order yet.*ordered\(r, c\("):
            ppc.Regression("r ~ x", RATINGS.assign(r=column), "cumulative")


def test_a_rating_that_nobody_gave_keeps_its_place():
    fit = ppc.fit(ppc.Regression("r ~ 1", pd.DataFrame({"r": [1, 2, 4, 5] * 20}), "cumulative"))
    assert fit.diagnostics.converged
    assert fit.model.y[:4].tolist() == [1, 2, 4, 5]
    assert 0 < np.mean(fit.replicate().y_rep == 3) < 0.03


def test_thresholds_are_also_given_where_the_predictors_are_zero():
    """As ordinal::clm gives them for these data."""
    model = ppc.Regression("rating ~ temp + contact", ppc.example("wine"), "cumulative")
    estimate = model.maximum_likelihood()
    found = [estimate[name][0] for name in ("temp[warm]", "contact[yes]", *(f"Intercept[{k}]" for k in range(1, 5)))]
    np.testing.assert_allclose(found, [2.503, 1.528, -1.344, 1.251, 3.467, 5.006], atol=0.03)
    cutpoints = [values for name, values in ppc.prior_predictive(model).parameters.items() if "cutpoint" in name]
    assert (np.diff(cutpoints, axis=0) >= 0).all()


def test_unordered_labels_have_shares_but_no_mean():
    replicates = ppc.fit(ppc.Regression("r ~ x", RATINGS, "categorical"), 1000).replicate()
    assert ppc.check(replicates, "mean(y == 'low')").observed == 0.5
    assert ppc.check(replicates, "mean(r[x < 3] != 'low')").observed == pytest.approx(2 / 3)
    assert not {"mean", "sd", "correlation"} & {found.statistic.key for found in ppc.check_all(replicates)}
    for statistic in ("mean(y)", "sd(y[x > 3])", "mean(y > 1)", "mean(expected(y))"):
        with pytest.raises(ppc.InputError, match="no order"):
            ppc.check(replicates, statistic)
    with pytest.raises(ppc.InputError, match="Did you mean low"):
        ppc.check(replicates, "mean(y == 'lo')")
    bars = ppc.plots.bars.figure(replicates)
    assert dict(zip(bars.x_ticks, bars.layers[2].columns["y"], strict=True)) == {"high": 5, "low": 15, "mid": 10}


@pytest.mark.parametrize(("share", "gap", "sd"), [(0.04, 8, 1), (0.96, 8, 0.3), (0.5, 60, 1), (0.3, 0.5, 6)])
def test_a_mixture_finds_its_components_in_order(share, gap, sd):
    rng = np.random.default_rng(0)
    y = np.where(rng.random(400) < share, rng.normal(gap, sd, 400), rng.normal(size=400))
    fit = ppc.fit(ppc.Regression("y ~ 1", pd.DataFrame({"y": 1e4 * y}), "normal_mixture"))
    truth = np.log(share * stats.norm.pdf(y, gap, sd) + (1 - share) * stats.norm.pdf(y)).sum() - 400 * np.log(1e4)
    assert fit.diagnostics.converged
    assert (fit.draws["mu1: Intercept"] < fit.draws["mu2: Intercept"]).all()
    assert ppc.loo(fit).elpd == pytest.approx(truth, abs=8)


def test_a_mixture_finds_two_crossing_lines():
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    data = pd.DataFrame(
        {"x": x, "y": np.where(rng.random(300) < 0.5, 3 * x + 0.5, -3 * x) + 0.5 * rng.normal(size=300)}
    )
    fit = ppc.fit(ppc.Regression("y ~ x", data, "normal_mixture"))
    assert fit.diagnostics.converged
    assert [np.median(fit.draws[name]) for name in ("mu1: x", "mu2: x")] == pytest.approx([-3, 3], abs=0.2)


def test_kaplan_meier_matches_scipy():
    times, surviving = kaplan_meier(LUNG.time.to_numpy(), LUNG.censored.to_numpy() == 0)
    reference = stats.ecdf(stats.CensoredData.right_censored(LUNG.time, LUNG.censored)).sf
    np.testing.assert_allclose(surviving, reference.evaluate(times))


@pytest.mark.parametrize("side", [1, -1])
def test_limits_come_from_the_censoring_distribution_beyond_each_value(side):
    """The limits 2, 4 and 6 have the Kaplan–Meier masses 1/6, 5/24 and 5/16, and 5/16 lies beyond them."""
    censoring = Censoring(side * np.arange(1.0, 8), side * np.array([0, 1, 0, 1, 0, 1, 0]))
    drawn = side * censoring.apply(np.random.default_rng(0), np.full((20_000, 7), side * 99.0))
    shares = np.array([(drawn == limit).mean(axis=0) for limit in (2, 4, 6, 99)]).T
    expected = [[1 / 6, 5 / 24, 5 / 16, 5 / 16], [1, 0, 0, 0], [0, 1 / 4, 3 / 8, 3 / 8], [0, 1, 0, 0]]
    np.testing.assert_allclose(shares, [*expected, [0, 0, 0.5, 0.5], [0, 0, 1, 0], [0, 0, 0, 1]], atol=0.012)
    np.testing.assert_array_equal(censoring.of(side * drawn), side * (drawn != 99))


def test_a_death_on_the_day_of_a_censoring_stays_a_death():
    replicates = ppc.fit(ppc.Regression("time | cens(censored) ~ 1", LUNG, "weibull"), 1000).replicate()
    assert set(LUNG.time[LUNG.censored == 1]) & set(LUNG.time[LUNG.censored == 0])
    found = ppc.check(replicates, "mean(censored(y))")
    assert (found.observed, found.verdict) == (pytest.approx(LUNG.censored.mean()), "reasonable")
    curve = ppc.plots.survival.figure(replicates).layers[1].columns
    reference = stats.ecdf(stats.CensoredData.right_censored(LUNG.time, LUNG.censored)).sf
    np.testing.assert_allclose(curve["y"], reference.evaluate(curve["x"]))


def test_censored_checks_are_fair_and_can_be_calibrated():
    rng = np.random.default_rng(0)
    life, watch = 10 * rng.weibull(1.5, 150), rng.uniform(0, 14, 150)
    data = pd.DataFrame({"t": np.minimum(life, watch), "lost": watch < life})
    fit = ppc.fit(ppc.Regression("t | cens(lost) ~ 1", data, "weibull"))
    calibration = ppc.calibrate(fit, ["median(y)", "mean(censored(y))", "deviance(y)"], 60)
    assert all(0.35 < np.mean(p) < 0.65 for p in calibration.p_values.values())


def test_models_that_count_differently_are_not_ranked():
    data = LUNG.assign(time=LUNG.time * (LUNG.age > 50))
    for table, rivals in (
        (LUNG, [("time | cens(censored)", "gamma"), ("time", "gamma")]),
        (data, [("time", "hurdle_gamma"), ("time", "normal")]),
    ):
        fits = {str(each): ppc.fit(ppc.Regression(f"{each[0]} ~ 1", table, each[1]), 1000) for each in rivals}
        with pytest.raises(ppc.InputError, match="cannot be ranked"):
            ppc.compare(fits)


@pytest.mark.parametrize(
    ("formula", "family", "cause"),
    [
        ("time | cens(age) ~ 1", "weibull", "censoring is 1, TRUE or right"),
        ("time | cens(sex) ~ 1", "weibull", "holds “female”"),
        ("time | cens(age > 0) ~ 1", "weibull", "Every row is censored"),
        ("time | cens(censored) ~ 1", "poisson", "one limit"),
        ("time | cens(censored) ~ lag(time)", "weibull", "cannot have lag"),
        ("time | cens(censored) ~ 1", "normal_mixture", "takes no cens"),
        ("time | trunc(lb = 100) ~ 1", "gamma", "nothing below 100"),
        ("Surv(time, censored) ~ 1", "weibull", r"cens\(1 - event\)"),
        ("age ~ 1", "beta", "Divide percentages"),
        ("censored ~ 1", "gamma", "hurdle_gamma"),
        ("time ~ 1", "cumulative", "at most 30"),
    ],
)
def test_bad_outcomes_are_refused_by_cause(formula, family, cause):
    with pytest.raises(ppc.InputError, match=cause):
        ppc.Regression(formula, LUNG, family)


@pytest.mark.parametrize(
    "values",
    [["a", "b"], ["a", "b", "c"], [0, 1], [0, 1, 2, 7], [1, 2, 3], [0.2, 0.5, 0.7], [0, 1.5, 3.2], [-1, 0.5, 2]],
    ids=str,
)
def test_the_families_on_offer_can_take_the_outcome(values):
    data = pd.DataFrame({"y": values * 12})
    offered = suitable_families(Formula.parse("y ~ 1"), data)
    for name in offered:
        try:
            ppc.Regression("y ~ 1", data, name)
        except ppc.InputError as error:  # the page then asks for what is missing
            assert "number of trials" in str(error) or "no order yet" in str(error)
    assert ("beta" in offered, "hurdle_gamma" in offered) == (values[0] == 0.2, values in ([0, 1, 2, 7], [0, 1.5, 3.2]))
