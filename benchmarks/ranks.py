"""Simulation-based calibration (Talts et al. 2018): true parameters must rank uniformly among posterior draws.

python -m benchmarks.ranks
"""

import numpy as np
import pandas as pd
from scipy import stats

import ppc_core as ppc
from ppc_core.fitting import fit_datasets
from ppc_core.sampling.convergence import ROUGH

KEPT, BATCH = 19, 50


def models():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(size=40), "g": np.repeat(list("abcdefgh"), 5), "y": rng.poisson(3, 40)})
    firm = {"coefficients": "normal(0, 0.7)"}
    return {
        "regression": ppc.Regression("y ~ x", data, "negative_binomial", priors=firm | {"phi": "lognormal(1, 0.7)"}),
        "multilevel": ppc.Regression(
            "y ~ x + (1 | g)", data, priors=firm | {"sigma": "lognormal(0, 0.4)", "sd(g)": "half_normal(1)"}
        ),
        "varying slopes": ppc.Regression(
            "y ~ x + (x | g)", data, priors=firm | {"sigma": "lognormal(0, 0.4)", "sd": "half_normal(1)"}
        ),
        "FROC": ppc.Froc(ppc.example_study("chakraborty3", 40)),
    }


def uniformity(model, datasets, seed=0):
    """For each scalar parameter, the p-value of a chi-square test that its ranks are uniform."""
    rng, ranks = np.random.default_rng(seed), []
    for batch in range(datasets // BATCH):
        truth = model.draw_prior(BATCH, rng)
        fits = fit_datasets(model, model.predictive(truth).sample(rng), 800, seed + batch, ROUGH, budget=4)
        for at, fit in enumerate(fits):
            chosen = np.linspace(0, 799, KEPT).astype(int)
            below = [np.ravel((draws[chosen] < truth[name][at]).sum(axis=0)) for name, draws in fit.draws.items()]
            ranks.append(np.concatenate(below))
    return np.array([stats.chisquare(np.bincount(column // 2, minlength=10)).pvalue for column in np.array(ranks).T])


if __name__ == "__main__":
    for name, model in models().items():
        p = uniformity(model, 3000)
        print(f"{name}: {len(p)} parameters, smallest p {p.min():.3f} (expected about {1 / (len(p) + 1):.3f})")
