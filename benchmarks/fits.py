"""Seconds for 4,000 converged draws with diagnostics, and for refits. Medians of five seeds.

python -m benchmarks.fits [FROC file ...]
"""

import sys
from itertools import product

import numpy as np

import ppc_core as ppc
from benchmarks.timing import bundled_model, median_seconds
from ppc_core.examples import EXAMPLES
from ppc_core.froc.model import KINDS, suitable_thresholds


def report(name, model, **options):
    seconds, fits = median_seconds(lambda seed: ppc.fit(model, seed=seed, **options))
    ess, converged = (
        np.median([fit.diagnostics.min_ess for fit in fits]),
        sum(fit.diagnostics.converged for fit in fits),
    )
    print(f"{name:40} {seconds:6.3f} s   ESS {ess:6,.0f}   {ess / seconds:8,.0f} a second   {converged} of 5 converged")
    return ess / seconds


if __name__ == "__main__":
    lecture = bundled_model("fev")
    ratio = report("FEV", lecture) / report("FEV, emcee's stretch move", lecture, move="stretch")
    print(f"Our move against the stretch move: {ratio:.0f} times the effective draws a second\n")
    for key, dataset in EXAMPLES.items():
        for choice in dataset.models:
            report(f"{key}, {choice.key}", bundled_model(key, choice.key))
    studies = {name: ppc.example_study(name) for name in ("chakraborty3", "odd_reader")}
    for name, study in (studies | {path[-28:]: ppc.read_froc(path) for path in sys.argv[1:]}).items():
        for kind, thresholds in product(KINDS, suitable_thresholds(study)):
            report(f"{name}, {kind}, {thresholds}", ppc.Froc(study, thresholds, kind=kind))
    small = ppc.Regression("y ~ 1", ppc.example("heavy_tails", n=30, dial=0))
    for name, model, count in (("a normal model, n = 30", small, 300), ("the lecture's model", lecture, 200)):
        fit = ppc.fit(model)
        seconds, _ = median_seconds(
            lambda seed, fit=fit, count=count: ppc.calibrate(fit, ["sd(y)", "skewness(y)"], count, seed)
        )
        print(f"{count} refits of {name}: {seconds:.2f} s")
