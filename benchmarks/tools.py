"""Seconds to hand a fit to the app, to ArviZ and to R, and to read draws back. Medians of three runs.

python -m benchmarks.tools
"""

import contextlib
import io
import statistics
import time
import urllib.request

import numpy as np
import pandas as pd

import ppc_core as ppc
from ppc_core.export.brms.script import r_script
from ppc_core.export.bundle import bundle

SIZES = {345: 4000, 5000: 4000, 50_000: 1000}  # draws by rows
RUNS = 3


def seconds(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def measure(fit):
    times = {}
    with contextlib.redirect_stdout(io.StringIO()):
        times["explore returns"], app = seconds(lambda: ppc.explore(fit, browser=False))
    with app:
        times["and serves after"] = seconds(lambda: urllib.request.urlopen(app.url).close())[0]
    times["to_arviz"], tree = seconds(fit.to_arviz)
    times["read_draws"], imported = seconds(lambda: ppc.read_draws(tree))
    times["its loo"] = seconds(lambda: ppc.loo(imported))[0]
    checks = ppc.check_all(imported, ["max(y)", "cor(y, x)"])
    times["R script"], script = seconds(lambda: r_script(fit.replicate(), checks, ""))
    times["its zip"] = seconds(lambda: bundle("check.R", script.text, script.files))[0]
    return times


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    for rows, draws in SIZES.items():
        data = pd.DataFrame({"x": rng.normal(size=rows), "g": rng.choice(list("abc"), rows)})
        fit = ppc.fit(ppc.Regression("y ~ x * g", data.assign(y=data.x + rng.normal(size=rows))), draws)
        runs = [measure(fit) for _ in range(RUNS)]
        medians = (f"{name} {statistics.median(run[name] for run in runs):.3f}" for name in runs[0])
        print(f"{rows:,} rows, {draws:,} draws:", "; ".join(medians))
