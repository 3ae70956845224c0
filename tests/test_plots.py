import altair as alt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import ppc_core as ppc
from ppc_core import plots
from ppc_core.export.document import picture
from ppc_core.plots import demos, summaries
from ppc_core.plots.figure import OBSERVED
from ppc_core.plots.scales import choose_scale

RNG = np.random.default_rng(0)
OPTIONS = {"x": "x", "statistic": "mean(y)", "second": "sd(y)"}


def imported(draw, n=60, draws=200):
    data = pd.DataFrame({"x": RNG.normal(size=n), "it's.a:b": np.resize(["u", "v"], n)})
    return ppc.Replicates(draw(n), draw((draws, n)), data)


KINDS = {
    "continuous": imported(lambda size: RNG.gamma(2, size=size)),
    "heavy": imported(RNG.standard_cauchy),
    "count": imported(lambda size: RNG.poisson(3, size)),
    "binary": imported(lambda size: RNG.random(size) < 0.3),
}


def marks(figure, **style):
    chosen = [
        at for at, each in enumerate(figure.styles) if all(getattr(each, key) == value for key, value in style.items())
    ]
    return figure.table[figure.table["layer"].isin(chosen)]


@pytest.mark.parametrize("kind", KINDS)
def test_every_suitable_plot_is_valid_and_splits_by_group(kind):
    for offer in plots.suitable_plots(KINDS[kind]).values():
        options = {name: OPTIONS[name] for name in offer.takes}
        chart = offer.plot(KINDS[kind], **options)
        assert isinstance(chart, alt.TopLevelMixin)
        assert chart.to_dict(validate=kind == "count")["datasets"]["marks"]
        split = offer.plot.figure(KINDS[kind], by="it's.a:b", **options)
        assert "it's.a:b: v" in str([*split.y_ticks, *set(split.table.get("panel", []))]), offer.title
        assert not np.isinf(split.table.select_dtypes("number")).any().any()


def test_payloads_stay_bounded():
    large = imported(lambda size: RNG.normal(size=size), n=30_000, draws=100)
    for offer in plots.suitable_plots(large).values():
        assert len(offer.plot.figure(large, **{name: OPTIONS[name] for name in offer.takes}).table) < 3500, offer.title


def test_the_histogram_counts_every_replicate_and_sets_ties_apart():
    found = ppc.check(KINDS["count"], "max(y)")
    figure = plots.histogram.figure(found)
    for legend, share in (("Higher (p is their share)", found.p_greater), ("Tied (count half)", found.p_equal)):
        bars = marks(figure, legend=legend)
        assert (bars["y2"] - bars["y"]).sum() == pytest.approx(200 * share)
    assert ((bars["x"] + bars["x2"]) / 2).tolist() == [pytest.approx(found.observed)]


def test_heavy_tails_are_clipped_counted_and_never_hide_the_observed_value():
    y_rep = stats.cauchy.rvs(size=(4000, 1), random_state=1)
    for observed in (0, 40):
        figure = plots.histogram.figure(ppc.check(ppc.Replicates([observed], y_rep), "max(y)"))
        bars = marks(figure, mark="rect")
        assert figure.table["x"].between(-18, 50).all()
        assert marks(figure, mark="vertical")["x"].tolist() == [observed]
        assert figure.note.startswith(f"{4000 - (bars['y2'] - bars['y']).sum():.0f} of 4,000")


def test_densities_match_scipy_and_respect_zero():
    y = RNG.exponential(size=400)
    grid, (positive, shifted) = summaries.densities(np.array([y, y - 1]), -3, 9, 0.3, points=400)
    assert positive[grid < 0].max() == 0
    assert np.trapezoid(positive, grid) == pytest.approx(1, abs=0.02)
    np.testing.assert_allclose(shifted, stats.gaussian_kde(y - 1, 0.3 / y.std(ddof=1))(grid), atol=0.003)


def test_ecdf_and_qq_show_the_observed_values():
    replicates = KINDS["continuous"]
    curve = marks(plots.ecdf.figure(replicates), colour=OBSERVED)
    np.testing.assert_allclose(curve["y"], stats.ecdf(replicates.y).cdf.evaluate(curve["x"]))
    np.testing.assert_allclose(marks(plots.qq.figure(replicates), colour=OBSERVED)["y"], np.sort(replicates.y))


def test_rootogram_by_hand():
    figure = plots.rootogram.figure(ppc.Replicates([0, 0, 1, 3], [[0, 1, 1, 1], [0, 0, 2, 3]]))
    np.testing.assert_allclose(marks(figure, mark="point")["y"] ** 2, [2, 1, 0, 1])
    np.testing.assert_allclose(marks(figure, mark="rect")["y2"] ** 2, [1.5, 1.5, 0.5, 0.5])
    np.testing.assert_allclose(marks(figure, mark="segment")[["y", "y2"]] ** 2, [[1, 2], [0, 3], [0, 1], [0, 1]])


def test_intervals_and_envelopes_cover_as_stated():
    true = imported(lambda size: RNG.normal(size=size), n=3000, draws=400)
    note = plots.intervals.figure(true).note
    lower, upper = np.sort(true.y_rep, axis=0)[[19, -20]]  # which leave out 40 of a new value's 401 places
    assert f"90% intervals {np.mean((lower <= true.y) & (true.y <= upper)):.0%}" in note
    assert int(note.split("intervals hold ")[1][:2]) == pytest.approx(50, abs=3)
    assert "beyond the axis" not in note
    ribbon = marks(plots.ribbon.figure(true, "x"), mark="band")
    np.testing.assert_allclose(ribbon.groupby("series")["y2"].mean(), stats.norm.ppf([0.95, 0.75]), atol=0.02)
    figure = plots.residuals.figure(true, "x")
    band, line = marks(figure, mark="band"), marks(figure, mark="line")["y"].to_numpy()
    band = band[band["x"].isin(marks(figure, mark="line")["x"])]
    assert np.mean((band["y"] <= line) & (line <= band["y2"])) > 0.75


@pytest.mark.parametrize("n", [15, 100, 2000])
def test_the_band_covers_whole_curves_95_times_in_100(n):
    grid, lower, upper = summaries.uniform_band(n)
    curves = summaries.ecdfs(np.random.default_rng(5).random((3000, n)), grid)
    assert np.mean(((curves >= lower) & (curves <= upper)).all(axis=1)) == pytest.approx(0.95, abs=0.02)


def test_pit_of_counts_is_uniform_and_repeatable():
    true = imported(lambda size: RNG.poisson(1, size), n=3000, draws=100)
    assert stats.kstest(summaries.pit_values(true), "uniform").pvalue > 0.001
    assert np.array_equal(summaries.pit_values(true), summaries.pit_values(true))


@given(st.lists(st.tuples(st.integers(0, 6), st.booleans()), min_size=1, max_size=25))
def test_pav_matches_the_max_min_formula(pairs):
    x, y = np.array(pairs, dtype=float).T
    at, (curve,) = summaries.pav(x, y[None])
    reference = [
        max(min(y[(x >= low) & (x <= high)].mean() for high in at[at >= here]) for low in at[at <= here]) for here in at
    ]
    np.testing.assert_allclose(curve, reference)


def test_steps_follow_the_checks_own_replicates(lecture):
    found = ppc.check(lecture, "max(y)")
    steps = demos.Steps.of(lecture, found, "Age")
    assert marks(steps.data_figure(7), legend="Replicated")["y"].max() == found.replicated[steps.draws[6]]
    higher = np.sum(found.replicated[steps.draws[:50]] > found.observed)
    assert steps.running_p(50).startswith(f"{higher} of 50 higher")
    assert len(marks(steps.histogram_figure(50), legend="Higher")) == higher


@pytest.mark.parametrize(("n", "one"), [(10, (1.15, 2.5)), (345, (0.94, 1.06))])
def test_plug_in_is_too_narrow_for_a_mean_at_any_n(n, one):
    fit = ppc.fit(ppc.Regression("FEV ~ Age * Smoke", ppc.example("fev", n=n)), draws=20_000)
    single, mean = (
        demos.width_ratio(*(ppc.check(each, text) for each in (fit.replicate(), fit.plug_in())))
        for text in ("y[1]", "mean(y)")
    )
    assert one[0] < single < one[1]
    assert mean == pytest.approx(np.sqrt(2), abs=0.08)


def test_the_line_up_hides_the_data_until_revealed(lecture):
    hidden, shown = (demos.line_up.figure(lecture, "Age", 3, reveal) for reveal in (False, True))
    assert len(hidden.styles) == 1
    np.testing.assert_allclose(marks(shown, colour=OBSERVED)["y"], lecture.y)
    assert set(marks(shown, colour=OBSERVED)["panel"]) == {f"{demos.hiding_place(3)}: real"}


def test_no_point_of_a_qq_plot_is_moved():
    formula = "y ~ roach1 + treatment + senior + offset(log(exposure2))"
    replicates = ppc.fit(ppc.Regression(formula, ppc.example("roaches"), "negative_binomial")).replicate()
    largest = replicates.y_rep.max(axis=1)
    for scale in (None, "linear"):
        figure = plots.qq.figure(replicates, scale=scale)
        point, band = marks(figure, colour=OBSERVED).iloc[-1], marks(figure, mark="band").iloc[-1]
        assert point["x"] == pytest.approx(np.median(largest), rel=0.2)
        assert point["y"] == replicates.y.max() < band["y"]


def test_far_replicated_points_are_left_out_and_counted_not_moved():
    rng = np.random.default_rng(2)
    heavy = KINDS["heavy"]
    replicates = ppc.Replicates(rng.normal(size=60), heavy.y_rep, heavy.design.data)
    steps = demos.Steps.of(replicates, ppc.check(replicates, "max(y)"), "x")
    for figure in (demos.line_up.figure(replicates, "x"), *map(steps.data_figure, range(1, 9))):
        drawn = marks(figure, mark="point", opacity=0.6)["y"]
        assert np.isin(drawn, np.append(replicates.y, replicates.y_rep)).all()
        assert ("beyond the axis" in figure.note) == bool(len(drawn) % 60)


@pytest.mark.parametrize("text", ["sum(center(y))", "sd(scale(y))", "between_share(y, factor(0 * x))"])
def test_a_statistic_that_is_only_rounding_says_nothing(text):
    found = ppc.check(KINDS["continuous"], text)
    assert (found.verdict, round(found.observed, 9) % 1) == ("uninformative", 0)
    assert "e−" not in found.sentence
    with pytest.raises(ppc.InputError, match="says nothing within"):
        plots.statistic(KINDS["continuous"], text, by="it's.a:b")


@pytest.mark.parametrize("spread", [1, 140])
def test_one_outlier_does_not_flatten_the_density(spread):
    rng = np.random.default_rng(2)
    y = np.append(stats.norm.ppf(np.linspace(0.005, 0.995, 199)), 2000)
    figure = plots.density.figure(ppc.Replicates(y, rng.normal(0, spread, (40, 200))))
    assert marks(figure, colour=OBSERVED)["y"].max() == pytest.approx(stats.norm.pdf(0), abs=0.04)
    assert "2,000" in figure.note


@pytest.mark.parametrize("whole", [1, 100])
def test_densities_of_shares_keep_their_mass_inside(whole):
    rng = np.random.default_rng(2)
    figure = plots.density.figure(imported(lambda size: whole * rng.beta(5, 1, size), n=300))
    curve = marks(figure, colour=OBSERVED)
    assert figure.table["x"].max() <= whole
    assert np.trapezoid(curve["y"], curve["x"]) == pytest.approx(1, abs=0.02)


def test_residuals_of_counts_are_uniform_under_the_model_and_pile_up_without_it():
    rng = np.random.default_rng(2)

    def residuals(y):
        return marks(plots.residuals.figure(ppc.Replicates(y, y_rep)), size=24)["y"]

    rates = rng.uniform(0.1, 4, 900)
    y_rep = rng.poisson(rates, (400, 900))
    assert stats.kstest(residuals(rng.poisson(rates)), "uniform").pvalue > 0.001
    assert np.mean(residuals(rng.poisson(rates * rng.exponential(size=900))) > 0.95) > 0.1


def test_long_tails_get_a_bent_axis_and_others_do_not():
    rng = np.random.default_rng(1)
    long = imported(lambda size: rng.lognormal(0, 4, size))
    assert [plots.qq.figure(each).layout.x_scale.kind for each in (long, *KINDS.values())] == ["log", *["linear"] * 4]
    short = ppc.Replicates(long.y, np.minimum(long.y_rep, long.y.max()))
    pair = {"short": ppc.check(short, "max(y)"), "long": ppc.check(long, "max(y)")}
    assert plots.side_by_side.figure(pair).layout.x_scale.kind == "log"
    far = ppc.check(ppc.Replicates(np.arange(500) < 200, rng.random((400, 500)) < 0.002), "mean(y)")
    assert plots.histogram.figure(far).layout.x_scale.kind == "linear"
    # The logarithm of a lognormal is normal, and so is its density on a log axis.
    curve = marks(plots.density.figure(imported(lambda size: rng.lognormal(0, 2, size), n=5000)), colour=OBSERVED)
    np.testing.assert_allclose(curve["y"], stats.norm.pdf(np.log(curve["x"]), 0, 2), atol=0.02)


@given(
    st.sampled_from(["sqrt", "log"]),
    st.lists(st.floats(-1e9, 1e9).filter(lambda x: abs(x) > 1e-6), min_size=2, unique=True),
)
def test_a_scale_returns_every_value_and_has_ticks(wanted, values):
    values = np.array([*values, 1.0])
    scale = choose_scale(wanted, values)
    np.testing.assert_allclose(scale.back(scale.forward(values)), values, rtol=1e-9)
    assert scale.ticks(values.min(), values.max())[0]


def test_differing_trials_are_plotted_as_shares_against_their_own_intervals():
    x, trials = np.arange(19.0), np.resize([30, 900, 200], 19)
    data = pd.DataFrame({"x": x, "n": trials, "k": np.round(trials * (0.1 + 0.6 * np.sin(x / 7) ** 2))})
    replicates = ppc.fit(ppc.Regression("k | trials(n) ~ x", data, "binomial")).replicate()
    figure = plots.ribbon.figure(replicates, "x")
    band = marks(figure, mark="band").query("series == '0'")
    bounds = np.quantile(replicates.y_rep / trials, [0.05, 0.95], axis=0)
    np.testing.assert_allclose(band[["y", "y2"]].T, bounds, atol=0.04)
    np.testing.assert_allclose(marks(figure, colour=OBSERVED).sort_values("x")["y"], data.k / trials)
    missed = np.sum((data.k / trials < band["y"].to_numpy()) | (data.k / trials > band["y2"].to_numpy()))
    assert f"{missed} of 19 observations" in figure.note
    assert missed > 8


def test_a_ribbon_reaches_the_ends_and_a_steep_trend_does_not_widen_it():
    rng = np.random.default_rng(2)
    x = rng.uniform(0, 100, 300)
    replicates = ppc.Replicates(x + rng.normal(size=300), x + rng.normal(size=(400, 300)), pd.DataFrame({"x": x}))
    band = marks(plots.ribbon.figure(replicates, "x"), mark="band").query("series == '0'")
    assert (band["x"].min(), band["x"].max()) == (x.min(), x.max())
    np.testing.assert_allclose(band["y2"] - band["x"], stats.norm.ppf(0.95), atol=0.2)


def test_plots_by_group_can_show_every_group():
    replicates = ppc.fit(ppc.Regression("log_radon ~ floor", ppc.example("radon")), 1000).replicate()
    assert [len(plots.groups.figure(replicates, by).y_ticks) for by in ("county", plots.Every("county"))] == [12, 85]
    assert plots.pit.figure(replicates, plots.Every("county")).table["panel"].nunique() == 85


def test_dates_show_as_dates():
    rng = np.random.default_rng(2)
    data = pd.DataFrame({"day": pd.date_range("2021-03-01", periods=60, freq="7D"), "y": rng.normal(size=60)})
    figure = plots.ribbon.figure(ppc.fit(ppc.Regression("y ~ day", data), 1000).replicate(), "day")
    assert b">Jul 2021<" in picture(figure, "svg")


def test_steps_show_a_sequence_in_its_order():
    y = ppc.example("trials").y
    replicates = ppc.fit(ppc.Regression("y ~ 1", ppc.example("trials"), "bernoulli"), 1000).replicate()
    figure = demos.Steps.of(replicates, ppc.check(replicates, "switches(y)"), as_sequence=True).data_figure(1)
    assert [figure.y_ticks[int(at)] for at in marks(figure, colour=OBSERVED, mark="point")["y"]] == list(map(str, y))


def test_plug_in_has_no_factor_where_an_interval_has_no_width():
    found = ppc.check(ppc.Replicates([1.0], np.ones((50, 1))), "y[1]")
    assert "nan" not in demos.plug_in.figure(found, found).note


def test_intervals_keep_their_chance_with_few_replicates():
    y, *y_rep = np.random.default_rng(0).normal(size=(41, 20_000))
    lower, upper = summaries.prediction_bounds(np.array(y_rep), [0.05, 0.95])
    assert np.mean((y < lower) | (y > upper)) == pytest.approx(0.1, abs=0.008)


def test_all_groups_share_one_pass_over_the_replicates(monkeypatch):
    data = pd.DataFrame({"g": np.repeat(list("abcd"), 5)})
    replicates, passes = ppc.Replicates(np.arange(20.0) ** 2, np.random.default_rng(0).random((50, 20)), data), []
    original = replicates.for_each_chunk
    monkeypatch.setattr(replicates, "for_each_chunk", lambda *given, **more: passes.append(original(*given, **more)))
    marks = plots.joint.figure(replicates, "mean(y)", "max(y)", by="g").table
    assert len(passes) == 1
    np.testing.assert_allclose(marks.query("layer == 1")[["x", "y"]], [[6, 16], [51, 81], [146, 196], [291, 361]])
    plots.statistic.figure(replicates, "mean(y)", by="g")
    assert len(passes) == 2
