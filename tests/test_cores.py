"""Threads and worker processes give the numbers that one core gives."""

import os
import pickle
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import ppc_core as ppc
from ppc_core import replicates, threads
from ppc_core.language.syntax import parse
from ppc_core.progress import reporting_to
from ppc_core.scenarios import crowd, sampling
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.workers import Workers
from tests.fresh import fresh_check


@pytest.fixture
def threaded(monkeypatch):
    monkeypatch.setattr(threads, "THREADS", 3)
    monkeypatch.setattr(replicates, "THREADED_CELLS", 1)


@pytest.mark.parametrize("kept", [1000, 10**9])
def test_threads_give_the_same_checks(lecture_fit, lecture, monkeypatch, request, kept):
    alone = ppc.check_all(lecture)
    request.getfixturevalue("threaded")
    monkeypatch.setattr(replicates, "KEPT_CELLS", kept)
    for one, other in zip(alone, ppc.check_all(lecture_fit.replicate()), strict=True):
        np.testing.assert_array_equal(one.replicated, other.replicated)
        np.testing.assert_array_equal(one.observed, other.observed)
        assert one.label == other.label


def test_a_users_functions_stay_in_their_thread(lecture, threaded):
    used = set()

    def simulate(rng, mean):
        used.add(threading.get_ident())
        return rng.normal(mean, 1, 500)

    ppc.check(lecture, lambda y: used.add(threading.get_ident()) or y.max())
    model = ppc.Custom(np.zeros(500), {"mean": "normal(0, 1)"}, lambda y, mean: -((y - mean) ** 2) / 2, simulate)
    ppc.check(ppc.prior_predictive(model, 1000), "max(y)")
    assert used == {threading.get_ident()}


def test_stopping_a_threaded_pass_leaves_the_rest_undone(threaded):
    def stop_half_way(share, stage):
        if share >= 0.5:
            raise KeyboardInterrupt

    done = []
    with reporting_to(stop_half_way), pytest.raises(KeyboardInterrupt):
        threads.for_each(done.append, range(100), "Counting", at_once=True)
    assert sorted(done) == list(range(50))


def test_an_expression_is_the_same_key_in_another_process():
    tree = parse("sd(y[g == 'a']) + 1")
    code = (
        "import pickle, sys; from ppc_core.language.syntax import parse\n"
        "assert parse(sys.argv[1]) in {pickle.load(sys.stdin.buffer)}"
    )
    assert tree in {tree}
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    subprocess.run([sys.executable, "-c", code, tree.source], input=pickle.dumps(tree), env=environment, check=True)


def test_a_worker_computes_a_crowds_overview_and_its_death_costs_nothing(monkeypatch):
    workers, fits, real = Workers(1), [], sampling.fit
    workers.start()
    deadline = time.monotonic() + 60
    while not workers.are_ready and time.monotonic() < deadline:
        time.sleep(0.1)
    monkeypatch.setattr(crowd, "WORKERS", workers)
    monkeypatch.setattr(crowd, "ATTENDANCE", crowd.Attendance())
    monkeypatch.setattr(sampling, "fit", lambda *arguments: fits.append(1) or real(*arguments))

    def fits_here(seed):
        link = {"n": "30", "seed": str(seed), "stat": "max(y) - mean(y)", "draws": "1000"}
        scenario, before = Scenario.from_query(Query(link)), len(fits)
        crowd.spread_the_load(scenario, f"browser {seed}")
        assert scenario.fit().diagnostics.converged
        np.testing.assert_array_equal(scenario.check().replicated, fresh_check(**link).replicated)
        return len(fits) - before

    assert [fits_here(seed) for seed in range(8100, 8100 + crowd.CROWD)] == [1] * (crowd.CROWD - 1) + [0]
    workers.do(lambda: os._exit(1))
    assert fits_here(8200) == 0
