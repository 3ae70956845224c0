import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

import ppc_core as ppc
from ppc_core import replicates as replicates_module
from ppc_core.checks.menu import MENU
from ppc_core.examples import EXAMPLES
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario
from tests.oracles import FLAT, conjugate_replicates


def check_of(higher, tied, lower):
    values = np.random.default_rng(0).permutation([2.0] * higher + [1.0] * tied + [0.0] * lower)
    return ppc.check(ppc.Replicates([1.0], values[:, None]), "max(y)")


@pytest.mark.parametrize(
    ("counts", "p", "verdict"),
    [
        ((50, 0, 950), 0.05, "reasonable"),
        ((950, 0, 50), 0.95, "reasonable"),
        ((49, 0, 951), 0.049, "doubtful"),
        ((990, 0, 10), 0.99, "doubtful"),
        ((9, 0, 991), 0.009, "failure"),
        ((991, 0, 9), 0.991, "failure"),
        ((0, 200, 800), 0.1, "reasonable"),
        ((10, 990, 0), 0.505, "uninformative"),
    ],
)
def test_p_value_and_verdict(counts, p, verdict):
    found = check_of(*counts)
    assert (found.p_value, found.verdict) == (pytest.approx(p), verdict)


def test_an_empty_tail_reads_as_a_bound_with_its_count():
    assert check_of(0, 0, 4000).p_text == "p < 0.001 (0 of 4,000 higher)"
    assert check_of(200, 0, 0).p_text == "p > 0.995 (200 of 200 higher)"
    assert check_of(1, 0, 39_999).p_text.startswith("p = 0.00003")


@pytest.mark.parametrize(
    ("higher", "label"),
    [
        (0, "failure"),
        (36, "borderline"),
        (100, "doubtful"),
        (208, "borderline"),
        (260, "reasonable"),
        (3810, "borderline"),
    ],
)
def test_within_two_errors_of_a_boundary_is_borderline(higher, label):
    """For 4,000 independent replicates, two errors are 0.003 at p = 0.01 and 0.007 at p = 0.05."""
    replicated = np.random.default_rng(0).permutation(np.arange(4000) < higher) * 2.0 - 1
    found = ppc.check(ppc.Replicates([0.0], replicated[:, None]), "max(y)")
    assert (found.label, ppc.check_table([found])["label"][0]) == (label, label)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e15])
def test_rounding_noise_ties_at_any_scale_and_nothing_else_does(scale):
    rng = np.random.default_rng(0)
    y = scale * np.array([0.1, 0.2, -0.3, 0.7, -0.7])
    assert ppc.check(ppc.Replicates(y, rng.permuted(np.tile(y, (200, 1)), axis=1)), "mean(y)").p_equal == 1
    noisy = ppc.Replicates(y, scale * rng.normal(size=(200, 5)))
    assert [found.p_equal for found in ppc.check_all(noisy, ["mean(y)", "var(y)", "skewness(y)"])] == [0, 0, 0]


def test_undefined_replicates_are_counted():
    found = ppc.check(ppc.Replicates([1, 2, 6], [[0, 0, 0], [1, 2, 9], [1, 5, 6], [3, 3, 3]]), "skewness(y)")
    assert (found.undefined, found.p_value) == (2, 0.5)
    assert "undefined on 2 of 4" in found.sentence


@given(arrays(float, (12, 4), elements=st.integers(-3, 3)))
def test_negating_a_statistic_mirrors_p(values):
    first, second = ppc.check_all(ppc.Replicates(values[0], values[1:]), ["median(y)", "-median(y)"])
    assert first.p_value + second.p_value == pytest.approx(1)


def test_mcse_predicts_the_spread_between_seeds(lecture_fit):
    model = ppc.Regression("FEV ~ Age", ppc.example("fev", n=40))
    for move in ("hamiltonian", "stretch"):
        checks = [ppc.check(ppc.fit(model, 2000, seed, move, budget=1).replicate(), "sd(y)") for seed in range(25)]
        spread = np.std([found.p_value for found in checks], ddof=1)
        assert np.mean([found.mcse for found in checks]) == pytest.approx(spread, rel=0.45)


def test_p_values_match_the_conjugate_answer():
    y = ppc.example("newcomb").time.to_numpy(float)[3:18]
    exact = conjugate_replicates(y, 200_000, np.random.default_rng(0))
    ours = ppc.fit(ppc.Regression("y ~ 1", pd.DataFrame({"y": y}), priors=FLAT), draws=20_000).replicate()
    for text, function in (("min(y)", np.min), ("sd(y)", np.std), ("skewness(y)", stats.skew)):
        assert ppc.check(ours, text).p_value == pytest.approx(np.mean(function(exact, axis=1) > function(y)), abs=0.015)


def test_a_discrepancy_pairs_each_replicate_with_its_draw(lecture_fit, lecture):
    draws, data = {name: values[:, None] for name, values in lecture_fit.draws.items()}, ppc.example("fev")
    age, smoke = data.Age.to_numpy(), (data.Smoke == "Yes").to_numpy()
    mean = draws["Intercept"] + draws["Age"] * age + (draws["Smoke[Yes]"] + draws["Age:Smoke[Yes]"] * age) * smoke
    found = ppc.check(lecture, "chi_square(y[Smoke == 'Yes'])")
    for values, y in ((found.observed, lecture.y), (found.replicated, lecture.y_rep)):
        np.testing.assert_allclose(values, (((y - mean) / draws["sigma"]) ** 2)[:, smoke].sum(axis=1))


def test_replicates_too_large_to_hold_give_the_same_numbers(lecture_fit, lecture, monkeypatch):
    monkeypatch.setattr(replicates_module, "KEPT_CELLS", 1000)
    streamed = lecture_fit.replicate()
    assert np.array_equal(ppc.check(streamed, "max(y)").replicated, lecture.y_rep.max(axis=1))
    assert np.array_equal(streamed.take(np.array([3999, 5, 700])), lecture.y_rep[[3999, 5, 700]])
    assert "y_rep" not in vars(streamed)


def test_a_function_cannot_change_the_replicates(lecture):
    def smallest(y):
        y.sort()
        return y[0]

    before = lecture.y_rep.copy()
    assert ppc.check(lecture, smallest).p_value == ppc.check(lecture, "min(y)").p_value
    assert np.array_equal(before, lecture.y_rep)


def test_words_give_direction_size_and_what_cannot_fail(lecture):
    assert ppc.check(lecture, "min(y)").sentence.startswith(
        "Replicated minima are usually lower than the observed 1.46 L"
    )
    assert [ppc.check(lecture, text).can_hardly_fail for text in ("mean(y)", "IQR(y)")] == [True, False]


def test_every_statistic_on_the_menu_is_offered_for_some_example():
    offered = {key for name in EXAMPLES for key in Scenario.from_query(Query({"data": name})).columns.menu}
    for link in (
        {"data": "horse_kicks", "formula": "deaths | trunc(lb = 1) ~ 1", "subset": "deaths > 0"},
        {"data": "womenlf", "formula": "partic ~ region"},
    ):
        offered |= set(Scenario.from_query(Query(link | {"model": "custom"})).columns.menu)
    assert {key.partition(":")[0] for key in offered} == {entry.key for entry in MENU}


@pytest.mark.parametrize(("y", "y_rep"), [([1, 2], [[1, 2, 3]]), ([1, np.nan], [[1, 2]]), (["a"], [[1]]), ([], [[]])])
def test_mismatched_replicates_are_refused(y, y_rep):
    with pytest.raises(ppc.InputError):
        ppc.Replicates(y, y_rep)
