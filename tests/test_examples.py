import pytest

import ppc_core as ppc
from ppc_core.examples import EXAMPLES, SHELVES
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario

PAIRS = [(key, choice.key) for key, dataset in EXAMPLES.items() for choice in dataset.models]


def scenario(**values):
    return Scenario.from_query(Query({key: str(value) for key, value in values.items()}))


@pytest.mark.parametrize(("data", "model"), PAIRS)
def test_every_model_converges_over_several_seeds(data, model):
    for seed in (1, 2):
        assert scenario(data=data, model=model, seed=seed).fit().diagnostics.converged
    # Ten rows barely identify a spread that varies, and the sampler may rightly give up on them.
    smallest = max(30 if scenario(data=data, model=model).choice.sigma else 0, EXAMPLES[data].smallest_n)
    assert scenario(data=data, model=model, n=smallest).fit().diagnostics.converged


@pytest.mark.parametrize("data", [key for key, dataset in EXAMPLES.items() if dataset.exposed_by])
def test_the_story_holds(data):
    dataset = EXAMPLES[data]
    first = scenario(data=data, stat=dataset.exposed_by)
    assert first.check().verdict in ("doubtful", "failure")
    assert scenario(data=data, stat=dataset.exposed_by, model=dataset.repair).check().verdict == "reasonable"


def test_the_other_claims_in_the_stories_hold():
    assert {
        scenario(data="horse_kicks", stat=stat).check().verdict for stat in ("sd", "zeros", "max", "dispersion")
    } == {"reasonable"}
    assert scenario(data="horse_kicks", stat="curve").check().verdict != "reasonable"
    assert scenario(data="roaches", model="negative_binomial", stat="max").check().p_value > 0.95
    assert scenario(data="fev654", stat="negative").check().p_greater > 0.1
    assert scenario(data="radon", model="student_t", stat="skewness").check().verdict != "reasonable"
    floors = [scenario(data="radon_slopes", model=model).check().p_value for model in ("intercepts", "slopes")]
    assert floors[0] < floors[1] < 0.05
    for model, verdict in (("zip", "failure"), ("negative_binomial", "reasonable")):
        assert scenario(data="biochemists", model=model, stat="sd").check().verdict == verdict
    assert {
        found.verdict
        for model in ("pooled", "multilevel")
        for found in scenario(data="eight_schools", model=model).checks()
    } == {"reasonable"}


@pytest.mark.parametrize("data", [key for key, dataset in EXAMPLES.items() if dataset.truth])
def test_at_dial_zero_the_model_is_true(data):
    p = [scenario(data=data, dial=0, seed=seed, draws=1000).check().p_value for seed in range(8)]
    assert 0.2 < sum(p) / 8 < 0.8


def test_the_lectures_long_run_p_values():
    """From 200,000 draws of the lecture's model in JAGS."""
    wanted = {"sd": 0.553, "min": 0.047, "max": 0.243, "sd_ratio": 0.181}
    assert {stat: scenario(stat=stat, draws=20_000).check().p_value for stat in wanted} == pytest.approx(
        wanted, abs=0.012
    )


def test_subsamples_are_nested_and_keep_small_groups():
    for seed in range(25):
        small, large = (ppc.example("fev654", n=n, seed=seed) for n in (10, 100))
        assert len(small) == 10
        assert set(small.index) < set(large.index)
        assert small[small.Smoke == "Yes"].Age.nunique() >= 2


def test_every_example_stands_on_a_shelf_of_the_menu():
    assert {dataset.shelf for dataset in EXAMPLES.values()} == set(SHELVES)


@pytest.mark.parametrize("data", EXAMPLES)
def test_every_column_is_explained(data):
    assert set(EXAMPLES[data].meanings) == set(EXAMPLES[data].rows())
