"""How often the diagnosis raises a false alarm, how often it names a planted flaw first, and how long it takes.

python -m benchmarks.diagnosis [alarms] [ranking] [speed]
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import ppc_core as ppc
from benchmarks.flaws import OWN_FLAWS, flaws_of, planted
from benchmarks.timing import bundled_model, timed

ALL, FEW = list(OWN_FLAWS), ["normal", "poisson", "bernoulli"]
# Rows, families, whether the model is multilevel, whether its draws are imported, and data sets for each family.
TRUE_MODELS = [
    (30, ALL, False, False, 60),
    (300, ALL, False, False, 40),
    (60, FEW, True, False, 100),
    (600, FEW, True, False, 60),
    (5000, FEW, False, False, 40),
    (50_000, ["normal"], False, False, 60),
    (60, FEW, False, True, 100),
    (300, FEW, True, True, 60),
]
RANKED_DATASETS = 8


def leading(family, flaw, n, multilevel, imported, seed):
    """The first finding's kind and columns; () without one; None if the fit failed."""
    threadpool_limits(1)
    try:
        fit = ppc.fit(planted(family, flaw, seed, n, multilevel), 1000, seed)
        replicates = fit.replicate()
        if imported:
            replicates = ppc.Replicates(fit.y, replicates.y_rep, fit.model.design.data)
        findings = ppc.diagnose(replicates, ordered=True).findings
    except ppc.InputError:  # unconverged, or a constant outcome
        return None
    return (findings[0].kind, findings[0].columns) if findings else ()


def alarms(pool):
    for n, families, multilevel, imported, count in TRUE_MODELS:
        raised = {}
        for at, family in enumerate(families):
            found = pool.map(
                partial(leading, family, "none", n, multilevel, imported), range(at * count, (at + 1) * count)
            )
            raised[family] = [bool(each) for each in found if each is not None]
        every = np.concatenate(list(raised.values()))
        worst = max(raised, key=lambda family: np.mean(raised[family]))
        kind = ", ".join(["multilevel" if multilevel else "one level", *(["imported"] if imported else [])])
        print(
            f"n = {n:,}, {kind}: {every.mean():.1%} of {len(every)} data sets raise an alarm "
            f"(most: {worst}, {sum(raised[worst])} of {len(raised[worst])})",
            flush=True,
        )


def ranking(pool):
    outcomes = []
    for family in ALL:
        for flaw, columns in flaws_of(family).items():
            found = list(pool.map(partial(leading, family, flaw, 400, False, False), range(RANKED_DATASETS)))
            outcomes += [
                "first" if each == (flaw, columns) else "another first" if each else "no finding" for each in found
            ]
            if wrong := [each for each in found if each != (flaw, columns)]:
                print(f"{family}, {flaw}: {wrong}", flush=True)
    print(pd.Series(outcomes).value_counts().to_string())


def speed(_):
    rng = np.random.default_rng(0)
    models = {"the lecture's data": bundled_model("fev")}
    for rows, family in ((5000, "normal"), (5000, "poisson"), (5000, "gamma"), (50_000, "normal")):
        table = pd.DataFrame(rng.normal(size=(rows, 20))).add_prefix("x")
        mean = np.exp(1 + 0.1 * table.x0 + 0.1 * table.x1 * table.x2)
        table["y"] = rng.poisson(mean) if family == "poisson" else mean * rng.gamma(9, 1 / 9, rows)
        models[f"{rows:,} rows, 20 predictors, {family}"] = ppc.Regression("y ~ .", table, family)
    for name, model in models.items():
        seconds, diagnosis = timed(partial(ppc.diagnose, ppc.fit(model, 1000)))
        print(f"{name}: {seconds:.2f} s for {sum(diagnosis.searched.values())} tests")


if __name__ == "__main__":
    with ProcessPoolExecutor() as workers:
        for part in (alarms, ranking, speed):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(workers)
