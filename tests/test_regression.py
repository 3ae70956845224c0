import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ppc_core as ppc
from ppc_core.models.families import FAMILIES
from ppc_core.models.regression import RowsLeftOut
from tests.oracles import FLAT

RNG = np.random.default_rng(0)
DATA = pd.DataFrame(
    {"x": RNG.uniform(1, 3, 48), "z": RNG.normal(size=48), "a": list("pqr") * 16, "b": ["u", "v"] * 24, "k": 1}
).assign(y=lambda d: 3 + d.x + RNG.normal(0, 0.3, 48), count=RNG.poisson(3, 48), twice=lambda d: 2 * d.x)
DATA = DATA.assign(treated=DATA.b == "v", arm=["Drug", "Émulsion", "control"] * 16)


def coefficients(formula):
    return [name for name in ppc.Regression(formula, DATA, priors=FLAT).priors if name != "precision"]


@pytest.mark.parametrize(
    ("right", "names"),
    [
        ("x * b", "Intercept x b[v] x:b[v]"),
        ("0 + a", "a[p] a[q] a[r]"),
        ("a + x - 1", "a[p] a[q] a[r] x"),
        ("x:b", "Intercept x:b[u] x:b[v]"),
        ("b / x", "Intercept b[v] b[u]:x b[v]:x"),
        ("a:b", "Intercept a[p]:b[u] a[q]:b[u] a[r]:b[u] a[p]:b[v] a[q]:b[v]"),
        ("0 + a:b", "a[p]:b[u] a[q]:b[u] a[r]:b[u] a[p]:b[v] a[q]:b[v] a[r]:b[v]"),
        ("0 + x + x:b", "x x:b[u]"),
        ("x + (z - x)", "Intercept x z"),
        ("x + (z - 1)", "x z"),
        ("0 + x - 0", "Intercept x"),
        ("x + `x` + z - `z` + log(`x`) - log(x)", "Intercept x"),
        ("treated / x", "Intercept treated treated[FALSE]:x treated[TRUE]:x"),
        ("0 + I(z>0)", "I(z>0)[FALSE] I(z>0)[TRUE]"),
        ("x:(z>0)", "Intercept x:z>0[FALSE] x:z>0[TRUE]"),
        ("arm", "Intercept arm[Drug] arm[Émulsion]"),
        ("(x + z + b)^2 - x:z", "Intercept x z b[v] x:b[v] z:b[v]"),
        ("log(x) + I(x^2) + x:z + z:x", "Intercept log(x) I(x^2) x:z"),
    ],
)
def test_terms_expand_as_in_r(right, names):
    assert coefficients(f"y ~ {right}") == names.split()


def test_flat_priors_give_least_squares():
    fit = ppc.fit(ppc.Regression("y ~ I(x^2) * b + offset(z)", DATA, priors=FLAT))
    square, other = DATA.x**2, DATA.b == "v"
    exact = np.linalg.lstsq(np.column_stack([np.ones(48), square, other, square * other]), DATA.y - DATA.z)[0]
    summary = fit.summary()[:4]
    assert (np.abs(summary["mean"] - exact) < 0.08 * summary["sd"]).all()
    estimate = fit.model.maximum_likelihood()
    np.testing.assert_allclose([estimate[name][0] for name in summary.index], exact, atol=0.01)


@pytest.mark.parametrize("family", ["normal", "student_t", "lognormal", "gamma"])
def test_units_change_no_p_value(family):
    def p_values(y_unit, x_unit):
        data = DATA.assign(y=DATA.y * y_unit, x=DATA.x * x_unit)
        fit = ppc.fit(ppc.Regression("y ~ x * b + (1 | a)", data, family, sigma="x"), draws=8000)
        assert fit.diagnostics.converged
        return [found.p_value for found in ppc.check_all(fit.replicate(), ["sd(y)", "min(y)", "skewness(y)"])]

    assert p_values(1e9, 1e-7) == pytest.approx(p_values(1, 1), abs=0.03)


def test_default_priors_stay_weak_for_a_quadratic_in_years():
    year = np.arange(1990.0, 2020)
    data = pd.DataFrame({"year": year, "y": (year - 2005) ** 2 + np.random.default_rng(0).normal(size=30)})
    assert ppc.fit(ppc.Regression("y ~ year + I(year^2)", data)).draws["I(year^2)"].mean() == pytest.approx(1, abs=0.02)


def test_perfect_separation_converges():
    fit = ppc.fit(ppc.Regression("y ~ z", DATA.assign(y=np.where(DATA.z > 0, "yes", "no")), "bernoulli"))
    assert fit.diagnostics.converged
    assert np.quantile(fit.draws["z"], 0.01) > 0


def test_eight_schools_matches_quadrature():
    data = ppc.example("eight_schools")
    priors = {"Intercept": "normal(0, 1e4)", "sd(school)": "half_normal(10)"}
    fit = ppc.fit(ppc.Regression("effect | se(se) ~ 1 + (1 | school)", data, priors=priors), draws=20_000)
    tau = np.linspace(0.005, 60, 6000)[:, None]
    weights = 1 / (data.se.to_numpy() ** 2 + tau**2)
    mu = (weights * data.effect.to_numpy()).sum(1) / weights.sum(1)
    misfit = (weights * (data.effect.to_numpy() - mu[:, None]) ** 2).sum(1)
    density = np.exp((np.log(weights).sum(1) - np.log(weights.sum(1)) - misfit - tau[:, 0] ** 2 / 100) / 2)
    assert fit.draws["sd(school)"].mean() == pytest.approx(np.average(tau[:, 0], weights=density), abs=0.2)
    assert fit.draws["Intercept"].mean() == pytest.approx(np.average(mu, weights=density), abs=0.2)


def test_new_groups_forget_which_group_is_which():
    data = DATA.assign(y=DATA.y + 10 * (DATA.a == "p"))
    fit = ppc.fit(ppc.Regression("y ~ x + (1 | a)", data))
    gap = "mean(y[a == 'p']) - mean(y[a == 'q'])"
    assert ppc.check(fit.replicate(), gap).replicated.mean() == pytest.approx(10, abs=0.6)
    assert ppc.check(fit.replicate(new_groups=True), gap).replicated.mean() == pytest.approx(0, abs=0.6)


def test_prior_predictive_has_the_priors_moments():
    priors = {"centre": "normal(7, 2)", "x": "normal(1, 0.5)", "sigma": "lognormal(0, 1e-6)"}
    means = ppc.check(ppc.prior_predictive(ppc.Regression("y ~ x", DATA, priors=priors), 20_000), "mean(y)").replicated
    assert (means.mean(), means.var()) == pytest.approx((7, 4 + 1 / 48), rel=0.03)


def test_the_ways_to_write_trials_agree():
    data = DATA.assign(n=20, rest=20 - DATA["count"])
    spellings = ("count | trials(n)", "cbind(count, rest)", "prop(count, n)")
    draws = [ppc.fit(ppc.Regression(f"{left} ~ x", data, "binomial"), 1000).draws["x"] for left in spellings]
    np.testing.assert_allclose(draws[1:], [draws[0]] * 2)


def test_incomplete_rows_are_left_out_together_and_named():
    data = DATA.assign(y=DATA.y.mask(DATA.index == 2), a=DATA.a.mask(DATA.index == 6), z=np.nan)
    with pytest.warns(RowsLeftOut, match="2 of 48 rows.*: rows 3, 7"):
        model = ppc.Regression("y ~ x", data, sigma="a")
    np.testing.assert_array_equal(model.y, DATA.y.drop([2, 6]))
    np.testing.assert_array_equal(model.design.data.x, DATA.x.drop([2, 6]))


def test_a_predictor_may_share_a_parameters_name():
    fit = ppc.fit(ppc.Regression("y ~ sigma", DATA.assign(sigma=DATA.x)))
    assert (fit.draws["`sigma`"].mean(), fit.draws["sigma"].mean()) == pytest.approx((1, 0.3), abs=0.15)


@pytest.mark.parametrize(
    ("formula", "options", "cause"),
    [
        ("y ~ X", {}, "Did you mean x"),
        ("y ~ x + twice", {}, "twice is collinear with x"),
        ("y ~ k", {}, "k is the same in every row"),
        ("k ~ x", {}, "constant"),
        ("twice ~ x", {}, "exactly"),
        ("a ~ x", {}, "is text"),
        ("y ~ log(z)", {}, r"log\(z\) is nan in row"),
        ("y ~ x^2", {}, r"I\(x\^2\)"),
        ("y ~ x + (1 | z)", {}, "z differs in every row"),
        ("b ~ x + (1 | z)", {"family": "bernoulli"}, "z differs in every row"),
        ("y ~ x:offset(z)", {}, "interaction"),
        ("y ~ " + "-" * 190 + "x", {}, "limit"),
        ("y | se(x) ~ z", {"sigma": "a"}, "no sigma"),
        ("y | se(x) ~ z", {"family": "gamma"}, "normal or student_t"),
        ("y ~ y", {}, "is the outcome"),
        ("y + x", {}, "no formula"),
        ("y ~ open('f')", {}, "no function “open”"),
        ("y ~ factor(x)", {}, "48 coefficients, but 48 rows allow at most 47.*48 levels"),
        ("y ~ " + "*".join(f"I(x^{power})" for power in range(14)), {}, "1,000"),
        ("y ~ x", {"family": "poisson"}, "whole numbers"),
        ("z ~ x", {"family": "gamma"}, "above 0"),
        ("count ~ x", {"family": "bernoulli"}, "0 or 1"),
        ("count ~ x", {"family": "binomial"}, "number of trials"),
        ("count | trials(k) ~ x", {"family": "binomial"}, "cannot exceed"),
        ("count ~ x", {"family": "poisson", "sigma": "a"}, "no spread"),
        ("y ~ x", {"family": "gausian"}, "no family.*Did you mean normal"),
        ("y ~ x", {"link": "probit"}, "no link for the normal family"),
        ("y ~ x", {"zero_share": "x"}, "no zero_share"),
        ("y ~ x", {"subset": "x"}, "must be a condition"),
        ("y ~ x", {"subset": "x > 9"}, "No row meets"),
        ("y ~ x", {"priors": {"sigma": "halfnorm(1)"}}, "half_normal"),
        ("y ~ x", {"priors": {"x": "normal(0, -1)"}}, "sd is -1"),
        ("y ~ x", {"priors": {"slope": "normal(0, 1)"}}, "no parameter “slope”"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_bad_models_are_refused_by_cause(formula, options, cause):
    with pytest.raises(ppc.InputError, match=cause):
        ppc.Regression(formula, DATA, **options)


def test_a_typing_error_does_not_turn_numbers_into_a_factor():
    data = DATA.assign(x=[*map(str, DATA["count"][:-1]), "1O"])
    with pytest.raises(ppc.InputError, match="1O"):
        ppc.Regression("y ~ x", data)


PIECES = st.recursive(
    st.sampled_from(["x", "z", "a", "b", "k", "0", "1", "2", "'p'", "y", "."]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from([*"+-*/:^|~,=", "==", "||"]), inner)
        | st.builds(
            "{}({})".format,
            st.sampled_from(
                [
                    "I",
                    "log",
                    "factor",
                    "offset",
                    "mean",
                    "diff",
                    "se",
                    "-",
                    "lag",
                    "past_sum",
                    "s",
                    "ar",
                    "ns",
                    "poly",
                    "c",
                ]
            ),
            inner,
        )
    ),
    max_leaves=6,
)


@given(
    st.sampled_from(
        ["y", "count", "b", "log(y)", "count | trials(k + 30)", "y | se(x)", "a", "y | cens(treated)", "y | trunc(1)"]
    )
    | PIECES,
    PIECES | st.text(max_size=12),
    st.sampled_from(["normal"] * 6 + list(FAMILIES)),
    st.none() | PIECES,
    st.fixed_dictionaries({}, optional={"subset": PIECES, "link": st.sampled_from(["log", "identity"])})
    | st.just({"nonlinear": True, "priors": {"q": "normal(1, 1)"}}),
)
def test_any_formula_gives_a_model_or_an_input_error(left, right, family, sigma, options):
    try:
        model = ppc.Regression(
            f"{left} ~ {right}{' * q' if 'priors' in options else ''}", DATA, family, sigma, **options
        )
    except ppc.InputError as error:
        assert str(error)
    else:
        target = model.target(model.y[None])
        assert all(np.isfinite(part).all() for part in target.density(target.start[:, None]))


def test_dates_are_days_and_labels_say_which_is_one():
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(DATA.x, unit="D")
    assert ppc.fit(ppc.Regression("y ~ date", DATA.assign(date=dates))).draws["date"].mean() == pytest.approx(
        1, abs=0.15
    )
    assert "b counts as 1 where it is “v”" in repr(ppc.fit(ppc.Regression("b ~ x", DATA, "bernoulli")))


def test_rows_with_labels_are_named_by_them():
    data = DATA.assign(y=DATA.y.mask(DATA.index == 2)).set_axis(1000 + 3 * DATA.index)
    with pytest.warns(RowsLeftOut):
        assert ppc.Regression("y ~ x", data).left_out == [1006]
    with pytest.raises(ppc.InputError, match="different indexes"):
        ppc.Replicates(data.x[::-1], np.zeros((2, 48)), data)


@pytest.mark.parametrize(
    ("formula", "key", "reached"),
    [
        ("y ~ a * x", "a", "a[q] a[r]"),
        ("y ~ a * x", "a:x", "a[q]:x a[r]:x"),
        ("y ~ a * x", "x:a", "a[q]:x a[r]:x"),
        ("y ~ a * b", "a[q]", "a[q]"),
        ("y ~ treated * x", "treated", "treated"),
    ],
)
def test_a_prior_reaches_its_own_term_only(formula, key, reached):
    priors = ppc.Regression(formula, DATA, priors={key: "normal(7, 7)"}).priors
    assert [name for name, prior in priors.items() if str(prior) == "normal(7, 7)"] == reached.split()


@pytest.mark.parametrize(("key", "names"), [("sigma", "sigma[u] sigma[v]"), ("precision", "precision[u] precision[v]")])
def test_a_prior_reaches_every_level_of_the_spread(key, names):
    priors = ppc.Regression("y ~ x", DATA, sigma="b", priors={key: "gamma(7, 7)"}).priors
    assert [name for name, prior in priors.items() if str(prior) == "gamma(7, 7)"] == names.split()


def test_an_outcome_may_be_computed_from_two_columns():
    np.testing.assert_allclose(ppc.Regression("y / x ~ z", DATA).y, DATA.y / DATA.x)


def test_a_prior_on_the_intercept_says_where_it_applies():
    fit = ppc.fit(ppc.Regression("y ~ x", DATA, priors={"Intercept": "normal(0, 9)"}), 1000)
    assert all("brms" in text for text in (repr(fit.model), repr(fit), str(ppc.report(fit, "max(y)").sections)))
    assert "brms" not in repr(ppc.Regression("y ~ x", DATA, priors={"centre": "normal(0, 9)"}))


@pytest.mark.parametrize("successes", [[7, 15], [9, 9], [12]])
def test_a_trial_with_a_row_for_each_arm_matches_the_beta_posterior(successes):
    data = pd.DataFrame({"k": successes, "n": 40, "arm": ["a", "b"][: len(successes)]})
    formula = "k | trials(n) ~ 0 + arm" if len(data) > 1 else "k | trials(n) ~ 1"
    fit = ppc.fit(ppc.Regression(formula, data, "binomial", priors={"coefficients": "normal(0, 1000)"}))
    np.testing.assert_allclose(fit.replicate().y_rep.mean(axis=0), successes, atol=0.3)
    assert "failure" not in {found.verdict for found in ppc.check_all(fit.replicate())}


def test_an_empty_cell_loses_its_column_and_the_others_keep_their_means():
    data = DATA[(DATA.a != "q") | (DATA.b != "u")]
    model = ppc.Regression("y ~ a * b", data, priors=FLAT)
    assert "No coefficient for a[q]:b[v]" in model.note
    fitted = model.predictive(model.maximum_likelihood()).expected(model.y)[0]
    np.testing.assert_allclose(fitted, data.groupby(["a", "b"]).y.transform("mean"), atol=1e-6)


def test_a_formula_may_list_hundreds_of_predictors():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 401))).add_prefix("measurement_")
    model = ppc.Regression("measurement_0 ~ " + " + ".join(data.columns[1:]), data)
    assert len(model.priors) == 402


def test_group_effects_go_by_their_labels():
    data = DATA.assign(subject=DATA.a.map({"p": 308, "q": 2, "r": 77}), y=DATA.y + 9 * (DATA.a == "p"))
    assert ppc.fit(ppc.Regression("y ~ (1 | subject)", data), 1000).table().filter(like="|").mean().idxmax() == (
        "1|subject[308]"
    )


@pytest.mark.parametrize("prior", ["normal(1e99, 1e-99)", "normal(1e50, 1)"])
def test_a_prior_that_overflows_is_refused(prior):
    with pytest.raises(ppc.InputError, match="prior"):
        ppc.fit(ppc.Regression("y ~ x", DATA, priors={"x": prior}))


def test_a_dot_is_every_column_without_another_part():
    data = DATA[["y", "x", "z", "a"]].assign(log_y=np.log(DATA.y), note=None, t=2.0, id=np.arange(48))
    model = ppc.Regression("y ~ . - note + offset(t) + (1 | a)", data)
    assert list(model.priors) == ["centre", "x", "z", "sigma", "sd(a)"]
    assert "restates the outcome: log_y, id" in model.note
    assert list(ppc.Regression("y ~ .^2", data[["y", "x", "z"]]).priors)[1:-1] == ["x", "z", "x:z"]


def test_a_subset_is_the_same_as_filtering_first():
    data = DATA.rename(columns={"y": "score"}).assign(z=DATA.z.mask(DATA.index == 1))
    model = ppc.Regression("score ~ x + a", data, subset="y < 5.6 & a != 'p' & z > -9")
    filtered = ppc.Regression("score ~ x + a", data.query("score < 5.6 & a != 'p' & z > -9"))
    pd.testing.assert_frame_equal(ppc.fit(model, 1000).table(), ppc.fit(filtered, 1000).table())
    assert f"keeps {len(filtered.y)} of 48 rows" in model.note


def test_arguments_go_by_name_too(lecture):
    for named, plain in (
        ("quantile(probs = 0.95, y)", "quantile(y, 0.95)"),
        ("autocorrelation(y, lag = 2)", "autocorrelation(y, 2)"),
    ):
        assert ppc.check(lecture, named).observed == ppc.check(lecture, plain).observed
    with pytest.raises(ppc.InputError, match=r"no argument “y”.*write =="):
        ppc.check(lecture, "mean(y = 0)")


def test_a_column_of_lists_does_not_stand_in_the_way():
    data = pd.DataFrame({"y": [1.0, 2, 3, 5], "x": [1, 2, 4, 3], "tags": [[1], [2, 3], None, {"a": 1}]})
    assert ppc.Regression("y ~ x", data).y.tolist() == [1, 2, 3, 5]
