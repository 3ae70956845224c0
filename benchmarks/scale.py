"""CPU time, the longest wait for a report of progress, and peak memory on large simulated data.

python -m benchmarks.scale [fits] [plots] [froc] [results]

Each case has a fresh process with one BLAS thread. Each part takes two to three minutes.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pandas as pd
from scipy.special import ndtr
from threadpoolctl import threadpool_limits

import ppc_core as ppc
from ppc_core.export.csv import replicates_csv
from ppc_core.froc.areas import Areas
from ppc_core.plots import suitable_plots
from ppc_core.progress import reporting_to
from ppc_core.readers.files import File

NOTABLE_WAIT = 0.3  # seconds
PLOT_OPTIONS = {"x": "x", "statistic": "sd(y)", "second": "mean(y)"}
BY_GROUP = ("groups", "statistic", "joint")
PLAIN, GROUPED = "x + z", "x + z + (1 | g)"


def step(name, work):
    """Prints its CPU seconds, with any long wait between reports in brackets. Gives its result."""
    times = [time.process_time()]
    try:
        with reporting_to(lambda *_: times.append(time.process_time())):
            result = work()
    except ppc.InputError:
        print(f"{name} refused;", end=" ")
        return None
    waits = np.diff([*times, time.process_time()])
    wait = f" [{waits.max():.1f}]" if waits.max() > NOTABLE_WAIT else ""
    print(f"{name} {waits.sum():.2f}{wait};", end=" ")
    return result


def regression(family, right, n, draws):
    rng = np.random.default_rng(n)
    data = pd.DataFrame({"x": rng.normal(size=n), "z": rng.random(n), "g": rng.integers(100, size=n).astype(str)})
    eta = 1 + 0.4 * data.x - data.z + rng.normal(0, 0.3, 100)[data.g.astype(int)]
    if family == "negative_binomial":
        data["y"] = rng.poisson(np.exp(eta) * rng.gamma(2, 0.5, n))
    else:
        data["y"] = rng.normal(eta) if family == "normal" else 1 * (rng.logistic(eta) > 0)
    return step("fit", lambda: ppc.fit(ppc.Regression(f"y ~ {right}", data, family), draws))


def fits(family, right, n):
    fit = regression(family, right, n, 4000)
    step("check", lambda: ppc.check(fit.replicate(), "sd(y)"))


def plots(family, right, n):
    replicates = regression(family, right, n, 1000).replicate()
    step("holding replicates", replicates.hold)
    for key, offer in step("suitable_plots", lambda: suitable_plots(replicates)).items():
        options = {name: PLOT_OPTIONS[name] for name in offer.takes} | ({"by": "g"} if key in BY_GROUP else {})
        step(key, partial(offer.plot.figure, replicates, **options))


def results(family, right, n):
    fit = regression(family, right, n, 1000)
    diagnosis = step("diagnosis", lambda: ppc.diagnose(fit))
    step("loo", lambda: ppc.loo(fit))
    step("one calibration refit", lambda: ppc.calibrate(fit, ["sd(y)"], 1))
    step("replicates as CSV", lambda: replicates_csv(fit.replicate()))
    step("its HTML", step("report", lambda: ppc.report(fit, "sd(y)", diagnosis)).html)


def study(modalities, readers, levels, lesions=200):
    """From the binormal model, with readers who differ."""
    rng = np.random.default_rng(0)
    z = np.append(np.linspace(-0.3, 2.3, levels), np.inf)[:, None, None] + rng.normal(0, 0.15, readers)
    mu = 1.5 + rng.normal(0, 0.2, (modalities, 1)) + rng.normal(0, 0.2, readers)
    chances = np.diff(ndtr((z - mu) / 1.5), axis=0, prepend=0)
    hits = rng.multinomial(lesions, chances.transpose(1, 2, 0))[..., 1:].transpose(2, 0, 1)
    return ppc.FrocStudy(hits, rng.poisson(lesions * np.diff(np.log(ndtr(z)), axis=0), hits.shape), lesions, lesions)


def froc(kind, thresholds, shape):
    fit = step("fit", lambda: ppc.fit(ppc.Froc(study(*shape), thresholds, kind=kind)))
    print("converged;" if fit.diagnostics.converged else "NOT CONVERGED;", end=" ")
    step("chi-square", lambda: ppc.chi_square(fit).table())
    step("areas", lambda: Areas.of(fit, "reader"))
    step("loo", lambda: ppc.loo(fit))
    step("its HTML", step("report", lambda: ppc.report(fit)).html)


def reading(rows, columns):
    content = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns))).add_prefix("c").to_csv().encode()
    step(f"{len(content) / 1e6:.0f} MB", lambda: ppc.read_table(File("large.csv", content)))


def measure(work, *arguments):
    threadpool_limits(1)
    print(f"{work.__name__} {arguments}:", end=" ")
    work(*arguments)
    print(f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB", flush=True)


MODELS = [("normal", PLAIN), ("normal", GROUPED), ("negative_binomial", PLAIN)]
PARTS = {
    "fits": [*((fits, *model, n) for model in MODELS for n in (5000, 50_000, 100_000)), (reading, 100_000, 26)],
    "plots": [
        *((plots, *model, n) for model in [*MODELS, ("bernoulli", PLAIN)] for n in (5000, 50_000)),
        *((plots, *model, 200_000) for model in MODELS[::2]),
    ],
    "froc": [
        (froc, "search", "separate", (5, 4, 5)),
        (froc, "binormal", "shared", (20, 20, 20)),
        (froc, "search", "separate", (20, 20, 20)),
        (froc, "search", "pooled", (4, 10, 20)),
    ],
    "results": [(results, *model, n) for model in MODELS[1:] for n in (50_000, 200_000)],
}

if __name__ == "__main__":
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for part in sys.argv[1:] or PARTS:
            for case in PARTS[part]:
                pool.submit(measure, *case).result()
