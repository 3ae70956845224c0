"""Large regressions on simulated data, each in a fresh process: CPU seconds from the table to the diagnostics, the
longest silence between two reports of progress, and peak memory.

python -m benchmarks.large_fits [families | limits | case ...]    # by default, the families

`families` fits each to 50,000 rows. `limits` fits the largest models that are accepted, and takes several minutes.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from threadpoolctl import threadpool_limits

import ppc_core as ppc
from ppc_core.models.families import FAMILIES
from ppc_core.progress import reporting_to

TRIALS = 20


class Case(NamedTuple):
    """`right` may use x, z, the factor g with so many `groups`, and `columns` more numbers, written as {more}."""

    family: str
    rows: int = 50_000
    right: str = "x + z"
    groups: int = 100
    columns: int = 0
    categories: int = 5
    draws: int = 1000
    sigma: str | None = None


LIMITS = {
    "logistic, 200,000 rows": Case("bernoulli", 200_000),
    "100 coefficients": Case("bernoulli", 200_000, "x + z + {more}", columns=97),
    "900 coefficients": Case("poisson", 20_000, "x + z + {more}", columns=897),
    "900 levels": Case("poisson", 20_000, "x + z + g", groups=898),
    "900 levels, few rows": Case("poisson", 3000, "x + z + g", groups=898),
    "990 groups": Case("poisson", 200_000, "x + z + (1 | g)", groups=990),
    "990 groups, normal": Case("normal", 200_000, "x + z + (1 | g)", groups=990, draws=20_000),
    "12 slopes": Case("normal", 200_000, "x + z + (x + z + {more} | g)", groups=70, columns=9),
    "30 categories": Case("categorical", 50_000, categories=30),
    "30 ordered categories": Case("cumulative", 200_000, categories=30),
    "smooths": Case("normal", 200_000, "s(x, k = 100) + s(z, k = 100)"),
    "Student-t, 200 coefficients": Case("student_t", 20_000, "x + z + {more}", columns=197),
    "a spread by row": Case("normal", 200_000, sigma="x + z"),
    "a series": Case("normal", 200_000, "x + z + ar(p = 1, by = g)"),
    "200,000 draws": Case("normal", 1000, "x + z + (1 | g)", draws=200_000),
}
CASES = {name: Case(name) for name in FAMILIES} | LIMITS


def outcome(case, eta, rng):
    """From the family itself or a close relative, with this linear predictor."""
    name, rows, mean = case.family, len(eta), np.exp(1 + eta)
    if name.startswith(("zero_inflated_", "hurdle_")):
        above = case._replace(family=name.removeprefix("zero_inflated_").removeprefix("hurdle_"))
        return outcome(above, eta, rng) * (rng.random(rows) > 0.25)
    if name == "categorical":
        chances = softmax(np.outer(eta, np.linspace(-1, 1, case.categories)), axis=1)
        return np.char.add("c", (rng.random((rows, 1)) > chances.cumsum(axis=1)).sum(axis=1).astype(str))
    if name == "cumulative":
        return 1 + np.digitize(rng.logistic(eta), np.linspace(-2, 2, case.categories - 1))
    shares = rng.beta(8 * expit(eta), 8 * expit(-eta))
    draw = {
        "normal": lambda: rng.normal(eta),
        "student_t": lambda: eta + rng.standard_t(4, rows),
        "skew_normal": lambda: eta + np.abs(rng.normal(size=rows)) + rng.normal(0, 0.4, rows),
        "normal_mixture": lambda: rng.normal(eta + 4 * (rng.random(rows) < 0.35)),
        "lognormal": lambda: rng.lognormal(eta, 0.5),
        "exponential": lambda: rng.exponential(mean),
        "gamma": lambda: rng.gamma(3, mean / 3),
        "weibull": lambda: mean * rng.weibull(1.5, rows),
        "beta": lambda: shares.clip(1e-9, 1 - 1e-9),
        "bernoulli": lambda: rng.binomial(1, expit(eta)),
        "binomial": lambda: rng.binomial(TRIALS, expit(eta)),
        "beta_binomial": lambda: rng.binomial(TRIALS, shares),
        "poisson": lambda: rng.poisson(mean),
        "negative_binomial": lambda: rng.poisson(rng.gamma(2, mean / 2)),
        "nbinom1": lambda: rng.poisson(rng.gamma(mean / 2, 2)),
    }
    return draw[name]()


def arguments(case, seed=0):
    """Those of its `Regression`."""
    rng = np.random.default_rng(seed)
    more = pd.DataFrame(rng.normal(size=(case.rows, case.columns))).add_prefix("v")
    groups = rng.permutation(case.rows) % case.groups
    data = more.assign(x=rng.normal(size=case.rows), z=rng.random(case.rows), g=np.char.add("g", groups.astype(str)))
    eta = (0.4 * data.x - 0.5 * data.z).to_numpy()
    if "g" in case.right.replace("by = g", ""):
        eta = eta + rng.normal(0, 0.3, case.groups)[groups]
    left = f"y | trials({TRIALS})" if FAMILIES[case.family].has_trials else "y"
    formula = f"{left} ~ {case.right.format(more=' + '.join(more))}"
    return formula, data.assign(y=outcome(case, eta, rng)), case.family, case.sigma


def measure(case):
    given = arguments(case)
    reports = [(time.process_time(), "the start")]
    with threadpool_limits(1), reporting_to(lambda _, stage: reports.append((time.process_time(), stage))):
        try:
            found = ppc.fit(ppc.Regression(*given), case.draws).diagnostics
            result = f"ESS {found.min_ess:6,.0f}" + ("" if found.converged else ", not converged")
        except ppc.InputError as error:
            result = f"refused: {error}"
    times = np.array([when for when, _ in reports] + [time.process_time()])
    silences, peak = np.diff(times), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    silence = f"silent for {silences.max():.2f} s after “{reports[silences.argmax()][1]}”"
    return f"{times[-1] - times[0]:6.2f} s {peak:5,.0f} MB   {result}   {silence}"


if __name__ == "__main__":
    sets = {"families": FAMILIES, "limits": LIMITS}
    names = [name for asked in sys.argv[1:] or ["families"] for name in sets.get(asked, [asked])]
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in names:
            print(f"{name:32} {pool.submit(measure, CASES[name]).result()}", flush=True)
