"""What the benchmarks share."""

import time

import numpy as np

from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario


def timed(work, clock=time.perf_counter):
    start = clock()
    result = work()
    return clock() - start, result


def median_seconds(work, seeds=range(1, 6)):
    """`work(seed)`, after one call to load what it needs."""
    work(0)
    runs = [timed(lambda seed=seed: work(seed)) for seed in seeds]
    return float(np.median([seconds for seconds, _ in runs])), [result for _, result in runs]


def bundled_model(data, model=""):
    return Scenario.from_query(Query({"data": data, "model": model})).model()
