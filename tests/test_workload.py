import threading
from dataclasses import replace

import numpy as np
import pytest

from ppc_core.examples import EXAMPLES
from ppc_core.scenarios import sampling, workload
from ppc_core.scenarios.froc import FrocScenario
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario


def test_the_cache_is_bounded_in_bytes_and_keeps_what_is_used():
    cache = workload.Cache(25_000)
    for key in "abc":
        cache.put(key, {"view": np.zeros(1000)[:1]})
    cache.get("a")
    cache.put("d", np.zeros(1000))
    assert [bool(cache.get(key)) for key in "abcd"] == [True, False, True, True]


def test_bulky_cheap_results_do_not_push_out_dear_ones():
    cache = workload.Cache(25_000)
    cache.put("fit", np.zeros(100))
    for key in "abcdefgh":
        cache.put(key, np.zeros(1000), cheap=True)
    assert [bool(cache.get(key)) for key in ("fit", "a", "h")] == [True, False, True]


def test_long_work_lets_short_work_through():
    started, finished, order = threading.Event(), threading.Event(), []

    def long_work():
        started.set()
        for _ in range(3000):
            if finished.wait(0.01):
                break
            workload.progress(0, "")
        order.append("long")

    thread = threading.Thread(target=workload.remember, args=("long", long_work))
    thread.start()
    started.wait()
    workload.remember("short", lambda: order.append("short"))
    finished.set()
    thread.join()
    assert order == ["short", "long"]


def test_interrupted_work_frees_its_turn_and_is_not_kept():
    with pytest.raises(ZeroDivisionError):
        workload.remember("interrupted", lambda: 1 / 0)
    assert workload.remember("interrupted", lambda: 2) == 2


def test_a_new_statistic_or_slice_never_refits(monkeypatch):
    fits, real = [], sampling.fit
    monkeypatch.setattr(sampling, "fit", lambda *arguments: fits.append(1) or real(*arguments))
    for stat in ("min", "max", "sd(y) / mean(y)"):
        Scenario.from_query(Query({"seed": "4242", "stat": stat, "by": "Gender" * (stat == "max")})).check()
    for measure in ("chi_square", "deviance"):
        FrocScenario.from_query(Query({"study": "chakraborty3", "seed": "4242", "measure": measure})).breakdown()
    assert len(fits) == 2


def test_tables_that_differ_in_one_cell_share_nothing():
    dataset = EXAMPLES["wells"]
    table = dataset.table.copy()
    table.loc[1777, "dist"] += 1e-9
    assert repr(replace(dataset, table=table)) != repr(dataset)
