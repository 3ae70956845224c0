from decimal import Decimal

import numpy as np
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

import ppc_core as ppc
from ppc_core.checks.pareto import tail_index
from ppc_core.export import froc_tables
from ppc_core.formatting import sum_in_parts
from ppc_core.froc.areas import auc_draws
from ppc_core.froc.kind import interval_chances

STUDY = ppc.example_study("odd_reader")


@pytest.fixture(scope="module")
def shared():
    return ppc.fit(ppc.Froc(STUDY))


def test_a_small_table_by_hand(shared):
    """z = (0, 1), μ = 1, σ = 1, 100 lesions on 50 images. Φ(0) = 0.5, Φ(1) = 0.8413447."""
    study = ppc.FrocStudy(np.reshape([30, 55], (2, 1, 1)), np.reshape([20, 10], (2, 1, 1)), 100, 50)
    theta = {"z": np.tile([0.0, 1.0], (4, 2, 1)), "mu": np.ones((4, 2, 1, 1)), "sigma": np.ones((4, 2, 1, 1))}
    fit = ppc.Fit(model := ppc.Froc(study, per="image"), model.y, theta, shared.diagnostics, seed=1)
    chi = ppc.chi_square(fit)
    # Expected hits: 100 × (0.5 − 0.1586553) and 100 × 0.5.
    # False alarms: 50 × (0.6931472 − 0.1727538) and 50 × 0.1727538.
    hits = [(30 - 34.13447) ** 2 / 34.13447, (55 - 50) ** 2 / 50]
    alarms = [(20 - 26.01967) ** 2 / 26.01967, (10 - 8.63769) ** 2 / 8.63769]
    np.testing.assert_allclose(chi.hit_term[0].ravel(), hits, rtol=1e-5)
    np.testing.assert_allclose(chi.false_alarm_term[0].ravel(), alarms, rtol=1e-5)
    assert chi.posterior_mean == chi.at_posterior_mean == pytest.approx(sum(hits + alarms), rel=1e-5)
    assert chi.explain(1)[2] == "(55 − 50)² / 50 = 0.500"
    observed, expected = np.array([30, 55, 20, 10, 15]), np.array([34.13447, 50, 26.01967, 8.63769, 15.86553])
    g_squared = 2 * np.sum(observed * np.log(observed / expected) - observed + expected)
    assert ppc.chi_square(fit, "deviance").posterior_mean == pytest.approx(g_squared, rel=1e-5)
    tukey = np.sum((np.sqrt(observed) - np.sqrt(expected))[:4] ** 2)
    assert ppc.chi_square(fit, "freeman_tukey").posterior_mean == pytest.approx(tukey, rel=1e-5)


def test_replicates_have_multinomial_and_poisson_moments(shared):
    model = shared.plug_in().predictive(slice(4000))
    counts = model.sample(np.random.default_rng(0))
    mean = model.expected(counts)[0]
    variance = np.where(np.arange(200) < 100, mean * (1 - mean / 150), mean)
    assert np.abs((counts.mean(axis=0) - mean) / np.sqrt(variance / 4000)).max() < 4.5
    np.testing.assert_allclose(counts.var(axis=0), variance, rtol=0.11)


@given(st.lists(st.floats(-30, 30), min_size=1, max_size=5))
def test_chances_sum_to_one_and_mirror(cuts):
    cuts = np.sort(cuts)
    chances = interval_chances(cuts)
    assert chances.sum() == pytest.approx(1)
    assert (chances[0], chances[-1]) == pytest.approx(
        (stats.norm.cdf(cuts[0]), stats.norm.sf(cuts[-1])), rel=1e-9, abs=0
    )


def test_auc_is_the_area_under_the_afroc_curve(shared):
    mu, sigma, auc = (shared.draws[name][0, 0, 0] for name in ("mu", "sigma", "auc"))
    assert integrate.quad(lambda x: stats.norm.sf(stats.norm.ppf(1 - x), mu, sigma), 0, 1)[0] == pytest.approx(auc)
    row = ppc.auc_differences(shared).iloc[0]
    assert row["Pr(A > B)"] == np.mean(shared.draws["auc"][:, 0].mean(1) > shared.draws["auc"][:, 1].mean(1))


def test_the_odd_reader_is_exposed_and_repaired(shared):
    chi = ppc.chi_square(shared)
    assert chi.check().verdict == chi.check(reader=3).verdict == "failure"
    assert "reader 3" in chi.location.partition(";")[0]
    assert chi.posterior_mean > chi.at_posterior_mean
    assert ppc.chi_square(ppc.fit(ppc.Froc(STUDY, "separate"))).check().verdict == "reasonable"
    assert ppc.chi_square(ppc.fit(ppc.Froc(ppc.example_study("agreeing_readers")))).check().verdict == "reasonable"


@pytest.mark.parametrize(
    "where", [{"term": "hits", "modality": "B"}, {"confidence": 2}, {"reader": "3", "modality": "A"}]
)
def test_slices_are_ordinary_checks(shared, where):
    sliced = ppc.chi_square(shared).check(**where)
    rows = " & ".join(f"{axis} == {label!r}" for axis, label in where.items())
    typed = ppc.check(shared.replicate(), f"chi_square(y[{rows}])")
    np.testing.assert_allclose([sliced.observed, sliced.replicated], [typed.observed, typed.replicated])


def test_a_breakdown_keeps_sums_and_not_every_term(shared, monkeypatch):
    expected = shared.replicate().predictive(slice(None)).expected(shared.y)
    monkeypatch.setattr("ppc_core.froc.sums.MOST_SORTED", expected.size // 3 + 1)
    monkeypatch.setattr("ppc_core.froc.chi_square.MAX_FROC_TERMS", expected.size - 1)
    chi = ppc.chi_square(shared)
    np.testing.assert_allclose(chi.expected.reshape(3, -1), np.quantile(expected[::3], [0.05, 0.5, 0.95], axis=0), 0.02)
    np.testing.assert_allclose(chi.contributions.ravel(), np.mean((shared.y - expected) ** 2 / expected, axis=0))
    with pytest.raises(ppc.InputError, match="too much memory"):
        chi.hit_term  # noqa: B018


def test_under_a_heavy_tail_a_trimmed_mean_leads_and_still_adds_up():
    study = ppc.FrocStudy(np.reshape([3, 10, 100], (3, 1, 1)), np.reshape([60, 0, 1], (3, 1, 1)), 120, 50)
    fit = ppc.fit(ppc.Froc(study))
    assert ppc.chi_square(fit, "deviance").mean_is_estimable
    fit.posterior["z"][:, :, 2] += np.random.default_rng(0).exponential(0.5, fit.posterior["mu"].shape[:2])
    heavy = ppc.chi_square(fit)
    assert not heavy.mean_is_estimable
    assert "Trimmed mean" in repr(heavy)
    assert heavy.contributions.sum() == pytest.approx(stats.trim_mean(heavy.total, 0.25))
    assert tail_index(stats.genpareto.rvs(0.9, size=40_000, random_state=0)) == pytest.approx(0.9, abs=0.15)


def test_thinning_is_nested_and_proportional():
    study = ppc.example_study("chakraborty3")
    small, large = study.thin(50), study.thin(130)
    for name in ("hits", "false_alarms"):
        assert (getattr(small, name) <= getattr(large, name)).all()
        average = np.mean([getattr(study.thin(130, seed), name) for seed in range(300)], axis=0)
        np.testing.assert_allclose(average, getattr(study, name) * 130 / 259, atol=0.7)


@pytest.mark.parametrize(("hits", "alarms"), [([0, 0], [1, 0]), ([0, 20], [0, 0]), ([0, 0], [900, 3]), ([7], [2])])
def test_sparse_studies_converge(hits, alarms):
    fit = ppc.fit(ppc.Froc(ppc.FrocStudy(np.reshape(hits, (-1, 1, 1)), np.reshape(alarms, (-1, 1, 1)), 20, 10)))
    assert fit.diagnostics.converged
    assert not np.isnan(ppc.chi_square(fit).total).any()


def test_areas_and_expectations_are_summaries_of_the_draws():
    fit = ppc.fit(ppc.Froc(ppc.example_study("odd_reader")), 1000)
    auc = fit.draws["auc"].mean(axis=0)
    for axis, expected in (("modality", auc.mean(axis=1)), ("reader", auc.mean(axis=0)), ("pair", auc.ravel())):
        np.testing.assert_allclose(auc_draws(fit, axis).mean(), expected)
    assert fit.table()["auc[C,2]"].mean() == pytest.approx(auc[2, 1])
    counts = fit.replicate().predictive(slice(None)).expected(fit.y)
    table = ppc.chi_square(fit).table()[["expected 5%", "expected", "expected 95%"]]
    np.testing.assert_allclose(table.T, np.quantile(counts, [0.05, 0.5, 0.95], axis=0), rtol=0.01)


@given(st.lists(st.floats(0, 1e5), min_size=1, max_size=40))
def test_printed_parts_add_up_to_the_printed_total(parts):
    total, texts = sum_in_parts(parts)
    printed = [Decimal(text.replace(",", "")) for text in texts]
    assert sum(printed) == Decimal(total.replace(",", ""))
    np.testing.assert_allclose(np.array(printed, dtype=float), parts, atol=1)


def test_every_table_of_totals_ends_in_the_headline(shared):
    chi = ppc.chi_square(shared)
    for axis in chi.labels:
        (table,) = BeautifulSoup(froc_tables.totals(chi, axis), "html.parser").select("tbody")
        *parts, total = (row.select("td")[1].text for row in table.select("tr"))
        assert sum(map(Decimal, parts)) == Decimal(total)
        assert chi.equation.startswith(f"Posterior mean {total} =")
        assert float(parts[0]) == pytest.approx(np.mean(chi.totals(axis)[chi.labels[axis][0]].observed), abs=0.1)
