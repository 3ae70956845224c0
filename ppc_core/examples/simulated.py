"""Simulated data with a known flaw. To add one, add an entry to SIMULATED."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.examples.dataset import Dataset, ModelChoice, Truth

Generator = np.random.Generator
LINE = ModelChoice("normal", "Normal", "y ~ x")
POISSON = ModelChoice("poisson", "Poisson", "y ~ x", "poisson")
STUDENT_T = ModelChoice("student_t", "Student-t", "y ~ x", "student_t")
NEGATIVE_BINOMIAL = ModelChoice("negative_binomial", "Negative binomial", "y ~ x", "negative_binomial")


def _design(n: int) -> pd.DataFrame:
    """Uniform on 0 to 10, and the same for every simulated data set."""
    return pd.DataFrame({"x": 10 * np.random.default_rng(0).random(n).round(4)})


def _line(errors: Callable[[Array, float, Generator], Array]) -> Callable[[pd.DataFrame, float, Generator], Array]:
    return lambda design, dial, rng: 5 + 0.1 * (x := design["x"].to_numpy()) + errors(x, dial, rng)


def _rate(design: pd.DataFrame) -> Array:
    return np.exp(1 + 0.08 * design["x"].to_numpy())


def _heavy_tails(x: Array, dial: float, rng: Generator) -> Array:
    return rng.standard_t(2 / max(dial, 1e-6), len(x))


def _skew(x: Array, dial: float, rng: Generator) -> Array:
    bend = max(0.4 * dial, 1e-6)
    return np.expm1(bend * rng.standard_normal(len(x))) / bend


def _skewed_outcome(design: pd.DataFrame, dial: float, rng: Generator) -> Array:
    """A lognormal, shifted so that it stays positive and turns normal as the dial goes to 0."""
    x = design["x"].to_numpy()
    return 1 / max(0.4 * dial, 0.1) + 0.02 * x + _skew(x, dial, rng)


def _outliers(x: Array, dial: float, rng: Generator) -> Array:
    errors, wild = rng.standard_normal(len(x)), rng.random(len(x)) < 0.04
    return errors + wild * np.sign(errors) * 7 * dial


def _unequal_spread(x: Array, dial: float, rng: Generator) -> Array:
    return rng.standard_normal(len(x)) * np.exp(0.2 * dial * (x - 5))


def _curve(x: Array, dial: float, rng: Generator) -> Array:
    return rng.standard_normal(len(x)) - 0.1 * dial * (x - 5) ** 2


def _autocorrelation(x: Array, dial: float, rng: Generator) -> Array:
    errors, memory = rng.standard_normal(len(x)), 0.7 * dial
    for at in range(1, len(x)):
        errors[at] = memory * errors[at - 1] + np.sqrt(1 - memory**2) * errors[at]
    return errors


def _overdispersion(design: pd.DataFrame, dial: float, rng: Generator) -> Array:
    shape = 2 / max(dial, 1e-6) ** 2
    return rng.poisson(_rate(design) * rng.gamma(shape, 1 / shape, len(design)))


def _extra_zeros(design: pd.DataFrame, dial: float, rng: Generator) -> Array:
    return rng.poisson(_rate(design)) * (rng.random(len(design)) >= 0.25 * dial)


def _simulated(
    key: str, flaw: str, story: str, outcome: Callable[..., Array], statistic: str, *models: ModelChoice
) -> Dataset:
    return Dataset(
        key,
        f"Simulated: {flaw}",
        f"{story} At dial 0 the first model is exactly true.",
        "Simulated data.",
        models,
        truth=Truth(flaw, _design, outcome),
        x="x",
        ordered=True,
        exposed_by=statistic,
        repair=models[1].key,
        shelf="With a known flaw",
        meanings={"y": "A simulated outcome", "x": "A simulated predictor, from 0 to 10"},
    )


SIMULATED = (
    _simulated(
        "heavy_tails",
        "heavy tails",
        "A straight line with Student-t errors, down to 2 degrees of freedom.",
        _line(_heavy_tails),
        "kurtosis",
        LINE,
        STUDENT_T,
    ),
    _simulated(
        "skew",
        "skew",
        "A gentle line with lognormal errors, whose upper tail is the longer.",
        _skewed_outcome,
        "skewness",
        LINE,
        replace(LINE, key="lognormal", label="Lognormal", family="lognormal"),
    ),
    _simulated(
        "outliers",
        "outliers",
        "A straight line on which 4% of the points are thrown up to 7 sds further out.",
        _line(_outliers),
        "range",
        LINE,
        STUDENT_T,
    ),
    _simulated(
        "unequal_spread",
        "unequal spread",
        "A straight line whose errors grow along x.",
        _line(_unequal_spread),
        "fanning",
        LINE,
        replace(LINE, key="spread", label="Normal, spread by x", sigma="x"),
    ),
    _simulated(
        "curve",
        "a missed curve",
        "A parabola, fitted with a straight line.",
        _line(_curve),
        "curve",
        LINE,
        ModelChoice("quadratic", "Quadratic", "y ~ x + I(x^2)"),
    ),
    _simulated(
        "overdispersion",
        "overdispersion",
        "Counts whose rate varies from one observation to the next.",
        _overdispersion,
        "dispersion",
        POISSON,
        NEGATIVE_BINOMIAL,
    ),
    _simulated(
        "extra_zeros",
        "extra zeros",
        "Poisson counts, up to a quarter of them replaced by zeros.",
        _extra_zeros,
        "zeros",
        POISSON,
        ModelChoice("zip", "Zero-inflated Poisson", "y ~ x", "zero_inflated_poisson"),
        NEGATIVE_BINOMIAL,
    ),
    _simulated(
        "autocorrelation",
        "autocorrelation",
        "A straight line whose errors each carry over part of the one before.",
        _line(_autocorrelation),
        "autocorrelation",
        LINE,
        ModelChoice("ar", "Autocorrelated errors", "y ~ x + ar(p = 1, cov = TRUE)"),
    ),
)
