"""A true model is not failed, a wrong one is not passed, and misuse gets a message."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import ndtri

import ppc_core as ppc
from ppc_core.checks.calibration import refit
from ppc_core.checks.groups import group_columns, numeric_columns
from ppc_core.checks.statistics import as_statistic
from ppc_core.export import markup
from ppc_core.export.scripts import comparison_script
from ppc_core.readers.files import File
from ppc_core.scenarios.comparison import Comparison
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.sources import TableFile

pytestmark = pytest.mark.filterwarnings("ignore::ppc_core.models.regression.RowsLeftOut")
RNG = np.random.default_rng(3)
TRIALS = RNG.integers(15, 60, 80)
TRAYS = pd.DataFrame({"alive": RNG.binomial(TRIALS, 0.6), "dose": RNG.normal(size=80), "site": list("abcd") * 20})
TRAYS = TRAYS.assign(dead=TRIALS - TRAYS.alive)
LINE = pd.DataFrame(
    {"x": RNG.normal(size=150), "z": RNG.normal(size=150), "g": list("abc") * 50, "dose": [1, 2, 4, 8, 9] * 30}
)
LINE = LINE.assign(y=np.exp(1 + 0.1 * LINE.x + RNG.normal(0, 0.2, 150)))


def replicated(formula, data, family="normal", **options):
    return ppc.fit(ppc.Regression(formula, data, family, **options), 2000).replicate()


def offered(replicates):
    return {*group_columns(replicates.design), *numeric_columns(replicates.design)}


def test_the_failures_follow_each_replicate():
    replicates = replicated("cbind(alive, dead) ~ 1", TRAYS, "binomial")
    assert offered(replicates) == {"dose", "site"}
    np.testing.assert_allclose(ppc.check(replicates, "max(dead)").replicated, (TRIALS - replicates.y_rep).max(axis=1))


def test_columns_that_restate_counts_are_not_offered():
    share = TRAYS.alive / TRIALS
    data = TRAYS.assign(n=TRIALS, share=share, percent=(100 * share).round(), most=np.where(share > 0.6, "yes", "no"))
    modelled = replicated("alive | trials(n) ~ 1", data, "binomial")
    imported = ppc.Replicates(data.alive, modelled.y_rep, data)
    assert offered(modelled) == offered(imported) == {"dose", "site", "n"}
    np.testing.assert_allclose(
        ppc.check(imported, "sd(share)").replicated, (modelled.y_rep / TRIALS).std(axis=1, ddof=1)
    )


def test_columns_that_restate_a_measurement_are_not_offered_but_strong_predictors_are():
    restating = {
        "cm": 100 * LINE.y,
        "logged": np.log(LINE.y).round(2),
        "rank": LINE.y.rank(),
        "change": LINE.y - LINE.z,
    }
    data = LINE.assign(**restating, third=pd.qcut(LINE.y, 3, labels=["low", "mid", "high"]).astype(str))
    data = data.assign(
        close=LINE.y + RNG.normal(0, 0.05, 150), year=1900.0 + 9 * np.arange(150), era=np.arange(150) // 50
    )
    assert offered(replicated("y ~ z + year", data)) == {"x", "z", "g", "dose", "close", "year", "era"}
    assert "g" in offered(replicated("y ~ 1", LINE.assign(y=LINE.y + 50 * np.tile([0, 1, 2], 50))))


@pytest.mark.parametrize(
    ("formula", "family", "statistic", "hardly"),
    [
        ("y ~ x", "normal", "var(y)", True),
        ("y ~ x", "normal", "cor(y, x)", True),
        ("y ~ x", "normal", "chi_square(y)", True),
        ("y ~ x", "lognormal", "mean(y)", True),
        ("y ~ g", "gamma", "mean(y[g == 'b'])", True),
        ("y ~ x", "normal", lambda y: y.sum(), True),
        ("y ~ dose", "lognormal", "sd(group_means(y, dose))", False),
        ("y ~ x", "lognormal", "max(y)", False),
        ("y ~ x", "lognormal", "cor(y, z)", False),
    ],
)
def test_what_the_fit_absorbs_can_hardly_fail(formula, family, statistic, hardly):
    found = ppc.check(replicated(formula, LINE, family), statistic)
    assert found.can_hardly_fail == hardly
    shown = repr(found), ppc.check_table([found]).to_csv(), markup.checks_table([found]), markup.verdict(found)
    assert ["can hardly fail" in text for text in shown] == [hardly] * 4


def test_an_absorbed_statistic_can_still_fail_under_a_strong_prior():
    centre = LINE.y.mean() + 0.17
    found = ppc.check(replicated("y ~ 1", LINE, priors={"Intercept": f"normal({centre}, 0.05)"}), "mean(y)")
    assert (found.p_value > 0.8, found.is_middling, found.label) == (True, False, "reasonable")


def test_the_gap_of_a_refit_is_observed_less_replicated():
    model = ppc.Regression("y ~ 1", LINE)
    with_outlier = np.append(model.y[1:], 30)
    refits = refit(model, [as_statistic("max(y)")], with_outlier[None], seed=1)
    expected = 30 - (with_outlier.mean() + with_outlier.std() * stats.norm.ppf(0.5 ** (1 / 150)))
    assert refits.gap[0, 0] == pytest.approx(expected, abs=0.3)


def test_the_measured_absorption_predicts_the_spread_of_p_over_refits():
    fit = ppc.fit(ppc.Regression("y ~ x", LINE[:40]))
    texts = ["mean(y)", "median(y)", "mean(y[g == 'a'])"]
    checks = ppc.check_all(fit.replicate(), texts)
    refitted = ppc.calibrate(fit, texts, 200).p_values
    measured = [found for found in checks if found.is_middling]
    assert len(measured) > 1
    for found in measured:
        spread = ndtri(refitted[found.statistic.expression].clip(1e-3, 1 - 1e-3)).std()
        assert (1 - spread**2) / 2 == pytest.approx(found.absorbed, abs=0.1)


def test_the_order_of_the_terms_changes_no_check():
    data = LINE.assign(y=LINE.y + 0.4 * LINE.z**2 + RNG.normal(size=150) * (LINE.g == "c"), pair=LINE.g == "c")
    first, second = (
        {found.statistic.label: found.verdict for found in ppc.check_all(replicated(formula, data))}
        for formula in ("y ~ x + z + factor(dose) + pair", "y ~ pair + z + factor(dose) + x")
    )
    assert first.keys() == second.keys()
    for label in ("Curvature along z", "Ratio of sds, pair True / False"):
        assert first[label] == second[label] == "failure"


@pytest.mark.parametrize(("unit", "impossible"), [(1, stats.norm.cdf(-1)), (0.01, 1)])
def test_a_prior_check_gives_ranges_and_no_verdict(unit, impossible):
    data = LINE.assign(y=unit * LINE.y)
    model = ppc.Regression("y ~ 1", data, priors={"Intercept": "normal(1000, 1000)", "sigma": "lognormal(0, 0.01)"})
    found = ppc.check(ppc.prior_predictive(model), "mean(y)")
    assert (found.verdict, found.interval) == ("no verdict", pytest.approx((-645, 2645), abs=110))
    assert f"from {found.interval_text}" in found.sentence
    share = float(found.sentence.split("% of the simulated values are impossible")[0].split()[-1])
    assert share == pytest.approx(100 * impossible, abs=3)


GAPS = LINE[["x", "z"]].assign(y=(np.arange(150) >= 75) * 1, group=np.arange(150) // 75)
GAPS.loc[0:2, "x"] = GAPS.loc[5:7, "z"] = np.nan


@pytest.mark.parametrize("prepare", [lambda data, _: data, lambda data, name: data.dropna(subset=name).reset_index()])
def test_equal_outcomes_of_different_rows_are_not_ranked(prepare):
    fits = {name: ppc.fit(ppc.Regression(f"y ~ {name}", prepare(GAPS, name), "bernoulli"), 1000) for name in "xz"}
    with pytest.raises(ppc.InputError, match="different rows"):
        ppc.compare(fits)


def test_the_same_rows_are_ranked_however_they_were_chosen():
    tables = GAPS, GAPS.dropna(subset="x"), GAPS.dropna(subset="x").reset_index(drop=True).assign(x=lambda d: 2 * d.x)
    fits = {str(at): ppc.fit(ppc.Regression("y ~ x", table, "bernoulli"), 1000) for at, table in enumerate(tables)}
    assert len(ppc.compare(fits)) == 3


def test_a_comparison_refits_on_shared_rows_and_so_does_its_script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    GAPS.to_csv("gaps.csv", index=False)
    datasets = {"upload": TableFile(File.open("gaps.csv")).dataset()}
    first, second = (
        Scenario.from_query(
            Query({"model": f"custom-{name}", "formula": f"y ~ {name}"} | {"family": "bernoulli"}), datasets
        )
        for name in "xz"
    )
    comparison = Comparison.of(first, [second.choice]).on_shared_rows()
    assert "144 of 150 rows" in comparison.refitted
    ranking = ppc.compare({rival.choice.label: rival.loo() for rival in comparison.rivals.values()})
    exec(comparison_script(list(comparison.rivals.values())), names := {})
    pd.testing.assert_frame_equal(ppc.compare(names["fits"]), ranking)


def test_every_model_in_a_comparison_is_checked_on_the_others_predictors():
    def labels(current, kept):
        checks = Comparison.of(current, [kept.choice]).checks()
        return [{found.statistic.label for found in checks[each.choice.label]} for each in (current, kept)]

    first, second = (
        Scenario.from_query(Query({"model": f"custom-{at}", "formula": formula, "n": "100", "draws": "1000"}))
        for at, formula in enumerate(["FEV ~ Age + Ht", "FEV ~ Age + Gender"])
    )
    one, other = labels(first, second)
    assert one == other == labels(second, first)[0] > {"Curvature along Ht"}


def test_a_lognormal_prior_has_no_negative_values_however_wide():
    model = ppc.Regression("y ~ x", LINE, "lognormal", priors={"coefficients": "normal(0, 1000)"})
    assert " 0% of the simulated values" in ppc.check(ppc.prior_predictive(model), "median(y)").sentence


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("day > '2024-01-03'", [3, 4]),
        ("2024-01-02 >= day", [0, 1]),
        ("day == '2024-01-05'", [4]),
        ("size >= 'mid'", [1, 2, 4]),
    ],
)
def test_dates_and_ordered_factors_compare(condition, rows):
    size = pd.Categorical(["low", "mid", "high", "low", "high"], ["low", "mid", "high"], ordered=True)
    data = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=5), "size": size})
    y = np.array([16, 1, 8, 2, 4])
    assert ppc.check(ppc.Replicates(y, [y], data), f"sum(y[{condition}])").observed == y[rows].sum()


def test_functions_of_one_name_are_all_kept():
    fit = ppc.fit(ppc.Regression("y ~ x", LINE[:20]), 1000)
    found = ppc.calibrate(fit, [lambda y: y.min(), lambda y: y.max()], 5)
    assert [each.observed for each in found.checks.values()] == [fit.y.min(), fit.y.max()]


def test_reports_take_one_statistic_and_a_study_keeps_its_own(lecture_fit):
    assert list(ppc.report(lecture_fit, "sd(y)").results["expression"]) == ["sd(y)"]
    fit = ppc.fit(ppc.Froc(ppc.example_study("chakraborty3")), 1000)
    assert ppc.check(fit.replicate(), "max(y)").sentence in ppc.report(fit, ["max(y)"]).html()


def test_the_wrong_kind_of_argument_is_named(lecture_fit, lecture):
    study = ppc.Froc(ppc.example_study("chakraborty3"))
    misuses = [
        (ppc.bootstrap, study),
        (ppc.fit, "FEV ~ Age"),
        (ppc.prior_predictive, lecture_fit),
        (ppc.loo, lecture_fit.model),
        (ppc.compare, [lecture_fit]),
        (ppc.report, lecture_fit.model),
        (ppc.chi_square, study),
        (ppc.plots.density, lecture_fit),
        (lambda subject: ppc.calibrate(subject, "sd(y)"), lecture),
    ]
    for function, subject in misuses:
        with pytest.raises(ppc.InputError, match=type(subject).__name__):
            function(subject)


@pytest.mark.parametrize("text", ["-" * 190 + "max(y)", "max(y)" + " - 1" * 400, "sd(" * 60 + "y" + ")" * 60])
def test_deep_statistics_are_refused(lecture, text):
    with pytest.raises(ppc.InputError, match="limit"):
        ppc.check(lecture, text)


def test_the_deepest_statistic_allowed_is_computed(lecture):
    assert ppc.check(lecture, "sd(" + "scale(" * 48 + "y" + ")" * 49).observed == pytest.approx(1)


def test_a_logical_column_with_a_missing_value_is_checked_by_group():
    rng = np.random.default_rng(0)
    treated = np.arange(60) % 2 == 0
    data = pd.DataFrame({"treated": pd.array(treated), "y": rng.normal(3.0 * treated)})
    data.loc[4, "treated"] = None
    replicates = ppc.fit(ppc.Regression("y ~ 1", data), 1000).replicate()
    assert any("treated" in check.statistic.label for check in ppc.check_all(replicates))
    observed = ppc.check(replicates, "mean(y[factor(treated) == 'True'])").observed
    assert np.mean(observed) == pytest.approx(data["y"][treated].drop(4).mean())
