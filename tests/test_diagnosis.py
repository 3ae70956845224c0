import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import ppc_core as ppc
from benchmarks.flaws import OWN_FLAWS, flaws_of, planted
from ppc_core.diagnosis.probes import Trend
from ppc_core.diagnosis.residuals import residuals_of
from ppc_core.diagnosis.search import Search
from ppc_core.models.families import FAMILIES
from tests.twins import model_of, simulated

UNREPAIRED = {("poisson", "underdispersion"), ("lognormal", "heavy_tails")}
PLANTED = [
    (family, flaw)
    for family in OWN_FLAWS
    for flaw in flaws_of(family)
    if family in ("normal", "bernoulli", "weibull", "categorical") or flaw in OWN_FLAWS[family]
]


def diagnosed(model, **options):
    return ppc.diagnose(ppc.fit(model, 1000), **options)


def subjects(diagnosis):
    return [(finding.kind, finding.columns) for finding in diagnosis.findings]


def line(n=200, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(n, 3)), columns=["x", "z", "e"]).eval("y = x + e").drop(columns="e")


@pytest.mark.parametrize(("family", "flaw"), PLANTED)
def test_a_planted_flaw_comes_first_shows_in_its_check_and_goes_with_its_repair(family, flaw):
    diagnosis = diagnosed(planted(family, flaw, 1, 400), ordered=True)
    first = diagnosis.findings[0]
    assert (first.kind, first.columns) == (flaw, flaws_of(family)[flaw])
    assert first.p_value == diagnosis.p_value < 0.01
    assert first.check.verdict in ("failure", "doubtful")
    assert ppc.check(first.replicates, first.check.statistic.expression).p_value == first.check.p_value
    assert first.plot().to_dict()
    assert (first.repair is None) == ((family, flaw) in UNREPAIRED)
    if first.repair:
        assert (flaw, first.columns) not in subjects(diagnosed(first.repair, ordered=True))


@pytest.mark.parametrize(("family", "n", "multilevel"), [("normal", 30, False), ("poisson", 60, True)])
def test_true_models_give_uniform_p_values(family, n, multilevel):
    p = [diagnosed(planted(family, "none", seed, n, multilevel), ordered=True).p_value for seed in range(60)]
    assert np.sum(np.array(p) <= 0.05) <= 7
    assert 0.4 < np.mean(p) < 0.65


@pytest.mark.parametrize("name", FAMILIES)
def test_every_family_is_searched(name):
    data, _ = simulated(name, 400)
    assert diagnosed(model_of(name, data)).p_value > 0.005
    if name != "normal_mixture":  # whose two components then have too much to explain
        assert subjects(diagnosed(model_of(name, data, "z")))[0] == ("omitted", ("x",))


def test_the_gain_of_a_column_is_its_likelihood_ratio():
    data = line().eval("y = y + 0.3 * z").eval("z = z + x")
    observed = residuals_of(ppc.fit(ppc.Regression("y ~ x", data)).replicate())[0].pick(slice(1))
    squares = [np.linalg.lstsq(data[names].assign(one=1), data.y)[1][0] for names in (["x"], ["x", "z"])]
    gain, _ = Trend("omitted", build=lambda: data[["z"]].to_numpy()).gain(observed)
    assert gain == pytest.approx(200 * np.log(squares[0] / squares[1]), rel=0.1)


def test_echoes_are_named_and_a_second_cause_is_not_one():
    data = line(600).assign(w=np.tile([0, 1], 300)).eval("y = x + (y - x) * (1 + w) + 1.5 * z")
    data["near"] = data.z + np.random.default_rng(5).normal(size=600)
    diagnosis = diagnosed(ppc.Regression("y ~ x + w", data))
    assert [(cause.kind, cause.columns) for cause in diagnosis.causes] == [
        ("omitted", ("z",)),
        ("unequal_spread", ("w",)),
    ]
    assert "the effect of near" in diagnosis.echoes_of(diagnosis.causes[0])
    heavy = diagnosed(ppc.Regression("time ~ 1", ppc.example("newcomb"))).findings
    assert [(each.kind, each.echo_of) for each in heavy] == [("heavy_tails", None), ("skew", heavy[0])]


def test_ids_and_copies_of_the_outcome_are_no_candidates():
    data = line().sort_values("y").assign(number=np.arange(200), patient_id=5000 + 7 * np.arange(200))
    data = data.assign(label=data.number.map("row {}".format), double=2 * data.y, rank=np.exp(data.y), high=data.y > 0)
    assert diagnosed(ppc.Regression("y ~ x", data)).findings == []


def test_a_body_mass_index_is_no_cause_of_weight():
    data = line().eval("height = 1.7 + x / 10").eval("weight = 70 + 8 * y")[["height", "weight"]]
    data["bmi"] = (data.weight / data.height**2).round(1)
    assert diagnosed(ppc.Regression("weight ~ height", data)).findings == []


def test_a_group_level_column_is_found_beside_varying_intercepts():
    found = diagnosed(ppc.Regression("log_radon ~ floor + (1 | county)", ppc.example("radon")))
    assert subjects(found)[0] == ("omitted", ("log_uranium",))


def test_a_group_level_column_is_sized_and_checked_for_new_groups():
    rng = np.random.default_rng(0)
    data = line(300).assign(rat=np.repeat(np.arange(30), 10), diet=np.repeat([1, 2, 3], 100))
    effect = np.repeat([0, 30, 20], 100)
    data["y"] += effect + np.repeat(rng.normal(0, 2, 30), 10)
    first = diagnosed(ppc.Regression("y ~ x + (1 | rat)", data)).findings[0]
    assert first.size * first.noise == pytest.approx(effect.std(), rel=0.15)
    assert "for a new rat" in first.size_sentence
    assert first.check.verdict == "failure"
    assert first.plot().to_dict()
    assert first.repair.formula == "y ~ x + factor(diet) + (1 | rat)"


def test_labels_that_look_like_numbers_are_added_as_a_factor_and_lost_rows_are_told():
    data = line().assign(children=["0", "1", "2", "3+"] * 50).eval("y = y + 2 * (children == '3+')")
    data.loc[:6, "children"] = None
    first = diagnosed(ppc.Regression("y ~ x", data)).findings[0]
    with pytest.warns(UserWarning, match="7 of 200 rows"):
        assert first.repair.formula == "y ~ x + factor(children)"
    assert "leaves out 7 more rows" in repr(first)


def test_the_codes_of_groups_are_not_blamed_again_as_numbers():
    rng, site = np.random.default_rng(0), np.repeat(np.arange(1, 21), 20)
    data = line(400).assign(site=site)
    data["y"] = data.x + (data.y - data.x) * np.exp(site / 30) + rng.normal(0, 4, 21)[site]
    causes = diagnosed(ppc.Regression("y ~ x", data)).causes
    assert causes[0].kind == "groups"
    assert not [cause for cause in causes if cause.columns == ("site",) and cause.is_number("site")]


def test_no_repair_adds_what_the_spread_has_already():
    data = line(400).eval("y = (y - x) * exp(x / 3)")
    found = diagnosed(ppc.Regression("y ~ 1", data, sigma="x", priors={"log sigma: x": "normal(0, 0.001)"}))
    spread = next(each for each in found.findings if (each.kind, each.columns) == ("unequal_spread", ("x",)))
    assert spread.repair is None


def test_a_tiny_flaw_says_how_tiny():
    first = diagnosed(ppc.Regression("y ~ x", line(20_000).eval("y = 100 * y + 5 * z"), units={"y": "g"})).findings[0]
    assert first.size * first.noise == pytest.approx(5, abs=1.5)
    assert first.size_sentence.startswith("It is real but small")
    assert first.noise == pytest.approx(100, rel=0.05)


def test_the_stated_power_is_the_real_one():
    def model(seed, factor):
        data = line(60, seed).assign(arm=["a", "b"] * 30).drop(columns="z")
        return ppc.Regression("y ~ arm + x", data.assign(y=data.x + (data.y - data.x) * np.tile([1, factor], 30)))

    stated = next(chance for flaw, chance in diagnosed(model(0, 1)).powers if "doubled spread in one group" in flaw)
    found = [("unequal_spread", ("arm",)) in subjects(diagnosed(model(seed, 2))) for seed in range(80)]
    assert stated == pytest.approx(np.mean(found), abs=0.15)


@pytest.mark.parametrize("flaw", ["omitted", "curve", "groups", "heavy_tails", "unequal_spread"])
def test_imported_draws_get_findings_but_no_repair(flaw):
    fit = ppc.fit(planted("normal", flaw, 1, 400), 1000)
    first = ppc.diagnose(ppc.Replicates(fit.y, fit.replicate().y_rep, fit.model.design.data)).findings[0]
    assert (first.kind, first.columns, first.repair) == (flaw, flaws_of("normal")[flaw], None)
    assert first.check.verdict == "failure"
    assert first.plot().to_dict()


def test_a_custom_model_is_diagnosed():
    y = np.random.default_rng(0).negative_binomial(2, 0.3, 100)
    model = ppc.Custom(
        y,
        {"rate": "gamma(2, 1)"},
        lambda y, rate: stats.poisson.logpmf(y, rate),
        lambda rng, rate: rng.poisson(rate, 100),
    )
    assert subjects(diagnosed(model))[0] == ("overdispersion", ())


def test_a_repair_keeps_priors_only_where_they_mean_the_same():
    priors = {"x": "normal(0, 7)", "sigma": "half_normal(7)"}
    model = ppc.Regression("y ~ x", line().eval("y = y + 9"), priors=priors, subset="x > -1")
    assert model.revised(formula="y ~ x + z").chosen_priors == model.revised(family="student_t").chosen_priors == priors
    assert model.revised(family="lognormal").chosen_priors == {}
    assert model.revised(sigma="x").y.tolist() == model.y.tolist()


def test_what_cannot_be_diagnosed_says_why(lecture_fit):
    refused = {
        "needs the posterior": ppc.prior_predictive(lecture_fit.model),
        "chi_square": ppc.fit(ppc.Froc(ppc.example_study("chakraborty3"))),
        "not converged": ppc.fit(lecture_fit.model, move="stretch", budget=1),
        "at least 39 replicates": ppc.Replicates(lecture_fit.y, lecture_fit.replicate().y_rep[:9]),
        "needs a fit": lecture_fit.model,
    }
    for cause, subject in refused.items():
        with pytest.raises(ppc.InputError, match=cause):
            ppc.diagnose(subject)
    assert list(ppc.report(lecture_fit).sections)[:2] == ["Diagnosis", "Checks"]
    assert "Diagnosis" not in ppc.report(lecture_fit, diagnosis=False).sections


def odd_column(kind, rng, n):
    return {
        "number": rng.normal(size=n),
        "skewed": rng.lognormal(0, 3, n),
        "codes": rng.integers(1, 8, n),
        "pair": rng.choice(["it's", "a `b`"], n),
        "logical": rng.random(n) < 0.5,
        "labels": rng.choice(list("abc"), n),
        "groups": rng.choice(list("abcdefghijk"), n),
        "dates": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(400, size=n), "D"),
    }[kind]


KINDS = st.sampled_from(["number", "skewed", "codes", "pair", "logical", "labels", "groups", "dates"])


@pytest.mark.filterwarnings("ignore:.* left out")
@settings(max_examples=60)
@given(
    st.sampled_from(["normal", "poisson", "bernoulli", "categorical", "cumulative", "gamma"]),
    st.tuples(KINDS, KINDS),
    st.sampled_from(["1", "`a b`", "`a b` + y"]),
    st.sampled_from(["first", "second", "both", "spread"]),
    st.booleans(),
    st.integers(0, 99),
)
def test_any_finding_has_words_a_check_a_plot_and_a_repair_that_builds(family, kinds, right, flaw, has_gaps, seed):
    rng, n = np.random.default_rng(seed), 150
    data = pd.DataFrame({"a b": odd_column(kinds[0], rng, n), "y": odd_column(kinds[1], rng, n)})
    first, second = (stats.zscore(pd.factorize(values, sort=True)[0]) for _, values in data.items())
    latent = {"first": first**2 + first, "second": second, "both": first * second}.get(flaw, 0)
    latent = latent + rng.normal(size=n) * (np.exp(second) if flaw == "spread" else 0.7)
    classes = {"bernoulli": latent > np.median(latent), "poisson": rng.poisson(np.exp(latent.clip(-3, 3)))}
    classes |= dict.fromkeys(("categorical", "cumulative"), pd.qcut(latent, 3, labels=False) + 1)
    data["out"] = classes.get(family, np.exp(latent / 3))
    if has_gaps and "y" not in right:
        data["y"] = data.y.convert_dtypes().mask(rng.random(n) < 0.1)
    fit = ppc.fit(ppc.Regression(f"out ~ {right}", data, family), 1000)
    diagnosis = ppc.diagnose(fit, ordered=True) if fit.diagnostics.converged else None
    for finding in diagnosis.findings if diagnosis else ():
        assert finding.sentence in repr(finding)
        assert 0 <= finding.check.p_value <= 1
        assert finding.figure[0].spec()
        assert finding.repair is None or finding.repair.describe() != fit.model.describe()


def test_the_search_is_the_same_in_any_units_and_in_small_parts(monkeypatch):
    fit = ppc.fit(ppc.Regression("y ~ x", line()), 1000)
    whole = Search(fit.replicate(), ordered=True).strongest
    monkeypatch.setattr("ppc_core.diagnosis.probes.PRODUCT_CELLS", 500)
    monkeypatch.setattr("ppc_core.diagnosis.residuals.PRODUCT_CELLS", 150)
    np.testing.assert_allclose(Search(fit.replicate(), ordered=True).strongest, whole, atol=1e-3)
    tiny = ppc.fit(ppc.Regression("y ~ x", line().eval("y = y * 1e-45")), 1000)
    np.testing.assert_allclose(Search(tiny.replicate(), ordered=True).strongest, whole, atol=0.05)


def test_a_table_too_wide_to_search_is_refused(monkeypatch):
    monkeypatch.setattr("ppc_core.diagnosis.search.MAX_DIAGNOSIS_CELLS", 200)
    with pytest.raises(ppc.InputError, match="With 200 rows, a diagnosis can search 1 column"):
        diagnosed(ppc.Regression("y ~ x", line()))
