"""Time and peak memory of a fit and a check (4,000 draws) on large simulated data, each in a fresh process.

python -m benchmarks.scale
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd

import ppc_core as ppc
from benchmarks.timing import timed
from ppc_core.froc.model import KINDS
from ppc_core.readers.files import File


def regression(family, right, n):
    rng = np.random.default_rng(n)
    data = pd.DataFrame({"x": rng.normal(size=n), "z": rng.random(n), "g": rng.integers(100, size=n)})
    eta = 1 + 0.4 * data.x - data.z + rng.normal(0, 0.3, 100)[data.g]
    data["y"] = rng.normal(eta) if family == "normal" else rng.poisson(np.exp(eta) * rng.gamma(2, 0.5, n))
    fitting, fit = timed(lambda: ppc.fit(ppc.Regression(f"y ~ {right}", data, family)))
    checking, found = timed(lambda: ppc.check(fit.replicate(), "sd(y)"))
    return f"fit {fitting:5.1f} s, check {checking:5.1f} s, {found.verdict}"


def froc(kind, thresholds, modalities, readers):
    rng = np.random.default_rng(0)
    hits = rng.multinomial(200, [0.3, 0.08, 0.1, 0.12, 0.15, 0.25], (modalities, readers))[..., 1:].transpose(2, 0, 1)
    study = ppc.FrocStudy(hits, rng.poisson(np.reshape([60, 35, 20, 10, 4], (5, 1, 1)), hits.shape), 200, 150)
    fitting, fit = timed(lambda: ppc.fit(ppc.Froc(study, thresholds, kind=kind)))
    checking, chi = timed(lambda: ppc.chi_square(fit))
    return f"fit {fitting:5.1f} s, check {checking:5.1f} s, {chi.check().verdict}"


def reading(rows, columns):
    content = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns))).add_prefix("c").to_csv().encode()
    seconds, _ = timed(lambda: ppc.read_table(File("large.csv", content)))
    return f"{len(content) / 1e6:.0f} MB in {seconds:.1f} s"


def measure(work, *arguments):
    start, text = time.perf_counter(), work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    return f"{text}; in all {time.perf_counter() - start:.1f} s, {peak:.0f} MB"


if __name__ == "__main__":
    models = (("normal", "x + z"), ("normal", "x + z + (1 | g)"), ("negative_binomial", "x + z"))
    cases = [(regression, *model, n) for model in models for n in (5000, 50_000, 100_000)]
    cases += [(froc, kind, thresholds, 10, 20) for kind in KINDS for thresholds in ("shared", "separate")]
    cases += [(froc, "search", "pooled", 5, 20), (reading, 100_000, 26)]
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for case in cases:
            print(f"{case[0].__name__} {case[1:]}: {pool.submit(measure, *case).result()}", flush=True)
