from concurrent.futures import ThreadPoolExecutor

import emcee
import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import signal, stats
from threadpoolctl import threadpool_info, threadpool_limits

import ppc_core as ppc
from benchmarks import ranks
from ppc_core.sampling.diagnostics import effective_size, rhat_and_ess
from ppc_core.sampling.ensemble import Ensemble
from ppc_core.sampling.target import Target
from tests.oracles import FLAT


@pytest.mark.parametrize("move", ["hamiltonian", "stretch"])
def test_draws_follow_the_exact_posterior(move):
    data = ppc.example("fev", n=12)
    fit = ppc.fit(ppc.Regression("FEV ~ Age", data, priors=FLAT), draws=20_000, move=move)
    line = stats.linregress(data.Age, data.FEV)
    squares = np.sum((data.FEV - line.intercept - line.slope * data.Age) ** 2)
    assert fit.diagnostics.converged
    limit = 2 / np.sqrt(fit.diagnostics.min_ess)
    assert stats.kstest(fit.draws["Age"], stats.t(10, line.slope, line.stderr).cdf).statistic < limit
    assert stats.kstest(squares / fit.draws["sigma"] ** 2, stats.chi2(10).cdf).statistic < limit


def test_blocks_are_sampled_independently():
    shapes = np.array([0.7, 3, 50])[:, None, None]
    target = Target(lambda u: ((shapes * u - np.exp(u)).sum(-1), shapes - np.exp(u)), np.zeros((3, 2)))
    with np.errstate(all="ignore"):
        ensemble = Ensemble(target, 40, "hamiltonian", np.random.default_rng(0))
        ensemble.warm_up(lambda _: None)
        draws = ensemble.run(100, 5, lambda _: None).positions.reshape(-1, 3, 2)
    for block, shape in enumerate(shapes.ravel()):
        assert stats.kstest(draws[:, block, 0], stats.loggamma(shape).cdf).pvalue > 0.001
    assert np.abs(np.corrcoef(draws[..., 0].T) - np.eye(3)).max() < 0.06


@pytest.mark.parametrize("name", ranks.models())
def test_true_parameters_rank_uniformly(name):
    p = ranks.uniformity(ranks.models()[name], datasets=200)
    assert p.min() > 0.01 / len(p)


def test_sampling_takes_one_blas_thread_and_gives_the_others_back(lecture_fit):
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    during = set()
    with threadpool_limits(2):
        ppc.fit(lecture_fit.model, 1000, progress=lambda *_: during.update(threads()))
        assert (during, threads()) == ({1}, {2})


def test_a_seed_fixes_the_draws_in_any_thread(lecture_fit):
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    with ThreadPoolExecutor(3) as pool:
        for move in ("hamiltonian", "stretch"):
            runs = pool.map(lambda seed, move=move: ppc.fit(lecture_fit.model, 1000, seed, move, budget=1), [5, 6, 5])
            first, other, again = (run.replicate().y_rep for run in runs)
            assert np.array_equal(first, again)
            assert not np.array_equal(first, other)
    assert np.array_equal(state, np.random.get_state()[1])  # noqa: NPY002


def test_an_unconverged_fit_gets_no_verdict_until_it_runs_longer(lecture_fit):
    stages = set()
    short = ppc.fit(lecture_fit.model, move="stretch", budget=1)
    longer = ppc.fit(lecture_fit.model, move="stretch", progress=lambda share, stage: stages.add(stage))
    assert ppc.check(short.replicate(), "skewness(y)").verdict == "unconverged"
    assert ppc.check(longer.replicate(), "skewness(y)").verdict == "failure"
    assert len(longer.table()) == 4000
    assert {"Warming up", "Sampling", "Not converged yet: sampling on"} <= stages


@pytest.mark.parametrize("memory", [-0.3, 0, 0.5, 0.9])
def test_diagnostics_agree_with_arviz(memory):
    draws = signal.lfilter([1], [1, -memory], np.random.default_rng(0).normal(size=(5, 8, 700)))[..., 200:] ** 3
    _, bulk, tail = rhat_and_ess(draws)
    np.testing.assert_allclose(bulk, array_stats.ess(draws), rtol=0.04)
    np.testing.assert_allclose(tail, array_stats.ess(draws, method="tail", prob=0.05), rtol=0.04)
    np.testing.assert_allclose(effective_size(draws), array_stats.ess(draws, method="mean"), rtol=0.04)
    np.testing.assert_allclose(rhat_and_ess(draws[:, :4])[0], array_stats.rhat(draws[:, :4]), atol=0.005)


def test_diagnostics_catch_drift_and_a_stuck_walker():
    draws = np.random.default_rng(0).normal(size=(2, 40, 100))
    draws[0] += np.linspace(0, 1, 100)
    draws[1, 7] = 4
    rhat, bulk, tail = rhat_and_ess(draws)
    assert rhat[0] > 1.01
    assert min(bulk[1], tail[1]) < 400


@pytest.mark.parametrize("width", [0, 0.3])
@pytest.mark.parametrize("iterations", [50, 100])
def test_a_few_walkers_held_aside_are_not_hidden_by_pooling(width, iterations):
    rng = np.random.default_rng(0)
    draws = rng.normal(size=(200, 40, iterations))
    assert np.mean(rhat_and_ess(draws)[0] > 1.01) < 0.02
    draws[:, [3, 14, 25, 36]] = 1 + width * draws[:, :4]
    assert np.mean(rhat_and_ess(draws)[0] > 1.01) > 0.98


@pytest.mark.parametrize("chance", [0, 0.05, 0.5])
def test_ties_do_not_look_like_disagreement(chance):
    draws = (np.random.default_rng(0).random((3, 40, 100)) < chance).astype(float)
    rhat, bulk, _ = rhat_and_ess(draws)
    np.testing.assert_allclose(rhat, 1, atol=0.005)
    np.testing.assert_allclose(bulk, 4000, rtol=0.15)


@pytest.mark.parametrize("options", [{"draws": 0}, {"draws": 10**9}, {"draws": 2.5}, {"seed": -1}, {"move": "walk"}])
def test_bad_settings_are_refused(lecture_fit, options):
    with pytest.raises(ppc.InputError, match=next(iter(options))):
        ppc.fit(lecture_fit.model, **options)


def standard_normal(position):
    return -0.5 * np.vecdot(position, position)


@pytest.mark.parametrize("far", [None, 8.0])
def test_the_move_starts_from_the_state_that_emcee_gives_it(far):
    def density(position):
        humps = [standard_normal(position), standard_normal(position - (far or 0))]
        total = np.logaddexp(*humps)
        return total, (far or 0) * np.exp(humps[1] - total)[..., None] - position

    target = Target(density, np.zeros((1, 2)), np.full((1, 1, 2), far) if far else None)
    move = Ensemble(target, 40, "hamiltonian", np.random.default_rng(0)).hamiltonian
    move.set_step(np.full(1, 1e-4))
    sampler = emcee.EnsembleSampler(40, 2, lambda coords: density(coords)[0], moves=move, vectorize=True)
    for centre in (-3, 2):
        given = centre + 0.01 * np.random.default_rng(1).normal(size=(40, 2))
        state = sampler.run_mcmc(given, 1)
        hopped = state.coords > 4
        np.testing.assert_allclose(state.coords - (far or 0) * hopped, given, atol=0.05)
        np.testing.assert_allclose(state.log_prob, density(state.coords)[0], atol=1e-8)


@pytest.mark.parametrize("move", ["hamiltonian", "stretch"])
def test_a_target_needs_no_gradient(move):
    target = Target.without_gradient(standard_normal, np.ones((1, 2)))
    ensemble = Ensemble(target, 40, move, np.random.default_rng(0))
    ensemble.warm_up(lambda _: None)
    assert stats.kstest(ensemble.run(50, 30, lambda _: None).positions[..., 0].ravel(), stats.norm.cdf).statistic < 0.04
