import threading
import time
import uuid
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from ppc_core import InputError
from ppc_core.examples import EXAMPLES
from ppc_core.lazy import lazy
from ppc_core.lessons import mystery
from ppc_core.progress import report_progress
from ppc_core.scenarios import sampling, workload
from ppc_core.scenarios.cache import Cache
from ppc_core.scenarios.froc import FrocScenario
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.workload import shared
from tests.fresh import fresh_check

PATIENCE = 60


class Left(BaseException):
    """As Streamlit stops a run."""


def in_threads(*works):
    """Their results. Threads that hang fail the test, and do not keep it from ending."""
    results = [None] * len(works)
    threads = [
        threading.Thread(target=lambda at=at, work=work: results.__setitem__(at, work()), daemon=True)
        for at, work in enumerate(works)
    ]
    for thread in threads:
        thread.start()
    deadline = time.monotonic() + PATIENCE
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    assert not any(thread.is_alive() for thread in threads)
    return results


def work_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.005)
        report_progress(0.5, "Working")


@pytest.fixture
def fits(monkeypatch):
    made, real = [], sampling.fit
    monkeypatch.setattr(sampling, "fit", lambda *arguments: made.append(1) or real(*arguments))
    return made


def test_a_fit_larger_than_the_cache_outlives_the_results_drawn_from_it():
    cache = Cache(25_000)
    for fit in ("first fit", "second fit"):
        cache.put(fit, np.zeros(4000))
        for at in range(30):
            assert cache.get(fit)
            cache.put(f"{fit}, result {at}", np.zeros(250))
    assert not cache.get("first fit")
    assert cache.size < 25_000 + 33_000


def test_the_cache_is_bounded_in_bytes_and_keeps_what_is_used():
    cache = Cache(25_000)
    for key in "abc":
        cache.put(key, {"view": np.zeros(1000)[:1]})
    cache.get("a")
    cache.put("d", np.zeros(1000))
    assert [bool(cache.get(key)) for key in "abcd"] == [True, False, True, True]


def test_bulky_cheap_results_do_not_push_out_dear_ones():
    cache = Cache(25_000)
    cache.put("fit", np.zeros(100))
    for key in "abcdefgh":
        cache.put(key, np.zeros(1000), cheap=True)
    assert [bool(cache.get(key)) for key in ("fit", "a", "h")] == [True, False, True]


def test_long_work_lets_short_work_through():
    started, order = threading.Event(), []

    @shared
    def long_work():
        started.set()
        work_until(lambda: order)
        order.append("long")

    @shared
    def short_work():
        order.append("short")

    in_threads(long_work, lambda: started.wait() and short_work())
    assert order == ["short", "long"]


def test_interrupted_work_frees_its_turn_and_is_not_kept():
    divisors = [0, 2]

    @shared
    def work():
        return 4 / divisors.pop(0)

    with pytest.raises(ZeroDivisionError):
        work()
    assert in_threads(work) == [2]


def test_a_refusal_is_found_once():
    calls = []

    @shared
    def refused():
        calls.append(1)
        raise InputError("No.")

    for _ in range(2):
        with pytest.raises(InputError, match="No"):
            refused()
    assert len(calls) == 1


def test_a_crowd_shares_one_fit(fits):
    link = {"data": "radon", "model": "multilevel", "seed": "4241"}
    found = in_threads(*[lambda: Scenario.from_query(Query(link)).check().p_value] * 30)
    assert (len(fits), set(found)) == (1, {fresh_check(**link).p_value})


@pytest.mark.parametrize("awaited", [True, False])
def test_work_outlives_its_visitor_only_while_another_waits(awaited):
    started, waiting, left, calls = threading.Event(), threading.Event(), threading.Event(), []

    @shared
    def work(name):
        calls.append(1)
        started.set()
        work_until(left.is_set)
        report_progress(1, "Working")
        return "done"

    def leave(share, stage):
        if waiting.is_set() or not awaited:
            left.set()
            raise Left

    def first():
        workload.listener.set(leave)
        try:
            return work(name)
        except Left:
            return "left"

    def second():
        (started if awaited else left).wait()
        time.sleep(0 if awaited else 0.2)
        workload.listener.set(lambda share, stage: waiting.set())
        return work(name)

    name = uuid.uuid4().hex
    assert in_threads(first, second) == ["left", "done"]
    assert len(calls) == (1 if awaited else 2)


def test_long_work_waits_a_moment_for_the_click_that_ended_its_run(monkeypatch):
    clock, left, joined, calls = [0.0], threading.Event(), threading.Event(), []
    monkeypatch.setattr(workload, "time", SimpleNamespace(monotonic=lambda: clock[0]))

    @shared
    def work(name):
        calls.append(1)
        clock[0] = time.monotonic() + 10
        work_until(joined.is_set)
        return "done"

    def leave(share, stage):
        left.set()
        raise Left

    def first():
        workload.listener.set(leave)
        with pytest.raises(Left):
            work(name)

    def second():
        left.wait()
        time.sleep(0.05)
        workload.listener.set(lambda share, stage: joined.set())
        return work(name)

    name = uuid.uuid4().hex
    assert (in_threads(first, second)[1], len(calls)) == ("done", 1)


def test_a_lazy_attribute_that_waits_blocks_no_other_instance():
    inside, other_done = threading.Event(), threading.Event()

    class Thing:
        def __init__(self, waits):
            self.waits = waits

        @lazy
        def value(self):
            if self.waits:
                inside.set()
                return other_done.wait(5)
            other_done.set()
            return True

    assert in_threads(lambda: Thing(True).value, lambda: inside.wait() and Thing(False).value) == [True, True]


def test_mystery_cases_and_new_fits_do_not_wait_for_each_other():
    def checks(seed):
        return len(Scenario.from_query(Query({"seed": str(seed), "n": "30"})).checks())

    works = [work for at in range(7100, 7106) for work in (lambda at=at: mystery.case(at), lambda at=at: checks(at))]
    assert all(in_threads(*works))


def test_a_new_statistic_slice_or_name_never_refits(fits):
    for stat in ("min", "max", "sd(y) / mean(y)"):
        link = {"seed": "4242", "stat": stat, "by": "Gender" * (stat == "max"), "model": "custom", "name": stat}
        Scenario.from_query(Query(link)).check()
    for measure in ("chi_square", "deviance"):
        FrocScenario.from_query(Query({"study": "chakraborty3", "seed": "4242", "measure": measure})).breakdown()
    assert len(fits) == 2


@pytest.mark.parametrize(
    "change",
    [
        {"n": "50"},
        {"dial": "0.2"},
        {"seed": "2"},
        {"draws": "2000"},
        {"move": "stretch"},
        {"source": "prior"},
        {"data": "skew"},
        {"formula": "y ~ 1"},
        {"family": "student_t"},
        {"sigma": "x"},
        {"priors": '{"x": "normal(3, 0.1)"}'},
        {"stat": "min"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_no_field_is_missing_from_a_cache_key(change):
    link = {"data": "curve", "n": "30", "model": "custom", "formula": "y ~ x", "stat": "max", "draws": "1000"}
    Scenario.from_query(Query(link)).checks()
    found = Scenario.from_query(Query(link | change)).check()
    assert np.array_equal(found.replicated, fresh_check(**link | change).replicated)


def test_tables_that_differ_in_one_cell_share_nothing():
    dataset = EXAMPLES["wells"]
    table = dataset.table.copy()
    table.loc[1777, "dist"] += 1e-9
    assert repr(replace(dataset, table=table)) != repr(dataset)
