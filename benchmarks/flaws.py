"""Simulated tables with correlated columns, and one planted flaw or none."""

import numpy as np
import pandas as pd
from scipy import signal, special

import ppc_core as ppc

OF_THE_MEAN = {
    "omitted": ("age",),
    "curve": ("dose",),
    "interaction": ("dose", "sex"),
    "groups": ("clinic",),
    "slopes": ("weight", "clinic"),
}
OWN_FLAWS = {
    "normal": ["heavy_tails", "skew", "two_peaks", "unequal_spread", "autocorrelation"],
    "student_t": ["unequal_spread"],
    "lognormal": ["heavy_tails", "unequal_spread"],
    "gamma": ["unequal_spread", "autocorrelation"],
    "weibull": [],  # and censored
    "beta": [],
    "hurdle_gamma": [],
    "poisson": ["overdispersion", "underdispersion", "extra_zeros"],
    "negative_binomial": ["extra_zeros"],
    "zero_inflated_poisson": ["overdispersion"],
    "binomial": ["overdispersion"],
    "bernoulli": [],
    "cumulative": [],
    "categorical": [],
}
# About one sd of each family's noise, on the scale of its link.
NOISE = {"normal": 1, "student_t": 1.2, "bernoulli": 2.3, "cumulative": 1.9, "categorical": 2.4, "weibull": 0.65}
NOISE |= {"negative_binomial": 0.7, "binomial": 0.65, "beta": 0.55, "hurdle_gamma": 0.6, "zero_inflated_poisson": 0.55}
USUAL_NOISE = 0.45


def flaws_of(family):
    """Each with the columns that a right diagnosis names."""
    return OF_THE_MEAN | {flaw: ("weight",) if flaw == "unequal_spread" else () for flaw in OWN_FLAWS[family]}


def planted(family, flaw, seed, n=300, multilevel=False):
    """The model `y ~ dose + weight + sex`, on a table that also has age, height, clinic and a row number."""
    rng = np.random.default_rng([seed, n])
    dose, weight, age, height = np.linalg.cholesky(0.5 + 0.5 * np.eye(4)) @ rng.normal(size=(4, n))
    clinics = max(5, min(n // 20, 60))
    sex, clinic, (levels, slopes) = (
        rng.integers(2, size=n),
        rng.integers(clinics, size=n),
        rng.normal(size=(2, clinics)),
    )
    multilevel = multilevel or flaw == "slopes"
    extra = {
        "omitted": 0.55 * age,
        "curve": 0.3 * (dose**2 - 1),
        "interaction": 0.9 * dose * (sex - 0.5),
        "groups": 0.7 * levels[clinic],
        "slopes": 0.65 * slopes[clinic] * weight,
    }
    noise = NOISE.get(family, USUAL_NOISE)
    eta = noise * (0.4 * dose - 0.3 * weight + 0.3 * sex + extra.get(flaw, 0) + 0.7 * multilevel * levels[clinic])
    spread = np.exp(0.35 * weight) if flaw == "unequal_spread" else np.ones(n)
    columns = {"dose": 50 + 10 * dose, "weight": weight, "age": age.round(1), "height": height, "number": np.arange(n)}
    table = pd.DataFrame(columns | {"sex": np.array(["f", "m"])[sex], "clinic": [f"c{at}" for at in clinic]})
    table["y"], left = _outcome(family, flaw, eta, spread, rng), "y"
    if family == "weibull":
        limits = rng.uniform(0, 4, n)
        table["lost"], table["y"], left = table.y > limits, np.minimum(table.y, limits), "y | cens(lost)"
    if family == "binomial":
        left = "y | trials(12)"
    return ppc.Regression(f"{left} ~ dose + weight + sex{' + (1 | clinic)' if multilevel else ''}", table, family)


def _outcome(family, flaw, eta, spread, rng):
    n = len(eta)
    errors = {
        "heavy_tails": rng.standard_t(3, n),
        "skew": rng.gumbel(size=n),
        "two_peaks": 0.5 * rng.normal(size=n) + 2.2 * (rng.random(n) < 0.35),
        "autocorrelation": signal.lfilter([0.9], [1, -0.42], rng.normal(size=n)),
    }.get(flaw, rng.normal(size=n))
    mixing = rng.gamma(4, 1 / 4, n) if flaw == "overdispersion" or family == "negative_binomial" else 1
    rate, kept = np.exp(1.5 + eta) * mixing, rng.random(n) > 0.2
    counts = (
        rng.binomial(np.ceil(2 * rate).astype(int), rate / np.ceil(2 * rate))
        if flaw == "underdispersion"
        else rng.poisson(rate)
    )
    gamma = special.gammaincinv(5 / spread**2, special.ndtr(errors)) * spread**2 / 5 * np.exp(eta)
    chance = special.expit(eta)
    outcomes = {
        "normal": lambda: 20 + eta + spread * errors,
        "student_t": lambda: eta + spread * rng.standard_t(4, n),
        "lognormal": lambda: np.exp(eta + USUAL_NOISE * spread * errors),
        "gamma": lambda: gamma,
        "hurdle_gamma": lambda: gamma * kept,
        "weibull": lambda: np.exp(eta) * rng.weibull(1.8, n),
        "beta": lambda: rng.beta(14 * chance, 14 * (1 - chance)).clip(1e-9, 1 - 1e-9),
        "zero_inflated_poisson": lambda: counts * kept,
        "binomial": lambda: rng.binomial(
            12, rng.beta(10 * chance, 10 * (1 - chance)) if flaw == "overdispersion" else chance
        ),
        "bernoulli": lambda: rng.binomial(1, chance),
        "cumulative": lambda: 1 + np.searchsorted([-1.5, 0, 1.2], eta + rng.logistic(size=n)),
        "categorical": lambda: np.array(list("abc"))[(np.outer(eta, [0, 1, 0.4]) + rng.gumbel(size=(n, 3))).argmax(1)],
    }
    return outcomes.get(family, lambda: counts * kept if flaw == "extra_zeros" else counts)()
