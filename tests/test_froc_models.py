"""The search model, pooled readers, areas and leave-one-out, against scipy.stats, quadrature and simulation."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

import ppc_core as ppc
from benchmarks import coverage
from ppc_core.froc.areas import Areas, observed_areas
from ppc_core.froc.model import KINDS, THRESHOLDS, next_to_try
from ppc_core.froc.pooled import SDS
from tests.oracles import assert_gradient_matches
from tests.test_contract import assert_contract

STUDY = ppc.example_study("unseen_lesions")
MODELS = [(kind, thresholds) for kind in KINDS for thresholds in THRESHOLDS]


def part(levels=3, modalities=2, readers=3):
    at = np.s_[:levels, :modalities, :readers]
    return ppc.FrocStudy(STUDY.hits[at], STUDY.false_alarms[at], 142, 199)


def one_reader(hits, false_alarms, lesions=100):
    return ppc.FrocStudy(np.reshape(hits, (-1, 1, 1)), np.reshape(false_alarms, (-1, 1, 1)), lesions, 50)


@pytest.fixture(scope="module")
def pooled():
    return ppc.fit(ppc.Froc(STUDY, "pooled", kind="search"))


@pytest.mark.parametrize(("kind", "thresholds"), MODELS)
@pytest.mark.parametrize("levels", [1, 2, 4])
def test_gradients_with_and_without_counts_left_out(kind, thresholds, levels):
    model = ppc.Froc(part(levels), thresholds, kind=kind)
    with_gaps = np.where(np.arange(len(model.y)) % 7 == 1, np.nan, model.y)
    assert_gradient_matches(model.target(np.array([model.y, with_gaps])))
    assert_contract(model, tolerance=1e-3)


def log_likelihood(kind, study, draw):
    total = 0.0
    for at in np.ndindex(study.hits.shape[1:]):
        z = draw["z"] if draw["z"].ndim == 1 else draw["z"][:, *at]
        chances = np.diff(stats.norm.cdf([-np.inf, *z, np.inf], draw["mu"][at], draw["sigma"][at]))
        rates = -np.diff([*-stats.norm.logcdf(z), 0])
        if kind == "search":
            chances = [1 - draw["nu"][at], *(draw["nu"][at] * chances)]
            rates = draw["lambda"][at] * np.diff(stats.norm.cdf([-np.inf, *z, np.inf]))
        hits = study.hits[:, *at]
        total += stats.multinomial.logpmf([142 - hits.sum(), *hits], 142, chances)
        total += stats.poisson.logpmf(study.false_alarms[:, *at], 199 * rates).sum()
    return total


def linked(kind, draw):
    """Each value on the scale of its normal prior, with that prior's mean and sd."""
    gaps = [(gap, -0.7, 1) for gap in np.log(np.diff(draw["z"], axis=0))]
    if kind == "binormal":
        return [(draw["z"][0], 0, 3), *gaps, (draw["mu"], 0, 5), (np.log(draw["sigma"]), 0.5, 1)]
    signal = [(draw["mu"], 1, 2), (np.log(draw["sigma"]), 0, 0.5)]
    return [(draw["z"][0], 0, 2), *gaps, *signal, (special.logit(draw["nu"]), 1, 2), (np.log(draw["lambda"]), -1, 2)]


def log_prior(kind, draw):
    if "sd(reader)" not in draw:
        return sum(stats.norm.logpdf(*each).sum() for each in linked(kind, draw))
    same_modality, same_reader = np.kron(np.eye(2), np.ones((3, 3))), np.kron(np.ones((2, 2)), np.eye(3))
    total = stats.expon.logpdf([draw[name] for name in SDS], scale=[[0.4], [0.125]]).sum()
    for (values, mean, sd), reader, both in zip(linked(kind, draw), *(draw[name] for name in SDS), strict=True):
        covariance = sd**2 * same_modality + reader**2 * same_reader + both**2 * np.eye(6)
        total += stats.multivariate_normal.logpdf(values.ravel() - mean, cov=covariance)
    return total


@pytest.mark.parametrize(("kind", "thresholds"), MODELS)
def test_the_density_is_likelihood_times_prior(kind, thresholds):
    model = ppc.Froc(study := part(), thresholds, "image", kind)
    target, differences = model.target(model.y[None]), []

    def draw_at(position):
        return {name: values[0] for name, values in model.parameters(position[None]).items()}

    def flat(position):
        draw = draw_at(position)
        sds = [draw[name] for name in SDS if name in draw]
        return np.concatenate([*(np.ravel(values) for values, *_ in linked(kind, draw)), *sds])

    for position in target.start + np.random.default_rng(0).normal(0, 0.2, (3, *target.start.shape)):
        steps = 1e-6 * np.eye(position.size).reshape(-1, *position.shape)
        log_jacobian = np.linalg.slogdet([flat(position + step) - flat(position - step) for step in steps])[1]
        direct = log_likelihood(kind, study, draw_at(position)) + log_prior(kind, draw_at(position)) + log_jacobian
        differences.append(target.density(position[:, None])[0].sum() - direct)
    assert np.ptp(differences) < 1e-5


@settings(max_examples=40)
@given(st.floats(-2, 5), st.floats(0.25, 5), st.floats(0.01, 0.99), st.floats(0.01, 100), st.floats(-3, 3))
def test_areas_match_quadrature(mu, sigma, nu, rate, first):
    values = {name: np.array([each]) for name, each in {"mu": mu, "sigma": sigma, "nu": nu, "lambda": rate}.items()}
    cuts = np.linspace(12, -12, 20_001)
    x, y = [*-np.expm1(-rate * stats.norm.sf(cuts)), 1], [*(nu * stats.norm.sf(cuts, mu, sigma)), 1]
    x, y = np.insert(x, -1, x[-2]), np.insert(y, -1, nu)
    assert KINDS["search"].auc(values)[0] == pytest.approx(np.trapezoid(y, x), abs=5e-4)
    curved = integrate.quad(lambda z: stats.norm.sf(z, mu, sigma) * stats.norm.pdf(z), first, 9, points=[mu])[0]
    straight = stats.norm.cdf(first) * (1 + stats.norm.sf(first, mu, sigma)) / 2
    assert KINDS["binormal"].marked_area(np.array([[first]]), values)[0] == pytest.approx(curved + straight, abs=2e-3)


def test_the_observed_area_by_hand():
    x1, x2 = 1 - np.exp(-10 / 100), 1 - np.exp(-30 / 100)
    area = x1 * 0.5 / 2 + (x2 - x1) * (0.5 + 0.8) / 2 + (1 - x2) * (0.8 + 1) / 2
    assert observed_areas(ppc.Froc(one_reader([30, 50], [20, 10]))).item() == pytest.approx(area)


@pytest.mark.parametrize(("kind", "thresholds"), MODELS)
def test_the_bundled_study_needs_the_search_model(kind, thresholds):
    fit = ppc.fit(ppc.Froc(STUDY, thresholds, kind=kind), 2000)
    verdicts = {ppc.chi_square(fit, measure).check().verdict for measure in ("chi_square", "deviance")}
    assert verdicts == {"reasonable" if kind == "search" else "failure"}


def test_empty_levels_do_not_trouble_the_search_model():
    fit = ppc.fit(ppc.Froc(one_reader([0, 0, 0, 1, 30, 16], [0, 0, 1, 9, 19, 1], 59), kind="search"), budget=2)
    assert fit.diagnostics.converged


def test_new_readers_scatter_as_the_prior_says():
    """Given prior draws, new readers are prior draws too, and share only the modality's part with the old ones."""
    model, rng = ppc.Froc(part(), "pooled", kind="search"), np.random.default_rng(0)
    old = model.draw_prior(40_000, rng)
    new = model.redraw_groups(old, rng)
    values = np.log([old["sigma"][:, 0, 0], new["sigma"][:, 0, 0], new["sigma"][:, 1, 0], new["sigma"][:, 0, 1]])
    modality, reader, both = 0.25, 2 * 0.4**2, 2 * 0.125**2  # variances; an exponential's mean square is 2 mean²
    expected = [modality, modality + reader + both, reader, modality]
    np.testing.assert_allclose(np.cov(values)[1], expected, atol=0.025)


def test_intervals_cover_their_share():
    found = [coverage.covered("search", coverage.READER_SDS["usual"], 2, 3, seed) for seed in range(40)]
    assert np.mean(found, axis=0).min() >= 0.78  # 0.9 less 2.5 standard errors


def test_a_new_reader_is_less_certain(pooled):
    these, new = (ppc.auc_differences(pooled, new_reader=is_new) for is_new in (False, True))
    assert (new["95%"] - new["5%"] > 1.3 * (these["95%"] - these["5%"])).all()
    np.testing.assert_allclose(these["difference"], these["observed"], atol=0.01)
    assert "Modality D lies 0.1" in Areas.of(pooled, "modality").conclusion
    with pytest.raises(ppc.InputError, match="pooled"):
        ppc.auc_differences(ppc.fit(ppc.Froc(part()), 1000), new_reader=True)


def test_no_comparison_rests_on_the_curve_beyond_the_data():
    """A is ahead at every observed point, but B's steeper curve overtakes it far beyond them."""
    false_alarms = np.reshape([[20, 20], [8, 8], [3, 3]], (3, 2, 1))
    study = ppc.FrocStudy(np.reshape([[8, 80], [7, 60], [235, 60]], (3, 2, 1)), false_alarms, 500, 500, ("A", "B"))
    fit = ppc.fit(ppc.Froc(study))
    assert ppc.auc_differences(fit)["95%"].item() < 0
    assert Areas.of(fit, "modality").conclusion.startswith("Modality A lies")


def test_a_report_compares_areas_only_under_a_model_that_fits(pooled):
    def words(fit):
        return str(ppc.report(fit).sections)

    assert "For a new reader" in words(pooled)
    failing = words(ppc.fit(ppc.Froc(STUDY), 1000))
    assert "they are not compared" in failing
    assert "Pr(A" not in failing
    assert set(ppc.report(pooled).figures["FROC curves"][0].table["panel"]) == {f"Reader {at}" for at in "1234"}


def test_leave_one_out_matches_integration_over_the_prior():
    model = ppc.Froc(one_reader([3, 5], [4, 1], 12), kind="search")
    draw = {name: each.ravel() for name, each in model.draw_prior(400_000, np.random.default_rng(0)).items()}
    low = stats.norm.cdf(draw["z"], draw["mu"], draw["sigma"])
    chances, miss = draw["nu"] * np.array([low, 1 - low]), 1 - draw["nu"]
    rates = 12 * draw["lambda"] * np.array([stats.norm.cdf(draw["z"]), stats.norm.sf(draw["z"])])
    alarms = stats.poisson.pmf([[4], [1]], rates)
    hits = special.factorial(12) / special.factorial([3, 5, 4]).prod() * chances[0] ** 3 * chances[1] ** 5 * miss**4
    without = [
        stats.binom.pmf(count, 12, chance) * alarms.prod(axis=0)
        for count, chance in zip([5, 3], chances[::-1], strict=True)
    ]
    without += [hits * alarms[1], hits * alarms[0]]
    exact = np.log(np.mean(hits * alarms.prod(axis=0)) / np.mean(without, axis=1))
    np.testing.assert_allclose(ppc.loo(ppc.fit(model)).pointwise, exact, atol=0.2)


def test_leave_one_out_prefers_the_true_kind():
    fits = {kind: ppc.fit(ppc.Froc(part(5), kind=kind), 1000) for kind in KINDS}
    ranking = ppc.compare(fits)
    assert ranking["difference"]["binormal"] < -2 * ranking["difference se"]["binormal"] < 0


@pytest.mark.parametrize("study", [STUDY, part(readers=1), one_reader([1, 2], [3, 4])])
@pytest.mark.parametrize("kind", KINDS)
def test_the_offers_lead_through_valid_models_to_the_search_model(study, kind):
    tried = [(kind, "shared")]
    while offer := next_to_try(study, *tried[-1]):
        assert offer not in tried
        tried.append(offer)
        ppc.Froc(study, offer[1], kind=offer[0])
    assert tried[-1][0] == "search"


def test_a_saturated_model_can_hardly_fail():
    chi = ppc.chi_square(ppc.fit(ppc.Froc(ppc.example_study("chakraborty3"), kind="search")))
    assert chi.check().label == "can hardly fail"


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: ppc.Froc(one_reader([0, 0], [0, 0])), "nothing to fit"),
        (lambda: ppc.Froc(part(readers=1), "pooled"), "at least two readers"),
        (lambda: ppc.Froc(STUDY, kind="Search"), "binormal or search"),
        (lambda: ppc.Froc(ppc.FrocStudy(*np.ones((2, 5, 15, 15)), 9, 9), "pooled"), "1,575 parameters"),
        (lambda: ppc.Froc("dd.csv"), "needs a study"),
    ],
)
def test_refusals(make, words):
    with pytest.raises(ppc.InputError, match=words):
        make()


def test_a_thinned_study_says_so():
    study = ppc.example_study("chakraborty3", 75)
    assert "a random 75 of 259 lesions" in str(ppc.report(ppc.fit(ppc.Froc(study), 1000)).sections)
    assert eval(repr(study.thin(20)), vars(ppc)).size.startswith("a random 20 of 259")
    assert replace(study, thinned_from=0).size == "75 lesions, in 17 images"


def test_many_pooled_cells_with_one_threshold_are_refused():
    study = ppc.FrocStudy(np.full((2, 2, 31), 20), np.full((2, 2, 31), 9), 100, 50)
    with pytest.raises(ppc.InputError, match="310 parameters; the limit is 300"):
        ppc.Froc(study, "pooled", kind="search")
    assert ppc.Froc(study, "separate", kind="search").parameter_count == 310
