import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

import ppc_core as ppc
from tests.oracles import FLAT
from tests.twins import at_values


def series(seed=0, n=150, memory=0.8):
    return signal.lfilter([1], [1, -memory], np.random.default_rng(seed).normal(size=n))


PANEL = pd.DataFrame({"y": series(n=24), "id": ["a", "b", "c"] * 8, "x": np.arange(24.0) % 5})


def by_hand(y):
    table = PANEL.assign(y=y)
    of_id = table.groupby("id").y
    return 0.3 + 0.5 * of_id.shift() + 0.2 * table.x * np.abs(of_id.shift(2)) - 0.1 * (of_id.cumsum() - table.y)


def test_every_column_of_the_past_is_computed_again_from_each_data_set():
    model = ppc.Regression("y ~ lag(y, by = id) + x:abs(lag(y, 2, by = id)) + past_sum(y, by = id)", PANEL)
    truth = dict(zip(ppc.prior_predictive(model, 1).parameters, [0.3, 0.5, -0.1, 0.2, 1e-9], strict=True))
    assert model.y.tolist() == PANEL.y[6:].tolist()
    assert not model.left_out
    np.testing.assert_allclose(at_values(model, truth).expected(model.y)[0], by_hand(PANEL.y)[6:])
    replicate = at_values(model, truth).sample(np.random.default_rng(0))[0]
    np.testing.assert_allclose(replicate, by_hand([*PANEL.y[:6], *replicate])[6:], atol=1e-6)


def test_autoregressive_errors_match_their_definition():
    data = PANEL.assign(t=np.arange(24)).sample(frac=1, random_state=0)
    model = ppc.Regression("y ~ x + ar(time = t, gr = id, p = 2)", data)
    truth = {"Intercept": 1, "x": 0.2, "sigma": 0.7, "ar[1]": 0.6, "ar[2]": -0.3}

    def innovations(y):
        errors = (y - 1 - 0.2 * data.x).sort_index()
        earlier = [errors.groupby(PANEL.id).shift(lag, fill_value=0) for lag in (1, 2)]
        return (errors - 0.6 * earlier[0] + 0.3 * earlier[1])[data.index]

    found = at_values(model, truth).deviance(model.y)[0] / -2
    np.testing.assert_allclose(found, stats.norm.logpdf(innovations(model.y), 0, 0.7))
    drawn = np.array([innovations(each) for each in at_values(model, truth, 150).sample(np.random.default_rng(0))])
    assert stats.kstest(drawn.ravel(), stats.norm(0, 0.7).cdf).pvalue > 0.001


def test_a_stationary_start_gives_the_stationary_covariance():
    model = ppc.Regression("y ~ ar(cov = TRUE)", PANEL)
    predictive = at_values(model, {"Intercept": 1, "sigma": 0.7, "ar[1]": 0.9}, 4000)
    covariance = 0.49 / (1 - 0.81) * 0.9 ** np.abs(np.subtract.outer(np.arange(24), np.arange(24)))
    exact = stats.multivariate_normal(np.ones(24), covariance).logpdf(model.y)
    assert predictive.deviance(model.y)[0].sum() / -2 == pytest.approx(exact)
    np.testing.assert_allclose(np.cov(predictive.sample(np.random.default_rng(0)).T), covariance, atol=0.2)


def test_a_series_across_groups_is_pointed_out():
    notes = (ppc.Regression(f"y ~ {term} + (1 | id)", PANEL).note for term in ("lag(y)", "ar(p = 1)", "ar(gr = id)"))
    assert ["add by = id" in note for note in notes] == [True, True, False]


def test_a_lag_is_fitted_by_least_squares_on_the_rows_that_have_one():
    y = np.exp(series())
    y[40] = np.nan
    with pytest.warns(UserWarning, match="row 41"):
        model = ppc.Regression("log(y) ~ log(lag(y))", pd.DataFrame({"y": y}), priors=FLAT)
    pairs = np.log(pd.DataFrame({"before": y[:-1], "now": y[1:]}).dropna())
    assert model.maximum_likelihood()["log(lag(y))"] == pytest.approx(
        np.polyfit(pairs.before, pairs.now, 1)[0], abs=1e-3
    )
    assert "2 rows have no earlier value" in model.note


@pytest.mark.parametrize("layout", ["plain", "first row cut", "panel", "interleaved", "filled", "newest first"])
def test_a_column_shifted_by_hand_is_a_lag(layout):
    table = pd.DataFrame({"y": series(), "id": np.arange(150) // 50})
    if layout == "interleaved":
        table = table.iloc[np.arange(150).reshape(3, 50).T.ravel()]
    is_one_series = layout in ("plain", "first row cut")
    table["before"] = table.y.shift() if is_one_series else table.groupby("id").y.shift()
    table = {"first row cut": table.dropna(), "filled": table.fillna(0), "newest first": table[::-1]}.get(layout, table)
    fit = ppc.fit(ppc.Regression("y ~ before", table), 1000)
    replicates = fit.replicate()
    assert "taken as its lag" in fit.model.note
    assert ppc.check(replicates, "cor(y, before)").verdict == "reasonable"
    assert replicates.y_rep[:, 70:80].mean(axis=0).std() < 0.2


def test_columns_that_are_no_lags_stay_fixed_and_unused_lags_are_not_offered():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(2, size=(60, 30))).add_prefix("v")
    assert ppc.Regression("v0 ~ .", table, "bernoulli").past is None
    table = pd.DataFrame({"y": series()}).assign(
        before=lambda d: d.y.shift(fill_value=0), after=lambda d: d.y.shift(-1, fill_value=0)
    )
    assert set(ppc.Regression("y ~ lag(y)", table).design.restated) == {"before", "after", "lag(y)"}


@pytest.mark.parametrize(
    ("right", "family"),
    [
        ("lag(y)", "categorical"),
        ("lag(y)", "bernoulli"),
        ("I(lag(y) == 'wet')", "bernoulli"),
        ("lag(y == 'wet')", "bernoulli"),
    ],
)
def test_a_chain_of_labels_keeps_its_runs(right, family):
    levels = pd.cut(series(n=300), [-99, -1, 1, 99] if family == "categorical" else [-99, 0, 99], labels=False)
    table = pd.DataFrame({"y": np.array(["dry", "wet", "snow"])[levels]})
    found = ppc.check(ppc.fit(ppc.Regression(f"y ~ {right}", table, family), 1000).replicate(), "switches(y)")
    assert 0.3 < found.p_value < 0.7


def test_true_series_are_calibrated_and_their_pit_is_uniform():
    fit = ppc.fit(ppc.Regression("y ~ lag(y)", pd.DataFrame({"y": series(1, 200, 0.9)})))
    calibration = ppc.calibrate(fit, ["autocorrelation(y, 2)", "chi_square(y)"], 60)
    assert all(0.35 < np.mean(p) < 0.65 for p in calibration.p_values.values())
    assert "stays within" in ppc.plots.loo_pit.figure(fit.replicate()).note
    observed = ppc.plots.autocorrelations.figure(fit.replicate()).layers[-1].columns["y"]
    centred = fit.y - fit.y.mean()
    assert observed[2] == pytest.approx(centred[3:] @ centred[:-3] / (centred @ centred))


def test_the_dogs_learn_on_the_log_scale():
    """Bush and Mosteller's model, on simulated dogs. The first trial is a certain shock."""
    rng, rows = np.random.default_rng(0), []
    for dog in range(30):
        shocks = 0
        for trial in range(25):
            shock = rng.random() < 0.92**shocks * 0.79 ** (trial - shocks)
            rows.append((dog, int(shock)))
            shocks += shock
    formula = "y ~ 0 + past_sum(y, by = dog) + past_sum(1 - y, by = dog)"
    table = pd.DataFrame(rows, columns=["dog", "y"])
    fit = ppc.fit(ppc.Regression(formula, table, "bernoulli", link="log", priors={"coefficients": "uniform(-100, 0)"}))
    assert fit.diagnostics.converged
    assert np.exp(fit.summary()["mean"]).tolist() == pytest.approx([0.92, 0.79], abs=0.04)
    assert fit.replicate().y_rep[:, ::25].all()


def test_models_with_and_without_lags_are_ranked_on_shared_rows():
    table = pd.DataFrame({"y": series()})
    lagged = ppc.Regression("y ~ lag(y, 2)", table)
    models = {"lag": lagged, "one": ppc.Regression("y ~ lag(y)", table, only=lagged.used)}
    assert list(ppc.compare({name: ppc.fit(model, 1000) for name, model in models.items()}).index) == ["one", "lag"]


@pytest.mark.parametrize(
    ("formula", "options", "cause"),
    [
        ("y ~ scale(lag(y))", {}, "row by row"),
        ("y ~ s(lag(y))", {}, "cannot follow earlier"),
        ("y ~ lag(y, 0)", {}, "k is 0"),
        ("y ~ lag(y, by = who)", {}, "no column “who”"),
        ("I(y^3) ~ lag(y)", {}, r"Write lag\(I\(y\^3\)\)"),
        ("x ~ ar(p = 1)", {"family": "poisson"}, r"use lag\(x\)"),
        ("y ~ ar(time = x)", {}, "share their time"),
        ("y ~ y", {}, r"write lag\(y\)"),
    ],
)
def test_bad_series_are_refused_by_cause(formula, options, cause):
    with pytest.raises(ppc.InputError, match=cause):
        ppc.Regression(formula, PANEL, **options)
